package builder

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcpe2e/engine/script/emit"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/ui/form"
)

func startLoad(f *form.Form) {
	f.AddRow(f.AddRow("groups").Name("steps"))
	limit := f.AddRow("limits")
	f.Set(limit.Name("p95"), "1000")
	f.Set(limit.Name("errors"), "1")
	f.Set("vus", "10")
	f.Set("ramp", "5")
	f.Set("duration", "30")
}

type shape struct{ vus, ramp, duration, think, rate int }

func shapeOf(f *form.Form) (s shape, err error) {
	for name, number := range map[string]*int{"vus": &s.vus, "ramp": &s.ramp, "duration": &s.duration, "think": &s.think, "rate": &s.rate} {
		if *number, err = f.Count(name); err != nil {
			return s, err
		}
	}
	switch {
	case s.vus == 0:
		return s, form.Invalid("vus", "a load needs at least one user")
	case s.duration == 0:
		return s, form.Invalid("duration", "a load holds for at least a second")
	}
	return s, nil
}

// Refusal says why a target would not take the load that a form describes, or gives "".
func Refusal(f *form.Form, target app.Target) string {
	s, _ := shapeOf(f) // Script tells of that
	switch {
	case !target.AllowLoad:
		return target.Name + " does not allow loads. An admin can change that."
	case s.vus > target.MaxVUs:
		return fmt.Sprintf("%s allows at most %d users.", target.Name, target.MaxVUs)
	case s.ramp+s.duration > target.MaxLoadSeconds:
		return fmt.Sprintf("%s allows a load of at most %d seconds, with its ramp.", target.Name, target.MaxLoadSeconds)
	}
	return ""
}

func (w *writer) load() error {
	mix, called, err := w.groups()
	if err != nil {
		return err
	}
	s, err := shapeOf(w.Form)
	if err != nil {
		return err
	}
	limits, err := w.limits(called)
	if err != nil {
		return err
	}
	w.printf("def %s():\n    load(\n        mix = {\n%s        },\n        vus = %d,\n", w.function, mix, s.vus)
	for _, setting := range []struct {
		format string
		value  int
	}{{"rate = %d", s.rate}, {`ramp = "%ds"`, s.ramp}, {`duration = "%ds"`, s.duration}, {`think = "%dms"`, s.think}} {
		if setting.value > 0 {
			w.printf("        "+setting.format+",\n", setting.value)
		}
	}
	if w.data != nil {
		w.printf("        data = rows,\n")
	}
	if limits != "" {
		w.printf("        thresholds = {\n%s        },\n", limits)
	}
	w.printf("    )\n")
	w.register()
	return nil
}

// groups writes a function for each, and gives the lines of the mix and the tools that they call.
func (w *writer) groups() (mix string, called []string, err error) {
	var names []string
	for _, group := range w.Rows("groups") {
		function := "group" + strconv.Itoa(group.Number)
		name := cmp.Or(w.Line(group.Name("name")), function)
		if slices.Contains(names, name) {
			return "", nil, form.Invalid(group.Name("name"), "each group needs a name of its own")
		}
		weight, err := w.Count(group.Name("weight"))
		if err != nil || weight == 0 && w.Line(group.Name("weight")) != "" {
			return "", nil, form.Invalid(group.Name("weight"), "a weight is a whole number, from 1 up")
		}
		if err := w.workflow(function, group.Name("steps"), w.Rows(group.Name("steps"))); err != nil {
			return "", nil, err
		}
		for _, step := range w.Rows(group.Name("steps")) {
			called = append(called, w.Get(step.Name("tool")))
		}
		names = append(names, name)
		mix += fmt.Sprintf("            scenario(%s, name = %s): %d,\n", function, emit.String(name), cmp.Or(weight, 1))
	}
	if mix == "" {
		return "", nil, form.Invalid("groups", "add a group")
	}
	return mix, called, nil
}

func (w *writer) limits(called []string) (lines string, err error) {
	var scopes []string
	for _, limit := range w.Rows("limits") {
		tool, scope := w.Get(limit.Name("tool")), "all"
		if tool != "" {
			scope = "tool:" + tool
		}
		switch {
		case tool != "" && !slices.Contains(called, tool):
			return "", form.Invalid(limit.Name("tool"), "a limit is on %s, which no step calls", tool)
		case slices.Contains(scopes, scope):
			return "", form.Invalid(limit.Name("tool"), "two limits are on the same calls")
		}
		var rules []string
		for _, rule := range [][2]string{{"p95", "p95 <= %sms"}, {"p99", "p99 <= %sms"}, {"errors", "error_rate <= %s%%"}} {
			if typed := w.Line(limit.Name(rule[0])); decimal().MatchString(typed) && typed[0] != '-' {
				rules = append(rules, emit.String(fmt.Sprintf(rule[1], typed)))
			} else if typed != "" {
				return "", form.Invalid(limit.Name(rule[0]), "a limit is a number such as 400 or 0.5, with no unit")
			}
		}
		if percent, _ := strconv.ParseFloat(w.Line(limit.Name("errors")), 64); percent >= 100 { // a blank is 0
			return "", form.Invalid(limit.Name("errors"), "allow for under 100%% of errors, or the limit cannot be broken")
		}
		if len(rules) == 0 {
			return "", form.Invalid(limit.Name("p95"), "give each limit a number, or remove it")
		}
		scopes = append(scopes, scope)
		lines += "            " + emit.String(scope) + ": [" + strings.Join(rules, ", ") + "],\n"
	}
	return lines, nil
}
