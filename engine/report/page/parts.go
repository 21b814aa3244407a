package page

import (
	"html/template"
	"strings"

	"mcpe2e/engine/report/chart"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// Style gives the report's stylesheet, for other pages that show its parts.
func Style() (string, error) { return inline("assets/*.css") }

// FilterScript gives the script that filters and searches the tests of Sections.
func FilterScript() (string, error) { return inline("assets/tests.js") }

func part[T any](name string, data T) (template.HTML, error) {
	var out strings.Builder
	err := templates().ExecuteTemplate(&out, name, data)
	return template.HTML(out.String()), err
}

// Sections renders a run's verdict, and all that follows it in the report.
func Sections(run *result.Run) (verdict, findings template.HTML, err error) {
	page := newDocument(run)
	if verdict, err = part("verdict.html", page.Verdict); err == nil {
		findings, err = part("findings", page)
	}
	return verdict, findings, err
}

// Comparison renders how two runs differ.
func Comparison(comparison *result.Comparison) (template.HTML, error) {
	return part("comparison.html", view.Compare(comparison))
}

// Failure renders one, with its place and details.
func Failure(failure *result.Failure) (template.HTML, error) { return part("failure", failure) }

// Turn renders a message of a conversation that is going on.
func Turn(progress *result.AgentProgress) (template.HTML, error) {
	shown := message{Message: progress.Message, CallsLeftOut: max(len(progress.Message.Calls)-itemsShown, 0), Live: true, Calling: progress.Calling}
	shown.Calls = shown.Calls[:len(shown.Calls)-shown.CallsLeftOut]
	return part("turn", shown)
}

// Mark renders a status as a small sign.
func Mark(status result.Status) (template.HTML, error) { return part("mark", status) }

// LoadCharts draws a load's intervals over time.
func LoadCharts(series []result.Interval) []*chart.Chart {
	return timeCharts(&result.Load{Series: series})
}

// TrendCharts draws runs, oldest first. It gives nothing for fewer than two.
func TrendCharts(points []result.TrendPoint) []*chart.Chart {
	if section := newTrendSection(&result.Trend{Points: points}); section != nil {
		return section.Charts
	}
	return nil
}
