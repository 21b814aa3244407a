package data

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

// sampleSize is how many rows the search for the delimiter and the header looks at.
const sampleSize = 100

var (
	usualDelimiters = []rune{',', ';', '\t', '|'}
	// separatorLine is Excel's way for a file to name its delimiter. Saving may pad or quote it.
	separatorLine = lazy.Regexp(`\A"?(?i:sep)=([^"\n])"?[,;\t| ]*\n`)
)

// layout is one way to read a file: a delimiter, and the header that it leads to.
type layout struct {
	source    source
	delimiter rune
	header    record
	// usualFields is how many fields most of the sampled rows have.
	usualFields int
	// fitting counts the sampled rows that are as wide as the header, up to the first that is not.
	fitting int
	// doubt says why this reading cannot be trusted.
	doubt *result.Failure
}

func findLayout(text string, o Options) (layout, *result.Failure) {
	file, delimiters := source{text: text}, usualDelimiters
	if named := separatorLine().FindStringSubmatch(text); named != nil {
		file, o.Delimiter = file.from(2), cmp.Or(o.Delimiter, named[1])
	}
	if o.Delimiter != "" {
		delimiter, failure := parseDelimiter(o.Delimiter)
		if failure != nil {
			return layout{}, failure
		}
		delimiters = []rune{delimiter}
	}
	var layouts []layout
	for _, delimiter := range delimiters {
		layouts = append(layouts, tryLayout(file.from(o.HeaderRow), delimiter, o.HeaderRow))
	}
	slices.SortStableFunc(layouts, likelierFirst)
	best := layouts[0]
	if best.doubt == nil && len(layouts) > 1 && best.splits() && likelierFirst(best, layouts[1]) == 0 {
		return best, failAt(best.header.line, "the columns could be separated by %q or by %q", best.delimiter, layouts[1].delimiter).
			WithHint(fmt.Sprintf("choose one in csv.read: delimiter = %q or delimiter = %q", string(best.delimiter), string(layouts[1].delimiter)))
	}
	return best, best.doubt
}

func parseDelimiter(text string) (rune, *result.Failure) {
	if text == "tab" || text == `\t` {
		return '\t', nil
	}
	delimiter, size := utf8.DecodeRuneInString(text)
	if size != len(text) || strings.ContainsRune("\"\r\n\x00\ufffd", delimiter) {
		return 0, failAt(0, "%q cannot separate columns", result.Shorten(text, longestQuoted)).
			WithHint(`give one character, as in delimiter = ";" or delimiter = "\t"`)
	}
	return delimiter, nil
}

// likelierFirst prefers a delimiter that splits the header and the row below it alike, then the
// one that takes fewer lines for titles, then the one that fits for longer.
func likelierFirst(a, b layout) int {
	if order := cmp.Compare(b.promise(), a.promise()); order != 0 || !a.splits() {
		return order
	}
	return cmp.Or(cmp.Compare(a.header.line, b.header.line), cmp.Compare(b.fitting, a.fitting))
}

func (l layout) promise() int {
	switch {
	case !l.splits():
		return 0
	case l.fitting == 0:
		return 1
	default:
		return 2
	}
}

func (l layout) splits() bool { return len(l.header.fields) > 1 }

func tryLayout(file source, delimiter rune, headerRow int) layout {
	found := layout{source: file, delimiter: delimiter}
	var sample []record
	var unreadable *result.Failure
	for row, failure := range file.records(delimiter) {
		if unreadable = failure; failure != nil || len(sample) == sampleSize {
			break
		}
		if len(sample) > 0 || row.filled() > 0 {
			sample = append(sample, row)
		}
	}
	switch {
	case len(sample) == 0 && unreadable != nil:
		found.doubt = unreadable
	case headerRow != 0 && (len(sample) == 0 || sample[0].line != headerRow):
		found.doubt = failAt(max(headerRow, 0), "header_row is %d, but that line holds no column names", headerRow).
			WithHint("header_row counts every line of the file from 1, blank ones too")
	case len(sample) == 0:
		found.doubt = failAt(0, "the file is empty").WithHint("the first line names the columns, and each line below it is a row")
	default:
		titles := 0
		if headerRow == 0 {
			titles = countTitles(sample)
			found.doubt = cmp.Or(unreadable, doubtHeader(sample, titles))
		}
		found.measure(sample[titles], sample[titles+1:])
	}
	return found
}

func (l *layout) measure(header record, rows []record) {
	l.header = header
	for _, row := range rows {
		if len(row.fields) < header.width() || row.width() > len(header.fields) {
			break
		}
		l.fitting++
	}
	counts := map[int]int{}
	for _, row := range rows {
		counts[len(row.fields)]++
	}
	for fields, count := range counts {
		if count*2 > len(rows) {
			l.usualFields = fields
		}
	}
}

// rows yields the records below the header.
func (l layout) rows() iter.Seq2[record, *result.Failure] {
	return func(yield func(record, *result.Failure) bool) {
		for row, failure := range l.source.records(l.delimiter) {
			if (failure != nil || row.line > l.header.line) && !yield(row, failure) {
				return
			}
		}
	}
}

func (l layout) raggedHint() string {
	const otherHeader = "If the header is on another line, name that with header_row ="
	if !l.splits() && l.delimiter == ',' {
		return `for a single column whose cells hold commas, pass delimiter = ";". ` + otherHeader
	}
	return fmt.Sprintf("give every row a cell for each column, and put quotes around a cell that contains %q. %s", l.delimiter, otherHeader)
}
