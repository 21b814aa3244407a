package discover

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/result"
)

// Cause says why a request failed. Each is also a step of @std/discover.star.
type Cause string

// The causes.
const (
	ServerError  Cause = "server error"
	WrongTool    Cause = "wrong tool"
	BadArguments Cause = "bad arguments"
	WrongAnswer  Cause = "wrong answer"
)

var causes = []Cause{ServerError, WrongTool, BadArguments, WrongAnswer}

// Probe is a request that was tried.
type Probe struct {
	Request
	Name string
	Test *result.Test
	// Cause is set where it failed at least once.
	Cause Cause
}

func (p *Probe) attempts() []result.Outcome {
	return append(slices.Clone(p.Test.Attempts), p.Test.Outcome)
}

// doubtUnconfirmed leaves a request without a verdict where it failed at last, but a model's error took the place of a try.
func (p *Probe) doubtUnconfirmed() {
	test := p.Test
	if i := slices.IndexFunc(test.Attempts, func(try result.Outcome) bool { return try.Status == result.Errored }); i >= 0 && test.Status == result.Failed {
		test.Outcome, test.Attempts[i] = test.Attempts[i], test.Outcome
	}
}

// Failure is the latest of the request's failures that says something of the server, or nil.
func (p *Probe) Failure() *result.Failure {
	for _, outcome := range slices.Backward(p.attempts()) {
		if outcome.Status == result.Failed {
			return outcome.Error
		}
	}
	return nil
}

func causeOf(failure *result.Failure) Cause {
	switch {
	case failure == nil:
		return ""
	case failure.Kind != result.KindAssertion && failure.Kind != result.KindJudge:
		return ServerError // a crash, a timeout, or output that breaks its schema
	case slices.Contains(causes, Cause(failure.Step)):
		return Cause(failure.Step)
	default:
		return WrongTool // the agent ran out of steps
	}
}

// Findings are what a search found.
type Findings struct {
	// Run joins the rounds' runs. A test that failed has its cause as a tag.
	Run    *result.Run
	Probes []*Probe
	// Tools are those that the agent was offered.
	Tools []string
	// Written counts the tokens of writing the requests.
	Written result.Tokens
	// Stopped says why the search ended early, if it did.
	Stopped string
}

func (f *Findings) add(probes []*Probe, run *result.Run) {
	for i, probe := range probes {
		probe.Test = run.Tests[i]
		probe.Test.Description = probe.Prompt
		probe.doubtUnconfirmed()
		if probe.Cause = causeOf(probe.Failure()); probe.Test.Status == result.Failed {
			probe.Test.Tags = append(probe.Test.Tags, string(probe.Cause))
		}
	}
	if run.Status != result.Interrupted {
		run.Judge()
	}
	if f.Probes = append(f.Probes, probes...); f.Run == nil {
		f.Run = run
	} else {
		f.Run.Append(run)
	}
}

// stop keeps a search that was cut short from passing for a whole one.
func (f *Findings) stop(ctx context.Context, round int, err error) {
	f.Stopped = fmt.Sprintf("the search stopped in round %d: %v", round, err)
	switch f.Run.Warnings = append(f.Run.Warnings, result.Warnf(result.WarnConfig, "%s", f.Stopped)); {
	case ctx.Err() != nil:
		f.Run.Status, f.Run.Reason = result.Interrupted, f.Stopped
	case f.Run.Status == result.Passed:
		f.Run.Status, f.Run.Reason = result.Errored, f.Stopped
	}
}

// Unreached names the offered tools that no agent has called.
func (f *Findings) Unreached() []string {
	return slices.DeleteFunc(slices.Clone(f.Tools), func(name string) bool {
		return slices.ContainsFunc(f.Run.Servers, func(server result.Server) bool {
			return slices.ContainsFunc(server.Tools, func(tool result.Tool) bool { return tool.Name == name && tool.Calls > 0 })
		})
	})
}

func (f *Findings) where(holds func(*Probe) bool) []*Probe {
	return slices.DeleteFunc(slices.Clone(f.Probes), func(p *Probe) bool { return !holds(p) })
}

func (f *Findings) confirmed(cause Cause) []*Probe {
	return f.where(func(p *Probe) bool { return p.Cause == cause && p.Test.Status == result.Failed })
}

// Lines gives the findings as text, grouped by cause. They quote a model and a server, so the caller must make each printable.
func (f *Findings) Lines() (lines []string) {
	group := func(title string, probes []*Probe) {
		if len(probes) > 0 {
			lines = append(lines, fmt.Sprintf("%s (%d)", title, len(probes)))
		}
		for _, probe := range probes {
			why := cmp.Or(probe.Failure(), probe.Test.Error, &result.Failure{Message: probe.Test.SkipReason})
			lines = append(lines, fmt.Sprintf("  %s: %q", probe.Name, probe.Prompt), "    "+strings.Join(strings.Fields(result.Shorten(why.Message, longestQuoted)), " "))
		}
	}
	for _, cause := range causes {
		group(string(cause), f.confirmed(cause))
	}
	group("not confirmed by a rerun", f.where(func(p *Probe) bool { return p.Cause != "" && p.Test.Status != result.Failed }))
	group("no verdict", f.where(func(p *Probe) bool { return p.Cause == "" && p.Test.Status != result.Passed }))

	summary, unreached := f.Run.Summary, f.Unreached()
	lines = append(lines, fmt.Sprintf("%d requests: %d passed, %d failed, %d had no verdict. %d tokens.",
		summary.Total, summary.Passed, summary.Failed, summary.Errors+summary.Skipped, f.tokens()))
	coverage := fmt.Sprintf("Tools reached: %d of %d.", len(f.Tools)-len(unreached), len(f.Tools))
	if len(unreached) > 0 {
		coverage += " Not reached: " + strings.Join(unreached, ", ") + "."
	}
	if lines = append(lines, coverage); f.Stopped != "" {
		lines = append(lines, "Incomplete: "+f.Stopped)
	}
	return lines
}

func (f *Findings) tokens() int64 {
	used := f.Written
	for _, probe := range f.Probes {
		for _, outcome := range probe.attempts() {
			for _, conversation := range outcome.Conversations {
				used.Add(conversation.Usage)
			}
			for _, evaluation := range outcome.Evaluations {
				used.Add(evaluation.Usage)
			}
		}
	}
	return used.Total()
}
