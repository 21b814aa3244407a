package runner

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/selection"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/script"
)

// instance is a test on one case, server, model and variant. Each instance has its own verdict.
type instance struct {
	definition *definition
	// row is nil for a test without cases.
	row     starlark.Value
	caseKey string
	model   Model
	variant Variant
	// serverName and modelName are set where the test runs on several.
	serverName, modelName string
	pool                  *pool
}

// plan returns the file's selected tests in report order. In a shard it also lists those of all the shards.
func (f *File) plan(globals starlark.StringDict) (selected []*instance, whole *result.FilePlan) {
	if f.Run.Header.Selection.Shard.Count > 0 && !f.Run.OnlyItsShard {
		whole = &result.FilePlan{File: f.Path, Tests: []string{}}
	}
	for _, d := range f.definitions(globals) {
		f.hasTests = true
		for _, test := range d.instances() {
			identity := test.identity()
			if whole != nil && f.Run.selector.PassesFilters(identity) {
				whole.Tests = append(whole.Tests, identity.ID)
			}
			if f.Run.selector.Selects(identity) {
				test.pool.expect()
				selected = append(selected, test)
			}
		}
	}
	return selected, whole
}

// instances multiplies a definition by its servers, models, variants and cases. One that cannot run becomes a
// single instance, which reports why.
func (d *definition) instances() []*instance {
	targets := d.file.Run.Directory.ForTests(d.Servers)
	var keys, names []string
	if d.err == nil {
		d.err = d.freeze()
		d.Serial = d.Serial || d.TestOptions.Serial == nil && script.MayLoad(d.file.names(), append([]starlark.Value{d.fn}, d.Cases...))
	}
	if d.err == nil && d.Cases != nil {
		keys, d.err = selection.Cases{Rows: d.Cases, KeyColumn: d.KeyColumn, Position: result.Position{File: d.file.Path, Line: d.line}}.Keys()
	}
	if d.err == nil {
		names, d.err = d.serverNames(targets)
	}
	if d.err != nil {
		return []*instance{{definition: d, pool: &pool{}}}
	}
	if len(d.Cases) > 1 && !d.workflow.Takes(script.RowParam) && !slices.ContainsFunc(d.Servers, (*servers.Server).DependsOnRow) {
		d.file.Run.warn(result.Warnf(result.WarnScript, "%s: %s has cases, but no row parameter, so every case is the same test", d.file.Path, d.Name))
	}
	if len(targets) == 0 {
		targets = []*servers.Server{nil}
	}
	var models []Model
	models, d.Trials = d.file.Run.planner.Plan(d.fn, d.TestOptions)
	if len(models) == 0 {
		models = []Model{nil}
	}
	var instances []*instance
	variants := append([]Variant{nil}, d.file.Run.planner.Variants(d.fn, d.TestOptions)...)
	for i, server := range targets {
		for _, model := range models {
			test := instance{definition: d, pool: &pool{server: server}, model: model}
			if names != nil {
				test.serverName = names[i]
			}
			if len(models) > 1 {
				test.modelName = model.Label()
			}
			for _, test.variant = range variants {
				instances = append(instances, test.onCases(keys)...)
			}
		}
	}
	return instances
}

func (i instance) onCases(keys []string) []*instance {
	if i.definition.Cases == nil {
		return []*instance{&i}
	}
	instances := make([]*instance, len(keys))
	for index, row := range i.definition.Cases {
		onCase := i
		onCase.row, onCase.caseKey = row, keys[index]
		instances[index] = &onCase
	}
	return instances
}

// freeze covers the arguments of test() that no global holds: closures, and lists built in the call.
func (d *definition) freeze() error {
	reached := append([]starlark.Value{d.fn}, d.Cases...)
	for _, server := range d.Servers {
		reached = append(reached, server.Held()...)
	}
	return script.Freeze(reached...)
}

// serverNames returns what tells several servers apart in ids, or nil for one.
func (d *definition) serverNames(targets []*servers.Server) ([]string, error) {
	if len(targets) < 2 {
		return nil, nil
	}
	uses := map[string]int{}
	for _, server := range targets {
		uses[server.Label()]++
	}
	names, seen := make([]string, len(targets)), map[string]bool{}
	for i, server := range targets {
		if names[i] = server.Label(); uses[names[i]] > 1 && server.Name == "" {
			names[i] = server.Config.Target()
		}
		if seen[names[i]] {
			return nil, d.failure(result.KindScript, "two of the test's servers are both called %q", names[i]).
				WithHint(`give each server a different name: mcp.server(..., name = "...")`)
		}
		seen[names[i]] = true
	}
	return names, nil
}

// identity returns the fields by which a test is selected.
func (i *instance) identity() *result.Test {
	d := i.definition
	test := &result.Test{Name: d.Name, File: d.file.Path, Line: d.line, Tags: d.Tags, Server: i.serverName, Model: i.modelName, Quarantine: d.Quarantine}
	if i.row != nil {
		test.Case = &result.Case{Key: i.caseKey}
	}
	if i.variant != nil {
		test.Variant, test.Quarantine = i.variant.Label(), "a variant is an experiment"
	}
	test.ID = d.file.Path + "::" + test.Label()
	return test
}

// describe returns all that is known of the test before it runs.
func (i *instance) describe() *result.Test {
	test := i.identity()
	test.Description = strings.Join(strings.Fields(i.definition.fn.Doc()), " ")
	if i.row != nil {
		test.Case = selection.DescribeCase(i.caseKey, i.row)
	}
	return test
}
