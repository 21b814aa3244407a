// Package site draws matrices as HTML: one self-contained page, or a folder of them with history.
package site

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"

	"mcpe2e/engine/compat/matrix"
	"mcpe2e/engine/report/chart"
	"mcpe2e/engine/report/page"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

var (
	//go:embed pages.html
	markup string
	//go:embed pages.css
	style string
	//go:embed search.js
	script string
)

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(page.Parts).Funcs(template.FuncMap{
		"results": resultsTable, "findings": findingsTable, "clients": clientsOf, "features": featuresTable, "line": view.OneLine,
	}).Parse(markup))
})

// shownRuns is how much history a page shows.
const shownRuns = 60

type overview struct {
	*matrix.Matrix
	Standings  []string
	Flaky      []string
	ListedOnly string
	// Linked is set where servers have pages of their own.
	Linked bool
	Trend  *chart.Chart
	// Embed is the Markdown that shows the overall badge.
	Embed string
}

type serverPage struct {
	*matrix.Server
	Embed   string
	History view.Table
	Timings []*chart.Chart
	Checked bool
}

// HTML writes one matrix as a self-contained page.
func HTML(w io.Writer, m *matrix.Matrix) error { return writeOverview(w, overview{Matrix: m}) }

func writeOverview(w io.Writer, o overview) error {
	o.ListedOnly, o.Flaky = matrix.ListedOnly, o.Notes((*matrix.Result).FlakyNote)
	for _, server := range o.Servers() {
		o.Standings = append(o.Standings, server.Standing().Text)
	}
	slices.Sort(o.Standings)
	o.Standings = slices.Compact(o.Standings)
	return write(w, page.Frame{Title: "MCP server compatibility", Script: template.JS(script)}, "overview", o)
}

func write[T overview | serverPage](w io.Writer, frame page.Frame, name string, data T) error {
	var body strings.Builder
	if err := templates().ExecuteTemplate(&body, name, data); err != nil {
		return err
	}
	frame.Kind, frame.Body, frame.Style = "compatibility", template.HTML(body.String()), template.CSS(style)
	return frame.Write(w)
}

func text(words string) view.Span { return view.Span{Text: view.Brief(words, 300)} }

func columns(titles ...string) (columns []view.Column) {
	for _, title := range titles {
		columns = append(columns, view.Column{Title: title})
	}
	return columns
}

func resultsTable(results []*matrix.Result) view.Table {
	table := view.Table{Columns: columns("Version", "Transport", "Route", "Status", "Revision")}
	for _, title := range []string{"Calls", "Registration", "Discovery", "Invocation", "Validation"} {
		table.Columns = append(table.Columns, view.Column{Title: title, Numeric: true})
	}
	for _, r := range results {
		row := []view.Span{text(r.Version), text(r.Transport), text(r.Route()), r.Standing(), text(r.Protocol), text(view.Count(r.Calls))}
		for _, phase := range r.Phases.InOrder() {
			if row = append(row, text(phase.String())); phase.Status == result.Failed {
				row[len(row)-1].Tone = view.Bad
			}
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

func findingsTable(findings []matrix.Finding) view.Table {
	table := view.Table{Columns: columns("Check", "Result", "Finding")}
	for _, finding := range findings {
		level := view.Span{Text: view.Brief(finding.Level, 20), Tone: view.Bad}
		if finding.Level == matrix.Warning {
			level.Tone = view.Warn
		}
		table.Rows = append(table.Rows, []view.Span{text(finding.Check), level, {Text: view.Brief(finding.Message, 600)}})
	}
	return table
}

func clientsOf(check *matrix.Check) *view.Clients {
	clients := view.ClientsOf(&result.Run{Clients: check.Clients})
	if clients != nil && !check.Clients.Called { // Its last note names a flag that compat run lacks.
		clients.Notes[len(clients.Notes)-1].Text = "The checks call no tool, so the verdicts say nothing of answers."
	}
	return clients
}

func featuresTable(rows []matrix.Exercised) view.Table {
	table := view.Table{Columns: []view.Column{{Title: "Feature"}, {Title: "Servers", Numeric: true}, {Title: "Which"}}}
	for _, row := range rows {
		table.Rows = append(table.Rows, []view.Span{text(row.Feature), text(view.Count(len(row.Servers))), text(strings.Join(row.Servers, ", "))})
	}
	return table
}

// historyTables gives each server's runs, the newest first.
func historyTables(history []*matrix.Matrix) map[string]view.Table {
	tables := map[string]view.Table{}
	for _, m := range slices.Backward(history) {
		for _, server := range m.Servers() {
			var versions []string
			reason := ""
			for _, r := range server.Results {
				if versions = append(versions, r.Version); r.Status == server.Status {
					reason = cmp.Or(r.Reason(), r.FlakyReason, reason)
				}
			}
			tables[server.Name] = view.Table{
				Columns: columns("Run", "Trigger", "Versions", "Status", "Reason"),
				Rows: append(tables[server.Name].Rows, []view.Span{
					text(m.Metadata.StartedAt.Format(view.MinuteLayout)), text(m.Metadata.Trigger), text(strings.Join(slices.Compact(versions), ", ")),
					server.Standing(), text(reason),
				}),
			}
		}
	}
	return tables
}
