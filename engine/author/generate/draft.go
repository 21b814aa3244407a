package generate

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/result"
	"mcpe2e/engine/script/emit"
	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/text/textfile"
)

// MostRepairs is how often a model is shown what is wrong with its draft.
const MostRepairs = 3

// Brief is what a model is to draft.
type Brief struct {
	Model agent.Model
	// ModelName is for the script's first comment.
	ModelName string
	Kind      Kind
	// Given is as for FromSchemas.
	Given map[string]string
	// DataName is the name that a CSV file would have, or "" where there can be none.
	DataName string
}

// Draft has a model write a script and repair it. Tests that then still fail are kept and named, since the fault may be
// the server's. So are the failures of earlier drafts. It stops early once the model blames the server or repeats a draft.
func (t *Testbed) Draft(ctx context.Context, brief Brief) (*Script, error) {
	found, err := t.explore(ctx, brief.Given)
	if err != nil {
		return nil, err
	}
	shown := found.examples()
	request := agent.Request{System: guide, Messages: []agent.Message{
		agent.Prompt(tasks[brief.Kind] + "\n\n" + t.DescribeServer() + "\n\nCalls that worked:\n" + shown),
	}}
	if brief.DataName != "" {
		request.System += "\n" + fmt.Sprintf(dataGuide, emit.String(brief.DataName))
	}
	var all []*attempt
	var best *attempt
	for len(all) <= MostRepairs {
		t.Progress("Asking %s for draft %d of at most %d.", brief.ModelName, len(all)+1, MostRepairs+1)
		reply, err := brief.Model.Complete(ctx, request)
		if err != nil && best != nil && ctx.Err() == nil {
			best.script.notef("It could be repaired no further: %v", err)
			break
		} else if err != nil {
			return nil, err
		}
		draft := &attempt{written: block(scriptBlock(), reply.Text) + block(dataBlock(), reply.Text), script: t.scriptOf(brief, reply.Text, shown)}
		if draft.written != "" && slices.ContainsFunc(all, func(earlier *attempt) bool { return earlier.written == draft.written }) {
			t.Progress("The model repeated a draft, so it is asked no further.")
			break
		}
		if err := t.try(ctx, draft, brief.Kind); err != nil {
			return nil, err
		}
		if all = append(all, draft); draft.usable {
			best = draft
		}
		if len(draft.problems) == 0 {
			break
		}
		t.Progress("%d problems, such as: %s", len(draft.problems), strings.SplitN(draft.problems[0], "\n", 2)[0])
		shown += draft.answers()
		const mostProblems = 10
		complaint := strings.Join(draft.problems[:min(len(draft.problems), mostProblems)], "\n\n")
		request.Messages = append(request.Messages, reply.Message, agent.Prompt(complaint+"\n\n"+repairGuide))
	}
	if best == nil {
		return nil, t.noneUsable(brief, all)
	}
	return best.conclude(all), nil
}

// noneUsable returns the error for drafts of which none can be written. It first reports their failures, which may be the server's.
func (t *Testbed) noneUsable(brief Brief, all []*attempt) error {
	for _, note := range (&attempt{script: new(Script)}).conclude(all).Notes {
		t.Progress("%s", note)
	}
	return result.Failf(result.KindModel, "%s wrote no usable script in %d tries: %s", brief.ModelName, len(all), all[len(all)-1].problems[0]).
		WithHint("try a stronger model, or leave out --model")
}

var (
	scriptBlock = lazy.Regexp("(?ms)^```(?:python|py|starlark|star)[ \t\r]*\n(.*?)^```")
	dataBlock   = lazy.Regexp("(?ms)^```csv[^\n]*\n(.*?)^```")
)

func block(pattern *regexp.Regexp, reply string) string {
	if match := pattern.FindStringSubmatch(reply); match != nil {
		return string(textfile.WithLF([]byte(match[1])))
	}
	return ""
}

// scriptOf reads a model's reply. shown is all that the model has seen of the server's answers.
func (t *Testbed) scriptOf(brief Brief, reply, shown string) *Script {
	script := t.NewScript(fmt.Sprintf("Tests of %s, drafted by %s for mcpe2e generate. Read them before you run them: only the draft was confined.", t.Offer.Name, brief.ModelName))
	script.Defaults = append(script.Defaults, `tags = ["drafted"]`)
	if brief.Kind == Agent {
		script.Defaults = append(script.Defaults, "model = "+emit.String(brief.ModelName))
	}
	script.Body = markCopied(block(scriptBlock(), reply), shown)
	if brief.DataName != "" {
		script.Data = File{brief.DataName, block(dataBlock(), reply)}
	}
	if script.Data.Text != "" {
		script.notef("REVIEW %s too: its values may be copied from the server's answers.", brief.DataName)
	}
	return script
}

// preamble defines what a kind's task promises. An agent is held to the tools that were let through, since the written script has no guard.
func (t *Testbed) preamble(kind Kind, body string) string {
	switch kind {
	case Agent:
		var parameter, argument string
		if strings.Contains(body, "elicit") { // a script that spells the word declares the capability
			parameter, argument = ", elicit = None", ", elicit = elicit"
		}
		return "TOOLS = " + emit.Wrapped.Strings(t.Allowed()) + "\n\ndef ask(prompt" + parameter + "):\n" + emit.Tab + "return agent.ask(prompt, tools = TOOLS" + argument + ")\n\n"
	case Load:
		return loadSize + "\n"
	default:
		return ""
	}
}

// try completes a draft, runs it, and fills in how it fared.
func (t *Testbed) try(ctx context.Context, draft *attempt, kind Kind) error {
	script := draft.script
	if strings.TrimSpace(script.Body) == "" {
		draft.problems = []string{"The reply holds no block fenced as ```python."}
		return nil
	}
	if draft.problems = t.oversteps(script.Body); len(draft.problems) > 0 {
		return nil
	}
	script.Body = t.preamble(kind, script.Body) + script.Body
	files := []File{{"draft.star", script.Text(Origin{})}}
	if script.Data.Text != "" {
		files = append(files, script.Data)
	}
	run, err := t.Run(ctx, files...)
	if err != nil {
		return err
	}
	for _, failure := range run.Errors {
		draft.problems = append(draft.problems, "The script does not compile: "+describe(failure, longestShown))
	}
	if len(run.Tests) == 0 && len(draft.problems) == 0 {
		draft.problems = append(draft.problems, "The script has no test.")
	}
	draft.tests, draft.usable = run.Tests, len(draft.problems) == 0
	for _, test := range run.Tests {
		switch problem, serversFault := problemOf(test, kind); {
		case serversFault && draft.blamesServer(test):
			script.notef("The model says that %s fails through a fault of the server.", test.Label())
		case problem != "":
			draft.problems, draft.usable = append(draft.problems, test.Label()+" "+problem), draft.usable && serversFault
		}
	}
	script.noteFailures(run)
	return nil
}

func problemOf(test *result.Test, kind Kind) (problem string, serversFault bool) {
	switch {
	case test.Error != nil:
		return "failed: " + describe(test.Error, longestShown), test.Status == result.Failed && test.Error.Kind != result.KindScript
	case test.Status == result.Skipped:
		return "was skipped, so it checks nothing.", false
	case len(test.Loads) > 0:
		return "", false
	case kind == Load:
		return "runs no load.", false
	case kind == Agent && len(test.Conversations) == 0:
		return "asks no agent.", false
	case test.Calls == 0 && kind == Functional:
		return "makes no call.", false
	case test.Checks == 0 && !slices.ContainsFunc(test.Trace, func(e result.Exchange) bool { return e.Method == "tools/call" && e.Error != "" }):
		return "checks nothing.", false
	}
	return "", false
}

// longestShown bounds each part of a failure that a model is shown.
const longestShown = 1500

func describe(failure *result.Failure, longest int) string {
	lines := []string{result.Shorten(failure.Message, longest)}
	reply := cmp.Or(failure.Call, &result.Call{}).Reply
	for _, detail := range [][2]string{{"line", strings.TrimSpace(failure.Source)}, {"got", failure.Got}, {"want", failure.Want}, {"hint", failure.Hint}, {"answer", reply}} {
		if detail[1] != "" {
			lines = append(lines, detail[0]+": "+result.Shorten(detail[1], longest))
		}
	}
	return strings.Join(lines, "\n")
}
