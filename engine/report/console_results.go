package report

import (
	"fmt"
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
}

func (t *caseTally) broken() int { return t.counts.Failed + t.counts.Errors }

func (t *caseTally) add(test *result.Test) {
	const reasonsShown = 3
	if t.first == nil {
		t.first = test
	}
	t.counts.Count(test.Status)
	if test.SkipReason != "" && len(t.skipReasons) < reasonsShown && !slices.Contains(t.skipReasons, test.SkipReason) {
		t.skipReasons = append(t.skipReasons, test.SkipReason)
	}
}

func (c *Console) printTest(test *result.Test) {
	if c.cases.first != nil && !view.SameTest(c.cases.first, test) {
		c.closeCases()
	}
	c.printHeading(test.File)
	if test.Case != nil && !c.options.Verbose {
		c.cases.add(test)
		if view.Broken(test) && c.cases.broken() > failuresPerTest || !view.Broken(test) && len(test.Loads) == 0 {
			return
		}
	}

	note := view.Duration(test.DurationMs)
	if test.Status == result.Skipped {
		note = strings.TrimSuffix("skipped: "+view.Brief(test.SkipReason, 300), ": ")
	}
	c.print(2, view.Line{view.Mark(test.Status), plain(" " + view.Brief(test.Label(), 300)), muted("  " + note)})
	if view.Broken(test) {
		c.print(4, view.TestLines(test)...)
	}
	c.printOutput(4, test.Output)
	for _, load := range test.Loads {
		c.space()
		c.print(4, view.LoadLines(load, c.options.Width-4)...)
	}
	if view.Broken(test) || len(test.Loads) > 0 {
		c.space()
	}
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
	note := view.Counts(cases.counts, "case")
	if len(cases.skipReasons) > 0 {
		note += ": " + view.Brief(strings.Join(cases.skipReasons, "; "), 300)
	}
	if hidden := cases.broken() - failuresPerTest; hidden > 0 {
		note += " (" + view.Plural(hidden, "failure") + " not shown)"
	}
	c.print(2, view.Line{view.Mark(view.Worst(cases.counts)), plain(" " + view.Brief(cases.first.Name, 300)), muted("  " + note)})
}

func (c *Console) printSummary(run *result.Run) {
	for _, failure := range run.Errors {
		c.space()
		c.print(0, view.FailureLines(failure)...)
	}

	c.space()
	warnings, more := view.Warnings(run, warningsShown)
	for _, warning := range warnings {
		c.print(0, view.Line{{Text: "warning: ", Tone: view.Warn}, plain(warning.Message)})
		if warning.Where != "" {
			c.print(2, view.Line{muted("in " + warning.Where)})
		}
	}
	c.printMore(more, "more warning")

	c.space()
	broken := 0
	for _, test := range run.Tests {
		if !view.Broken(test) {
			continue
		}
		if broken++; broken <= failedIDsShown {
			line := view.Line{view.Mark(test.Status), plain(" " + view.Brief(test.ID, 300))}
			if test.Error != nil {
				line = append(line, muted("  "+view.OneLine(string(test.Error.Kind))))
			}
			c.print(0, line)
		}
	}
	c.printMore(broken-failedIDsShown, "more test")

	c.space()
	verdict := view.Verdict(run.Status)
	verdict.Text = strings.ToUpper(verdict.Text)
	c.print(0, view.Line{
		verdict, plain("  " + view.Counts(run.Summary, "test")),
		muted(fmt.Sprintf("  (%s, seed %d)", view.Duration(run.DurationMs), run.Seed)),
	})
	if run.Reason != "" {
		c.print(0, view.Line{muted("reason: "), plain(view.Brief(run.Reason, 1000))})
	}
}

func (c *Console) printMore(count int, noun string) {
	if count > 0 {
		c.print(2, view.Line{muted("and " + view.Plural(count, noun))})
	}
}
