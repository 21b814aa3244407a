// Package volatile recognises the values that are new on every run, such as ids, times and ports.
package volatile

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"mcpe2e/engine/text/lazy"
)

// TimestampPattern matches a date with a time, as RFC 3339 and most logs write it.
const TimestampPattern = `\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?`

// Timestamp returns TimestampPattern compiled.
var Timestamp = lazy.Regexp(TimestampPattern)

var (
	uuid       = lazy.Regexp(`(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	testFolder = lazy.Regexp(`(?:[A-Za-z]:\\|/)[\w./\\~-]*mcpe2e-\d+`) // tmpdir()
	localPort  = lazy.Regexp(`(?:localhost|127\.0\.0\.1|\[::1\]):\d+`)
	unixTime   = lazy.Regexp(`\b(\d{10})(?:\.\d+|\d{3}|\d{6}|\d{9})?\b`)
)

// Usual matches the values that are volatile wherever they appear. It leaves out numbers and
// hashes, because a wrong one of those is just what a comparison must catch.
func Usual() []*regexp.Regexp {
	return []*regexp.Regexp{uuid(), Timestamp(), testFolder(), localPort()}
}

// placeholders adds to Usual the values that vary in error messages.
var placeholders = []struct {
	pattern func() *regexp.Regexp
	text    string
}{
	{testFolder, "<folder>"},
	{lazy.Regexp(`(?:/tmp/|/var/folders/[^/]+/[^/]+/T/|\\Temp\\+)(?:tmp\.?[\w]{6,}|[\w.-]*[\dA-Z][\w.-]*)`), "<folder>"},
	{uuid, "<id>"},
	{Timestamp, "<time>"},
	{lazy.Regexp(`(?:[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} |[A-Z][a-z]{2} [A-Z][a-z]{2} [ \d]\d (?:\d{4} )?|\d{4}/\d\d/\d\d )\d\d:\d\d:\d\d`), "<time>"},
	{localPort, "<address>"},
	{lazy.Regexp(`\bat 0x[0-9a-fA-F]{8,16}\b`), "at <address>"}, // Python's name for an object
	{lazy.Regexp(`(?i)(\b(?:(?:request|req|trace|span|session|correlation)[ _-]?id|pid)[\\"':= ]+)[\w-]*\d[\w-]*`), "${1}<id>"},
	{lazy.Regexp(`\b(?:\d+[hm])*\d+(?:\.\d+)?(?: ?(?:[nµum]s|(?:milli)?seconds?)|s)\b`), "<duration>"},
	{lazy.Regexp(`(?i)(\b(?:took|elapsed|latency|duration_?ms|\w*time_?ms)\w*[\\"':= ]+)\d+(?:\.\d+)?\b`), "${1}<duration>"},
	{lazy.Regexp(` and \d+ tries: `), " and some tries: "}, // eventually()
}

// labelled matches a long word after a label such as "id", "orderId" or "ref".
var labelled = lazy.Regexp(`((?:(?:\b|_)(?i:id|ref|reference)|[a-z]I[dD])[\\"':=# ]+)([\w-]{12,})`)

// looksGenerated reports whether a word is a long number, or changes between digits, capitals and
// small letters more often than a name that a person chose, such as "user_2024_admin".
func looksGenerated(word string) bool {
	const leastChanges = 3
	changes := 0
	for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == '_' || r == '-' }) {
		changes += len(sameClass().FindAllStringIndex(part, -1)) - 1
	}
	return changes >= leastChanges || strings.Trim(word, "0123456789") == ""
}

var sameClass = lazy.Regexp(`\d+|[A-Z]?[a-z]+|[A-Z]+`)

func replaceGeneratedID(match string) string {
	if parts := labelled().FindStringSubmatch(match); parts != nil && looksGenerated(parts[2]) {
		return parts[1] + "<id>"
	}
	return match
}

// Run is what is known of the run that produced a text.
type Run struct {
	// ID starts each value of ctx.unique().
	ID string
	// Time is any moment of the run. A number is taken for a Unix time only if it is near this.
	Time time.Time
}

// Normalizer returns a function that replaces each volatile value of a text with a placeholder.
// For example, "order 6f1c…9e failed after 31ms" becomes "order <id> failed after <duration>".
func (r Run) Normalizer() func(string) string {
	const near = 48 * time.Hour
	unique := regexp.MustCompile(regexp.QuoteMeta(r.ID) + `-[0-9a-z]+`)
	return func(text string) string {
		if r.ID != "" {
			text = unique.ReplaceAllLiteralString(text, "<id>")
		}
		for _, placeholder := range placeholders {
			text = placeholder.pattern().ReplaceAllString(text, placeholder.text)
		}
		text = labelled().ReplaceAllStringFunc(text, replaceGeneratedID)
		return unixTime().ReplaceAllStringFunc(text, func(number string) string {
			if seconds, _ := strconv.ParseInt(number[:10], 10, 64); r.Time.Sub(time.Unix(seconds, 0)).Abs() < near {
				return "<time>"
			}
			return number
		})
	}
}
