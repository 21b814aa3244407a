package result

import (
	"html"
	"iter"
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"

	"mcpe2e/engine/text/lazy"
)

// No list of spellings covers every encoder, nor quoting within quoting. So secrets are also
// looked for in the text with its escapes undone, one layer at a time.

// deepestEscaping bounds the layers of backslashes. Each doubles them, so real texts have few.
const deepestEscaping = 8

// escapable matches the characters that some encoder escapes.
var escapable = lazy.Regexp(`[^A-Za-z0-9._-]`)

// escaping is one family of escapes, each of which starts with lead. undo returns the meaning
// and the length of the one that text starts with, or a length of 0.
type escaping struct {
	lead byte
	undo func(text string) (meaning string, length int)
}

var (
	backslashes = escaping{'\\', undoBackslash}
	percents    = escaping{'%', undoPercent}
	entities    = escaping{'&', undoEntity}
)

// view is a text with one layer of escapes undone.
type view struct {
	text   string
	parent *view
	// ends holds where each undone escape ends, here and in the parent.
	ends [][2]int
}

// origin returns the offset in the original text that corresponds to one in the view.
func (v *view) origin(offset int) int {
	for ; v.parent != nil; v = v.parent {
		if i := sort.Search(len(v.ends), func(i int) bool { return v.ends[i][0] > offset }); i > 0 {
			offset += v.ends[i-1][1] - v.ends[i-1][0]
		}
	}
	return offset
}

// unescapedViews yields each layer of backslashes undone, and at each layer the escapes of URLs and of HTML undone.
// The families are undone apart, because a secret may itself contain what looks like another's escape.
func unescapedViews(text string) iter.Seq[*view] {
	return func(yield func(*view) bool) {
		layer := &view{text: text}
		for range deepestEscaping {
			for _, family := range []escaping{percents, entities} {
				if undone := layer.without(family); undone != nil && !yield(undone) {
					return
				}
			}
			if layer = layer.without(backslashes); layer == nil || !yield(layer) {
				return
			}
		}
	}
}

// without returns nil if the text has no escape of the family.
func (v *view) without(family escaping) *view {
	var out strings.Builder
	var ends [][2]int
	copied := 0
	for at := 0; ; {
		skipped := strings.IndexByte(v.text[at:], family.lead)
		if skipped < 0 {
			break
		}
		at += skipped
		meaning, length := family.undo(v.text[at:])
		if length == 0 {
			length = cutEscape(v.text[at:])
		}
		if length > 0 {
			out.WriteString(v.text[copied:at])
			out.WriteString(meaning)
			copied = at + length
			ends = append(ends, [2]int{out.Len(), copied})
		}
		at += max(length, 1)
	}
	if ends == nil {
		return nil
	}
	out.WriteString(v.text[copied:])
	return &view{text: out.String(), parent: v, ends: ends}
}

// longestEscape is the length of a surrogate pair, as in \ud83d\ude00.
const longestEscape = 12

// cutEscape returns the length of an escape that Shorten cut in two, or 0.
func cutEscape(text string) int {
	return max(strings.Index(text[:min(len(text), longestEscape+len(cutMark))], cutMark), 0)
}

// undoBackslash knows the escapes of JSON, Go, JavaScript and Python, and a backslash before any punctuation.
func undoBackslash(text string) (meaning string, length int) {
	if first, ok := hexAfter(text, `\u`, 4); ok && utf16.IsSurrogate(first) {
		if second, ok := hexAfter(text[longestEscape/2:], `\u`, 4); ok {
			return string(utf16.DecodeRune(first, second)), longestEscape
		}
		return "", 0
	}
	if len(text) > 1 && text[1] >= ' ' && text[1] <= '~' && !isAlphanumeric(text[1]) {
		return text[1:2], 2
	}
	value, isRune, rest, err := strconv.UnquoteChar(text, 0)
	switch {
	case err != nil:
		return "", 0
	case isRune:
		return string(value), len(text) - len(rest)
	default:
		return string([]byte{byte(value)}), len(text) - len(rest)
	}
}

func isAlphanumeric(b byte) bool {
	return '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

func undoPercent(text string) (meaning string, length int) {
	if value, ok := hexAfter(text, "%", 2); ok {
		return string([]byte{byte(value)}), len("%00")
	}
	return "", 0
}

func undoEntity(text string) (meaning string, length int) {
	entity := text[:strings.IndexByte(text[:min(len(text), longestEscape)], ';')+1]
	if meaning = html.UnescapeString(entity); meaning == entity || strings.Count(entity, "&") > 1 {
		return "", 0
	}
	return meaning, len(entity)
}

func hexAfter(text, prefix string, digits int) (rune, bool) {
	rest, ok := strings.CutPrefix(text, prefix)
	if !ok || len(rest) < digits {
		return 0, false
	}
	value, err := strconv.ParseUint(rest[:digits], 16, 16)
	return rune(value), err == nil
}
