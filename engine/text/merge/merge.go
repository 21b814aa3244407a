// Package merge combines two edits of one text, line by line.
package merge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Conflict is a place that both edits changed, in different ways.
type Conflict struct {
	// Line is where it starts in the original, from 1.
	Line               int
	Base, Mine, Theirs string
}

// change replaces the original's lines from start up to end.
type change struct {
	start, end int
	lines      []string
	mine       bool
}

func changes(base []string, text string, mine bool) (found []change) {
	lines := slices.Collect(strings.Lines(text))
	for _, diff := range lcs.DiffLines(base, lines) {
		found = append(found, change{diff.Start, diff.End, lines[diff.ReplStart:diff.ReplEnd], mine})
	}
	return found
}

// Texts returns base with the changes that lead from it to mine and to theirs. Where they conflict, it takes what resolve returns.
// Changes to neighbouring lines do not conflict. An insertion beside the other's change does, since it may depend on those lines.
func Texts(base, mine, theirs string, resolve func(Conflict) string) string {
	lines := slices.Collect(strings.Lines(base))
	all := slices.Concat(changes(lines, mine, true), changes(lines, theirs, false))
	slices.SortStableFunc(all, func(a, b change) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var out strings.Builder
	done := 0
	for len(all) > 0 {
		start, end, n := all[0].start, all[0].end, 1
		for ; n < len(all); n++ {
			next, last := all[n], all[n-1]
			if next.start > end || next.start == end && next.end > end && last.start < end {
				break
			}
			end = max(end, next.end)
		}
		place := Conflict{start + 1, strings.Join(lines[start:end], ""), apply(lines, start, end, all[:n], true), apply(lines, start, end, all[:n], false)}
		out.WriteString(strings.Join(lines[done:start], ""))
		switch {
		case place.Mine == place.Base:
			out.WriteString(place.Theirs)
		case place.Theirs == place.Base, place.Theirs == place.Mine:
			out.WriteString(place.Mine)
		default:
			out.WriteString(resolve(place))
		}
		done, all = end, all[n:]
	}
	return out.String() + strings.Join(lines[done:], "")
}

// apply returns the lines from start up to end, with one side's changes.
func apply(lines []string, start, end int, changes []change, mine bool) string {
	var out []string
	for _, c := range changes {
		if c.mine == mine {
			out, start = append(append(out, lines[start:c.start]...), c.lines...), c.end
		}
	}
	return strings.Join(append(out, lines[start:end]...), "")
}
