package builder

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcpe2e/engine/script/emit"
	"mcpe2e/engine/text/data"
	"mcpe2e/engine/web/ui/form"
)

// workflow writes a function that takes some steps of a list in turn.
func (w *writer) workflow(function, list string, steps []form.Row) error {
	if len(steps) == 0 {
		return form.Invalid(list, "add a step")
	}
	known := scope{writer: w}
	var body strings.Builder
	var ending []string // the columns whose errors end a row early
	for i, step := range steps {
		name := place{step: step.Number}.variable()
		call, err := known.call(step)
		if err != nil {
			return err
		}
		if len(steps) > 1 {
			fmt.Fprintf(&body, "    step(%s)\n", emit.String(strconv.Itoa(step.Number)+" "+w.Get(step.Name("tool"))))
		}
		fmt.Fprintf(&body, "    %s = %s\n", name, call)
		known.steps = append(known.steps, step.Number)
		if w.trying {
			fmt.Fprintf(&body, "    %s\n", w.helper("show", name))
			continue
		}
		checks := w.Rows(step.Name("checks"))
		if column, mixed := w.mixedErrorColumn(step); mixed && (len(checks) > 0 || i < len(steps)-1) {
			ending = append(ending, emit.String(column))
			fmt.Fprintf(&body, "    if not %s.ok:\n        return  # the row's error came, and the rest is for rows without one\n", name)
		}
		for _, row := range checks {
			check, err := known.check(row, step.Number)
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
	var guard string
	if ending != nil { // the file can be replaced after the test is built, so the script has to look
		w.printf("can_finish_%s = %s\n\n", function, w.helper("has_good_row", "rows", strings.Join(ending, ", ")))
		message := "every row of " + w.data.Path + " expects an error, so the checks and steps for good rows never run; add a row that expects none"
		guard = fmt.Sprintf("    if not can_finish_%s:\n        fail(%s)\n", function, emit.String(message))
	}
	w.printf("def %s(%s):\n%s%s\n", function, parameters, guard, body.String())
	return nil
}

func (s scope) call(step form.Row) (string, error) {
	tool := s.tools.Find(s.Get(step.Name("tool")))
	if tool == nil {
		return "", form.Invalid(step.Name("tool"), "choose one of the target's tools for step %d", step.Number)
	}
	if strays := strayArguments(s.Form, step, tool); len(strays) > 0 {
		return "", form.Invalid(strays[0].field(step), "the tool of step %d has no argument %s on this target; clear it, or choose another target", step.Number, strays[0].Name)
	}
	refusal := s.Line(step.Name("error"))
	var always, optional []string
	for _, p := range tool.parameters() {
		text := s.Text(p.field(step))
		if text == "" && p.Required && refusal == "" {
			return "", form.Invalid(p.field(step), "fill in the argument %s of step %d; for an empty text, write ${empty}", p.Name, step.Number)
		} else if text == "" {
			continue
		}
		code, err := s.argument(p, text)
		switch {
		case err != nil:
			return "", form.Invalid(p.field(step), "in step %d, %v", step.Number, err)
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
		pattern, err := s.errorPattern(refusal)
		if err != nil {
			return "", form.Invalid(step.Name("error"), "in the expected error of step %d, %v", step.Number, err)
		}
		call += ", expect_error = " + pattern
	}
	return call + ")", nil
}

// errorPattern returns the value of expect_error. A cell may be blank, for a row whose call must succeed.
func (s scope) errorPattern(typed string) (string, error) {
	if isCell(typed) {
		cell, err := s.text(typed)
		return s.helper("error_in", cell), err
	}
	words, err := s.sought(typed)
	return "re.escape(" + words + ")", err
}

// errorColumn returns the index of the column that holds a step's expected errors, if one does.
func (w *writer) errorColumn(step form.Row) (index int, found bool) {
	inside, _ := lone(w.Line(step.Name("error")))
	column, isColumn := strings.CutPrefix(inside, "row.")
	if !isColumn || w.data == nil {
		return 0, false
	}
	return w.data.table.Column(column)
}

// mixedErrorColumn returns the name of a step's column of errors, if some of its cells are blank. If every row expects
// an error, what follows the step is meant for those rows, and must not be passed over.
func (w *writer) mixedErrorColumn(step form.Row) (name string, mixed bool) {
	column, found := w.errorColumn(step)
	if !found {
		return "", false
	}
	return w.data.table.Columns[column], slices.ContainsFunc(w.data.table.Rows, func(row data.Row) bool { return isBlank(row.Cells[column]) })
}

func isBlank(cell data.Cell) bool { return strings.TrimSpace(cell.Text) == "" }

func (s scope) argument(p parameter, text string) (string, error) {
	value, fits := p.value(text)
	inside, refers := lone(text)
	switch {
	case p.only("string"):
		return s.text(text)
	case fits:
		return s.literal(value)
	case isCell(text):
		return s.resolve(inside, p.cellType())
	case refers:
		return s.resolve(inside, anyCell)
	}
	return "", p.mismatch()
}
