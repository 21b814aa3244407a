package report

import (
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// Each part of the Markdown report has its own room, in bytes, so that none crowds out another.
// With the verdict and the headings they stay under 60,000; GitHub refuses a comment over 65,536.
const (
	markdownFailureRoom    = 19_000
	markdownLoadRoom       = 9_000
	markdownComparisonRoom = 9_000
	markdownScoreRoom      = 5_000
	// markdownSmallRoom is that of each other part.
	markdownSmallRoom = 3_000
	// markdownRoom is that of a part that stands alone.
	markdownRoom = 56_000
	// markdownBlockBytes is the most that one code block holds.
	markdownBlockBytes = 4_000
)

var markdownIcons = map[view.Tone]string{view.Good: "✅", view.Bad: "❌", view.Warn: "⚠️"}

// Markdown writes a summary that fits in a pull request comment. Text from scripts and servers
// stands only in code, where no markup, link or mention is live.
func Markdown(w io.Writer, run *result.Run) error {
	var out strings.Builder
	verdict := view.Verdict(run.Status)
	fmt.Fprintf(&out, "## %s mcpe2e: %s\n\n**%s** in %s, seed %d",
		markdownIcons[verdict.Tone], verdict.Text, view.RunCounts(run), view.Duration(run.DurationMs), run.Seed)
	if run.Environment != "" {
		out.WriteString(", environment " + code(view.Environment(run.Environment, run.ReadOnly)))
	}
	if run.Label != "" {
		out.WriteString(", label " + code(result.Shorten(run.Label, 60)))
	}
	if run.Commit != "" {
		out.WriteString(", commit " + code(view.Commit(run.Header)))
	}
	out.WriteString("\n\n")
	for _, gate := range view.Gates(run) {
		fmt.Fprintf(&out, "%s Gate %s: %s\n\n", markdownIcons[view.Mark(gate.Status).Tone], code(gate.Name), code(gate.Message))
	}
	if reason := view.Reason(run); reason != "" {
		fmt.Fprintf(&out, "Reason: %s\n\n", code(result.Shorten(reason, 300)))
	}
	if selection := view.Selection(run.Selection); selection != "" {
		fmt.Fprintf(&out, "Selected with %s\n\n", code(result.Shorten(selection, 300)))
	}
	for _, part := range []*markdownPart{
		markdownLoadSummaries(run),
		markdownComparison(run.Comparison, markdownComparisonRoom),
		markdownScores(run),
		markdownClients(run),
		markdownFailures(run),
		markdownTrend(run),
		markdownLoads(run),
		markdownMutation(run),
		markdownWarnings(run),
		markdownServers(run),
	} {
		out.WriteString(part.String())
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// markdownPart is a heading over as many whole blocks as its room holds.
type markdownPart struct {
	title, noun string
	room        int
	body        strings.Builder
	leftOut     int
	full        bool
}

// add makes the block only while there may be room for it.
func (p *markdownPart) add(block func() string) {
	if !p.full {
		text := block()
		if p.full = p.body.Len()+len(text) > p.room; !p.full {
			p.body.WriteString(text)
			return
		}
	}
	p.leftOut++
}

func (p *markdownPart) String() string {
	if p.body.Len() == 0 && p.leftOut == 0 {
		return ""
	}
	text := "### " + p.title + "\n\n" + strings.TrimRight(p.body.String(), "\n") + "\n\n"
	if p.leftOut > 0 {
		text += "_Left out: " + view.Plural(p.leftOut, p.noun) + ". The JSON report has everything._\n\n"
	}
	return text
}

func markdownFailures(run *result.Run) *markdownPart {
	part := &markdownPart{title: "Failures", noun: "failure", room: markdownFailureRoom}
	for _, failure := range run.Errors {
		part.add(func() string { return details("Does not compile:", failure.String(), view.FailureLines(failure)) })
	}
	for cases := range view.Runs(view.Troubled(run), view.SameTest) {
		for i, test := range cases {
			if i >= failuresPerTest {
				part.leftOut++
				continue
			}
			part.add(func() string {
				summary := test.ID
				if test.Error != nil {
					summary = result.Shorten(summary, 200) + " · " + view.Headline(test.Error, 120)
				}
				lead := strings.TrimSpace(view.Text([]view.Line{withRemarks(view.Line{view.Mark(test.Status)}, view.Remarks(test))}))
				return details(lead, summary, append(view.TestLines(test), view.Gutter("output", view.Output(test), 20)...))
			})
		}
	}
	return part
}

func markdownLoadSummaries(run *result.Run) *markdownPart {
	part := &markdownPart{title: "Under load", noun: "load", room: markdownSmallRoom}
	for where, load := range view.Loads(run) {
		part.add(func() string {
			text := view.Mark(view.StatusOf(load.Passed)).Text + " " + code(view.LoadTitle(load)) + " in " + code(where) + "\n\n"
			for _, sentence := range view.LoadSummary(load) {
				text += "- " + code(result.Shorten(sentence.Text, 1000)) + "\n"
			}
			return text + "\n"
		})
	}
	return part
}

func markdownLoads(run *result.Run) *markdownPart {
	part := &markdownPart{title: "Loads", noun: "load block", room: markdownLoadRoom}
	for where, load := range view.Loads(run) {
		markdownLoad(part, where, load)
	}
	return part
}

func markdownLoad(part *markdownPart, where string, load *result.Load) {
	part.add(func() string {
		var figures []string
		for _, figure := range view.LoadFigures(load) {
			figures = append(figures, "**"+html.EscapeString(figure.Text)+"** "+figure.Label)
		}
		text := fmt.Sprintf("#### %s %s in %s\n\n%s\n\n%s\n\n", view.Mark(view.StatusOf(load.Passed)).Text,
			code(view.LoadTitle(load)), code(where), code(view.LoadShape(load)), strings.Join(figures, " · "))
		for _, note := range view.LoadNotes(load) {
			text += "- " + code(note.Text) + "\n"
		}
		return strings.TrimRight(text, "\n") + "\n\n"
	})
	for _, table := range slices.Concat(view.VerdictTables(load), view.StatsTables(load, false), view.BriefCallTables(load)) {
		part.add(func() string { return markdownTable(table) })
	}
	if lines := view.LoadErrorLines(load); len(lines) > 0 {
		part.add(func() string { return fence(lines) + "\n" })
	}
}

func markdownWarnings(run *result.Run) *markdownPart {
	warnings, more := view.Warnings(run, warningsShown)
	part := &markdownPart{title: "Warnings", noun: "warning", room: markdownSmallRoom, leftOut: more}
	for _, warning := range warnings {
		part.add(func() string {
			if warning.Where == "" {
				return "- " + code(warning.Message) + "\n"
			}
			return "- " + code(warning.Message) + " in " + code(warning.Where) + "\n"
		})
	}
	return part
}

func markdownTrend(run *result.Run) *markdownPart {
	part := &markdownPart{title: "History of the failures", noun: "table", room: markdownSmallRoom}
	return part.withTables(view.FailingSinceTables(run.Trend))
}

func markdownScores(run *result.Run) *markdownPart {
	part := &markdownPart{title: "Scores", noun: "block", room: markdownScoreRoom}
	if scores := view.ScoresOf(run); scores != nil {
		part.withNotes(scores.Notes).withTables(scores.Tables)
	}
	return part
}

// markdownClients takes the room of the scores, which a run of check does not have.
func markdownClients(run *result.Run) *markdownPart {
	part := &markdownPart{title: "Clients", noun: "finding", room: markdownScoreRoom}
	if clients := view.ClientsOf(run); clients != nil {
		part.withTables([]view.Table{clients.Table}).withNotes(clients.Notes)
	}
	return part
}

func markdownServers(run *result.Run) *markdownPart {
	part := &markdownPart{title: "Servers", noun: "block", room: markdownSmallRoom}
	return part.withTables(view.ServerTables(run.Servers)).withTables(view.CoverageTables(run.Servers, uncalledShown)).withTables(view.ToolTables(run.Servers))
}

// withNotes adds a list.
func (p *markdownPart) withNotes(notes []view.Span) *markdownPart {
	for i, note := range notes {
		p.add(func() string {
			if i == len(notes)-1 {
				return "- " + code(note.Text) + "\n\n"
			}
			return "- " + code(note.Text) + "\n"
		})
	}
	return p
}

// withTables adds tables, each with as many of its rows as there is room for.
func (p *markdownPart) withTables(tables []view.Table) *markdownPart {
	for _, table := range tables {
		p.add(func() string {
			table = table.First(summaryRows)
			for len(table.Rows) > 1 && p.body.Len()+len(markdownTable(table)) > p.room {
				table = table.First(len(table.Rows) - 1)
			}
			return markdownTable(table)
		})
	}
	return p
}
