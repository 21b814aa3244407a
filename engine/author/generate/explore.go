package generate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
	"mcpe2e/engine/script/emit"
	"mcpe2e/engine/text/suggest"
)

// finding is what exploring found out about one tool.
type finding struct {
	// valid ends in a call of the tool that worked. Where it is nil, problem says why.
	valid   *workflow
	problem string
	// refused and accepted are calls that break its schema. Those that made it crash count as accepted.
	refused, accepted []call
	// crash is the sign of such a crash, or "".
	crash string
}

// findings are by tool.
type findings map[string]*finding

// mostExplored keeps what exploring prints within what a report keeps of one test.
const mostExplored = 25

// explore calls the tools that are let through, with arguments from given, their schemas and each other's answers.
func (t *Testbed) explore(ctx context.Context, given map[string]string) (findings, error) {
	if err := t.checkGiven(given); err != nil {
		return nil, err
	}
	return t.exploreTools(ctx, t.Allowed(), given, "")
}

// Samples calls the read-only tools with valid arguments, and returns the calls that worked with their answers, a line each.
func (t *Testbed) Samples(ctx context.Context) (string, error) {
	found, err := t.exploreTools(ctx, t.readOnlyTools(), nil, ", invalid = False")
	return found.examples(), err
}

// exploreTools runs explore of @std/explore.star, with options as its further arguments.
func (t *Testbed) exploreTools(ctx context.Context, tools []string, given map[string]string, options string) (findings, error) {
	found := findings{}
	if len(tools) == 0 {
		return found, nil
	}
	t.Progress("Looking for arguments that work, for %d of %d tools.", len(tools), len(t.Offer.Tools))
	for _, tool := range tools {
		found[tool] = &finding{problem: "no arguments could be made from its schema"}
	}
	var values []string
	for _, name := range slices.Sorted(maps.Keys(given)) {
		values = append(values, emit.String(name)+": "+emit.String(given[name]))
	}
	script := Script{Imports: []string{`load("@std/explore.star", "explore")`}, Defaults: []string{"serial = True", `timeout = "15m"`}}
	for i, some := range slices.Collect(slices.Chunk(tools, mostExplored)) {
		script.Body += define(fmt.Sprintf("test_%d", i), []string{fmt.Sprintf("explore(client, %s, %s%s)", emit.Wrapped.Strings(some), emit.Wrapped.Bracket("{", values, "}"), options)})
	}
	run, err := t.runOwn(ctx, script.Text(Origin{}))
	if err != nil {
		return nil, err
	}
	for _, test := range run.Tests {
		if test.Error != nil {
			return nil, test.Error
		}
		for _, line := range test.Output {
			found.add(line)
		}
	}
	return found, nil
}

// checkGiven refuses a value that no tool would be given.
func (t *Testbed) checkGiven(given map[string]string) error {
	var known []string
	for _, tool := range t.allowed() {
		for name := range gjson.GetBytes(tool, "inputSchema.properties").ForEach {
			known = append(known, name.Str, nameOf(tool)+"."+name.Str)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(known, name) {
			return result.Failf(result.KindConfig, "--arg: no tool that may be called has the argument %q", name).WithHint(suggest.Hint(name, known, "arguments"))
		}
	}
	return nil
}

// add reads a line that @std/explore.star printed.
func (f findings) add(line string) {
	event := gjson.Parse(line)
	made := call{tool: event.Get("tool").Str, args: event.Get("args"), answer: event.Get("result")}
	tool := f[made.tool]
	switch {
	case tool == nil || !gjson.Valid(line):
	case event.Get("problem").Exists():
		tool.problem = result.Shorten(event.Get("problem").Str, longestExpected)
	case event.Get("invalid").Exists():
		if made.refused, made.remark = true, event.Get("invalid").Str; event.Get("refused").Bool() && event.Get("crash").Str == "" {
			tool.refused = append(tool.refused, made)
		} else {
			tool.accepted, tool.crash = append(tool.accepted, made), cmp.Or(tool.crash, event.Get("crash").Str)
		}
	default:
		tool.valid = &workflow{}
		for _, earlier := range event.Get("after").Array() {
			if before := f[earlier.Str]; before != nil && before.valid != nil {
				tool.valid.lead(before.valid.calls)
			}
		}
		tool.valid.calls, tool.valid.checkedFrom = append(tool.valid.calls, made), len(tool.valid.calls)
	}
}

// lead adds the calls of the tools that the workflow does not call yet.
func (w *workflow) lead(calls []call) {
	for _, c := range calls {
		if !slices.Contains(w.tools(), c.tool) {
			w.calls = append(w.calls, c)
		}
	}
}

// invalid gives a workflow of calls that must be refused, after those that supply their other arguments.
func (f *finding) invalid(calls []call) *workflow {
	w := &workflow{calls: slices.Concat(f.valid.calls[:f.valid.checkedFrom], calls)}
	if !w.feeds(calls) {
		w.calls = slices.Clone(calls)
	}
	return w
}

// examples shows a model the calls that worked.
func (f findings) examples() string {
	const longest = 1500
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if valid := f[name].valid; valid != nil {
			last := valid.last()
			answer := ".text = " + emit.String(textOf(last.answer))
			if data := dataOf(last.answer); data.Exists() {
				answer = ".data = " + data.Get("@ugly").Raw
			}
			lines = append(lines, fmt.Sprintf("client.call(%s, %s)%s", emit.String(name), last.args.Raw, result.Shorten(answer, longest)))
		}
	}
	return strings.Join(lines, "\n")
}
