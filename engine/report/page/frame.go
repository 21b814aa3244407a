package page

import (
	"html/template"
	"io"
	"strings"

	"mcpe2e/engine/report/view"
)

// Frame is a page of another kind, in the report's style and under its policy.
type Frame struct {
	// Kind follows the product's name at the top, and links to Home where that is set.
	Title, Kind, Home string
	Body              template.HTML
	// Style and Script are added to the report's own.
	Style  template.CSS
	Script template.JS
}

// Write renders the page.
func (f Frame) Write(w io.Writer) error {
	style, err := inline("assets/*.css")
	if err != nil {
		return err
	}
	script, err := inline("assets/theme.js")
	if err != nil {
		return err
	}
	style, script = style+strings.ReplaceAll(string(f.Style), "\r", ""), script+strings.ReplaceAll(string(f.Script), "\r", "")
	f.Style, f.Script = template.CSS(style), template.JS(script)
	return templates().ExecuteTemplate(w, "frame.html", struct {
		Frame
		Policy string
	}{f, "default-src 'none'; base-uri 'none'; form-action 'none'; img-src 'self' file:; style-src " + hash(style) + "; script-src " + hash(script)})
}

// Parts are the template functions that draw pieces of a report in a Frame's body.
var Parts = template.FuncMap{
	"table":   func(table view.Table) (template.HTML, error) { return part("table", table) },
	"failure": Failure,
}
