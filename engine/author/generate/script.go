package generate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpe2e/engine/load"
	"mcpe2e/engine/script/emit"
)

// Kind is a sort of script.
type Kind string

// The kinds.
const (
	Functional Kind = "functional"
	Agent      Kind = "agent"
	Load       Kind = "load"
)

// Kinds lists them.
var Kinds = []string{string(Functional), string(Agent), string(Load)}

// Script is a script but for its server.
type Script struct {
	// Title is its first comment, and Notes follow: what it leaves out, and what its reader must know.
	Title string
	Notes []string
	// Imports and Body are Starlark, and Defaults holds further arguments of defaults().
	Imports, Defaults []string
	Body              string
	// Data, where its Text is set, is a CSV file that belongs beside the script.
	Data File
	// Failing names the tests that failed when the script was last tried.
	Failing []string
}

func (s *Script) notef(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

// Text gives the script on a server. With the zero Origin it names none, as for a testbed.
func (s *Script) Text(origin Origin) string {
	comments := []string{emit.Comment(s.Title)}
	for _, note := range s.Notes {
		comments = append(comments, emit.Comment(note))
	}
	if strings.Contains(s.Body, reviewMark) {
		comments = append(comments, emit.Comment("A check marked REVIEW expects what the server answered then. That shows a change, not that the answer is right."))
	}
	if len(origin.Variables) > 0 {
		comments = append(comments, emit.Comment("Set these variables to run it: "+strings.Join(origin.Variables, ", ")))
	}
	imports := s.Imports
	if strings.Contains(s.Body, emit.Tab+refusedCall) {
		imports = append(slices.Clip(imports), `load("@std/explore.star", "must_refuse")`)
	}
	parts, defaults := []string{strings.Join(comments, "\n"), strings.Join(imports, "\n")}, s.Defaults
	if origin.Expression != "" {
		parts, defaults = append(parts, "server = "+origin.Expression), append([]string{"server = server"}, defaults...)
	}
	parts = append(parts, "defaults("+strings.Join(defaults, ", ")+")", strings.TrimSpace(s.Body))
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n") + "\n"
}

// NewScript starts a script for the testbed's server.
func (t *Testbed) NewScript(title string) *Script {
	script := &Script{Title: title}
	if t.Writes() {
		script.Defaults = []string{"serial = True"}
	}
	if withheld := t.uncovered(t.Withheld()); len(withheld) > 0 {
		script.notef("Not called, as they are not marked read-only (see --allow-tool): %s.", strings.Join(withheld, ", "))
	}
	return script
}

// loadSize lets a testbed, and later the user, size a load with --var.
const loadSize = `USERS = int(var("users", 10))
DURATION = var("duration", "30s")
`

// sizedBy holds the keywords of load() that use the variables of loadSize.
var sizedBy = []string{"vus = USERS", "duration = DURATION"}

// TrialLimits bound a load that is only being tried.
var TrialLimits = load.Limits{MaxVUs: 10, MaxDuration: 15 * time.Second}

// TrialLoad holds the variables under which a load is only tried, not measured.
var TrialLoad = map[string]string{"users": "2", "duration": "1s", "rate": "0", "pauses": "0"}

// loadTest returns a load of some functions, each with its weight, and with the keywords that shape it.
func loadTest(functions []string, weights []int, shape ...string) string {
	mix := make([]string, len(functions))
	for i, function := range functions {
		mix[i] = fmt.Sprintf("%s: %d", function, weights[i])
	}
	return "\ndef test_load():\n" + emit.Indent(emit.Wrapped.Bracket("load(", append(slices.Clip(shape),
		"mix = "+emit.Wrapped.Bracket("{", mix, "}"),
		"# Add the times that the server must keep, such as \"p95 < 500ms\".\n"+`thresholds = ["error_rate < 1%"]`,
	), ")")) + "\n"
}
