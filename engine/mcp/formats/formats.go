// Package formats checks values against the "format" keyword of JSON Schema.
//
// The standard leaves that check optional. It matters because the TypeScript SDK's client makes it, and refuses a
// whole result for one bad value. So each format here takes what that client takes, even where an RFC differs:
// a space may separate a date from a time, and an email address needs a dot in its domain.
package formats

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/netip"
	"slices"
	"strings"
	"time"

	"mcpe2e/engine/text/lazy"
)

type format struct {
	// example is a valid value, for messages.
	example string
	// One of these is set. A format says nothing of values of another type.
	text   func(string) bool
	number func(float64) bool
}

const (
	label     = `[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?`
	emailAtom = "[a-z0-9!#$%&'*+/=?^_`{|}~-]+"
	uriChar   = `(?:[a-z0-9._~!$&'()*+,;=:@/?-]|%[0-9a-f]{2})`
	// uriRest follows the scheme. Brackets may only enclose an IP address.
	uriRest     = `(?://(?:[^/?#@\s]*@)?\[[0-9a-z:.]+\])?` + uriChar + `*(?:#` + uriChar + `*)?`
	pointer     = `(?:/(?:[^~/]|~[01])*)*`
	templateVar = `(?:[a-z0-9_]|%[0-9a-f]{2})+(?::[1-9]\d{0,3}|\*)?`
)

var known = map[string]format{
	"date":                  {example: "2026-03-02", text: isDate},
	"time":                  {example: "09:15:00Z", text: func(s string) bool { return isTime(s, true) }},
	"date-time":             {example: "2026-03-02T09:15:00Z", text: func(s string) bool { return isDateTime(s, true) }},
	"iso-time":              {example: "09:15:00", text: func(s string) bool { return isTime(s, false) }},
	"iso-date-time":         {example: "2026-03-02T09:15:00", text: func(s string) bool { return isDateTime(s, false) }},
	"duration":              {example: "PT1H30M", text: isDuration},
	"email":                 {example: "ada@example.com", text: matches(emailAtom + `(?:\.` + emailAtom + `)*@(?:` + label + `\.)+` + label)},
	"hostname":              {example: "example.com", text: isHostname},
	"ipv4":                  {example: "192.0.2.1", text: func(s string) bool { return address(s).Is4() }},
	"ipv6":                  {example: "2001:db8::1", text: func(s string) bool { return address(s).Is6() && address(s).Zone() == "" }},
	"uri":                   {example: "https://example.com/a%20b", text: matches(`[a-z][a-z0-9+.-]*:` + uriRest)},
	"uri-reference":         {example: "/a%20b", text: matches(`(?:[a-z][a-z0-9+.-]*:)?` + uriRest)},
	"uri-template":          {example: "/items/{id}", text: matches(`(?:[^\x00-\x20"'<>%\\^\x60{|}]|%[0-9a-f]{2}|\{[+#./;?&=,!@|]?` + templateVar + `(?:,` + templateVar + `)*\})*`)},
	"url":                   {example: "https://example.com", text: matches(`(?:https?|ftp)://[^\s/]+\.[^\s/]+(?:/\S*)?`)},
	"uuid":                  {example: "123e4567-e89b-12d3-a456-426614174000", text: matches(`(?:urn:uuid:)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)},
	"json-pointer":          {example: "/items/0", text: matches(pointer)},
	"relative-json-pointer": {example: "1/id", text: matches(`(?:0|[1-9]\d*)(?:#|` + pointer + `)`)},
	"byte":                  {example: "aGk=", text: isBase64},
	"int32":                 {example: "2147483647", number: func(n float64) bool { return n == math.Trunc(n) && n >= math.MinInt32 && n <= math.MaxInt32 }},
	"int64":                 {example: "7", number: func(n float64) bool { return n == math.Trunc(n) }},
}

// Names lists the formats that Check knows.
func Names() []string { return slices.Sorted(maps.Keys(known)) }

// Check says what a value should look like, if it does not have the named format. The value is decoded JSON,
// with numbers as json.Number. Any value has a format that is not among Names.
func Check(name string, value any) error {
	f, valid := known[name], true
	switch value := value.(type) {
	case string:
		valid = f.text == nil || f.text(value)
	case json.Number:
		number, _ := value.Float64() // A number out of range becomes an infinity, as it does in JavaScript.
		valid = f.number == nil || f.number(number)
	}
	if valid {
		return nil
	}
	return fmt.Errorf("want a value such as %s", f.example)
}

// matches returns a test of a whole text, in any letter case. It compiles its pattern on first use.
func matches(pattern string) func(string) bool {
	compiled := lazy.Regexp(`(?i)\A(?:` + pattern + `)\z`)
	return func(text string) bool { return compiled().MatchString(text) }
}

var (
	hasClock        = matches(`(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d|\d\d:\d\d:60)(?:\.\d+)?(?:z|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)?`)
	hasDurationForm = matches(`P(?:(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?:\d+H)?(?:\d+M)?(?:\d+S)?)?|\d+W)`)
	hasLabels       = matches(label + `(?:\.` + label + `)*\.?`)
)

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

func isTime(text string, needsZone bool) bool {
	return hasClock(text) && (!needsZone || strings.ContainsAny(text, "Zz+-"))
}

func isDateTime(text string, needsZone bool) bool {
	const at = len(time.DateOnly)
	return len(text) > at && isDate(text[:at]) && strings.ContainsAny(text[at:at+1], "Tt ") && isTime(text[at+1:], needsZone)
}

func isDuration(text string) bool {
	return hasDurationForm(text) && text == strings.ToUpper(text) && text != "P" && !strings.HasSuffix(text, "T")
}

func isHostname(text string) bool {
	return len(strings.TrimSuffix(text, ".")) <= 253 && hasLabels(text)
}

func address(text string) netip.Addr {
	parsed, _ := netip.ParseAddr(text) // The zero address is of neither version.
	return parsed
}

func isBase64(text string) bool {
	_, err := base64.StdEncoding.DecodeString(text)
	return err == nil
}
