package builder

import (
	"cmp"
	"fmt"
	"strings"

	"mcpe2e/engine/script/emit"
	"mcpe2e/engine/web/ui/form"
)

func (w *writer) benchmark() error {
	if w.data != nil {
		for _, column := range []string{"query", "expected", "tool"} {
			if _, err := w.data.cell(column, textCell); err != nil && column != "tool" {
				return form.Invalid("data", "%v", err)
			}
		}
	}
	if err := w.pairs(); err != nil {
		return err
	}
	w.printf("def %s(row):\n    query, expected = %s, %s\n", w.function, w.helper("filled", `row["query"]`), w.helper("filled", `row["expected"]`))
	w.printf("    run = agent.ask(query)\n    if row.get(\"tool\"):\n        assert.called(run, row[\"tool\"])\n")
	if w.Get("grading") == "contains" {
		w.printf("    assert.contains(run.text.lower(), expected.lower())\n")
	} else {
		w.printf("    judge(run, expected)\n")
	}
	trials, err := w.Count("trials")
	if err != nil {
		return err
	}
	percent, err := w.Count("pass_percent")
	switch {
	case err != nil || percent > 100 || percent == 0 && w.Line("pass_percent") != "":
		return form.Invalid("pass_percent", "enter a whole number from 1 to 100")
	case trials > 1:
		w.register(w.cases(), fmt.Sprintf("trials = %d, pass_rate = %g", trials, float64(cmp.Or(percent, 100))/100))
	case cmp.Or(percent, 100) < 100:
		return form.Invalid("pass_percent", "this is a share of each query's trials, so give it more than one")
	default:
		w.register(w.cases())
	}
	return nil
}

// pairs writes those that were typed in, after the data file's.
func (w *writer) pairs() error {
	var rows string
	for _, pair := range w.Rows("pairs") {
		typed := func(column string) string { return strings.TrimSpace(w.Text(pair.Name(column))) }
		if w.data != nil && typed("query")+typed("expected")+typed("tool") == "" {
			continue
		}
		rows += "    {\n"
		for _, column := range []string{"query", "expected", "tool"} {
			if typed(column) != "" {
				rows += "        " + emit.String(column) + ": " + emit.String(typed(column)) + ",\n"
			} else if column != "tool" {
				return form.Invalid(pair.Name(column), "give pair %d both a query and what is expected", pair.Number)
			}
		}
		rows += "    },\n"
	}
	switch {
	case w.data == nil && rows == "":
		return form.Invalid("pairs", "add a query")
	case w.data == nil:
		w.printf("rows = [\n%s]\n\n", rows)
	case rows != "":
		w.printf("rows += [\n%s]\n\n", rows)
	}
	return nil
}
