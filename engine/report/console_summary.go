package report

import (
	"fmt"
	"strings"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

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

	c.printTools(run.Servers)
	c.printScores(run)
	if run.Comparison != nil {
		c.space()
		c.print(0, comparisonLines(run.Comparison, summaryRows)...)
	}
	c.printMutation(run)
	c.printBroken(run)
	c.printClients(run)
	c.printVerdict(run)
}

// printTools prints each server's coverage. Verbose adds its table, and the figures of the tools.
func (c *Console) printTools(servers []result.Server) {
	if c.options.Verbose {
		c.printTables(view.ToolTables(servers))
		c.printTables(view.CoverageTables(servers, missingShown))
	}
	c.space()
	lines := view.CoverageLines(servers, uncalledShown)
	if len(lines) > serversShown && !c.options.Verbose {
		c.print(0, view.Line{muted("--verbose shows which tools of each server were called")})
		return
	}
	for _, line := range lines {
		c.print(0, view.Line{muted("server " + line)})
	}
}

func (c *Console) printScores(run *result.Run) {
	if scores := view.ScoresOf(run); scores != nil {
		c.printTables(scores.Tables)
		c.space()
		for _, note := range scores.Notes {
			c.print(0, view.Line{note})
		}
	}
}

func (c *Console) printClients(run *result.Run) {
	if clients := view.ClientsOf(run); clients != nil {
		c.printTables([]view.Table{clients.Table})
		c.space()
		for _, note := range clients.Notes {
			c.print(0, view.Line{note})
		}
	}
}

func (c *Console) printTables(tables []view.Table) {
	for _, table := range tables {
		if !c.options.Verbose {
			table = table.First(summaryRows)
		}
		c.space()
		c.print(0, table.Lines(c.options.Width)...)
	}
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
			c.print(0, append(withRemarks(line, view.Remarks(test)), muted(since[test.ID])))
		}
	}
	c.printMore(broken-failedIDsShown, "more test")
}

func (c *Console) printVerdict(run *result.Run) {
	c.space()
	if run.Environment != "" {
		c.print(0, view.Line{muted("environment "), plain(view.Environment(run.Environment, run.ReadOnly))})
		for _, server := range run.Servers[:min(len(run.Servers), summaryRows)] {
			c.print(2, view.Line{plain(view.Brief(server.Name, 60)), muted(" at "), plain(view.Brief(server.Target, 300))})
		}
		for _, server := range run.Unreached[:min(len(run.Unreached), summaryRows)] {
			c.print(2, view.Line{plain(view.Brief(server.Name, 60)), muted(" at "), plain(view.Brief(server.Target, 300)), muted(", which did not answer")})
		}
		c.printMore(max(len(run.Servers)-summaryRows, 0)+max(len(run.Unreached)-summaryRows, 0), "more server")
	}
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
		verdict, plain("  " + view.RunCounts(run)),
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
