package report_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"mcpe2e/engine/report"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// Each hostile text holds "evil" wherever it would take effect.
var hostileTexts = []string{
	`"'></script></title></pre></code></summary><script>window.evil=1</script><img src=evil onerror="window.evil=1"><!--`,
	"evil\x1b[2J\x1b]8;;evil\x07\r\x00\x08\u009b\u202eevil\u2066\u2028\uffff\xff\xc3 ]]>&evil;",
	"`evil`` @evil [evil](http://evil.test) \\| ![evil](x) | **evil** www.evil.test\n```\n# evil\n\n</details>\n<h1>evil</h1>\\",
	strings.Repeat("`", 100) + " <i>evil</i>",
	"::error::evil,line=1%0A",
	"=evil();@evil\n::error::evil\n##[error]evil ##vso[task.evil] [[ATTACHMENT|evil]]",
}

// hostileRun sets every text of the run document, whatever fields it has, and gives every list a member.
func hostileRun(text string) *result.Run {
	var fill func(value reflect.Value)
	fill = func(value reflect.Value) {
		if !value.CanSet() || value.Type() == reflect.TypeFor[json.RawMessage]() {
			return
		}
		switch value.Kind() {
		case reflect.String:
			value.SetString(text)
		case reflect.Int, reflect.Int64:
			value.SetInt(1)
		case reflect.Pointer:
			value.Set(reflect.New(value.Type().Elem()))
			fill(value.Elem())
		case reflect.Slice:
			value.Set(reflect.MakeSlice(value.Type(), 1, 1))
			fill(value.Index(0))
		case reflect.Map:
			key, member := reflect.New(value.Type().Key()).Elem(), reflect.New(value.Type().Elem()).Elem()
			fill(key)
			fill(member)
			value.Set(reflect.MakeMap(value.Type()))
			value.SetMapIndex(key, member)
		case reflect.Struct:
			for _, field := range value.Fields() {
				fill(field)
			}
		}
	}
	run := &result.Run{}
	fill(reflect.ValueOf(run).Elem())
	run.Servers[0].Tools = append(run.Servers[0].Tools, result.Tool{Name: text, Definition: json.RawMessage("{}")})
	run.Trend.Points = append(run.Trend.Points, run.Trend.Points...)
	model := *run.Tests[0]
	model.Quarantine, model.Flaky = "", false
	run.Status, run.Tests, run.Summary = result.Failed, nil, result.Summary{}
	for i := range 30 {
		test := model
		test.Status = []result.Status{result.Failed, result.Errored, result.Skipped, result.Passed}[min(i, 3)]
		if i == 1 {
			test.Quarantine = text
		}
		if i == 2 {
			test.Model += "2"
		}
		if i > 3 {
			test.Loads, test.Trials = nil, nil
		}
		run.Tests = append(run.Tests, &test)
		run.Summary.Count(test.Status)
	}
	return run
}

// renderHostile checks what holds for every format that people read, then calls check.
func renderHostile(t *testing.T, format func(io.Writer, *result.Run) error, check func(output string)) {
	t.Helper()
	for _, text := range hostileTexts {
		output := render(t, format, hostileRun(text))
		if !strings.Contains(output, "evil") {
			t.Errorf("%q was dropped", text)
		}
		if !utf8.ValidString(output) || strings.ContainsAny(output, "\x00\x07\x08\r\x1b\u009b\u202e\u2066\u2028\uffff") {
			t.Errorf("%q left characters that are not printable", text)
		}
		check(output)
	}
}

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"plain é 水 👩\u200d💻\n\tnext \ufffd": "plain é 水 👩\u200d💻\n\tnext \ufffd",
		"\x1b[31mred\r\x00\x7f\u009b":       `\x1b[31mred\r\x00\x7f\u009b`,
		"a\u202eb\u200bc\U000e0041\xffz":    `a\u202eb\u200bc\U000e0041\xffz`,
	} {
		if got := view.Printable(text); got != want {
			t.Errorf("Printable(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestHostileTextOnTheConsole(t *testing.T) {
	for _, verbose := range []bool{false, true} {
		renderHostile(t, onConsole(report.ConsoleOptions{Verbose: verbose}), func(output string) {
			for line := range strings.Lines(output) {
				if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") || strings.Contains(line, "##vso[") {
					t.Errorf("a CI runner would obey %q", line)
				}
			}
		})
	}
}

func TestHostileTextInJUnit(t *testing.T) {
	renderHostile(t, report.JUnit, func(output string) {
		var document junitDocument
		if err := xml.Unmarshal([]byte(output), &document); err != nil {
			t.Fatal(err)
		}
		for _, test := range document.Suites[1].Cases {
			if strings.Contains(test.Output, "[[ATTACHMENT|") {
				t.Errorf("output asks for an attachment: %s", test.Output)
			}
		}
	})
}

func TestHostileTextInCSV(t *testing.T) {
	renderHostile(t, report.SeriesCSV, func(output string) {
		for _, separator := range ",;" {
			reader := csv.NewReader(strings.NewReader(output))
			reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = separator, separator == ';', -1
			rows, err := reader.ReadAll()
			if err != nil {
				t.Fatal(err)
			}
			for _, cell := range slices.Concat(rows...) {
				if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
					t.Errorf("%q is a formula", cell)
				}
			}
		}
	})
}

func parseHTML(t *testing.T, text string) *html.Node {
	t.Helper()
	root, err := html.Parse(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestHostileTextInMarkdownStaysCode(t *testing.T) {
	gfm := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	renderHostile(t, report.Markdown, func(output string) {
		var rendered bytes.Buffer
		if err := gfm.Convert([]byte(output), &rendered); err != nil {
			t.Fatal(err)
		}
		for node := range parseHTML(t, rendered.String()).Descendants() {
			if strings.Contains(node.Data, "evil") && (node.Type != html.TextNode || node.Parent.Data != "code") {
				t.Errorf("outside code, in <%s>: %q", node.Parent.Data, node.Data)
			}
		}
	})
}

func TestHostileTextInHTMLMakesNoMarkup(t *testing.T) {
	shape := func(page string) (elements []string) {
		for node := range parseHTML(t, page).Descendants() {
			// The lines of a value are bare div elements, and texts differ in how many they have.
			if node.Type == html.TextNode || node.Data == "div" && node.Parent.Data == "dd" {
				continue
			}
			elements = append(elements, node.Data)
			for _, attribute := range node.Attr {
				elements = append(elements, attribute.Key)
			}
		}
		return elements
	}
	want := shape(render(t, report.HTML, hostileRun("harmless")))
	renderHostile(t, report.HTML, func(output string) {
		if !slices.Equal(shape(output), want) {
			t.Error("the page has other elements or attributes than with harmless text")
		}
	})
}
