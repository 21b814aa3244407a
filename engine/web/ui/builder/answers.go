package builder

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/web/ui/form"
)

// answerField is the hidden field of a step that holds its Answer, so that the server keeps nothing between requests.
const answerField = "answer"

// Answer is what came of trying a step.
type Answer struct {
	// Problem says why there is no answer. If that is the server's own error, Refusal has words to expect of it.
	Problem string `json:"problem,omitempty"`
	Hint    string `json:"hint,omitempty"`
	Refusal string `json:"refusal,omitempty"`

	Text   string        `json:"text,omitempty"`
	Fields []AnswerField `json:"fields,omitempty"`
	// More says that some fields are left out.
	More bool `json:"more,omitempty"`
}

// AnswerField is a field of an answer, with a check that it passes.
type AnswerField struct {
	// Path is "" for the whole answer.
	Path  string `json:"path"`
	Shown string `json:"shown"`
	// Is and Value fill a check.
	Is    string `json:"is"`
	Value string `json:"value"`
}

// AnswerOf returns a step's answer, or nil if it has not been tried.
func AnswerOf(f *form.Form, step form.Row) *Answer {
	var answer Answer
	if json.Unmarshal([]byte(f.Get(step.Name(answerField))), &answer) != nil {
		return nil
	}
	return &answer
}

// answerOf reads the two lines that the helper "show" prints.
func answerOf(fields, text string) Answer {
	answer := Answer{Text: result.Shorten(text, 2000), More: gjson.Get(fields, "more").Bool()}
	for _, entry := range gjson.Get(fields, "fields").Array() {
		path, ok := pathOf(entry.Get("path"))
		switch items, value := entry.Get("items"), entry.Get("value"); {
		case !ok:
			answer.More = true
		case items.Exists():
			answer.Fields = append(answer.Fields, AnswerField{path, "a list of " + view.Plural(int(items.Int()), "item"), "len", items.Raw})
		case strings.Contains(value.Str, result.Masked):
			answer.Fields = append(answer.Fields, AnswerField{path, value.Raw, "contains", ""})
		case value.Exists():
			answer.Fields = append(answer.Fields, AnswerField{path, value.Raw, "eq", typedAs(value)})
		default:
			answer.Fields = append(answer.Fields, AnswerField{path, "a long text", "contains", ""})
		}
	}
	if len(answer.Fields) == 0 {
		answer.Fields = []AnswerField{{Shown: cmp.Or(view.Brief(text, 100), "no text"), Is: "contains", Value: wordsOf(text)}}
	}
	return answer
}

// typedAs returns what to type so that a field "equals" a value. A text needs its quotes only if it would be read as something else.
func typedAs(value gjson.Result) string {
	text := value.Str
	if text == "" || json.Valid([]byte(text)) || text != strings.TrimSpace(text) || strings.ContainsAny(text, "\r\n") {
		text = value.Raw
	}
	return escaped(text)
}

func escaped(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// wordsOf returns the start of a text's first line, as it is typed into a form.
func wordsOf(text string) string {
	const mostRunes = 100
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	runes := []rune(strings.TrimSpace(line))
	return escaped(string(runes[:min(len(runes), mostRunes)]))
}

// pick adds a check of the field with that index in a step's answer or, for "error", expects the error that came.
func pick(f *form.Form, step form.Row, choice string) (focus string) {
	answer := cmp.Or(AnswerOf(f, step), &Answer{})
	if choice == "error" {
		f.Set(step.Name("error"), answer.Refusal)
		f.Del(step.Name(answerField))
		return step.Name("error")
	}
	index, err := strconv.Atoi(choice)
	if err != nil || index < 0 || index >= len(answer.Fields) {
		return ""
	}
	check, field := f.AddRow(step.Name("checks")), answer.Fields[index]
	f.Set(check.Name("path"), field.Path)
	f.Set(check.Name("is"), field.Is)
	f.Set(check.Name("value"), field.Value)
	return check.Name("value")
}

// Sources returns the values that a step can take: fields of the earlier steps that have been tried, and columns.
func Sources(f *form.Form, step form.Row, columns []string) (options []form.Option) {
	for _, earlier := range f.Rows(step.List) {
		if earlier == step {
			break
		}
		for _, field := range cmp.Or(AnswerOf(f, earlier), &Answer{}).Fields {
			options = append(options, form.Option{
				Value: "${" + strings.TrimSuffix(place{step: earlier.Number}.variable()+"."+field.Path, ".") + "}",
				Label: fmt.Sprintf("Step %d, %s: %s", earlier.Number, cmp.Or(field.Path, "the whole text"), view.Brief(field.Shown, 40)),
			})
		}
	}
	for _, column := range columns {
		options = append(options, form.Option{Value: "${row." + column + "}", Label: "The column " + column})
	}
	return append(options, form.Option{Value: "${unique}", Label: "A text that no other call has"}, form.Option{Value: emptyText, Label: "An empty text"})
}

// Destinations returns the fields of a step that can take one of its Sources, by their names within the step.
func Destinations(f *form.Form, step form.Row, tools Tools) (options []form.Option) {
	offer := func(name, label string) {
		options = append(options, form.Option{Value: strings.TrimPrefix(name, step.Name("")), Label: label})
	}
	for _, field := range tools.Fields(f, step) {
		offer(field.Name, "The argument "+field.Label)
	}
	for _, check := range f.Rows(step.Name("checks")) {
		offer(check.Name("value"), "The check of "+cmp.Or(f.Line(check.Name("path")), "the whole text"))
	}
	offer(step.Name("error"), "The expected error")
	return options
}

// use puts the chosen source into the chosen destination.
func use(f *form.Form, step form.Row) (focus string) {
	if f.Get(step.Name("source")) == "" {
		return step.Name("source")
	}
	focus = step.Name(f.Get(step.Name("destination")))
	f.Set(focus, f.Get(step.Name("source")))
	f.Del(step.Name("source"))
	f.Del(step.Name("destination"))
	return focus
}
