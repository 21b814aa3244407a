package report

import (
	"math"
	"slices"
	"strings"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// caseTally counts the cases of the test that is being printed.
type caseTally struct {
	first       *result.Test
	counts      result.Summary
	skipReasons []string
	// marks are those that any of the cases has.
	marks []view.Span
}

func (t *caseTally) broken() int { return t.counts.Failed + t.counts.Errors }

func (t *caseTally) add(test *result.Test) {
	const reasonsShown = 3
	if t.first == nil {
		t.first = test
	}
	view.AddTo(&t.counts, test)
	for _, mark := range view.Origins(test) {
		if !slices.Contains(t.marks, mark) {
			t.marks = append(t.marks, mark)
		}
	}
	if test.SkipReason != "" && len(t.skipReasons) < reasonsShown && !slices.Contains(t.skipReasons, test.SkipReason) {
		t.skipReasons = append(t.skipReasons, test.SkipReason)
	}
}

func (c *Console) printTest(test *result.Test) {
	if c.cases.first != nil && !view.SameTest(c.cases.first, test) {
		c.closeCases()
	}
	c.printHeading(test.File)
	loads := view.TestLoads(test)
	if test.Case != nil && !c.options.Verbose {
		c.cases.add(test)
		if test.Broken() && c.cases.broken() > failuresPerTest || !test.Broken() && len(loads) == 0 {
			return
		}
	}

	note := view.Duration(test.DurationMs)
	if test.Status == result.Skipped {
		note = strings.TrimSuffix("skipped: "+view.Brief(test.SkipReason, 300), ": ")
	}
	c.print(2, withRemarks(view.Line{view.Mark(test.Status), plain(" " + view.Brief(test.Label(), 300)), muted("  " + note)}, view.Remarks(test)))
	if test.Broken() || test.Flaky {
		c.print(4, view.TestLines(test)...)
	} else {
		c.print(4, view.TrialLines(test)...)
	}
	if test.Broken() && c.options.Verbose {
		c.print(4, view.CallLines(test)...)
	}
	c.printOutput(4, view.Output(test))
	for _, load := range loads {
		c.space()
		c.print(4, view.LoadLines(load, c.options.Width-4)...)
	}
	if test.Broken() || len(loads) > 0 {
		c.space()
	}
}

func withRemarks(line view.Line, remarks []view.Span) view.Line {
	for _, remark := range remarks {
		line = append(line, plain("  "), remark)
	}
	return line
}

func (c *Console) printHeading(file string) {
	if file != c.heading {
		c.heading = file
		c.space()
		c.print(0, view.Line{{Text: view.OneLine(file), Tone: view.Strong}})
	}
}

func (c *Console) printOutput(indent int, output []string) {
	limit := outputLines
	if c.options.Verbose {
		limit = math.MaxInt
	}
	c.print(indent, view.Gutter("output", output, limit)...)
}

// closeCases prints the one line that stands for all the cases of a test.
func (c *Console) closeCases() {
	cases := c.cases
	if cases.first == nil {
		return
	}
	c.cases = caseTally{}
	if cases.counts.Total == 1 && cases.broken() == 1 {
		return // its own line has said so
	}
	note := view.Counts(cases.counts, "case")
	if len(cases.skipReasons) > 0 {
		note += ": " + view.Brief(strings.Join(cases.skipReasons, "; "), 300)
	}
	if hidden := cases.broken() - failuresPerTest; hidden > 0 {
		note += " (" + view.Plural(hidden, "failure") + " not shown)"
	}
	c.print(2, withRemarks(view.Line{view.Mark(view.Worst(cases.counts)), plain(" " + view.Brief(cases.first.Name, 300)), muted("  " + note)}, cases.marks))
}
