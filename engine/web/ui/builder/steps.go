package builder

import (
	"fmt"
	"strconv"
	"strings"

	"mcpe2e/engine/script/emit"
	"mcpe2e/engine/web/ui/form"
)

// workflow writes a function that takes the steps of a list in turn.
func (w *writer) workflow(function, list string) error {
	known, steps := scope{writer: w}, w.Rows(list)
	if len(steps) == 0 {
		return form.Invalid(list, "add a step")
	}
	var body strings.Builder
	for _, step := range steps {
		name := "step" + strconv.Itoa(step.Number)
		call, err := known.call(step)
		if err != nil {
			return err
		}
		if len(steps) > 1 {
			fmt.Fprintf(&body, "    step(%s)\n", emit.String(strconv.Itoa(step.Number)+" "+w.Get(step.Name("tool"))))
		}
		fmt.Fprintf(&body, "    %s = %s\n", name, call)
		known.steps = append(known.steps, name)
		for _, row := range w.Rows(step.Name("checks")) {
			check, err := known.check(row, name)
			if err != nil {
				return err
			}
			fmt.Fprintf(&body, "    %s\n", check)
		}
	}
	parameters := "client"
	if w.data != nil {
		parameters += ", row"
	}
	if strings.Contains(body.String(), uniqueText) {
		parameters += ", ctx"
	}
	w.printf("def %s(%s):\n%s\n", function, parameters, body.String())
	return nil
}

func (s scope) call(step form.Row) (string, error) {
	tool := s.tools.Find(s.Get(step.Name("tool")))
	if tool == nil {
		return "", form.Invalid(step.Name("tool"), "choose one of the target's tools for step %d", step.Number)
	}
	refusal := s.Line(step.Name("error"))
	var always, optional []string
	for _, p := range tool.parameters() {
		text := s.Text(p.field(step))
		if text == "" && p.Required && refusal == "" {
			return "", form.Invalid(p.field(step), "fill in the argument %s of step %d", p.Name, step.Number)
		} else if text == "" {
			continue
		}
		code, err := s.argument(p, text)
		switch {
		case err != nil:
			return "", form.Invalid(p.field(step), "%v", err)
		case isCell(text) && !p.Required:
			optional = append(optional, emit.String(p.Name)+": "+code)
		default:
			always = append(always, emit.String(p.Name)+": "+code)
		}
	}
	call := "client.call(" + emit.String(tool.Name) + ", {" + strings.Join(always, ", ") + "}"
	if optional != nil {
		call += " | " + s.helper("unless_blank", "{"+strings.Join(optional, ", ")+"}")
	}
	if refusal != "" {
		words, err := s.sought(refusal)
		if err != nil {
			return "", form.Invalid(step.Name("error"), "%v", err)
		}
		call += ", expect_error = re.escape(" + words + ")"
	}
	return call + ")", nil
}

func (s scope) argument(p parameter, text string) (string, error) {
	value, fits := p.value(text)
	inside, refers := lone(text)
	switch {
	case p.only("string"):
		return s.text(text)
	case fits:
		return s.literal(value)
	case refers:
		return s.resolve(inside, p.cellType())
	}
	return "", p.mismatch()
}
