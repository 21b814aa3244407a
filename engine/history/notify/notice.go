// Package notify tells people of a regression and of a recovery, by webhook, Slack and email.
package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpe2e/engine/history/compare"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// Event is the reason for a notice.
type Event string

// The events.
const (
	Regression Event = "regression"
	Recovery   Event = "recovery"
	// Change is sent by the web app for a suite that is better than it was, and still has something wrong.
	Change Event = "change"
)

// Notice is what is sent. Its JSON is the body of a webhook.
type Notice struct {
	Format  int            `json:"format"`
	Event   Event          `json:"event"`
	Title   string         `json:"title"`
	Suite   string         `json:"suite"`
	Target  string         `json:"target,omitempty"`
	Run     result.RunRef  `json:"run"`
	Status  result.Status  `json:"status"`
	Summary result.Summary `json:"summary"`
	// Since is the run that this one is worse or better than, where there is one.
	Since *result.RunRef `json:"since,omitempty"`
	// Regressions are a sentence each, and empty for a recovery.
	Regressions []string `json:"regressions"`
	// The web app adds the state of the suite on its target, with the reason, and the address of the run's page.
	Answer string `json:"answer,omitempty"`
	Reason string `json:"reason,omitempty"`
	URL    string `json:"url,omitempty"`
}

// Of gives the notice that a run calls for, or nil. previous is the run of the same suite before
// it, or nil. The run is held to its baseline, or where it has none to previous.
func Of(run, previous *result.Run, tolerance compare.Tolerance) *Notice {
	if run.Status == result.Interrupted {
		return nil
	}
	comparison := run.Comparison
	tolerance.Outages = true
	if comparison == nil && previous != nil && len(run.Tests) > 0 {
		comparison = compare.Runs(previous, run, tolerance)
	}
	notice := &Notice{
		Format: result.Format, Event: Regression, Suite: run.Suite, Target: run.Target,
		Run: run.Ref(), Status: run.Status, Summary: run.Summary, Regressions: []string{},
	}
	switch {
	case comparison != nil && len(comparison.Regressions) > 0:
		notice.Since, notice.Regressions = &comparison.Old, comparison.Regressions
	case run.Status != result.Passed && (previous == nil || previous.Status == result.Passed) && !withinChance(comparison, run):
		notice.Regressions = []string{whyNotPassed(run)}
	case previous != nil && recovered(run, previous) && !withinChance(compare.Runs(run, previous, tolerance), previous):
		notice.Event, notice.Since = Recovery, new(previous.Ref())
	default:
		return nil
	}
	notice.Title = fmt.Sprintf("mcpe2e: %s in %s", notice.Event, suiteName(run))
	return notice
}

// withinChance says that a run which no comparison finds worse failed only by trials that came out differently.
func withinChance(comparison *result.Comparison, run *result.Run) bool {
	return comparison != nil && len(comparison.Regressions) == 0 && run.Status == result.Failed &&
		!slices.ContainsFunc(run.Gates, func(gate result.Gate) bool { return !gate.Additional || !gate.Passed }) &&
		slices.ContainsFunc(comparison.Tests, func(change result.TestChange) bool { return change.Change == result.RateFell })
}

func whyNotPassed(run *result.Run) string {
	if at := slices.IndexFunc(run.Tests, view.Gating); run.Reason == "" && at >= 0 && run.Tests[at].Error != nil {
		return fmt.Sprintf("%s: %s", run.Tests[at].ID, view.Brief(run.Tests[at].Error.Message, 300))
	}
	return cmp.Or(run.Reason, "the run did not pass")
}

// recovered does not count a pass that comes only of a newer baseline, which has the failures too.
func recovered(run, previous *result.Run) bool {
	if run.Status != result.Passed {
		return false
	}
	if !slices.ContainsFunc(run.Tests, view.Gating) && slices.ContainsFunc(previous.Tests, view.Gating) {
		return true
	}
	return previous.Status != result.Passed && baselineOf(run) == baselineOf(previous)
}

func baselineOf(run *result.Run) string {
	if run.Comparison == nil {
		return ""
	}
	return run.Comparison.Old.ID
}

func suiteName(run *result.Run) string {
	name := view.Brief(run.Suite, 100)
	if name == "" || name == "." {
		name = "the tests"
	}
	if run.Target != "" {
		name += " on " + view.Brief(run.Target, 100)
	}
	return name
}

// body is the notice as plain lines, under its title.
func (n *Notice) body() string {
	lines := []string{view.Counts(n.Summary, "test") + "."}
	if n.Reason != "" {
		lines[0] = view.OneLine(n.Reason) + "."
	}
	for _, regression := range n.Regressions {
		lines = append(lines, "- "+view.OneLine(regression))
	}
	lines = append(lines, "Run "+describe(n.Run))
	if n.Since != nil {
		lines = append(lines, "Compared with "+describe(*n.Since))
	}
	if n.URL != "" {
		lines = append(lines, n.URL)
	}
	return strings.Join(lines, "\n")
}

func describe(run result.RunRef) string {
	text := run.ID
	if run.Label != "" {
		text += ", label " + run.Label
	}
	if run.Commit != "" {
		text += fmt.Sprintf(", commit %.7s", run.Commit)
	}
	return view.OneLine(text + ", " + run.StartedAt.UTC().Format("2006-01-02 15:04 MST"))
}

// Channel is one way to deliver notices. Its errors show no secret.
type Channel interface {
	Send(context.Context, *Notice) error
}

// patience bounds the delivery of a notice.
const patience = 15 * time.Second

// Send delivers a notice on every channel at once, whichever fail.
func Send(ctx context.Context, notice *Notice, channels []Channel) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	errs := make([]error, len(channels))
	var sending sync.WaitGroup
	for i, channel := range channels {
		sending.Go(func() { errs[i] = channel.Send(ctx, notice) })
	}
	sending.Wait()
	return errors.Join(errs...)
}
