package app

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/history/store"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// Answer is one to "are we ready?".
type Answer string

// The answers, best first. The worst of a target's suites is the target's.
const (
	Ready    Answer = "ready"
	Unknown  Answer = "unknown"
	NotReady Answer = "not_ready"
)

var answers = []Answer{Ready, Unknown, NotReady}

// Readiness is where a target stands.
type Readiness struct {
	Target Target `json:"target"`
	Answer Answer `json:"answer"`
	// Reason is that of the suite which decides.
	Reason string `json:"reason"`
	// Suites are those that have run on it, by name.
	Suites []Standing `json:"suites"`
}

// Standing is where one suite stands on a target.
type Standing struct {
	Answer Answer `json:"answer"`
	// Reason follows the suite's name.
	Reason string `json:"reason"`
	// Run is the one that decides.
	Run store.Entry `json:"run"`
}

// Assessor works out from the history whether each target is ready.
type Assessor struct {
	db      *sql.DB
	history *store.Store
	targets *Targets
}

// List answers for each target. A suite is ready where its last unfiltered run passed, on
// today's version and address, and so did each filter's last run since.
func (a *Assessor) List(ctx context.Context, actor Actor) ([]Readiness, error) {
	registered, err := a.targets.List(ctx, actor)
	if err != nil {
		return nil, err
	}
	whole, filtered, err := a.history.Latest(ctx)
	if err != nil {
		return nil, err
	}
	deleted, err := docs[string](ctx, a.db, `SELECT json_quote(name) FROM suites WHERE archived`)
	if err != nil {
		return nil, err
	}
	all := []Readiness{}
	for _, target := range registered {
		elsewhere := func(run store.Entry) bool { return run.Target != target.Name || slices.Contains(deleted, run.Suite) }
		standings, err := a.standings(ctx, target, slices.DeleteFunc(slices.Clone(whole), elsewhere), slices.DeleteFunc(slices.Clone(filtered), elsewhere))
		if err != nil {
			return nil, err
		}
		all = append(all, readinessOf(target, standings))
	}
	return all, nil
}

func readinessOf(target Target, standings []Standing) Readiness {
	r := Readiness{Target: target, Answer: Unknown, Reason: "no suite has run on it", Suites: standings}
	if len(standings) == 0 {
		return r
	}
	worst := slices.MaxFunc(standings, func(a, b Standing) int { return slices.Index(answers, a.Answer) - slices.Index(answers, b.Answer) })
	if r.Answer, r.Reason = worst.Answer, worst.Run.Suite+" "+worst.Reason; r.Answer == Ready {
		r.Reason = view.Plural(len(standings), "suite") + " passed"
	}
	return r
}

func (a *Assessor) standings(ctx context.Context, target Target, whole, filtered []store.Entry) ([]Standing, error) {
	standings := []Standing{}
	for _, run := range whole {
		standing, err := a.standingOf(ctx, target, run)
		if err != nil {
			return nil, err
		}
		standings = append(standings, standing)
	}
	for _, run := range filtered {
		i := slices.IndexFunc(standings, func(s Standing) bool { return s.Run.Suite == run.Suite })
		if i < 0 {
			i, standings = len(standings), append(standings, Standing{Unknown, "has run only in part", run})
		}
		wholeSince := slices.ContainsFunc(whole, func(w store.Entry) bool { return w.Suite == run.Suite && w.StartedAt.After(run.StartedAt) })
		switch {
		case wholeSince:
		case run.Status == result.Failed && standings[i].Answer != NotReady:
			standings[i] = Standing{NotReady, "failed in a filtered run", run}
		case standings[i].Answer == Ready:
			// A pass that proves less may have taken the place of a failure.
			part, err := a.standingOf(ctx, target, run)
			if err != nil {
				return nil, err
			}
			if part.Answer != Ready {
				standings[i] = Standing{Unknown, "had a filtered run that " + part.Reason, run}
			}
		}
	}
	slices.SortFunc(standings, func(a, b Standing) int { return strings.Compare(a.Run.Suite, b.Run.Suite) })
	return standings, nil
}

func (a *Assessor) standingOf(ctx context.Context, target Target, run store.Entry) (Standing, error) {
	job, err := jobOrZero(ctx, a.db, run.ID)
	if err != nil {
		return Standing{}, err
	}
	suite, err := lastSuiteNamed(ctx, a.db, job.Request.Suite)
	switch {
	case err != nil:
		return Standing{}, err
	case run.Status == result.Failed:
		return Standing{NotReady, "failed: " + view.Counts(run.Summary, "test"), run}, nil
	case run.Status == result.Interrupted:
		return Standing{Unknown, "was interrupted", run}, nil
	case run.Status != result.Passed:
		return Standing{Unknown, "gave no verdict", run}, nil
	case run.Summary.Failed+run.Summary.Errors > run.Summary.Quarantined:
		return Standing{Unknown, "passed only by its gate: " + view.Counts(run.Summary, "test"), run}, nil
	case !slices.ContainsFunc(run.Servers, func(server result.Server) bool { return job.ID == "" || server.Name == target.Name }):
		return Standing{Unknown, "passed without reaching the target", run}, nil
	case job.State == Running: // the run is saved just before its job says what it skipped
		return Standing{Unknown, "is still running", run}, nil
	case job.WantedModel:
		return Standing{Unknown, "skipped tests for want of a model", run}, nil
	case run.StartedAt.Before(target.MovedAt):
		return Standing{Unknown, "has not run since the target's address was set", run}, nil
	case job.Request.Version != suite.Version:
		return Standing{Unknown, fmt.Sprintf("passed at version %d, and is now at version %d", job.Request.Version, suite.Version), run}, nil
	}
	return Standing{Ready, "passed: " + view.Counts(run.Summary, "test"), run}, nil
}
