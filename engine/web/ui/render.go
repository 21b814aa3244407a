package ui

import (
	"bytes"
	"embed"
	"encoding/json"
	"html/template"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"mcpe2e/engine/history/store"
	"mcpe2e/engine/report/page"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/ui/form"
	"mcpe2e/engine/web/ui/wording"
)

//go:embed assets templates
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(form.Funcs).Funcs(template.FuncMap{
		"line":     func(text string) string { return view.Brief(text, 300) },
		"text":     view.Field,
		"count":    view.Count[int],
		"count64":  view.Count[int64],
		"counts":   view.Counts,
		"plural":   view.Plural[int],
		"duration": view.Duration,
		"latency":  view.Latency,
		"number":   view.Number,
		"minute":   func(at time.Time) string { return at.UTC().Format(view.MinuteLayout) },
		"verdict":  verdict,
		"answer":   func(answer app.Answer) view.Span { return answers[answer] },
		"sentence": sentence,
		"pretty":   func(raw []byte) string { return readable(string(raw)) },
		"readable": readable,
		"failure": func(failure *result.Failure) (template.HTML, error) {
			return page.Failure(wording.Failure(failure, false))
		},
		"turn":        page.Turn,
		"mark":        page.Mark,
		"link":        link,
		"selection":   wording.Selection,
		"builderLink": builderLink,
		"segment":     url.PathEscape,
		"join":        strings.Join,
		"asset":       assetPath,
		"minPassword": func() int { return app.MinPassword },
	}).ParseFS(files, "templates/*.html"))
})

// longestShown bounds, in bytes, a file or a reply on a page.
const longestShown = 256 << 10

// readable indents a text if it is JSON.
func readable(text string) string {
	var indented bytes.Buffer
	if len(text) <= longestShown && json.Indent(&indented, []byte(text), "", "  ") == nil {
		text = indented.String()
	}
	return result.Shorten(text, longestShown)
}

var answers = map[app.Answer]view.Span{
	app.Ready:    {Text: "Ready", Tone: view.Good},
	app.Unknown:  {Text: "Not known", Tone: view.Warn},
	app.NotReady: {Text: "Not ready", Tone: view.Bad},
}

func verdict(status result.Status) view.Span {
	if status == store.Running {
		return view.Span{Text: "Running", Tone: "first"}
	}
	return view.Verdict(status)
}

// sentence starts an error's message with a capital.
func sentence(message string) string {
	_, size := utf8.DecodeRuneInString(message)
	return strings.ToUpper(message[:size]) + message[size:]
}

// screen is what a page's template gets.
type screen[T any] struct {
	*visit
	Title string
	Data  T
}

// frame is what the layout puts around a page.
type frame struct {
	Content template.HTML
	Flash   string
	// FlashWarns draws it as a warning.
	FlashWarns bool
}

// render answers with a page.
func render[T any](v *visit, name, title string, data T) error {
	var content strings.Builder
	if err := templates().ExecuteTemplate(&content, name, screen[T]{v, title, data}); err != nil {
		return err
	}
	return v.answer(title, frame{Content: template.HTML(content.String())})
}

// show is render for data that came with an error. If there is one, it is returned instead.
func show[T any](v *visit, name, title string, data T, err error) error {
	if err != nil {
		return err
	}
	return render(v, name, title, data)
}

// fragment answers with one template alone.
func fragment[T any](v *visit, name, title string, data T) error {
	var out bytes.Buffer
	if err := templates().ExecuteTemplate(&out, name, screen[T]{v, title, data}); err != nil {
		return err
	}
	v.W.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.W.WriteHeader(v.status)
	_, err := out.WriteTo(v.W)
	return err
}

// Can says whether to offer what needs a role. The service layer enforces it.
func (v *visit) Can(role app.Role) bool { return v.Actor.Role.AtLeast(role) }

// Field is short for that of the Form.
func (v *visit) Field(kind, name, label string) form.Field { return v.Form.Field(kind, name, label) }

type navLink struct {
	Path, Label string
	Current     bool
}

// Nav gives a link of the main menu.
func (v *visit) Nav(path, label string) navLink {
	here := v.R.URL.Path
	if thing, ok := strings.CutPrefix(here, "/new/"); ok {
		here = "/" + thing + "s"
	}
	return navLink{path, label, here == path || strings.HasPrefix(here, path+"/")}
}

type button struct {
	*visit
	Path, Label, Class, Question string
}

// Button gives a form that is one button.
func (v *visit) Button(path, label, class string) button { return button{v, path, label, class, ""} }

// Danger gives a Button that asks first.
func (v *visit) Danger(path, label, question string) button {
	return button{v, path, label, "danger", question}
}

const pageSize = 50

// pager links to the parts of a list before and after this one.
type pager struct{ Newer, Older string }

// listPage asks for one entry more than is shown, by which paged knows that others follow.
func (v *visit) listPage() app.Page {
	offset, _ := v.Form.Count("offset") // nonsense is the start
	return app.Page{Limit: pageSize + 1, Offset: offset}
}

func paged[T any](v *visit, entries []T) (shown []T, links pager) {
	offset := v.listPage().Offset
	at := func(offset int) string {
		query := v.R.URL.Query()
		query.Set("offset", strconv.Itoa(offset))
		return "?" + query.Encode()
	}
	if offset > 0 {
		links.Newer = at(max(offset-pageSize, 0))
	}
	if len(entries) > pageSize {
		links.Older = at(offset + pageSize)
	}
	return entries[:min(len(entries), pageSize)], links
}
