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

// Draft has a model write a script, and mend it. Tests that then still fail are kept, and named, since the fault may be the server's.
func (t *Testbed) Draft(ctx context.Context, brief Brief) (*Script, error) {
	found, err := t.explore(ctx, brief.Given)
	if err != nil {
		return nil, err
	}
	shown := found.examples()
	request := agent.Request{System: guide, Messages: []agent.Message{
		agent.Prompt(tasks[brief.Kind] + "\n\nThe tools:\n" + t.DescribeTools() + "\n\nCalls that worked:\n" + shown),
	}}
	if brief.DataName != "" {
		request.System += "\n" + fmt.Sprintf(dataGuide, emit.String(brief.DataName))
	}
	var best *Script
	var problems []string
	for attempt := range MostRepairs + 1 {
		t.Progress("Asking %s for draft %d of at most %d.", brief.ModelName, attempt+1, MostRepairs+1)
		reply, err := brief.Model.Complete(ctx, request)
		if err != nil && best != nil && ctx.Err() == nil {
			best.notef("It could be repaired no further: %v", err)
			return best, nil
		} else if err != nil {
			return nil, err
		}
		script := t.scriptOf(brief, reply.Text, shown)
		var usable bool
		if problems, usable, err = t.try(ctx, script, brief.Kind); err != nil || len(problems) == 0 {
			return script, err
		}
		if usable {
			best = script
		}
		t.Progress("%d problems, such as: %s", len(problems), strings.SplitN(problems[0], "\n", 2)[0])
		complaint := strings.Join(problems, "\n\n")
		shown += "\n" + complaint
		request.Messages = append(request.Messages, reply.Message, agent.Prompt(complaint+
			"\n\nReply with the whole script again, mended. Where the test is right and the server is wrong, leave the test as it is."))
	}
	if best == nil {
		return nil, result.Failf(result.KindModel, "%s wrote no usable script in %d tries: %s", brief.ModelName, MostRepairs+1, problems[0]).
			WithHint("try a stronger model, or leave out --model")
	}
	return best, nil
}

var (
	scriptBlock = regexp.MustCompile("(?ms)^```(?:python|py|starlark|star)[ \t\r]*\n(.*?)^```")
	dataBlock   = regexp.MustCompile("(?ms)^```csv[^\n]*\n(.*?)^```")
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
	script.Body = markCopied(block(scriptBlock, reply), shown)
	if brief.DataName != "" {
		script.Data = File{brief.DataName, block(dataBlock, reply)}
	}
	if script.Data.Text != "" {
		script.notef("REVIEW %s too: its values may be copied from the server's answers.", brief.DataName)
	}
	return script
}

// preamble defines what a kind's task promises. An agent is held to the tools that were let through, since the written script has no guard.
func (t *Testbed) preamble(kind Kind) string {
	switch kind {
	case Agent:
		return "TOOLS = " + emit.Wrapped.Strings(t.Allowed()) + "\n\ndef ask(prompt):\n" + emit.Tab + "return agent.ask(prompt, tools = TOOLS)\n\n"
	case Load:
		return loadSize + "\n"
	default:
		return ""
	}
}

// try completes a draft and runs it. It is usable if all that is wrong with it could be the server's fault.
func (t *Testbed) try(ctx context.Context, script *Script, kind Kind) (problems []string, usable bool, err error) {
	if strings.TrimSpace(script.Body) == "" {
		return []string{"The reply holds no block fenced as ```python."}, false, nil
	}
	if problems = t.oversteps(script.Body); len(problems) > 0 {
		return problems, false, nil
	}
	script.Body = t.preamble(kind) + script.Body
	files := []File{{"draft.star", script.Text(Origin{})}}
	if script.Data.Text != "" {
		files = append(files, script.Data)
	}
	run, err := t.Run(ctx, files...)
	if err != nil {
		return nil, false, err
	}
	for _, failure := range run.Errors {
		problems = append(problems, "The script does not compile: "+describe(failure))
	}
	if len(run.Tests) == 0 && len(problems) == 0 {
		problems = append(problems, "The script has no test.")
	}
	usable = len(problems) == 0
	for _, test := range run.Tests {
		if problem, serversFault := problemOf(test, kind); problem != "" {
			problems, usable = append(problems, test.Label()+" "+problem), usable && serversFault
		}
	}
	script.noteFailures(run)
	const mostProblems = 10
	return problems[:min(len(problems), mostProblems)], usable, nil
}

func problemOf(test *result.Test, kind Kind) (problem string, serversFault bool) {
	switch {
	case test.Error != nil:
		return "failed: " + describe(test.Error), test.Status == result.Failed && test.Error.Kind != result.KindScript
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

func describe(failure *result.Failure) string {
	const longest = 1500
	lines := []string{result.Shorten(failure.Message, longest)}
	reply := cmp.Or(failure.Call, &result.Call{}).Reply
	for _, detail := range [][2]string{{"line", failure.Source}, {"got", failure.Got}, {"want", failure.Want}, {"hint", failure.Hint}, {"answer", reply}} {
		if detail[1] != "" {
			lines = append(lines, detail[0]+": "+result.Shorten(detail[1], longest))
		}
	}
	return strings.Join(lines, "\n")
}
