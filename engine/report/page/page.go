// Package page renders a run as one HTML file. Each section has a template, and most a Go file of
// the same name that prepares it; templates/page.html lists the sections. Every stylesheet and
// script under assets is inlined, in name order.
package page

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"io/fs"
	"strings"
	"sync"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

//go:embed assets templates
var files embed.FS

// templates parses on first use, so that a run without an HTML report does not pay for it.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"line":      func(text string) string { return view.Brief(text, 500) },
		"text":      view.Field,
		"count":     view.Count[int],
		"count64":   view.Count[int64],
		"plural":    view.Plural[int],
		"duration":  view.Duration,
		"mark":      view.Mark,
		"remarks":   view.Remarks,
		"number":    view.Number,
		"tokens":    view.Tokens,
		"status":    view.StatusOf,
		"standIn":   view.StandIn,
		"criterion": view.CriterionMark,
		"trials":    view.TrialFigures,
		"indented":  indented,
		"title":     view.Title,
		"row":       view.Row,
		"source":    view.SourceOf,
		"details":   view.Details,
	}).ParseFS(files, "templates/*.html"))
})

type document struct {
	Policy string
	Style  template.CSS
	Script template.JS

	Verdict  verdictSection
	Problems problemsSection
	Servers  serversSection
	Tests    testsSection
	Loads    loadsSection
	// These are nil where the run has none.
	Comparison *view.Comparison
	Scores     *view.Scores
	Clients    *view.Clients
	Mutation   *view.Mutation
	Trend      *trendSection
}

type serversSection struct {
	Tables, Tools, Coverage []view.Table
}

// Write renders the page.
func Write(w io.Writer, run *result.Run) error {
	style, err := inline("assets/*.css")
	if err != nil {
		return err
	}
	script, err := inline("assets/*.js")
	if err != nil {
		return err
	}
	page := newDocument(run)
	page.Policy = "default-src 'none'; base-uri 'none'; form-action 'none'; style-src " + hash(style) + "; script-src " + hash(script)
	page.Style, page.Script = template.CSS(style), template.JS(script)
	out := bufio.NewWriter(w)
	if err := templates().ExecuteTemplate(out, "page.html", page); err != nil {
		return err
	}
	return out.Flush()
}

func newDocument(run *result.Run) document {
	loads := newLoadsSection(run)
	tests := newTestsSection(run, loads)
	var comparison *view.Comparison
	if run.Comparison != nil {
		comparison = view.Compare(run.Comparison)
	}
	return document{
		Verdict:    newVerdictSection(run, tests, loads),
		Problems:   newProblemsSection(run),
		Servers:    serversSection{view.ServerTables(run.Servers), view.ToolTables(run.Servers), view.CoverageTables(run.Servers, view.TableRows)},
		Scores:     view.ScoresOf(run),
		Clients:    view.ClientsOf(run),
		Mutation:   view.MutationOf(run, view.TableRows),
		Tests:      tests,
		Loads:      loads,
		Comparison: comparison,
		Trend:      newTrendSection(run.Trend),
	}
}

func inline(pattern string) (string, error) {
	names, err := fs.Glob(files, pattern)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, name := range names {
		content, err := files.ReadFile(name)
		if err != nil {
			return "", err
		}
		text.Write(content)
	}
	// A browser hashes the text without the carriage returns that a Windows checkout adds.
	return strings.ReplaceAll(text.String(), "\r", ""), nil
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
