package runner

import (
	"cmp"
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/script"
)

// instance is a test on one case and one server: what gets a verdict.
type instance struct {
	definition *definition
	// row is nil for a test without cases.
	row     starlark.Value
	caseKey string
	// serverName is set where the test runs on several servers.
	serverName string
	pool       *pool
}

// plan gives the file's selected tests in report order.
func (f *File) plan(globals starlark.StringDict) (selected []*instance) {
	for _, d := range f.definitions(globals) {
		for _, test := range d.instances() {
			if f.Run.selector.selects(test.identity()) {
				test.pool.expect()
				selected = append(selected, test)
			}
		}
	}
	return selected
}

// instances multiplies a definition by its cases and servers. One that cannot run gives a
// single instance, which reports why.
func (d *definition) instances() []*instance {
	servers := d.file.Run.directory.forTests(d.Servers)
	var keys, names []string
	if d.err == nil {
		d.err = d.freeze()
	}
	if d.err == nil && d.Cases != nil {
		keys, d.err = d.caseKeys()
	}
	if d.err == nil {
		names, d.err = d.serverNames(servers)
	}
	if d.err != nil {
		return []*instance{{definition: d, pool: &pool{}}}
	}
	if len(servers) == 0 {
		servers = []*Server{nil}
	}
	var instances []*instance
	for i, server := range servers {
		test := instance{definition: d, pool: &pool{server: server}}
		if names != nil {
			test.serverName = names[i]
		}
		if d.Cases == nil {
			instances = append(instances, &test)
		}
		for j, row := range d.Cases {
			onCase := test
			onCase.row, onCase.caseKey = row, keys[j]
			instances = append(instances, &onCase)
		}
	}
	return instances
}

// freeze covers what test() was given and no global holds: closures, and lists built in the call.
func (d *definition) freeze() error {
	reached := append([]starlark.Value{d.fn}, d.Cases...)
	for _, server := range d.Servers {
		reached = append(reached, server.Held()...)
	}
	return script.Freeze(reached...)
}

// serverNames gives what tells several servers apart in ids, or nil for one.
func (d *definition) serverNames(servers []*Server) ([]string, error) {
	if len(servers) < 2 {
		return nil, nil
	}
	uses := map[string]int{}
	for _, server := range servers {
		uses[server.Label()]++
	}
	names, seen := make([]string, len(servers)), map[string]bool{}
	for i, server := range servers {
		if names[i] = server.Label(); uses[names[i]] > 1 && server.Name == "" {
			names[i] = server.Config.Target()
		}
		if seen[names[i]] {
			return nil, d.failure(result.KindScript, "two of the test's servers are both called %q", names[i]).
				WithHint(`give each a name of its own: mcp.server(..., name = "...")`)
		}
		seen[names[i]] = true
	}
	return names, nil
}

// identity gives the fields by which a test is selected.
func (i *instance) identity() *result.Test {
	d := i.definition
	test := &result.Test{Name: d.Name, File: d.file.Path, Line: d.line, Tags: d.Tags, Server: i.serverName}
	if i.row != nil {
		test.Case = &result.Case{Key: i.caseKey}
	}
	test.ID = d.file.Path + "::" + test.Label()
	return test
}

// describe gives all that is known of the test before it runs.
func (i *instance) describe() *result.Test {
	test := i.identity()
	test.Description = strings.Join(strings.Fields(i.definition.fn.Doc()), " ")
	if i.row != nil {
		test.Case = describeCase(i.caseKey, i.row)
	}
	return test
}

func (i *instance) run(slot result.Slot, turn *turn) *result.Test {
	d, test := i.definition, i.describe()
	e := newExecution(d.file, test, slot, turn)
	e.declared = d.Servers
	actor := e.newActor()
	actor.Server, actor.Row = i.pool.server, i.row

	var owner Owner
	lease := lease{pool: i.pool, owner: &owner, fresh: d.Fresh}
	actor.connect = lease.connect
	skip := cmp.Or(d.Skip, d.file.Run.halted())
	if skip == "" {
		d.file.Run.stream.Emit(result.Event{Type: result.TestStarted, Slot: &slot, TestID: test.ID})
	}
	e.perform(d.Timeout, &owner, actor, func(s *Scope) error {
		switch {
		case skip != "":
			return &Skip{Reason: skip}
		case d.err != nil:
			return d.err
		default:
			return d.workflow.runWorkflow(s)
		}
	})
	e.endOwner(&owner)
	for _, last := range lease.giveBack() {
		e.endOwner(last)
	}
	test.Outcome = e.outcome()
	return test
}
