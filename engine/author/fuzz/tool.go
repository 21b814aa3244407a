package fuzz

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/author/chain"
	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

// effect is what a tool does to stored data, as far as its annotations and its name tell.
// The study takes tools in this order.
type effect int

const (
	reads effect = iota
	creates
	unknown
	changes
	deletes
)

// tool is one of the server's tools, and what the run has learnt of it.
type tool struct {
	name         string
	words, nouns []string
	effect       effect
	// readOnly and idempotent are its annotations. A tool that only has a name like "get_note" reads, but is not readOnly.
	readOnly, idempotent bool
	// named is set if the user allowed this tool by its name.
	named         bool
	input, output *schema.Schema
	// params is a tree in prefix order. The first is the arguments' object.
	params []*param
	// skipped says why the tool is not called, and remedy what would change that.
	skipped, remedy string

	templates []*template
	// tried holds the signatures of the templates that the study has tried.
	tried map[string]bool
	// hints are words that its refusals have quoted.
	hints []string
	// ordinary holds refusals that are known to show no crash.
	ordinary         map[string]bool
	calls, successes int
	// Until a call succeeds, refusal is the latest one from the deepest template, and blamed the parameter that it is about, or nil.
	refusal      string
	refusalDepth int
	blamed       *param
	// costly counts the calls that were slow, or took the server down.
	costly int
}

// withFormats checks formats, as the strictest clients do, and reads the dialects of every revision.
var withFormats = schema.Options{Revision: wire.Revisions[0], Formats: schema.FormatsChecked}

func newTool(definition []byte) *tool {
	t := &tool{name: gjson.GetBytes(definition, "name").Str, tried: map[string]bool{}, ordinary: map[string]bool{}}
	annotations := gjson.GetBytes(definition, "annotations")
	t.words, t.nouns = chain.Words(t.name), chain.Nouns(t.name)
	t.readOnly, t.idempotent = annotations.Get("readOnlyHint").Type == gjson.True, annotations.Get("idempotentHint").Type == gjson.True
	t.effect = effectOf(t.words, annotations)

	input := gjson.GetBytes(definition, "inputSchema")
	t.readParams(input)
	var err error
	if t.input, err = withFormats.Compile([]byte(input.Raw)); err != nil {
		t.skipped, t.remedy = "its input schema is unusable: "+err.Error(), "run mcpe2e check for details"
	}
	if output := gjson.GetBytes(definition, "outputSchema"); output.IsObject() {
		t.output, _ = withFormats.Compile([]byte(output.Raw)) // An unusable one is for check to report.
	}
	return t
}

// choosingWords name tools that choose for themselves what to work on, such as "claim_next_job".
var choosingWords = chain.NewVocabulary("all every next last latest oldest pop claim")

func effectOf(words []string, annotations gjson.Result) effect {
	verb := ""
	if i := slices.IndexFunc(words, chain.IsVerb); i >= 0 {
		verb = words[i]
	}
	switch readOnly := annotations.Get("readOnlyHint").Type; {
	case readOnly == gjson.True:
		return reads
	case chain.Deleting[verb], chain.Deleting.Any(words) && slices.Contains(words, "and"):
		return deletes
	case chain.Changing[verb], !chain.Reading[verb] && !chain.Creating[verb] && choosingWords.Any(words), annotations.Get("destructiveHint").Type == gjson.True:
		return changes
	case chain.Creating[verb]:
		return creates
	case chain.Reading[verb] && readOnly != gjson.False && !slices.Contains(words, "or") && !slices.Contains(words, "and"):
		return reads
	default:
		return unknown
	}
}

// isCostly reports whether the tool's calls tend to be slow, or to take the server down. One slow call may be chance.
func (t *tool) isCostly() bool { return t.costly > 1 && t.costly*5 > t.calls }

func (t *tool) usable() bool { return t.skipped == "" }

// chooseTools lists the server's tools, and decides which may be called.
func (f *fuzzer) chooseTools(ctx context.Context) error {
	definitions, err := f.owner.Client.List(ctx, f.owner.Observer, wire.Tools)
	if err != nil {
		return err
	}
	var names, nouns []string
	for _, definition := range definitions {
		if t := newTool(definition); t.name != "" && !slices.Contains(names, t.name) {
			f.tools, names, nouns = append(f.tools, t), append(names, t.name), append(nouns, t.nouns...)
			f.permit(t, definition)
		}
	}
	for _, name := range slices.Concat(f.AllowTools, f.SkipTools) {
		if !slices.Contains(names, name) {
			return result.Failf(result.KindConfig, "the server has no tool %q to allow or skip", name).WithHint(suggest.Hint(name, names, "tools"))
		}
	}
	for _, t := range f.tools {
		t.assignRoles(nouns)
	}
	if err := f.assignGiven(); err != nil {
		return err
	}
	if err := checkKnown(f.Known, names); err != nil {
		return err
	}
	switch {
	case len(f.tools) == 0:
		return result.Failf(result.KindConfig, "the server lists no tools, so there is nothing to fuzz")
	case !slices.ContainsFunc(f.tools, (*tool).usable):
		t := f.tools[max(slices.IndexFunc(f.tools, func(t *tool) bool { return t.remedy != "" }), 0)]
		return result.Failf(result.KindConfig, "none of the server's tools may be called; %s is skipped because %s", t.name, t.skipped).WithHint(t.remedy)
	}
	return nil
}

func (f *fuzzer) permit(t *tool, definition []byte) {
	t.named = slices.Contains(f.AllowTools, t.name)
	switch {
	case slices.Contains(f.SkipTools, t.name):
		t.skipped, t.remedy = "it is left out by --skip-tool", ""
	case !f.owner.Client.Server().Guard.Allows(definition):
		t.skipped, t.remedy = "it is not marked read-only, and this server may only be read", "fuzz a server that holds test data"
	case !t.readOnly && !t.named && !f.AllowWrites:
		t.skipped, t.remedy = "it is not marked read-only", "on a server that holds test data, pass --allow-writes or --allow-tool "+t.name
	}
}

// assignGiven attaches the user's values to the parameters that they name. A value for one tool beats one for all.
func (f *fuzzer) assignGiven() error {
	var known []string
	for _, t := range f.tools {
		for _, p := range t.params[1:] {
			if p.isItem {
				continue
			}
			for _, name := range []string{p.name, p.path, t.name + "." + p.name, t.name + "." + p.path} {
				known = append(known, name)
				if values, forTool := f.Given[name], strings.HasPrefix(name, t.name+"."); values != nil && (forTool || f.mayShare(t, p, values)) {
					p.give(values, forTool)
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.Given)) {
		if !slices.Contains(known, name) {
			return result.Failf(result.KindConfig, "--arg: no tool has the argument %q", name).WithHint(suggest.Hint(name, slices.Compact(slices.Sorted(slices.Values(known))), "arguments"))
		}
	}
	return nil
}

func checkKnown(known, tools []string) error {
	for _, name := range known {
		kind, tool, hasTool := strings.Cut(name, "@")
		switch {
		case !slices.Contains(Kinds, Kind(kind)):
			return result.Failf(result.KindConfig, "--known: %q is no kind of finding", kind).WithHint(fmt.Sprintf("the kinds are %v", Kinds))
		case hasTool && Kind(kind) != Invariant && !slices.Contains(tools, tool):
			return result.Failf(result.KindConfig, "--known: the server has no tool %q", tool).WithHint(suggest.Hint(tool, tools, "tools"))
		}
	}
	return nil
}
