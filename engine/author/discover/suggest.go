package discover

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/author/generate"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// Measurement says how suggestions are tried: on how many new requests, and how often on each.
type Measurement struct{ Prompts, Trials int }

// Suggest proposes other descriptions for the tools behind confirmed failures, and measures each on requests that its
// writer did not see. The lines quote a model and a server, so the caller must make each printable. They may come with an error.
func (s *Search) Suggest(ctx context.Context, found *Findings, size Measurement) (lines []string, err error) {
	// No description mends a server's error.
	failed := slices.Concat(found.confirmed(WrongTool), found.confirmed(BadArguments), found.confirmed(WrongAnswer))
	tools := suspects(failed, found.Tools)
	if len(tools) == 0 {
		return []string{"No suggestions: no confirmed failure points to a tool's description."}, nil
	}
	var used result.Tokens
	s.Testbed.Progress("Writing other descriptions for %s.", strings.Join(tools, ", "))
	proposals, err := s.propose(ctx, failed, tools, &used)
	if err != nil {
		return nil, err
	}
	if len(proposals) == 0 {
		return []string{"No suggestions: the model proposed no change to the tools behind the failures."}, nil
	}
	var scores result.Scores
	probes, err := s.heldOut(ctx, found, failed, size.Prompts, &used)
	if err == nil {
		scores, err = s.measure(ctx, proposals, probes, size.Trials)
	}
	for i, proposal := range proposals {
		score := result.VariantScore{Verdict: result.VariantUnmeasured}
		if at := slices.IndexFunc(scores.Variants, func(v result.VariantScore) bool { return v.Variant == variantName(i) }); at >= 0 {
			score = scores.Variants[at]
		}
		if err == nil && score.Verdict == result.VariantUnmeasured {
			err = result.Failf(result.KindModel, "too few requests had a verdict to measure the suggestion for %s", proposal.Tool)
		}
		lines = append(lines, "", "Suggestion for "+proposal.Tool+": "+describeScore(score))
		lines = append(lines, strings.Split(strings.TrimSuffix(proposal.diff(s.definitionOf(proposal.Tool)), "\n"), "\n")...)
	}
	total := used.Total() + scores.Usage.Total() + scores.JudgeUsage.Total()
	return append(lines, "", fmt.Sprintf("A model wrote the new descriptions: check that they are true. Suggesting took %d more tokens.", total)), err
}

func variantName(index int) string { return fmt.Sprintf("suggestion %d", index+1) }

func describeScore(score result.VariantScore) string {
	if score.Verdict == result.VariantUnmeasured {
		return string(score.Verdict) + "."
	}
	text := fmt.Sprintf("%s. On %s, %s passed before and %s after (p = %.2g).",
		score.Verdict, view.Plural(score.Tests, "new request"), view.Rate(score.Before), view.Rate(score.After), score.P)
	if score.LeftOut > 0 {
		text += fmt.Sprintf(" %d more had too few verdicts.", score.LeftOut)
	}
	return text
}

// heldOut has the model write requests that the search did not try. It is not shown the proposals, so it cannot favour their words.
func (s *Search) heldOut(ctx context.Context, found *Findings, failed []*Probe, count int, used *result.Tokens) (probes []*Probe, err error) {
	order := fmt.Sprintf("%s\n\nSample calls:\n%s\n\n%s\n\nWrite %d new requests. Most should need the same tools as those that failed, in other words and situations. "+
		"The rest should need the tools that could be confused with those.", s.Testbed.DescribeServer(), cmp.Or(s.samples, "(none)"), describeFailures(failed), count)
	reply, err := s.Writer.Complete(ctx, agent.Request{System: instructions, Messages: []agent.Message{agent.Prompt(order)}, Schema: schemaFor(found.Tools)})
	if used.Add(reply.Usage); err != nil {
		return nil, err
	}
	for _, request := range found.usable(reply.Text) {
		repeats := func(p *Probe) bool { return strings.EqualFold(p.Prompt, request.Prompt) }
		if len(probes) < count && !slices.ContainsFunc(found.Probes, repeats) && !slices.ContainsFunc(probes, repeats) {
			probes = append(probes, &Probe{Request: request, Name: fmt.Sprint(len(probes) + 1)})
		}
	}
	if len(probes) == 0 {
		return nil, result.Failf(result.KindModel, "the model wrote no new request on which to measure the suggestions")
	}
	return probes, nil
}

// measure runs the requests on the unchanged server and with each proposal, in one run.
func (s *Search) measure(ctx context.Context, proposals []Proposal, probes []*Probe, trials int) (scores result.Scores, err error) {
	s.Testbed.Progress("Measuring %s on %s.", view.Plural(len(proposals), "suggestion"), view.Plural(len(probes), "new request"))
	var variants []string
	for i, proposal := range proposals {
		variants = append(variants, proposal.variant(variantName(i)))
	}
	script := s.script("The suggestions of mcpe2e discover.")
	script.Defaults = append(script.Defaults, "variants = ["+strings.Join(variants, ", ")+"]")
	script.Body += testOf("request", probes, 0)
	defer func(usual int) { s.Testbed.Agents.Trials = usual }(s.Testbed.Agents.Trials)
	s.Testbed.Agents.Trials = trials
	run, err := s.Testbed.Run(ctx, generate.File{Name: "suggestions.star", Text: script.Text(generate.Origin{})})
	switch {
	case err != nil:
		return scores, err
	case len(run.Errors) > 0:
		return scores, run.Errors[0]
	case run.Scores != nil:
		scores = *run.Scores
	}
	// An error explains why some requests have no verdict, as when the limit on tokens was reached.
	if i := slices.IndexFunc(run.Tests, func(test *result.Test) bool { return test.Status == result.Errored }); i >= 0 {
		s.Testbed.Progress("A request had no verdict: %s", result.Shorten(run.Tests[i].Error.Message, longestQuoted))
	}
	return scores, nil
}
