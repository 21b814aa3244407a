package data

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

var (
	// groupMarks spells every separator of thousands but "." and "," as a space.
	groupMarks = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "'", " ", "’", " ", "−", "-")
	// grouped matches 1,234,567 and India's 12,34,567.
	grouped  = lazy.Regexp(`^[1-9]\d{0,2}(,\d{3})+$|^[1-9]\d?(,\d\d)+,\d{3}$`)
	exponent = lazy.Regexp(`^[+-]?\d{1,3}$`)
)

// readNumber gives text as a JSON number, digit for digit, or "" if it is none with this decimal mark.
func readNumber(text string, mark byte) string {
	if isDigits(text) {
		return cmp.Or(strings.TrimLeft(text, "0"), "0")
	}
	sign, text := cutSign(groupMarks.Replace(text))
	power := ""
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		if !exponent().MatchString(text[i+1:]) {
			return ""
		}
		text, power = text[:i], "e"+text[i+1:]
	}
	whole, fraction, _ := strings.Cut(text, string(mark))
	if i := strings.IndexAny(whole, "., "); i >= 0 && power == "" && grouped().MatchString(strings.ReplaceAll(whole, whole[i:i+1], ",")) {
		whole = strings.ReplaceAll(whole, whole[i:i+1], "")
	}
	if !isDigits(whole + fraction) {
		return ""
	}
	number := sign + cmp.Or(strings.TrimLeft(whole, "0"), "0")
	if fraction = strings.TrimRight(fraction, "0"); fraction != "" {
		number += "." + fraction
	}
	return number + power
}

// cutSign takes off a currency symbol and a sign, which accounts write as (12.50) or 12.50-.
func cutSign(text string) (sign, rest string) {
	text = trimCurrency(text)
	switch {
	case strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")"):
		sign, text = "-", text[1:len(text)-1]
	case strings.HasPrefix(text, "-"):
		sign, text = "-", text[1:]
	case strings.HasSuffix(text, "-"):
		sign, text = "-", text[:len(text)-1]
	default:
		text = strings.TrimPrefix(text, "+")
	}
	return sign, trimCurrency(text)
}

func trimCurrency(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return r == ' ' || unicode.Is(unicode.Sc, r) })
}

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

// decimalMark gives the mark that a column's numbers show, or 0 if they show neither or both.
func (t *Table) decimalMark(column int) byte {
	var point, comma bool
	for _, row := range t.Rows {
		if text := strings.TrimSpace(row.Cells[column].Text); strings.ContainsAny(text, ".,") {
			byPoint, byComma := readNumber(text, '.') != "", readNumber(text, ',') != ""
			point, comma = point || byPoint && !byComma, comma || byComma && !byPoint
		}
	}
	switch {
	case point == comma:
		return 0
	case point:
		return '.'
	default:
		return ','
	}
}

// number reads a cell by its column's decimal mark or, where there is none, in the one way it can be read.
func (f format) number(text string) (string, *result.Failure) {
	mark := f.decimalMark()
	number := readNumber(text, cmp.Or(mark, '.'))
	if mark == 0 && strings.ContainsAny(text, ".,") {
		byComma := readNumber(text, ',')
		if number != "" && byComma != "" && number != byComma {
			return "", failAt(0, "could be %s or %s", number, byComma).
				WithHint(fmt.Sprintf(`choose one in csv.read: decimal = "." for %s, or decimal = "," for %s`, number, byComma))
		}
		number = cmp.Or(number, byComma)
	}
	switch {
	case number != "":
		return number, nil
	case mark != 0 && strings.ContainsAny(text, ".,"):
		return "", failAt(0, "is not a number with the decimal mark %q", mark)
	default:
		return "", failAt(0, "is not a number").WithHint("write only the number, or leave the cell blank for no value")
	}
}

func (f format) integer(text string) (string, *result.Failure) {
	number, failure := f.number(text)
	switch {
	case strings.Contains(number, "e"):
		return "", failAt(0, "is not a whole number written in full").
			WithHint("a spreadsheet rounds long numbers like this: format the column as text there, and enter them again")
	case strings.Contains(number, "."):
		return "", failAt(0, "is not a whole number")
	}
	return number, failure
}

// float always has a point or an exponent, so that a script gets a float.
func (f format) float(text string) (string, *result.Failure) {
	number, failure := f.number(text)
	if failure != nil {
		return "", failure
	}
	if _, err := strconv.ParseFloat(number, 64); err != nil {
		return "", failAt(0, "is too large for a float")
	}
	if !strings.ContainsAny(number, ".e") {
		number += ".0"
	}
	return number, nil
}
