package fuzz

import (
	"slices"
	"strings"

	"mcpe2e/engine/author/chain"
	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/text/volatile"
)

// entry is one value of an answer, or one line of its text.
type entry struct{ shape, value string }

func (f entry) String() string {
	if strings.HasPrefix(f.shape, chain.TextShape) {
		return f.value
	}
	return f.shape + " = " + f.value
}

// timeMask stands for a time in an entry's value.
const timeMask = "<time>"

// isTime reports whether the entry is a member that holds a time and nothing else.
func (f entry) isTime() bool {
	return strings.Trim(f.value, `"`) == timeMask && !strings.HasSuffix(f.shape, "[]")
}

var (
	// bookkeepingWords name the values that any call may rightly change.
	bookkeepingWords = chain.NewVocabulary("updated modified accessed seen viewed hit etag version revision rev timestamp mtime atime " +
		"now uptime elapsed age ago ttl remaining expire took duration latency")
	clockTime = lazy.Regexp(volatile.TimestampPattern + `|\b\d\d?:\d\d:\d\d(?:\.\d+)?|\b1\d{9}(?:\d{3}|\.\d+)?\b`)
)

// state returns the entries of an answer that say what the server stores, in a fixed order. It leaves out clocks,
// bookkeeping and the shapes in ignored. Given a marker, it keeps only the items of lists that hold it.
func (a *answer) state(about string, ignored []string) (entries []entry) {
	if !a.worked() {
		return []entry{{chain.TextShape, "(the read is refused)"}}
	}
	add := func(shape, name, value, item string) {
		words := chain.Words(name)
		if strings.Contains(item, about) && !slices.Contains(ignored, shape) && !bookkeepingWords.Any(words) && !historyWords.Any(words) {
			if strings.ContainsAny(value, "0123456789") {
				value = clockTime().ReplaceAllLiteralString(value, timeMask)
			}
			entries = append(entries, entry{shape, value})
		}
	}
	for _, leaf := range chain.Leaves(a.data, allItems) {
		if about == "" || strings.Contains(leaf.Item, about) {
			add(withoutMarkers(leaf.Shape), leaf.Shape, leaf.Value.Raw, leaf.Item)
		}
	}
	if !a.data.Exists() {
		for line := range strings.Lines(a.shown()) {
			if line = strings.TrimSpace(line); line != "" && strings.Contains(line, about) {
				label, _, _ := strings.Cut(head(line), ":")
				add(chain.TextShape+withoutValues(line), label, line, line)
			}
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.shape+" "+a.value, b.shape+" "+b.value) })
	return entries
}

// difference returns the entries that only one of two states has, counting repeats.
func difference(before, after []entry) (gone, added []entry) {
	counts := map[entry]int{}
	for _, f := range before {
		counts[f]++
	}
	for _, f := range after {
		if counts[f]--; counts[f] < 0 {
			added = append(added, f)
		}
	}
	for _, f := range before {
		if counts[f]--; counts[f] >= 0 {
			gone = append(gone, f)
		}
	}
	return gone, added
}

// describe returns a difference in a line.
func describe(gone, added []entry) string {
	const most = 3
	var parts []string
	for _, f := range first(gone, most) {
		parts = append(parts, "no longer has "+f.String())
	}
	for _, f := range first(added, most) {
		parts = append(parts, "now has "+f.String())
	}
	return strings.Join(parts, ", ")
}

// onlyNumbers reports whether the entries differ in nothing but their digits, as a counter's would.
func onlyNumbers(gone, added []entry) bool {
	strip := func(f entry) string {
		return strings.Map(func(r rune) rune {
			if '0' <= r && r <= '9' {
				return -1
			}
			return r
		}, f.String())
	}
	return slices.EqualFunc(gone, added, func(a, b entry) bool { return strip(a) == strip(b) })
}
