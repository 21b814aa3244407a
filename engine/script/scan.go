package script

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tokenName tokenKind = iota + 1 // keywords too
	tokenNumber
	tokenString
	tokenSymbol
	tokenNewline // only one that ends a statement
)

// token is a piece of source. Starlark's own scanner is private and stops at the first error;
// this one takes any text, so that hints can look at what the user really typed.
type token struct {
	kind   tokenKind
	text   string
	offset int
	at     place
	// bracket is the innermost bracket open before the token, or 0.
	bracket byte
	// opens says that the token is the first of its line's statement, or follows a semicolon.
	opens bool
}

func (t token) end() int { return t.offset + len(t.text) }

// tokens is a scanned file.
type tokens struct {
	list []token
	// unclosed holds the brackets still open at the end, outermost first.
	unclosed []token
}

// get gives the zero token outside the list.
func (ts tokens) get(i int) token {
	if i < 0 || i >= len(ts.list) {
		return token{}
	}
	return ts.list[i]
}

// scan splits text, whose lines end in "\n", leaving out spaces and comments.
func scan(text string) tokens {
	var ts tokens
	at, opens := place{1, 1}, true
	for offset := 0; offset < len(text); {
		kind, size := nextToken(text[offset:])
		t := token{kind: kind, text: text[offset : offset+size], offset: offset, at: at, opens: opens}
		offset, at = offset+size, at.after(t.text)
		depth := len(ts.unclosed)
		if kind == 0 || kind == tokenNewline && (depth > 0 || opens) {
			continue
		}
		if depth > 0 {
			t.bracket = ts.unclosed[depth-1].text[0]
		}
		switch t.text {
		case "(", "[", "{":
			ts.unclosed = append(ts.unclosed, t)
		case ")", "]", "}":
			ts.unclosed = ts.unclosed[:max(depth-1, 0)]
		}
		opens = kind == tokenNewline || t.text == ";" && depth == 0
		ts.list = append(ts.list, t)
	}
	return ts
}

// nextToken measures the token that opens text. Its kind is 0 for what the parser skips.
func nextToken(text string) (kind tokenKind, size int) {
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case first == '\n':
		return tokenNewline, 1
	case first == ' ' || first == '\t':
		return 0, 1
	case strings.HasPrefix(text, "\\\n"):
		return 0, 2
	case first == '#':
		comment, _, _ := strings.Cut(text, "\n")
		return 0, len(comment)
	case first == '"' || first == '\'':
		return tokenString, quotedSize(text)
	case isWordRune(first):
		rest := strings.TrimLeftFunc(text, isWordRune)
		word := text[:len(text)-len(rest)]
		if (word == "r" || word == "b" || word == "rb") && strings.IndexAny(rest[:min(1, len(rest))], `"'`) == 0 {
			return tokenString, len(word) + quotedSize(rest)
		}
		if isDigit(first) {
			return tokenNumber, len(word)
		}
		return tokenName, len(word)
	}
	switch text[:min(2, len(text))] {
	case "**", "//", "==", "!=", "<=", ">=", "->", ":=", "&&", "||":
		return tokenSymbol, 2
	}
	return tokenSymbol, size
}

func isDigit(r rune) bool    { return '0' <= r && r <= '9' }
func isWordRune(r rune) bool { return r == '_' || isDigit(r) || unicode.IsLetter(r) }

// quotedSize measures a string literal, or as much as there is of one that never ends.
func quotedSize(text string) int {
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text, triple) {
		quote = triple
	}
	for i := len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		case text[i] == '\n' && len(quote) == 1:
			return i
		}
	}
	return len(text)
}
