package textfile

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"mcpe2e/engine/text/lazy"
)

var lineEnd = lazy.Regexp(`\r\n|\r|\n`)

// marks are the byte order marks that Decode takes, with the encodings that write them.
var marks = map[string]encoding.Encoding{
	"\xef\xbb\xbf": unicode.UTF8BOM,
	"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// Rewrite returns the file that holds text, an edit of WithLF(Decode(raw)), in the encoding and with the line ends of raw.
// A line that was not edited keeps its end. A new line ends as the file's first does or, between double quotes, as the
// first such line does: Excel ends a row with CRLF, and a line within a cell with LF.
func Rewrite(raw []byte, text string) ([]byte, error) {
	decoded, err := Decode(raw)
	if err != nil {
		return nil, err
	}
	before, after := slices.Collect(strings.Lines(string(WithLF(decoded)))), slices.Collect(strings.Lines(text))
	ends := append(lineEnd().FindAllString(string(decoded), -1), "") // the last line may have none
	usual := map[bool]string{}
	for i, quoted := range endsInQuotes(before) {
		usual[quoted] = cmp.Or(usual[quoted], ends[i])
	}
	// A blank entry stands for an edited line. Going backwards keeps the earlier positions valid.
	for _, diff := range slices.Backward(lcs.DiffLines(before, after)) {
		ends = slices.Replace(ends, diff.Start, diff.End, make([]string, diff.ReplEnd-diff.ReplStart)...)
	}
	var out []byte
	for i, quoted := range endsInQuotes(after) {
		line, ended := strings.CutSuffix(after[i], "\n")
		if out = append(out, line...); ended {
			out = append(out, cmp.Or(ends[i], usual[quoted], usual[false], "\n")...)
		}
	}
	for mark, encoding := range marks {
		if bytes.HasPrefix(raw, []byte(mark)) {
			return encoding.NewEncoder().Bytes(out)
		}
	}
	return out, nil
}

// endsInQuotes reports for each line whether it ends after an odd number of double quotes.
func endsInQuotes(lines []string) []bool {
	quoted, count := make([]bool, len(lines)), 0
	for i, line := range lines {
		count += strings.Count(line, `"`)
		quoted[i] = count%2 == 1
	}
	return quoted
}
