package result

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// shortestFragment is the least length of a part of a secret, or of its base64 form, that is
// hidden on its own. Shorter ones turn up in ordinary text.
const shortestFragment = 6

// spellings lists the ways in which a secret may appear in a message, a URL or a header.
func spellings(secret string) []string {
	found := []string{secret, strings.TrimSpace(secret), url.QueryEscape(secret), url.PathEscape(secret),
		strings.ReplaceAll(url.QueryEscape(secret), "+", "%20"), url.User(secret).String()}
	// SQL, CSV and shells escape a quote in ways that cannot be undone without knowing the context.
	for _, quoting := range [][2]string{{`'`, `''`}, {`"`, `""`}, {`'`, `'\''`}, {`'`, `'"'"'`}} {
		found = append(found, strings.ReplaceAll(secret, quoting[0], quoting[1]))
	}
	for _, escaped := range escapings(secret) {
		// A tool's text often holds JSON, which is escaped again on the wire.
		found = append(append(found, escaped), escapings(escaped)...)
	}
	// Diffs and logs show a secret of several lines one line at a time.
	fragments := append(base64Forms(secret), strings.FieldsFunc(secret, func(r rune) bool { return r == '\n' || r == '\r' })...)
	for _, fragment := range fragments {
		if len(strings.TrimSpace(fragment)) >= shortestFragment {
			found = append(found, fragment)
		}
	}
	return distinct(found)
}

// escapings gives text as Starlark and the common JSON writers put it between quotes.
func escapings(text string) []string {
	unquoted := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	htmlSafe, _ := json.Marshal(text) // a string always encodes
	plain := escapeJSON(text)

	var ascii strings.Builder
	for _, unit := range utf16.Encode([]rune(plain)) {
		if unit < utf8.RuneSelf {
			ascii.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&ascii, `\u%04x`, unit)
		}
	}
	return distinct([]string{
		plain, ascii.String(), strings.ReplaceAll(plain, "/", `\/`),
		unquoted(string(htmlSafe)), unquoted(strconv.Quote(text)),
	})
}

// escapeJSON returns text as it stands between the quotes of a JSON string.
func escapeJSON(text string) string {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return line.String()[1 : line.Len()-len("\"\n")]
}

// base64Forms gives the secret encoded alone, and the characters that depend on it alone at
// each of the three offsets that it may have in a longer text, such as "user:password".
func base64Forms(secret string) []string {
	var forms []string
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		forms = append(forms, encoding.EncodeToString([]byte(secret)))
		for offset := range 3 {
			shifted := append(make([]byte, offset), secret...)
			first, last := (offset*8+5)/6, len(shifted)*8/6
			forms = append(forms, encoding.EncodeToString(shifted)[first:last])
		}
	}
	return forms
}
