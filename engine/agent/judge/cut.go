package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// longestEntry bounds what a judge reads of one text.
	longestEntry = 64 << 10
	// A longer text is kept or left out in pieces of about pieceSize bytes. endPieces are always kept at each end.
	pieceSize = 512
	endPieces = 16
)

// TooLong reports whether a judge would read only parts of some entry. The list of tools does not count: it is
// long for any large server, shows nothing of what the agent did, and keeps the tools that were called when it is cut.
func (t Trace) TooLong() bool {
	return slices.ContainsFunc(t, func(entry Entry) bool { return entry.Kind != KindTools && len(entry.Text) > longestEntry })
}

// cut returns the trace with each long entry cut down to its ends, and to the parts that the criteria or the conversation refer to.
func (r Rubric) cut(trace Trace) Trace {
	mentioned := map[string]bool{}
	mention := func(text string) {
		for _, term := range termsOf(text) {
			mentioned[term] = true
		}
	}
	for _, criterion := range r.Criteria {
		mention(criterion.Text)
	}
	for _, entry := range trace {
		if len(entry.Text) <= longestEntry && slices.Contains([]string{"user", "assistant", "tool_call", "answer"}, entry.Kind) {
			mention(entry.Text)
		}
	}
	trace = slices.Clone(trace)
	for i, entry := range trace {
		if len(entry.Text) > longestEntry {
			trace[i].Text = excerpt(entry.Text, mentioned)
		}
	}
	return trace
}

func separates(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }

// termsOf returns the distinct words and numbers of a text.
func termsOf(text string) []string {
	terms := strings.FieldsFunc(strings.ToLower(text), separates)
	slices.Sort(terms)
	return slices.Compact(terms)
}

// piecesOf splits a text after spaces or commas where it can, so that no id or number is cut in two.
func piecesOf(text string) (pieces []string) {
	for len(text) > pieceSize {
		end := strings.LastIndexAny(text[:pieceSize], " ,\n\t") + 1
		if end < pieceSize/2 {
			for end = pieceSize; end > pieceSize-utf8.UTFMax && !utf8.RuneStart(text[end]); {
				end--
			}
		}
		pieces, text = append(pieces, text[:end]), text[end:]
	}
	return append(pieces, text)
}

// byRelevance returns the indexes of the pieces, those first that hold the rarest of the mentioned terms.
func byRelevance(pieces []string, mentioned map[string]bool) []int {
	holders := map[string][]int{}
	order, relevance := make([]int, len(pieces)), make([]float64, len(pieces))
	for i, piece := range pieces {
		order[i] = i
		for _, term := range termsOf(piece) {
			if mentioned[term] {
				holders[term] = append(holders[term], i)
			}
		}
	}
	for _, indexes := range holders {
		for _, i := range indexes {
			relevance[i] = max(relevance[i], 1/float64(len(indexes)))
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(relevance[b], relevance[a]) })
	return order
}

// excerpt keeps about longestEntry bytes of a text, and marks each gap.
func excerpt(text string, mentioned map[string]bool) string {
	pieces := piecesOf(text)
	kept, size := make([]bool, len(pieces)), 0
	keep := func(i int) {
		if i >= 0 && i < len(pieces) && !kept[i] && size+len(pieces[i]) <= longestEntry {
			kept[i], size = true, size+len(pieces[i])
		}
	}
	for i := range endPieces {
		keep(i)
		keep(len(pieces) - 1 - i)
	}
	// A record may begin in the piece before a match, or end in the one after it.
	for _, i := range byRelevance(pieces, mentioned) {
		keep(i)
		keep(i - 1)
		keep(i + 1)
	}
	var out strings.Builder
	gap := 0
	for i, piece := range pieces {
		if !kept[i] {
			gap += len(piece)
			continue
		}
		if gap > 0 {
			fmt.Fprintf(&out, "…(%d bytes left out)…", gap)
		}
		gap = 0
		out.WriteString(piece)
	}
	return out.String()
}
