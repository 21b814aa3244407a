package judge

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

// evidence is a quote, with the number of the entry that the judge found it in.
type evidence struct {
	Entry int
	Quote string
}

var (
	// word matches a number, a word, a symbol that carries meaning, or one character of a script that has no spaces.
	word     = lazy.Regexp(`-?\pN+(?:\.\pN+)*|[^\PL\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]+|[\pL\p{Sc}\p{So}%]`)
	escape   = lazy.Regexp(`\\+(?:[nrt]|u[0-9a-fA-F]{4})`)
	dash     = lazy.Regexp(`[\p{Pd}−]`)
	linkEnd  = lazy.Regexp(`\]\([^)\s]*\)`)
	ellipsis = lazy.Regexp(`\.{3,}|…`)
)

// wordsOf returns the words of a text, without what a model changes as it copies: letter case, spacing,
// punctuation, Markdown and JSON's escapes.
func wordsOf(text string) []string {
	text = escape().ReplaceAllStringFunc(text, func(escaped string) string {
		if code, err := strconv.ParseUint(strings.TrimLeft(escaped, `\u`), 16, 16); err == nil {
			return string(rune(code))
		}
		return " "
	})
	return word().FindAllString(dash().ReplaceAllString(strings.ToLower(norm.NFKC.String(text)), "-"), -1)
}

func spaced(words []string) string { return " " + strings.Join(words, " ") + " " }

// holds reports whether a text has the words of each part of a quote, with the parts in order.
func holds(text string, parts [][]string) bool {
	rest := spaced(wordsOf(text))
	for _, part := range parts {
		_, after, found := strings.Cut(rest, spaced(part))
		if !found {
			return false
		}
		rest = " " + after
	}
	return true
}

// telling reports whether some words could not be found in just any text: there are several, or one is
// long, a number of some length, or a term of the criterion.
func telling(words, criterion []string) bool {
	const leastWords, longWord, longNumber, longTerm = 3, 10, 3, 4
	return len(words) >= leastWords || slices.Equal(words, criterion) || slices.ContainsFunc(words, func(word string) bool {
		length, isTerm := utf8.RuneCountInString(word), slices.Contains(criterion, word)
		if strings.ContainsFunc(word, unicode.IsNumber) {
			return isTerm || length >= longNumber
		}
		return length >= longWord || isTerm && length >= longTerm
	})
}

// check returns an error unless the quote is in the entry that it cites, and is long enough to show something.
func (e evidence) check(trace Trace, criterion string) error {
	missing := fmt.Errorf("the quote %q is not in entry %d", result.Shorten(e.Quote, 200), e.Entry)
	if e.Entry < 1 || e.Entry > len(trace) {
		return missing
	}
	text := trace[e.Entry-1].Text
	if strings.TrimSpace(e.Quote) == strings.TrimSpace(text) {
		return nil
	}
	var parts [][]string
	for _, part := range ellipsis().Split(e.Quote, -1) {
		if words := wordsOf(part); words != nil {
			parts = append(parts, words)
		}
	}
	if parts == nil || !holds(text, parts) && !holds(linkEnd().ReplaceAllString(text, " "), parts) {
		return missing
	}
	terms := wordsOf(criterion)
	if !slices.ContainsFunc(parts, func(part []string) bool { return telling(part, terms) }) && !slices.Equal(parts[0], wordsOf(text)) {
		return fmt.Errorf("the quote %q is too short to show anything: quote three words or more, or a whole entry", result.Shorten(e.Quote, 200))
	}
	return nil
}
