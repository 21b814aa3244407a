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
	settings     = []string{"model", "system", "tags", "timeout", "max_steps", "threshold", "trials", "pass_rate", "volatile", "variants"}
	suiteMembers = append([]string{"servers", "mcpServers", "test_cases", "name", "description", "inputs", "$schema"}, settings...)
	caseMembers  = append([]string{"name", "description", "setup", "turns", "final_state"}, slices.Concat(turnMembers, settings)...)
)

// Script gives the Starlark that runs a suite. Each case stands on the line that it has in the
// file, so that failures name that line, and they show its query in place of the Starlark.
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
	named, captions := "{}", map[int][]string{}
	if suite.has("servers") || suite.has("mcpServers") {
		// A lone server is the tests' own, which a plain --server replaces.
		named = "mcp.servers(" + emit.String(path.Base(file)) + ")"
		statements[1] = []string{"servers = named_servers.values()", "defaults(server = servers[0] if len(servers) == 1 else None)"}
	}
	names := map[string]int{}
	for _, value := range elements(cases) {
		one := d.object(value, "a case", caseMembers)
		for _, name := range settings {
			if !one.has(name) {
				one.members[name] = suite.members[name]
			}
		}
		line := d.line(value)
		test, query := one.test(value, names)
		statements[line], captions[line] = append(statements[line], test), append(captions[line], "query: "+query)
	}
	statements[1] = slices.Concat(slices.Sorted(maps.Keys(d.imports)), []string{"named_servers = " + named}, statements[1])
	lines := make([]string, slices.Max(slices.Collect(maps.Keys(statements))))
	for line, all := range statements {
		if lines[line-1] = strings.Join(all, "; "); len(captions[line]) == 1 {
			lines[line-1] = emit.Captioned(lines[line-1], captions[line][0])
		}
	}
	return []byte(strings.Join(lines, "\n") + emit.CaptionedEnd), d.err
}

// test returns the statement that registers a case, and its first query. names counts those that cases have had.
func (o object) test(at gjson.Result, names map[string]int) (statement, query string) {
	body, query := o.body(at)
	name := strings.Join(strings.Fields(cmp.Or(o.text("name"), query)), " ")
	if names[name]++; names[name] > 1 {
		name = fmt.Sprintf("%s (%d)", name, names[name])
	}
	for _, model := range o.texts("model") {
		if err := (provider.Spec{Name: model}).Validate(); err != nil {
			o.fail(o.members["model"], `such as "openai/NAME"`, "%v", err)
		}
	}
	return fmt.Sprintf("test(lambda: %s, name = %s%s)", body, emit.String(name), o.keywords("model", "tags", "timeout", "trials", "pass_rate", "variants")), query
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
		case "variants":
			out.WriteString(o.variants())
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
