package builder

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"mcpe2e/engine/runner"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/ui/form"
)

// Kind is a sort of script that can be built.
type Kind struct {
	// Name is also the default of its test's.
	Name, Label string
	// Start gives a fresh form its first rows.
	Start func(*form.Form)

	write func(*writer) error
}

// Kinds lists them all.
var Kinds = []Kind{
	{"test", "Tool test", func(f *form.Form) { f.Set(f.AddRow("steps").Name("tool"), f.Get("tool")) }, (*writer).test},
	{"benchmark", "Agent benchmark", func(f *form.Form) { f.AddRow("pairs") }, (*writer).benchmark},
	{"load", "Load test", startLoad, (*writer).load},
}

type writer struct {
	*form.Form
	tools Tools
	// function is the name of the test.
	function string
	out      strings.Builder
}

func (w *writer) printf(format string, args ...any) { fmt.Fprintf(&w.out, format, args...) }

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// Script writes the file that a form describes. Its error names the field at fault.
func (k Kind) Script(f *form.Form, tools Tools) (app.File, error) {
	name := cmp.Or(strings.Trim(notInName.ReplaceAllString(strings.ToLower(f.Get("title")), "_"), "_"), k.Name)
	w := &writer{Form: f, tools: tools, function: "test_" + name}
	if data := f.Line("data"); data != "" {
		w.printf("rows = csv.read(%s)\n\n", quote(data))
	}
	err := k.write(w)
	return app.File{Path: name + runner.TestFileSuffix, Text: strings.TrimRight(w.out.String(), "\n") + "\n"}, err
}

func (w *writer) test() error {
	err := w.workflow(w.function, "steps")
	if w.Line("data") != "" {
		w.printf("test(%s, cases = rows)\n", w.function)
	}
	return err
}

func (w *writer) benchmark() error {
	fromFile := w.Line("data") != ""
	if !fromFile {
		if err := w.pairs(); err != nil {
			return err
		}
	}
	w.printf("def %s(row):\n    run = agent.ask(row[\"query\"])\n", w.function)
	if !fromFile {
		w.printf("    if row[\"tool\"]:\n        assert.called(run, row[\"tool\"])\n")
	}
	if w.Get("grading") == "contains" {
		w.printf("    assert.ne(row[\"expected\"].strip(), \"\", msg = \"the row expects nothing\")\n")
		w.printf("    assert.contains(run.text.lower(), row[\"expected\"].lower())\n")
	} else {
		w.printf("    judge(run, row[\"expected\"])\n")
	}
	trials, err := w.Count("trials")
	if err != nil {
		return err
	}
	percent, err := w.Count("pass_percent")
	if err != nil || percent > 100 || percent == 0 && w.Line("pass_percent") != "" {
		return form.Invalid("pass_percent", "enter a whole number from 1 to 100")
	}
	w.printf("\ntest(%s, cases = rows", w.function)
	if trials > 1 {
		w.printf(", trials = %d, pass_rate = %g", trials, float64(cmp.Or(percent, 100))/100)
	}
	w.printf(")\n")
	return nil
}

func (w *writer) pairs() error {
	pairs := w.Rows("pairs")
	if len(pairs) == 0 {
		return form.Invalid("pairs", "add a query")
	}
	w.printf("rows = [\n")
	for _, pair := range pairs {
		w.printf("    {\n")
		for _, column := range []string{"query", "expected", "tool"} {
			text := strings.TrimSpace(w.Text(pair.Name(column)))
			if text == "" && column != "tool" {
				return form.Invalid(pair.Name(column), "pair %d needs both a query and what is expected", pair.Number)
			}
			w.printf("        %s: %s,\n", quote(column), quote(text))
		}
		w.printf("    },\n")
	}
	w.printf("]\n\n")
	return nil
}
