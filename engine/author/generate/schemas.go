package generate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
	"mcpe2e/engine/script/emit"
)

// piece is a test or a group of a load, in ever weaker forms. The first that passes is written.
type piece struct {
	name  string
	forms []string
}

// FromSchemas writes a script with no model. given holds arguments' values, by "NAME" or "TOOL.NAME".
func (t *Testbed) FromSchemas(ctx context.Context, kind Kind, given map[string]string) (*Script, error) {
	found, err := t.explore(ctx, given)
	if err != nil {
		return nil, err
	}
	if err := t.dropNeedlessLeads(ctx, found); err != nil {
		return nil, err
	}
	if err := t.settle(ctx, found); err != nil {
		return nil, err
	}
	script := t.NewScript(fmt.Sprintf("Tests of %s, written by mcpe2e generate from its schemas.", t.Offer.Name))
	var pieces []piece
	if kind == Functional && t.covered == nil {
		script.Imports, pieces = []string{`load("@std/catalog.star", "has_tools", "names")`}, t.catalogue()
	}
	expect, names, readOnly := newSieve(t.Server()), namer{}, t.readOnlyTools()
	for _, p := range pieces {
		names[p.name]++
	}
	for _, tool := range t.uncovered(t.Allowed()) {
		if f := found[tool]; f.valid == nil {
			script.notef("No test calls %s (see --arg): %s", tool, f.problem)
		} else {
			pieces = append(pieces, f.pieces(script, kind, tool, names, expect)...)
			if slices.Contains(readOnly, tool) {
				expect.noteChanges(script, f.valid.last())
			}
		}
	}
	if pieces, err = t.keepPassing(ctx, script, kind, pieces); err != nil || kind != Load {
		return script, err
	}
	var functions []string
	for _, p := range pieces {
		functions = append(functions, p.name)
	}
	script.Body += "\n" + loadSize + loadTest(functions, slices.Repeat([]int{1}, len(functions)), sizedBy...)
	return script, t.verify(ctx, script)
}

func (f *finding) pieces(script *Script, kind Kind, tool string, names namer, expect sieve) []piece {
	format := "test_%s"
	if kind == Load {
		format = "use_%s"
	}
	name := names.name(format, tool)
	pieces := []piece{{name, []string{f.valid.function(name, expect.values), f.valid.function(name, expect.shape)}}}
	if isEmpty(f.valid.last().answer) {
		script.notef("%s found nothing, so %s would pass if it never did (see --arg).", tool, name)
	} else if strings.Contains(pieces[0].forms[0], shapeMark) {
		script.notef("%s checks only the shape of its answer: add what must hold.", name)
	}
	if len(f.refused) > 0 && kind == Functional {
		name = names.name("test_%s_refuses_bad_arguments", tool)
		exact := f.invalid(f.refused)
		exact.expectErrors(expect)
		pieces = append(pieces, piece{name, []string{exact.function(name, nil), f.invalid(f.refused).function(name, nil)}})
	}
	if len(f.accepted) > 0 && kind == Functional {
		name = names.name("test_%s_keeps_to_its_schema", tool)
		script.notef("%s does not refuse some arguments that break its schema, so %s is in quarantine.", tool, name)
		if f.crash != "" {
			script.notef("REVIEW: %s answers such arguments with %s", tool, f.crash)
		}
		pieces = append(pieces, piece{name, []string{f.invalid(f.accepted).function(name, nil) +
			fmt.Sprintf("\ntest(%s, quarantine = \"the server did not refuse these when the script was written\")\n", name)}})
	}
	return pieces
}

// dropNeedlessLeads tries alone each call that takes no value from those before it, lest a test of a product buy one first.
func (t *Testbed) dropNeedlessLeads(ctx context.Context, found findings) error {
	var doubted []*finding
	var alone []*workflow
	for _, tool := range t.uncovered(t.Allowed()) {
		if w := found[tool].valid; w != nil && w.checkedFrom > 0 && !w.feeds(w.calls[w.checkedFrom:]) {
			doubted, alone = append(doubted, found[tool]), append(alone, &workflow{calls: []call{w.last()}})
		}
	}
	if len(alone) == 0 {
		return nil
	}
	again, _, err := t.replay(ctx, alone)
	for i, calls := range again {
		if calls != nil && !isEmpty(calls[0].answer) {
			doubted[i].valid = alone[i]
		}
	}
	return err
}

// settle makes each working call twice more, on connections of its own, to learn which parts of its answer last.
func (t *Testbed) settle(ctx context.Context, found findings) error {
	for pass := range 2 {
		var working []*finding
		var workflows []*workflow
		for _, tool := range t.uncovered(t.Allowed()) {
			if f := found[tool]; f.valid != nil {
				working, workflows = append(working, f), append(workflows, f.valid)
			}
		}
		if len(working) == 0 {
			return nil
		}
		t.Progress("Calling %d tools again (%d of 2), to see which answers stay the same.", len(working), pass+1)
		again, failures, err := t.replay(ctx, workflows)
		if err != nil {
			return err
		}
		for i, f := range working {
			if failures[i] != nil {
				f.valid, f.problem = nil, "a call that had worked failed when it was repeated: "+failures[i].Message
				continue
			}
			if pass == 0 { // exploring shared one connection, whose state a test will not have
				f.valid.calls = again[i]
			}
			f.valid.noteReplay(again[i])
		}
	}
	return nil
}

func (w *workflow) noteReplay(again []call) {
	for i, c := range again {
		w.calls[i].replays = append(w.calls[i].replays, c.answer)
	}
}

// keepPassing runs the pieces, and weakens or drops those that fail, until all pass. They become the script's body.
func (t *Testbed) keepPassing(ctx context.Context, script *Script, kind Kind, pieces []piece) ([]piece, error) {
	for len(pieces) > 0 {
		var texts []string
		var registered string
		for _, p := range pieces {
			if texts = append(texts, p.forms[0]); kind == Load {
				registered += "test(" + p.name + ")\n"
			}
		}
		script.Body = strings.Join(texts, "\n")
		t.Progress("Running the draft's %d tests.", len(pieces))
		run, err := t.runOwn(ctx, script.Text(Origin{})+registered)
		if err != nil || run.Status == result.Passed {
			return pieces, err
		}
		broken := slices.DeleteFunc(run.Tests, func(test *result.Test) bool { return test.Error == nil || test.Quarantine != "" })
		if len(broken) == 0 {
			break
		}
		for _, test := range broken {
			i := slices.IndexFunc(pieces, func(p piece) bool { return p.name == test.Name })
			if i < 0 {
				return nil, test.Error
			}
			if pieces[i].forms = pieces[i].forms[1:]; len(pieces[i].forms) == 0 {
				script.notef("%s is left out, as it failed: %s", test.Name, test.Error.Message)
				pieces = slices.Delete(pieces, i, i+1)
			} else {
				script.notef("%s checks only the shape of its answer, whose values changed: %s", test.Name, test.Error.Message)
			}
		}
	}
	return nil, result.Failf(result.KindConfig, "no test could be written: %s", strings.Join(script.Notes, " "))
}

// verify runs a script that can be mended no further, and notes what fails.
func (t *Testbed) verify(ctx context.Context, script *Script) error {
	t.Progress("Running the script.")
	run, err := t.runOwn(ctx, script.Text(Origin{}))
	if err == nil {
		script.noteFailures(run)
	}
	return err
}

func (s *Script) noteFailures(run *result.Run) {
	for _, test := range run.Tests {
		if test.Error != nil {
			s.Failing = append(s.Failing, test.Label())
			s.notef("%s failed when this was written: %s", test.Label(), result.Shorten(test.Error.Message, longestExpected))
		}
	}
}

// catalogue checks what the server lists.
func (t *Testbed) catalogue() (pieces []piece) {
	add := func(name string, body ...string) {
		pieces = append(pieces, piece{name, []string{define(name, append([]string{reviewMark}, body...))}})
	}
	if tools := t.Offer.Tools; len(tools) > 0 {
		var required []string
		for _, tool := range tools {
			arguments := each(gjson.GetBytes(tool, "inputSchema.required").Array(), gjson.Result.String)
			required = append(required, emit.String(nameOf(tool))+": "+emit.Wrapped.Strings(slices.Sorted(slices.Values(arguments))))
		}
		add("test_tools_are_listed", "required = "+emit.Wrapped.Bracket("{", required, "}"), "has_tools(client, list(required))",
			"for name in required:", emit.Tab+`assert.eq(sorted(client.tool(name)["inputSchema"].get("required") or []), required[name], msg = "what %s requires" % name)`)
	}
	if prompts := t.Offer.Prompts; len(prompts) > 0 {
		add("test_prompts_are_listed", "listed = names(client.prompts())", "for name in "+emit.Wrapped.Strings(namesOf(prompts))+":", emit.Tab+"assert.contains(listed, name)")
	}
	const mostResources = 20
	if resources := t.Offer.Resources; len(resources) > 0 {
		add("test_resources_are_listed", "listed = names(client.resources())",
			"for name in "+emit.Wrapped.Strings(namesOf(resources[:min(len(resources), mostResources)]))+":", emit.Tab+"assert.contains(listed, name)")
	}
	return pieces
}
