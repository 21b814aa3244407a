package sample

import (
	"regexp/syntax"
	"strings"
)

// Matching returns a short text that matches a regular expression. It reports false
// for an empty pattern, and for one that Go cannot parse, such as one that looks ahead.
func Matching(pattern string, random Random) (string, bool) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if pattern == "" || err != nil {
		return "", false
	}
	var text strings.Builder
	writeMatch(&text, parsed, random)
	return text.String(), text.Len() <= MostLength
}

func writeMatch(text *strings.Builder, node *syntax.Regexp, random Random) {
	const usualRepeats = 3
	repeats := 1
	switch node.Op {
	case syntax.OpLiteral:
		text.WriteString(string(node.Rune))
	case syntax.OpCharClass:
		text.WriteRune(fromClass(node.Rune, random))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		text.WriteString(letters(1, random))
	case syntax.OpAlternate:
		writeMatch(text, node.Sub[random(len(node.Sub))], random)
		return
	case syntax.OpStar, syntax.OpPlus:
		repeats = usualRepeats
	case syntax.OpQuest:
		repeats = 0
	case syntax.OpRepeat:
		if repeats = max(node.Min, usualRepeats); node.Max >= 0 {
			repeats = min(repeats, node.Max)
		}
	}
	for ; repeats > 0 && text.Len() <= MostLength; repeats-- {
		for _, part := range node.Sub {
			writeMatch(text, part, random)
		}
	}
}

// fromClass prefers a letter or digit. ranges holds pairs of a first and a last character.
func fromClass(ranges []rune, random Random) rune {
	var allowed []rune
	for _, r := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789" {
		for i := 0; i < len(ranges); i += 2 {
			if ranges[i] <= r && r <= ranges[i+1] {
				allowed = append(allowed, r)
			}
		}
	}
	switch {
	case len(allowed) > 0:
		return allowed[random(len(allowed))]
	case len(ranges) > 0:
		return ranges[0]
	default:
		return 'a'
	}
}
