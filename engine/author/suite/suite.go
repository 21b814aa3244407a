// Package suite reads the plain files, in JSON or YAML, that people write for agents and judges:
// a suite, which becomes a Starlark script, and traces with their labels.
package suite

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/agent/judge"
	"mcpe2e/engine/agent/provider"
	"mcpe2e/engine/script/emit"
	"mcpe2e/engine/text/yamlfile"
)

// Is says whether a file that is given as a script is a suite.
func Is(file string) bool {
	return yamlfile.IsYAML(file) || slices.Contains([]string{".json", ".jsonc"}, strings.ToLower(path.Ext(file)))
}

// Source returns the Starlark source of a script: the content itself, unless the file is a suite.
func Source(file string, content []byte) ([]byte, error) {
	if !Is(file) {
		return content, nil
	}
	return Script(file, content)
}

var (
	// settings may stand in a case, or in the suite for all of them.
	settings     = []string{"model", "system", "tags", "timeout", "max_steps", "threshold", "trials", "pass_rate", "volatile"}
	suiteMembers = append([]string{"servers", "mcpServers", "test_cases", "name", "description", "inputs", "$schema"}, settings...)
	caseMembers  = append([]string{"query", "expected", "expected_tools", "name", "description"}, settings...)
)

// Script gives the Starlark that runs a suite. Each case stands on the line that it has in the
// file, so that failures name that line.
func Script(file string, raw []byte) ([]byte, error) {
	d, err := parse(file, raw)
	if err != nil {
		return nil, err
	}
	suite := d.object(d.root(), "the suite", suiteMembers)
	cases := suite.members["test_cases"]
	if !cases.IsArray() || len(cases.Array()) == 0 {
		d.fail(cases, `"test_cases": [{"query": "...", "expected": "..."}]`, `the suite needs "test_cases", a list with at least one case`)
		return nil, d.err
	}
	statements := map[int][]string{1: {"servers = None"}}
	if suite.has("servers") || suite.has("mcpServers") {
		// A lone server is the tests' own, which a plain --server replaces.
		statements[1] = []string{"servers = mcp.servers(" + emit.String(path.Base(file)) + ").values()", "defaults(server = servers[0] if len(servers) == 1 else None)"}
	}
	names := map[string]int{}
	for _, value := range elements(cases) {
		one := d.object(value, "a case", caseMembers)
		for _, name := range settings {
			if !one.has(name) {
				one.members[name] = suite.members[name]
			}
		}
		statements[d.line(value)] = append(statements[d.line(value)], one.test(value, names))
	}
	lines := make([]string, slices.Max(slices.Collect(maps.Keys(statements))))
	for line, all := range statements {
		lines[line-1] = strings.Join(all, "; ")
	}
	return []byte(strings.Join(lines, "\n") + "\n"), d.err
}

// test gives the statement that registers a case. names counts those that cases have had.
func (o object) test(at gjson.Result, names map[string]int) string {
	query := o.text("query")
	if strings.TrimSpace(query) == "" {
		o.fail(at, "", `the case has no "query"`)
	}
	name := strings.Join(strings.Fields(cmp.Or(o.text("name"), query)), " ")
	if names[name]++; names[name] > 1 {
		name = fmt.Sprintf("%s (%d)", name, names[name])
	}
	for _, model := range o.texts("model") {
		if err := (provider.Spec{Name: model}).Validate(); err != nil {
			o.fail(o.members["model"], `such as "openai/NAME"`, "%v", err)
		}
	}
	ask := "agent.ask(" + emit.String(query) + ", servers = servers" + o.keywords("system", "max_steps", "volatile") + ")"
	return fmt.Sprintf("test(lambda: [(%s,) for run in [%s]], name = %s%s)",
		strings.Join(o.checks(at), ", "), ask, emit.String(name), o.keywords("model", "tags", "timeout", "trials", "pass_rate"))
}

func (o object) checks(at gjson.Result) (checks []string) {
	for _, tool := range o.texts("expected_tools") {
		checks = append(checks, "assert.called(run, "+emit.String(tool)+")")
	}
	if o.has("expected") {
		o.rubric()
		checks = append(checks, "judge(run, "+emit.OneLine.Strings(o.texts("expected"))+o.keywords("threshold")+")")
	}
	if checks == nil {
		o.fail(at, `add "expected", "expected_tools" or both`, "the case expects nothing")
	}
	return checks
}

func (o object) rubric() judge.Rubric {
	rubric, err := judge.NewRubric(o.texts("expected"), o.share("threshold"))
	if err != nil {
		o.fail(o.members["expected"], "", `"expected": %v`, err)
	}
	return rubric
}

// keywords gives those of the settings that are present, as further arguments of a call.
func (o object) keywords(names ...string) string {
	var out strings.Builder
	for _, name := range names {
		if !o.has(name) {
			continue
		}
		out.WriteString(", " + name + " = ")
		switch name {
		case "max_steps", "trials":
			fmt.Fprint(&out, o.count(name))
		case "threshold", "pass_rate":
			fmt.Fprint(&out, o.share(name))
		case "model", "tags", "volatile":
			out.WriteString(emit.OneLine.Strings(o.texts(name)))
		default:
			out.WriteString(emit.String(o.text(name)))
		}
	}
	return out.String()
}
