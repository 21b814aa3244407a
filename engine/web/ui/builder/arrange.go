package builder

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"mcpe2e/engine/web/app/fault"
	"mcpe2e/engine/web/ui/form"
)

// removedStep takes the place of a removed step's name in references, or they would come to mean the step after it.
const removedStep = "removed step"

// stepLists returns the names of a form's lists of steps.
func stepLists(f *form.Form) []string {
	lists := []string{"steps"}
	for _, group := range f.Rows("groups") {
		lists = append(lists, group.Name("steps"))
	}
	return lists
}

// Pressed returns the step whose button of that name was pressed. Such a button's value starts with the step's Name(""),
// and detail is the rest.
func Pressed(f *form.Form, button string) (step form.Row, detail string, found bool) {
	for _, list := range stepLists(f) {
		for _, step := range f.Rows(list) {
			if detail, found := strings.CutPrefix(f.Get(button), step.Name("")); found {
				return step, detail, true
			}
		}
	}
	return form.Row{}, "", false
}

// Arrange obeys the buttons that move, insert and fill steps, and then numbers the steps in their order.
// It returns the id of the control that should have the focus, or "".
func Arrange(f *form.Form, tools Tools) (focus string) {
	if step, direction, found := Pressed(f, "move"); found {
		focus = move(f, step, direction)
	} else if step, _, found := Pressed(f, "insert"); found {
		focus = insertBefore(f, step)
	} else if step, index, found := Pressed(f, "pick"); found {
		focus = pick(f, step, index)
	} else if step, _, found := Pressed(f, "use"); found {
		focus = use(f, step)
	}
	for _, list := range stepLists(f) {
		for _, step := range f.Rows(list) {
			forgetOtherTool(f, step, tools)
		}
		renumber(f, list)
	}
	return focus
}

func move(f *form.Form, step form.Row, direction string) (focus string) {
	steps := f.Rows(step.List)
	from := slices.Index(steps, step)
	to, back := min(from+1, len(steps)-1), "up"
	if direction == "up" {
		to, back = max(from-1, 0), "down"
	}
	steps[from], steps[to] = steps[to], steps[from]
	setOrder(f, step.List, steps)
	if to == 0 || to == len(steps)-1 { // the button that was pressed is disabled there
		direction = back
	}
	return form.Row{List: step.List, Number: to + 1}.Name(direction)
}

func insertBefore(f *form.Form, step form.Row) (focus string) {
	steps := f.Rows(step.List)
	at := slices.Index(steps, step)
	if added := f.AddRow(step.List); slices.Contains(f.Rows(step.List), added) {
		steps = slices.Insert(steps, at, added)
	} else {
		f.Problem = fault.Invalid.Errorf("a list of this form holds at most %d entries", len(steps))
	}
	setOrder(f, step.List, steps)
	return form.Row{List: step.List, Number: at + 1}.Name("tool")
}

func setOrder(f *form.Form, list string, steps []form.Row) {
	f.Del(list)
	for _, step := range steps {
		f.Add(list, strconv.Itoa(step.Number))
	}
}

// forgetOtherTool drops the answer of a step whose tool was just changed, and the arguments that the new tool lacks.
// The field "drawn" names the tool that the page showed.
func forgetOtherTool(f *form.Form, step form.Row, tools Tools) {
	chosen := f.Get(step.Name("tool"))
	if drawn := step.Name("drawn"); !f.Has(drawn) || f.Get(drawn) == chosen {
		return
	}
	f.Del(step.Name(answerField))
	for _, stray := range strayArguments(f, step, tools.Find(chosen)) {
		f.Del(stray.field(step))
	}
}

// renumber gives each step of a list the number of its position, and makes references follow their steps.
func renumber(f *form.Form, list string) {
	steps := f.Rows(list)
	names := map[int]string{}
	if number, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(f.Get("remove"), list+"."), ".")); err == nil {
		names[number] = removedStep
	}
	for i, step := range steps {
		names[step.Number] = place{step: i + 1}.variable()
	}
	moved := url.Values{}
	for i, step := range steps {
		steps[i].Number = i + 1
		for name, values := range f.Values {
			field, belongs := strings.CutPrefix(name, step.Name(""))
			if !belongs {
				continue
			}
			if field != answerField && len(values) > 0 {
				values[0] = renameSteps(values[0], names)
			}
			moved[steps[i].Name(field)] = values
			f.Del(name)
		}
	}
	maps.Copy(f.Values, moved)
	setOrder(f, list, steps)
}

func renameSteps(text string, names map[int]string) string {
	return reference().ReplaceAllStringFunc(text, func(whole string) string {
		inside, _ := lone(whole)
		number, _ := stepIn(inside)
		if name, known := names[number]; known {
			return strings.Replace(whole, place{step: number}.variable(), name, 1)
		}
		return whole
	})
}
