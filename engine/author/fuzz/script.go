package fuzz

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/script/emit"
	"mcpe2e/engine/text/lazy"
)

// raceRounds is how often a script repeats calls that race, since one round may be lucky.
const raceRounds = 10

// writer writes a counterexample as Starlark statements.
type writer struct {
	counterexample
	// checks are the property's lines, which follow the calls.
	checks []string
	// markers and results name the variables of markers and of steps' answers, by their numbers.
	markers, results map[int]string
	taken            map[string]bool
	// omitted steps served the run only, and lenient ones may be refused by a server that has been fixed.
	omitted, lenient map[int]bool
	// checking holds the steps that are written as fuzz.check, with its further arguments.
	checking map[int]string
}

// statements returns the body of a test that fails as the counterexample did. It uses client, and stranger if the counterexample does.
func statements(s counterexample) string {
	w := &writer{
		counterexample: s, markers: map[int]string{}, results: map[int]string{}, taken: map[string]bool{},
		omitted: map[int]bool{}, lenient: map[int]bool{}, checking: map[int]string{},
	}
	var declared []string
	for _, step := range s.steps {
		for p, v := range step.args.sent(step.tool()) {
			if v.form == marked && w.markers[v.marker] == "" {
				w.markers[v.marker] = w.variable(p.name)
				declared = append(declared, w.markers[v.marker])
			}
		}
	}
	s.property.write(w)
	// Going backwards, a step is written once it is known whether a later one uses its answer.
	var calls []string
	for _, group := range slices.Backward(groupsOf(s.steps)) {
		if group = filter(group, func(s *step) bool { return !w.omitted[s.id] || w.results[s.id] != "" }); len(group) > 0 {
			calls = slices.Concat(w.calls(group), calls)
		}
	}
	body := strings.Join(slices.Concat(calls, w.checks), "\n")
	for _, name := range slices.Backward(declared) {
		uses := regexp.MustCompile(`\b` + name + `\b([^"]|$)`) // With a quote after it, it is an argument's name.
		if count := len(uses.FindAllString(body, 2)); count == 1 {
			body = uses.ReplaceAllString(body, "fuzz.marker()$1")
		} else if count > 1 {
			body = name + " = fuzz.marker()\n" + body
		}
	}
	if s.races() {
		return fmt.Sprintf("for _ in range(%d):  # A race is not lost every time.\n%s", raceRounds, emit.Indent(body))
	}
	return body
}

var (
	unfitForName = lazy.Regexp(`[^a-z0-9]+`)
	camelHump    = lazy.Regexp(`([a-z])([A-Z])`)
)

// identifier returns a name in the form that Starlark allows.
func identifier(name string) string {
	name = strings.Trim(unfitForName().ReplaceAllString(strings.ToLower(camelHump().ReplaceAllString(name, "${1}_${2}")), "_"), "_")
	if name == "" || name[0] <= '9' {
		return "value_" + name
	}
	return name
}

// variable returns a new name. It ends in a number, so it hides no builtin or keyword.
func (w *writer) variable(name string) string {
	for n := 1; ; n++ {
		if numbered := fmt.Sprintf("%s_%d", identifier(name), n); !w.taken[numbered] {
			w.taken[numbered] = true
			return numbered
		}
	}
}

func (w *writer) marker(number int) string { return w.markers[number] }

// result returns the variable for a step's answer, and numbers those of one tool in the order of the calls.
func (w *writer) result(id int) string {
	if w.results[id] == "" {
		name, n := w.trial.toolOf(id), 0
		for _, s := range w.steps {
			if s.tool().name == name && (s.id < id && !w.omitted[s.id] || s.id == id) {
				n++
			}
		}
		if w.results[id] = fmt.Sprintf("%s_%d", identifier(name), n); w.taken[w.results[id]] {
			w.results[id] = w.variable(name + "_answer")
		}
		w.taken[w.results[id]] = true
	}
	return w.results[id]
}

// shown returns the text of a read, which a fixed server may refuse.
func (w *writer) shown(id int) string {
	w.mayBeRefused(id)
	return "fuzz.shown(" + w.result(id) + ")"
}

// text returns the expression for what a view shows of a written text.
func (w *writer) text(d writtenText) string {
	return w.markedText(w.trial.step(d.step).args[d.param.index].core())
}

func (w *writer) omit(id int)         { w.omitted[id] = true }
func (w *writer) mayBeRefused(id int) { w.lenient[id] = true }
func (w *writer) line(text string)    { w.checks = append(w.checks, text) }

func (w *writer) assert(check string, args ...string) { w.line(w.assertion(check, args)) }

func (w *writer) assertIf(condition, check string, args ...string) {
	w.line("if " + condition + ":\n" + emit.Indent(w.assertion(check, args)))
}

func (w *writer) assertion(check string, args []string) string {
	return emit.Wrapped.Bracket("assert."+check+"(", append(args, "msg = "+emit.String(string(w.violation.kind))), ")")
}

// check has a step written as fuzz.check, which makes the call and looks for a kind of fault as the run did.
func (w *writer) check(id int, kind Kind, expected ...string) {
	w.checking[id] = "for_fault = " + emit.String(string(kind))
	if len(expected) > 0 {
		w.checking[id] += ", expect = " + emit.OneLine.Bracket("[", expected, "]")
	}
}

// calls writes the call of one step, or those of several that race.
func (w *writer) calls(group []*step) []string {
	if len(group) == 1 {
		return w.call(group[0])
	}
	var names, args []string
	call := "client.call(" + emit.String(group[0].tool().name) + ", args, check = False)"
	for _, s := range group {
		names, args = append(names, w.result(s.id)), append(args, w.arguments(s))
		if options := w.checking[s.id]; options != "" {
			call = "fuzz.check(client, " + emit.String(s.tool().name) + ", args, " + options + ")"
		}
	}
	return []string{strings.Join(names, ", ") + " = parallel(lambda args: " + call + ", " + emit.Wrapped.Bracket("[", args, "])")}
}

func (w *writer) call(s *step) []string {
	client, a := "client", w.trial.answers[s.id]
	if s.byStranger {
		client = "stranger"
	}
	opening := emit.String(s.tool().name) + ", " + w.arguments(s)
	if options := w.checking[s.id]; options != "" {
		return []string{"fuzz.check(" + client + ", " + opening + ", " + options + ")"}
	}
	isOdd := s.edge != nil || slices.ContainsFunc(s.args, func(v value) bool { return v.fill != "" })
	if isOdd || w.lenient[s.id] || !a.worked() || s.byStranger {
		opening += ", check = False"
	}
	if a.invalidity() != nil || w.trial.f.hasFinding(OutputSchema, s.tool().name) {
		opening += ", validate = False"
	}
	call := client + ".call(" + opening + ")"
	if isOdd && a.worked() && s.tool().effect != reads && !w.lenient[s.id] {
		name := w.result(s.id)
		return []string{name + " = " + call, "if not fuzz.worked(" + name + "):\n" + emit.Indent("return  # Refusing it is one way to fix the fault.")}
	}
	if w.results[s.id] != "" {
		call = w.results[s.id] + " = " + call
	}
	return []string{call}
}

func (w *writer) arguments(s *step) string {
	return s.args.write(s.tool().params[0], notation{
		name: func(name string) string { return emit.String(name) + ": " }, bracket: emit.Wrapped.Bracket,
		leaf: func(p *param, v value) string {
			switch leaf, _ := w.leafOf(v); {
			case v.form == marked:
				return w.markedText(v)
			case v.form != reference:
				return emit.Wrapped.JSON("", gjson.Parse(v.json), emit.String, func(_ string, value gjson.Result) string { return emit.Scalar(value) })
			case p.isNumber() && leaf.Type == gjson.String:
				return "int(" + w.reference(v) + ")"
			case !p.isNumber() && leaf.Type == gjson.Number:
				return "str(" + w.reference(v) + ")"
			default:
				return w.reference(v)
			}
		},
	})
}

// leafOf returns the value that a reference stood for, and its path if a script can rely on that.
func (w *writer) leafOf(v value) (found gjson.Result, path string) {
	if v.form != reference {
		return found, ""
	}
	leaf, _ := w.trial.leaf(v)
	if w.trial.answers[v.step].direct && (leaf.Item == "" || v.handle.preexisting) {
		path = leaf.Path
	}
	return leaf.Value, path
}

func (w *writer) reference(v value) string {
	if _, path := w.leafOf(v); path != "" {
		return w.result(v.step) + ".data" + path
	}
	picked := "fuzz.values(" + w.result(v.step) + ", " + emit.String(v.handle.shape)
	if w.markers[v.marker] != "" {
		picked += ", about = " + w.marker(v.marker)
	}
	count := len(w.trial.answers[v.step].pick(v.handle.shape, w.trial.marker(v.marker)))
	return fmt.Sprintf("%s)[%d]", picked, v.nth%max(count, 1))
}

func (w *writer) markedText(v value) string {
	var parts []string
	add := func(text, times string) {
		if text != "" {
			parts = append(parts, emit.String(text)+times)
		}
	}
	add(v.before, "")
	parts = append(parts, w.marker(v.marker))
	if v.repeat == 1 {
		add(v.fill, "")
	} else if v.repeat > 1 {
		add(v.fill, fmt.Sprintf(" * %d", v.repeat))
	}
	if v.closed {
		parts = append(parts, `" "`, w.marker(v.marker), emit.String(endMark))
	}
	add(v.after, "")
	return strings.Join(parts, " + ")
}

// Script returns a test for each finding, and for each that was merged into it, since a fix may miss a tool.
// stranger is the Starlark expression of the other identity's server.
func Script(findings []*Finding, stranger string) string {
	var all []*Finding
	for _, found := range findings {
		all = append(append(all, found), found.merged...)
	}
	w, tests := &writer{taken: map[string]bool{}}, make([]string, len(all))
	for i, found := range all {
		name, body := "test_"+identifier(found.Name()), found.Statements
		if w.taken[name] {
			name = w.variable(name)
		}
		w.taken[name] = true
		if found.usesStranger {
			body = "stranger = mcp.connect(" + stranger + ")\n" + body
		}
		tests[i] = "def " + name + "(client):\n" + emit.Indent(emit.String(found.Message()+".")+"\n"+body) + "\n"
	}
	return strings.Join(tests, "\n")
}
