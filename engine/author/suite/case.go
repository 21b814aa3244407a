package suite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/script/emit"
)

var (
	checkMembers = []string{"expected", "expected_tools", "forbidden_tools"}
	turnMembers  = append([]string{"query", "elicit"}, checkMembers...)
	callMembers  = []string{"tool", "args", "server", "elicit"}
	stateChecks  = []string{"data", "contains", "error"}
)

// The imports that cases may need. The second makes a script declare elicitation, so only a suite that uses it has it.
const (
	callsImport   = `load("@std/suite.star", "clients_of", "client_for")`
	consentImport = `load("@std/consent.star", "agree")`
)

// caseWriter turns a case into one Starlark expression: a comprehension, whose clauses run in order and name their results.
type caseWriter struct {
	clauses []string
	// saved lists the names of the set-up results so far. The variable of each is saved_INDEX.
	saved []string
	// hasSetup makes {{NAME}} a reference even where nothing is saved, so that a forgotten "save" is an error.
	hasSetup bool
	// checks counts the case's checks.
	checks int
}

func (w *caseWriter) bind(variable, expression string) {
	w.clauses = append(w.clauses, fmt.Sprintf("for %s in [%s]", variable, expression))
}

// body returns the expression that runs a case, and the query that names it.
func (o object) body(at gjson.Result) (expression, query string) {
	w, options := &caseWriter{hasSetup: o.has("setup")}, o.keywords("system", "max_steps", "volatile")
	var last []string
	if o.has("turns") || o.has("setup") || o.has("final_state") {
		query, last = w.conversation(o, at, options), []string{"None"}
	} else {
		query = o.query(at)
		w.bind("run", "agent.ask("+emit.String(query)+", servers = servers"+options+w.plan(o)+")")
		last = w.runChecks(o, "run")
	}
	if w.checks == 0 {
		o.fail(at, `add "expected", "expected_tools", "forbidden_tools" or "final_state"`, "the case expects nothing")
	}
	return fmt.Sprintf("[(%s,) %s]", strings.Join(last, ", "), strings.Join(w.clauses, " ")), query
}

func (o object) query(at gjson.Result) string {
	if strings.TrimSpace(o.text("query")) == "" {
		o.fail(at, "", `the case has no "query"`)
	}
	return o.text("query")
}

// conversation writes a case whose set-up, turns and final checks share their connections. It returns the first query.
func (w *caseWriter) conversation(o object, at gjson.Result, options string) (query string) {
	o.imports[callsImport] = true
	w.bind("clients", "clients_of(named_servers)")
	w.bind("chat", "agent.session(servers = clients.values()"+options+")")
	for _, value := range o.list("setup") {
		w.setup(o.object(value, "a set-up call", slices.Concat(callMembers, []string{"save"})), value)
	}
	turns := o.list("turns")
	if len(turns) == 0 {
		query = w.turn(o, at, "query")
	} else if o.has("query") || o.has("elicit") {
		o.fail(at, "", `a case with "turns" has its "query" and "elicit" in each turn`)
	}
	for i, value := range turns {
		turn := o.object(value, "a turn", turnMembers)
		turn.members["threshold"] = o.members["threshold"]
		if asked := w.turn(turn, value, fmt.Sprint("turn ", i+1)); i == 0 {
			query = asked
		}
	}
	if len(turns) > 0 {
		w.step("all turns", w.runChecks(o, "chat.run")...)
	}
	for _, value := range o.list("final_state") {
		w.finalState(o.object(value, "a check of the final state", slices.Concat(callMembers, stateChecks)), value)
	}
	return query
}

// step evaluates some expressions, if there are any, under a name that failures show.
func (w *caseWriter) step(name string, expressions ...string) {
	if len(expressions) > 0 {
		w.bind("_", "(step("+emit.String(name)+"), "+strings.Join(expressions, ", ")+")")
	}
}

func (w *caseWriter) turn(o object, at gjson.Result, name string) (query string) {
	query = o.query(at)
	w.bind("_", "step("+emit.String(name)+")")
	w.bind("run", "chat.ask("+w.text(o, at, query)+w.plan(o)+")")
	if checks := w.runChecks(o, "run"); len(checks) > 0 {
		w.bind("_", "("+strings.Join(checks, ", ")+")")
	}
	return query
}

// runChecks returns the checks that a case or a turn makes of a run.
func (w *caseWriter) runChecks(o object, run string) (checks []string) {
	for _, value := range o.list("expected_tools") {
		checks = append(checks, "assert.called("+run+", "+w.expectedCall(o, value)+")")
	}
	for _, tool := range o.texts("forbidden_tools") {
		checks = append(checks, "assert.not_called("+run+", "+emit.String(tool)+")")
	}
	if o.has("expected") {
		o.rubric()
		var criteria []string
		for _, criterion := range o.texts("expected") {
			criteria = append(criteria, w.text(o, o.members["expected"], criterion))
		}
		checks = append(checks, "judge("+run+", "+emit.OneLine.Bracket("[", criteria, "]")+o.keywords("threshold")+")")
	}
	w.checks += len(checks)
	return checks
}

// expectedCall reads a tool's name, or an object that also says how it must be called.
func (w *caseWriter) expectedCall(o object, value gjson.Result) string {
	if !value.IsObject() {
		return emit.String(o.scalar("expected_tools", value))
	}
	call := o.object(value, "an expected call", []string{"tool", "args", "times"})
	arguments := w.toolAndArgs(call, value)
	if call.has("times") {
		arguments += fmt.Sprint(", times = ", call.count("times"))
	}
	return arguments
}

func (w *caseWriter) toolAndArgs(o object, at gjson.Result) string {
	if o.text("tool") == "" {
		o.fail(at, "", `the call has no "tool"`)
	}
	if !o.has("args") {
		return emit.String(o.text("tool"))
	}
	if !o.members["args"].IsObject() {
		o.fail(o.members["args"], "", `"args" must be an object`)
	}
	return emit.String(o.text("tool")) + ", " + w.value(o, o.members["args"])
}

// call returns a direct call of a tool, with options as its further arguments.
func (w *caseWriter) call(o object, at gjson.Result, options string) string {
	return fmt.Sprintf("client_for(clients, %s%s).call(%s%s%s)", emit.String(o.text("tool")), o.keywords("server"), w.toolAndArgs(o, at), w.plan(o), options)
}

func (w *caseWriter) setup(o object, at gjson.Result) {
	w.bind("_", `step("setup")`)
	variable, call := "_", w.call(o, at, "")
	if name := o.text("save"); o.has("save") {
		if !savedName().MatchString(name) || slices.Contains(w.saved, name) {
			o.fail(o.members["save"], "", `"save" must be a name of letters, digits and "_" that the case has not used`)
		}
		variable, w.saved = fmt.Sprint("saved_", len(w.saved)), append(w.saved, name)
	}
	w.bind(variable, call)
}

func (w *caseWriter) finalState(o object, at gjson.Result) {
	var options string
	var checks []string
	if o.text("error") != "" {
		options = ", expect_error = re.escape(" + w.text(o, at, o.text("error")) + ")"
	}
	if data := o.members["data"]; data.Exists() && (!data.IsObject() || len(data.Map()) > 0) {
		checks = append(checks, "assert.subset(state.data, "+w.value(o, data)+")")
	}
	for _, text := range o.texts("contains") {
		if text != "" {
			checks = append(checks, "assert.contains(state.text, "+w.text(o, at, text)+")")
		}
	}
	if (options == "") == (len(checks) == 0) {
		o.fail(at, "", `a check of the final state needs "data" or "contains", or else "error"`)
	}
	w.checks++
	w.bind("_", `step("final state")`)
	w.bind("state", w.call(o, at, options))
	w.step("final state", checks...)
}

// plan returns the keyword that answers a server's question, or "".
func (w *caseWriter) plan(o object) string {
	if !o.has("elicit") {
		return ""
	}
	if values := o.members["elicit"]; values.IsObject() {
		return ", elicit = elicit.accept(" + w.value(o, values) + ")"
	}
	switch action := strings.ToLower(strings.TrimSpace(o.text("elicit"))); action {
	case "accept":
		o.imports[consentImport] = true
		return ", elicit = agree"
	case "decline", "cancel":
		return ", elicit = elicit." + action + "()"
	}
	o.fail(o.members["elicit"], "", `"elicit" must be accept, decline, cancel, or the values of the form`)
	return ""
}
