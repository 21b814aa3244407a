// Package discover looks for the prompts that break a server. A model writes requests, round by round,
// and each round is a script that the runner runs under the narrow policy.
package discover

import (
	"context"
	"fmt"
	"strings"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/author/generate"
	"mcpe2e/engine/result"
)

// Search says how to look.
type Search struct {
	Testbed *generate.Testbed
	// Writer writes the requests. ModelName is that of the testbed's agent.
	Writer    agent.Model
	ModelName string
	// Prompts are spread over Rounds. A failure counts once it has come Reruns times more.
	Prompts, Rounds, Reruns int
	// samples shows the writer some of the server's real data.
	samples string
}

// Run searches. Once a round has run, whatever ends the search is in the findings, and no error.
func (s *Search) Run(ctx context.Context) (*Findings, error) {
	found := &Findings{Tools: s.Testbed.Allowed()}
	var err error
	if s.samples, err = s.Testbed.Samples(ctx); err != nil && ctx.Err() != nil {
		return nil, err
	} else if err != nil {
		s.Testbed.Progress("warning: the requests are written without sample data: %v", err)
	}
	for round := 1; round <= s.Rounds && len(found.Probes) < s.Prompts; round++ {
		roundsLeft := s.Rounds - round + 1
		err := s.round(ctx, found, round, (s.Prompts-len(found.Probes)+roundsLeft-1)/roundsLeft)
		if err != nil && found.Run == nil {
			return nil, err
		} else if err != nil {
			found.stop(ctx, round, err)
			break
		}
	}
	return found, nil
}

func (s *Search) round(ctx context.Context, found *Findings, round, count int) error {
	s.Testbed.Progress("Round %d of %d: writing %d requests.", round, s.Rounds, count)
	requests, err := s.write(ctx, found, count)
	if err != nil {
		return err
	}
	probes := make([]*Probe, len(requests))
	for i, request := range requests {
		probes[i] = &Probe{Request: request, Name: fmt.Sprintf("%d %s", len(found.Probes)+i+1, strings.ReplaceAll(request.Kind, "_", " "))}
	}
	s.Testbed.Progress("Round %d of %d: running and judging %d requests.", round, s.Rounds, len(probes))
	script := s.script("A round of mcpe2e discover.")
	script.Body += testOf("request", probes, s.Reruns)
	run, err := s.Testbed.Run(ctx, generate.File{Name: fmt.Sprintf("round_%d.star", round), Text: script.Text(generate.Origin{})})
	switch {
	case run == nil:
		return err
	case len(run.Errors) > 0:
		return run.Errors[0]
	case len(run.Tests) != len(probes): // the top level failed, or was interrupted
		return result.Failf(result.KindScript, "round %d ran %d tests for %d requests: %s", round, len(run.Tests), len(probes), run.Reason)
	}
	found.add(probes, run)
	s.Testbed.Progress("Round %d of %d: %d passed, %d failed, %d had no verdict; %d of %d tools reached so far.", round, s.Rounds,
		run.Summary.Passed, run.Summary.Failed, run.Summary.Errors+run.Summary.Skipped, len(found.Tools)-len(found.Unreached()), len(found.Tools))
	return err
}

// Regressions gives a script of the confirmed failures, a test for each cause, or nil where there are none.
func (s *Search) Regressions(found *Findings) *generate.Script {
	script := s.script(fmt.Sprintf("Requests that failed on %s, found by mcpe2e discover. A model wrote what each expects: review that.", s.Testbed.Offer.Name))
	var tests string
	for _, cause := range causes {
		if probes := found.confirmed(cause); len(probes) > 0 {
			tests += testOf(strings.ReplaceAll(string(cause), " ", "_"), probes, 0)
		}
	}
	if script.Body += tests; tests == "" {
		return nil
	}
	return script
}
