package builder

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"mcpe2e/engine/web/ui/form"
)

// Comparisons are what a check can ask, as a form offers them.
var Comparisons = []form.Option{
	{Value: "eq", Label: "equals"}, {Value: "contains", Label: "contains"}, {Value: "not_contains", Label: "does not contain"},
	{Value: "matches", Label: "matches the pattern"}, {Value: "ge", Label: "is at least"}, {Value: "le", Label: "is at most"},
	{Value: "len", Label: "has this many items"}, {Value: "time", Label: "arrives within (ms)"},
}

// workflow writes a function that takes the steps of a list in turn.
func (w *writer) workflow(function, list string) error {
	known, steps := scope{hasRows: w.Line("data") != ""}, w.Rows(list)
	if len(steps) == 0 {
		return form.Invalid(list, "add a step")
	}
	var body strings.Builder
	for _, step := range steps {
		name := "step" + strconv.Itoa(step.Number)
		call, err := w.call(step, known)
		if err != nil {
			return err
		}
		if len(steps) > 1 {
			fmt.Fprintf(&body, "    step(%s)\n", quote(strconv.Itoa(step.Number)+" "+w.Get(step.Name("tool"))))
		}
		fmt.Fprintf(&body, "    %s = %s\n", name, call)
		known.steps = append(known.steps, name)
		for _, row := range w.Rows(step.Name("checks")) {
			check, err := w.check(row, name, known)
			if err != nil {
				return err
			}
			fmt.Fprintf(&body, "    %s\n", check)
		}
	}
	parameters := "client"
	if known.hasRows {
		parameters += ", row"
	}
	if strings.Contains(body.String(), "ctx.") {
		parameters += ", ctx"
	}
	w.printf("def %s(%s):\n%s\n", function, parameters, body.String())
	return nil
}

func (w *writer) call(step form.Row, known scope) (string, error) {
	tool := w.tools.Find(w.Get(step.Name("tool")))
	if tool == nil {
		return "", form.Invalid(step.Name("tool"), "choose one of the target's tools for step %d", step.Number)
	}
	refusal := w.Line(step.Name("error"))
	var arguments []string
	for _, p := range tool.parameters() {
		text := w.Text(p.field(step))
		if text == "" && p.Required && refusal == "" {
			return "", form.Invalid(p.field(step), "fill in the argument %s of step %d", p.Name, step.Number)
		} else if text == "" {
			continue
		}
		value, fits := p.value(text)
		if _, refers := lone(text); !fits && !refers {
			return "", p.mismatch(step)
		}
		code, err := known.literal(value)
		if p.only("string") {
			code, err = known.text(text)
		} else if !fits && isCell(text) {
			code = "json.decode(" + code + ")"
		}
		if err != nil {
			return "", form.Invalid(p.field(step), "%v", err)
		}
		arguments = append(arguments, quote(p.Name)+": "+code)
	}
	call := "client.call(" + quote(tool.Name) + ", {" + strings.Join(arguments, ", ") + "}"
	if refusal != "" {
		call += ", expect_error = " + quote(regexp.QuoteMeta(refusal))
	}
	return call + ")", nil
}

func (w *writer) check(row form.Row, step string, known scope) (string, error) {
	got, err := within(step, w.Line(row.Name("path")))
	if err != nil {
		return "", form.Invalid(row.Name("path"), "%v", err)
	}
	field := row.Name("value")
	if w.Text(field) == "" {
		return "", form.Invalid(field, "give each check a value, or remove it")
	}
	code, err := known.check(w.Get(row.Name("is")), step, got, w.Text(field))
	if err != nil {
		return "", form.Invalid(field, "%v", err)
	}
	return code, nil
}

func (s scope) check(comparison, step, got, typed string) (string, error) {
	isText := got == step+".text"
	asText := "str(" + got + ")"
	if isText {
		asText = got
	}
	switch comparison {
	case "eq":
		if isText || isCell(typed) {
			want, err := s.text(typed)
			return "assert.eq(" + asText + ", " + want + ")", err
		}
		value, _ := parameter{}.value(typed)
		want, err := s.literal(value)
		return "assert.eq(" + got + ", " + want + ")", err
	case "matches":
		_, err := regexp.Compile(typed)
		return "assert.matches(" + asText + ", " + quote(typed) + ")", err
	case "contains", "not_contains":
		want, err := s.text(typed)
		return "assert." + comparison + "(" + asText + ", " + want + ")", err
	}
	want, err := s.number(typed)
	switch comparison {
	case "ge", "le":
		if isText {
			got = "float(" + got + ")"
		}
		return "assert." + comparison + "(" + got + ", " + want + ")", err
	case "len":
		if isText {
			got = step + ".data"
		}
		return "assert.len(" + got + ", " + want + ")", err
	case "time":
		return "assert.le(" + step + ".duration_ms, " + want + `, msg = "the call was too slow")`, err
	}
	return "", fmt.Errorf("choose how to compare with %q", typed)
}

var decimal = regexp.MustCompile(`^-?(0|[1-9]\d{0,17})(\.\d+)?$`)

func (s scope) number(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	if inside, ok := lone(typed); ok {
		code, err := s.resolve(inside)
		if isCell(typed) {
			code = "json.decode(" + code + ")"
		}
		return code, err
	}
	if !decimal.MatchString(typed) {
		return "", fmt.Errorf("%q is not a number such as 12 or 0.5", typed)
	}
	return typed, nil
}
