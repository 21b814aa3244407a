package data

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gocarina/gocsv"
	"golang.org/x/text/encoding/htmlindex"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/textfile"
)

const encodingHint = `save the file as "CSV UTF-8", or name its encoding, as in encoding = "windows-1252"`

// decode gives the file as UTF-8 with lines that end in LF.
func decode(raw []byte, encodingName string) (string, *result.Failure) {
	if bytes.HasPrefix(raw, []byte("PK\x03\x04")) {
		return "", failAt(0, "this is a workbook or an archive, not CSV").WithHint(`save the sheet as "CSV UTF-8"`)
	}
	if encodingName != "" {
		named, err := htmlindex.Get(strings.Replace(strings.ToLower(encodingName), "latin-", "latin", 1))
		if err != nil {
			return "", failAt(0, "unknown encoding %s", quote(encodingName)).WithHint(encodingHint)
		}
		raw, err = named.NewDecoder().Bytes(raw)
		if valid, _, broken := bytes.Cut(raw, []byte(string(utf8.RuneError))); broken || err != nil {
			return "", failAt(textfile.LineAt(valid, len(valid)), "this line is not %s text", encodingName).WithHint(encodingHint)
		}
	}
	text, err := textfile.Decode(raw)
	if notText, ok := errors.AsType[*textfile.NotTextError](err); ok {
		return "", failAt(notText.Line, "%v", err).WithHint(encodingHint)
	}
	return string(textfile.WithLF(text)), nil
}

// record is a row of the file before it is fitted to columns.
type record struct {
	line   int
	fields []string
	// afterGap says that a blank row came just before it.
	afterGap bool
}

// filled counts the fields that hold something.
func (r record) filled() int {
	count := 0
	for _, field := range r.fields {
		if !isBlank(field) {
			count++
		}
	}
	return count
}

// width counts the fields up to the last that holds something.
func (r record) width() int {
	width := len(r.fields)
	for width > 0 && isBlank(r.fields[width-1]) {
		width--
	}
	return width
}

// source is the part of a file that follows its first skipped lines.
type source struct {
	text    string
	skipped int
}

// from gives the part that starts at a line of the file.
func (s source) from(line int) source {
	for s.skipped < line-1 && s.text != "" {
		_, s.text, _ = strings.Cut(s.text, "\n")
		s.skipped++
	}
	return s
}

// records yields the rows that hold something. A failure comes last.
func (s source) records(delimiter rune) iter.Seq2[record, *result.Failure] {
	return func(yield func(record, *result.Failure) bool) {
		tidied := &tidyReader{rest: s.text, delimiter: string(delimiter), line: s.skipped + 1}
		reader := csv.NewReader(tidied)
		reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = delimiter, -1, true
		decoder := gocsv.NewSimpleDecoderFromCSVReader(reader)
		nextLine := s.skipped + 1
		for {
			fields, err := decoder.GetCSVRow()
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(record{}, result.AsFailure(err, result.KindData))
				}
				return
			}
			line, _ := reader.FieldPos(0)
			row := record{line: s.skipped + line, fields: fields, afterGap: s.skipped+line > nextLine}
			if strings.Join(fields, "") == "" {
				continue
			}
			nextLine = row.line + 1
			for _, field := range fields {
				nextLine += strings.Count(field, "\n")
			}
			if !yield(row, nil) {
				return
			}
		}
	}
}

// tidyReader hands the CSV parser its text without the spaces round cells, line for line. It also
// checks that quoted cells close: the parser must be lazy to take 5" pipe, and would then let an
// open quote swallow the rows below.
type tidyReader struct {
	rest      string
	delimiter string
	line      int
	ready     bytes.Buffer
}

func (r *tidyReader) Read(into []byte) (int, error) {
	for r.ready.Len() == 0 && r.rest != "" {
		if failure := r.tidyCell(); failure != nil {
			return 0, failure
		}
	}
	return r.ready.Read(into)
}

func (r *tidyReader) tidyCell() *result.Failure {
	cell, separator, rest := r.cut(r.rest)
	if strings.HasPrefix(cell, `"`) {
		opened := r.rest[strings.IndexByte(r.rest, '"'):]
		cell = quotedPrefix(opened)
		var stray string
		if stray, separator, rest = r.cut(opened[len(cell):]); cell == "" || stray != "" {
			return failAt(r.line, "a cell opens with a quote, but does not end with one").
				WithHint(`close the quote, and write a quote inside a quoted cell twice: "5"" pipe". If this line is a title, name the header's line with header_row =`)
		}
	}
	r.ready.WriteString(cell)
	r.ready.WriteString(separator)
	r.line += strings.Count(r.rest[:len(r.rest)-len(rest)], "\n")
	r.rest = rest
	return nil
}

// cut splits text at the first delimiter or line end, and trims what comes before.
func (r *tidyReader) cut(text string) (cell, separator, rest string) {
	end := 0
	for ; end < len(text) && separator == ""; end++ {
		if text[end] == '\n' {
			separator = "\n"
		} else if text[end] == r.delimiter[0] && strings.HasPrefix(text[end:], r.delimiter) {
			separator = r.delimiter
		}
	}
	if separator != "" {
		end--
	}
	return strings.TrimFunc(text[:end], isPadding), separator, text[end+len(separator):]
}

// isPadding includes the zero-width spaces that pasting and joining files leave behind.
func isPadding(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

// quotedPrefix gives text up to the quote that closes its first one, or "" if none does.
func quotedPrefix(text string) string {
	for i := 1; i < len(text); i++ {
		if text[i] != '"' {
			continue
		}
		if i++; i == len(text) || text[i] != '"' {
			return text[:i]
		}
	}
	return ""
}
