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
	view.AddTo(&t.counts, test)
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
	c.print(2, withRemarks(view.Line{view.Mark(test.Status), plain(" " + view.Brief(test.Label(), 300)), muted("  " + note)}, test))
	if view.Broken(test) || test.Flaky {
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

func withRemarks(line view.Line, test *result.Test) view.Line {
	for _, remark := range view.Remarks(test) {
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

	if run.Comparison != nil {
		c.space()
		c.print(0, comparisonLines(run.Comparison, summaryRows)...)
	}
	c.printBroken(run)
	c.printVerdict(run)
}

// printBroken lists the tests that did not pass at once.
func (c *Console) printBroken(run *result.Run) {
	since := map[string]string{}
	if run.Trend != nil {
		for _, failing := range run.Trend.Failing {
			if failing.Runs > 1 {
				since[failing.ID] = "  failing for " + view.Plural(failing.Runs, "run") + ", since " + view.RunName(failing.Since)
			}
		}
	}
	c.space()
	broken := 0
	for _, test := range view.Troubled(run) {
		if broken++; broken <= failedIDsShown {
			line := view.Line{view.Mark(test.Status), plain(" " + view.Brief(test.ID, 300))}
			if test.Error != nil {
				line = append(line, muted("  "+view.OneLine(string(test.Error.Kind))))
			}
			c.print(0, append(withRemarks(line, test), muted(since[test.ID])))
		}
	}
	c.printMore(broken-failedIDsShown, "more test")
}

func (c *Console) printVerdict(run *result.Run) {
	c.space()
	for _, gate := range view.Gates(run) {
		c.print(0, view.Line{view.Mark(gate.Status), muted(" gate " + gate.Name + ": "), plain(gate.Message)})
	}
	about := fmt.Sprintf("%s, seed %d", view.Duration(run.DurationMs), run.Seed)
	if run.Label != "" {
		about += ", label " + view.Brief(run.Label, 60)
	}
	if run.Commit != "" {
		about += ", commit " + view.Commit(run.Header)
	}
	verdict := view.Verdict(run.Status)
	verdict.Text = strings.ToUpper(verdict.Text)
	c.print(0, view.Line{
		verdict, plain("  " + view.Counts(run.Summary, "test")),
		muted("  (" + about + ")"),
	})
	if view.Reason(run) != "" {
		c.print(0, view.Line{muted("reason: "), plain(view.Brief(run.Reason, 1000))})
	}
}

func (c *Console) printMore(count int, noun string) {
	if count > 0 {
		c.print(2, view.Line{muted("and " + view.Plural(count, noun))})
	}
}
