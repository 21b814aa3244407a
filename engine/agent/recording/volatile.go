package recording

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"mcpe2e/engine/text/volatile"
)

// bindings pair the values that are new on every run: as they were recorded, and as they are now.
type bindings struct {
	patterns []*regexp.Regexp
	present  map[string]string
	// pinned holds the values that the model itself supplied, which must come back as they were.
	pinned map[string]bool
}

// newBindings takes a user's own patterns. Where one has a group, that is the value.
func (t *Tape) newBindings(own []*regexp.Regexp) *bindings {
	unique := regexp.MustCompile(`(?:` + regexp.QuoteMeta(t.Run) + `|` + regexp.QuoteMeta(t.run) + `)-[0-9a-z]+`)
	return &bindings{patterns: slices.Concat(own, volatile.Usual(), []*regexp.Regexp{unique}), present: map[string]string{}, pinned: map[string]bool{}}
}

type volatileValue struct {
	start, end int
	pattern    *regexp.Regexp
}

// split gives a text's volatile values, and the fixed text around them.
func (b *bindings) split(text string) (values []volatileValue, fixed []string) {
	var found []volatileValue
	for _, pattern := range b.patterns {
		for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
			if len(match) > 2 && match[2] >= 0 {
				match = match[2:]
			}
			if match[1] > match[0] {
				found = append(found, volatileValue{match[0], match[1], pattern})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b volatileValue) int { return cmp.Compare(a.start, b.start) })
	end := 0
	for _, value := range found {
		if value.start >= end {
			values, fixed, end = append(values, value), append(fixed, text[end:value.start]), value.end
		}
	}
	return values, append(fixed, text[end:])
}

// match says whether two texts differ only in volatile values, and binds those. Values pair off one
// to one, except for times: two that fell in one second need not do so again.
func (b *bindings) match(recorded, present string) bool {
	olds, oldFixed := b.split(recorded)
	news, newFixed := b.split(present)
	if !slices.Equal(oldFixed, newFixed) {
		return false
	}
	bound, taken := maps.Clone(b.present), map[string]bool{}
	for _, value := range bound {
		taken[value] = true
	}
	for i, old := range olds {
		was, is := recorded[old.start:old.end], present[news[i].start:news[i].end]
		expected, known := bound[was]
		loose := old.pattern == volatile.Timestamp() && !b.pinned[was]
		if old.pattern != news[i].pattern || !loose && (known && expected != is || !known && taken[is]) {
			return false
		}
		bound[was], taken[is] = is, true
	}
	b.present = bound
	return true
}

// pin notes the values in a model's arguments that it got from no result or prompt.
func (b *bindings) pin(arguments string) {
	values, _ := b.split(arguments)
	for _, value := range values {
		if text := arguments[value.start:value.end]; b.present[text] == "" {
			b.present[text], b.pinned[text] = text, true
		}
	}
}

// rebind puts present values in place of recorded ones, wherever they stand as whole words.
func (b *bindings) rebind(text string) string {
	olds := slices.SortedFunc(maps.Keys(b.present), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	olds = slices.DeleteFunc(olds, func(old string) bool { return !strings.Contains(text, old) })
	var out strings.Builder
	for at := 0; at < len(text); {
		i := slices.IndexFunc(olds, func(old string) bool {
			return strings.HasPrefix(text[at:], old) && !insideWord(text, at) && !insideWord(text, at+len(old))
		})
		if i < 0 {
			out.WriteByte(text[at])
			at++
			continue
		}
		out.WriteString(b.present[olds[i]])
		at += len(olds[i])
	}
	return out.String()
}

// insideWord says that a letter or digit stands on both sides of an offset. The n of "\n" is neither.
func insideWord(text string, at int) bool {
	wordy := func(c byte) bool { return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' }
	return at > 0 && at < len(text) && wordy(text[at-1]) && wordy(text[at]) && (at < 2 || text[at-2] != '\\')
}
