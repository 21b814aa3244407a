package app

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strconv"

	"mcpe2e/engine/history/compare"
	"mcpe2e/engine/history/store"
	"mcpe2e/engine/result"
)

// baselineID returns "" where a suite has no baseline on a target.
func baselineID(ctx context.Context, q querier, suite, target string) (string, error) {
	return doc[string](ctx, q, nil, `SELECT json_quote(run) FROM baselines WHERE suite = ? AND target = ?`, suite, target)
}

// lastGoodRun returns the id of the run that stands in for a baseline where a schedule watches a job's suite on its target:
// the last that was asked for in the same way, and passed with no regression.
// Failing that it takes one with the same version, variables and models, so that a run with other filters or options
// cannot hide what the schedule found. A new version starts afresh, unless that would hide a regression in a run that passed.
func lastGoodRun(ctx context.Context, q querier, job Job) (string, error) {
	names := []string{"label", "seed"}
	options := slices.Concat(names, []string{"match", "tags", "skip_tags", "strict", "min_pass_rate", "also", "workers"})
	for _, ignored := range [][]string{names, options} {
		if good, err := lastPass(ctx, q, job.Request, ignored, false); good.ID != "" || err != nil {
			return good.ID, err
		}
	}
	last, err := lastPass(ctx, q, job.Request, append(options, "version"), true)
	if !last.Regressed {
		return "", err
	}
	return last.HeldTo, err
}

// lastPass returns the last job that passed in full at the target's present address, and whose request differs from this one
// only in the ignored fields. It returns the zero Job if there is none, or if the suite has no schedule on the target.
func lastPass(ctx context.Context, q querier, request RunRequest, ignored []string, evenRegressed bool) (Job, error) {
	removal := map[string]*string{} // in a JSON patch, null removes a field
	for _, field := range ignored {
		removal[field] = nil
	}
	return doc[Job](ctx, q, nil, `
		SELECT doc FROM jobs
		WHERE EXISTS (SELECT 1 FROM schedules WHERE schedules.doc ->> '$.run.suite' = ?1 AND schedules.doc ->> '$.run.target' = ?2)
			AND doc ->> 'status' = ?3 AND (?6 OR doc ->> 'regressed' IS NULL) AND doc ->> 'draft' IS NULL
			AND coalesce(doc ->> '$.request.min_pass_rate', 1) = 1 AND json_patch(doc -> 'request', ?5) = json_patch(?4, ?5)
			AND julianday(doc ->> 'started_at') >= (SELECT julianday(registry.doc ->> 'moved_at') FROM registry WHERE kind = 'target' AND name = ?2)
		ORDER BY seq DESC LIMIT 1`, request.Suite, request.Target, result.Passed, jsonOf(request), jsonOf(removal), evenRegressed)
}

// baseline returns nil where none is set, or it is the run itself. One that is gone is an error, not the lack of one.
func (r *Runs) baseline(ctx context.Context, run *result.Run) (*result.Run, error) {
	id, err := baselineID(ctx, r.db, run.Suite, run.Target)
	if err != nil || id == "" || id == run.ID {
		return nil, err
	}
	baseline, err := r.history.Load(ctx, id)
	if errors.Is(err, store.ErrNoRun) {
		return nil, conflict("the baseline, run %s, is no longer in the history; make another run the baseline", id)
	}
	return baseline, err
}

// review adds the trend and the comparison to a run, and says in its job whether it regressed.
// Unlike --baseline it leaves the verdict alone.
func (r *Runs) review(ctx context.Context, job *Job, run *result.Run) (err error) {
	if compare.CheckComplete(run) != nil {
		return nil //nolint:nilerr // there is nothing to compare
	}
	if run.Trend, err = r.history.Trend(ctx, run); err != nil {
		return err
	}
	baseline, err := r.baseline(ctx, run)
	if baseline != nil {
		run.Comparison = compare.Runs(baseline, run, compare.DefaultTolerance)
		job.Regressed = len(regressionsIn(run.Comparison, run)) > 0
	}
	// A pass rate lets different tests fail each time, which a comparison would take for regressions.
	if err != nil || baseline != nil || job.Request.leastPassRate() < 1 {
		return err
	}
	if job.HeldTo, err = lastGoodRun(ctx, r.db, *job); err != nil {
		return err
	}
	lastGood, err := loadIfSaved(ctx, r.history, job.HeldTo)
	job.Regressed = lastGood != nil && len(regressionsIn(compare.Runs(lastGood, run, compare.DefaultTolerance), run)) > 0
	return err
}

// SetBaseline makes a run the one that later runs of its suite on its target are compared with, or ends that.
func (r *Runs) SetBaseline(ctx context.Context, actor Actor, id string, set bool) error {
	action := &auditedAction{actor: actor, least: Editor, name: "baseline.clear", object: id}
	if set {
		action.name = "baseline.set"
	}
	return r.audit.change(ctx, action, func(tx *sql.Tx) error {
		run, err := r.load(ctx, id)
		if err != nil {
			return err
		}
		if action.detail = run.Suite + " on " + run.Target; !set {
			return exec(ctx, tx, `DELETE FROM baselines WHERE run = ?`, id)
		}
		if err := compare.CheckComplete(run); err != nil {
			return conflict("%v", err)
		}
		if was, err := baselineID(ctx, tx, run.Suite, run.Target); err != nil {
			return err
		} else if was != "" && was != id {
			// The run that is replaced may have become the baseline after the actor's page was drawn.
			if err := checkSeen(ctx, tx, &auditedAction{actor: actor, name: action.name, object: was}); err != nil {
				return err
			}
			action.changes = []AuditChange{{"baseline", strconv.Quote(was), strconv.Quote(id)}}
		}
		return exec(ctx, tx, `REPLACE INTO baselines VALUES (?, ?, ?)`, run.Suite, run.Target, id)
	})
}
