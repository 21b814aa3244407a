package app

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"mcpe2e/engine/history/compare"
	"mcpe2e/engine/history/store"
	"mcpe2e/engine/report"
	"mcpe2e/engine/result"
)

// RunFilter chooses runs. The zero value takes all.
type RunFilter struct {
	Suite  string `json:"suite,omitempty"`
	Target string `json:"target,omitempty"`
	Label  string `json:"label,omitempty"`
	// Status may be store.Running too.
	Status result.Status `json:"status,omitempty"`
	Page
}

// Run is all that is known of one.
type Run struct {
	ID string `json:"id"`
	// Job is nil for a run of the command line.
	Job *Job `json:"job,omitempty"`
	// Report is nil until the run starts. While it goes on it holds the tests so far, with the
	// status store.Running. At its end it gains a trend, and a comparison with the baseline if one is set.
	Report *result.Run `json:"report,omitempty"`
	// IsBaseline says that the runs of its suite on its target are compared with it.
	IsBaseline bool `json:"is_baseline"`
}

// Runs reads and compares the runs of the history, and keeps their baselines.
type Runs struct {
	db      *sql.DB
	audit   *AuditTrail
	history *store.Store
	queue   *Queue
}

// List lists the history, newest first, with the runs that the command line saved. Queue has those that have not started.
func (r *Runs) List(ctx context.Context, actor Actor, f RunFilter) ([]store.Entry, error) {
	return read(ctx, r.audit, actor, Viewer, "run.list", func() ([]store.Entry, error) {
		return r.history.List(ctx, store.Filter{Suite: f.Suite, Target: f.Target, Label: f.Label, Status: f.Status, Limit: f.size(), Offset: f.Offset})
	})
}

// ListedRun is an entry of the history, with what the app knows of it besides.
type ListedRun struct {
	store.Entry
	// Conditions are those of its request.
	Conditions string
	// Regressed says that it was worse than what it was compared with when it ended.
	IsBaseline, Regressed bool
}

// Describe is List for pages.
func (r *Runs) Describe(ctx context.Context, actor Actor, f RunFilter) ([]ListedRun, error) {
	entries, err := r.List(ctx, actor, f)
	if err != nil {
		return nil, err
	}
	listed, ids := make([]ListedRun, len(entries)), make([]string, len(entries))
	for i, entry := range entries {
		listed[i].Entry, ids[i] = entry, entry.ID
	}
	jobs, jobsErr := docs[Job](ctx, r.db, `SELECT doc FROM jobs WHERE id IN (SELECT value FROM json_each(?))`, jsonOf(ids))
	for _, job := range jobs {
		run := &listed[slices.Index(ids, job.ID)]
		run.Conditions, run.Regressed = job.Request.Conditions(), job.Regressed
	}
	baselines, err := docs[string](ctx, r.db, `SELECT json_quote(run) FROM baselines`)
	for i, id := range ids {
		listed[i].IsBaseline = slices.Contains(baselines, id)
	}
	return listed, errors.Join(jobsErr, err)
}

// Get returns the run that has an id.
func (r *Runs) Get(ctx context.Context, actor Actor, id string) (run Run, err error) {
	if err := r.audit.Allow(ctx, actor, Viewer, "run.read", id); err != nil {
		return run, err
	}
	live := r.queue.feedOf(id) // before the job: a feed that is gone by then has been saved
	job, err := jobOrZero(ctx, r.db, id)
	if err != nil {
		return run, err
	}
	if run.ID = id; job.ID != "" {
		run.Job = &job
	}
	if job.unfinished() || job.State == Withdrawn {
		if live != nil {
			if soFar := live.soFar(); soFar.ID != "" {
				soFar.Status, soFar.Reason, soFar.Unfinished, run.Report = store.Running, "", nil, soFar
			}
		}
		return run, nil
	}
	if job.Draft != nil && job.Draft.Findings == "" {
		return run, conflict("this job was to draft the suite %s, so it has no report; it ended as %s", job.Draft.Suite, job.Status)
	}
	if run.Report, err = r.load(ctx, id); err != nil {
		return run, err
	}
	if run.Job == nil && run.Report.Status == result.Interrupted {
		running, err := r.history.List(ctx, store.Filter{Status: store.Running})
		if err != nil {
			return run, err
		}
		if slices.ContainsFunc(running, func(entry store.Entry) bool { return entry.ID == id }) {
			run.Report.Status, run.Report.Reason = store.Running, ""
		}
	}
	baseline, err := baselineID(ctx, r.db, run.Report.Suite, run.Report.Target)
	run.IsBaseline = baseline == id
	return run, err
}

func (r *Runs) load(ctx context.Context, id string) (*result.Run, error) {
	run, err := r.history.Load(ctx, id)
	if errors.Is(err, store.ErrNoRun) {
		return nil, notFound("saved run", id)
	}
	return run, err
}

// Compare says how a run differs from another: by default its baseline, or else the run before it.
func (r *Runs) Compare(ctx context.Context, actor Actor, id, with string) (*result.Comparison, error) {
	if err := r.audit.Allow(ctx, actor, Viewer, "run.read", id); err != nil {
		return nil, err
	}
	run, err := r.load(ctx, id)
	if err != nil {
		return nil, err
	}
	var old *result.Run
	if with != "" {
		old, err = r.load(ctx, with)
	} else if old, err = r.baseline(ctx, run); old == nil && err == nil {
		old, err = r.history.Previous(ctx, run)
	}
	if err != nil {
		return nil, err
	}
	if old == nil {
		return nil, conflict("there is no baseline or earlier run to compare with")
	}
	if err := errors.Join(compare.CheckComplete(old), compare.CheckComplete(run)); err != nil {
		return nil, conflict("%v", err)
	}
	return compare.Runs(old, run, compare.DefaultTolerance), nil
}

// Report returns a run that has ended, and the format of that name to render it in.
func (r *Runs) Report(ctx context.Context, actor Actor, id, format string) (*result.Run, report.Format, error) {
	run, err := r.Get(ctx, actor, id)
	i := slices.IndexFunc(report.Downloads, func(known report.Format) bool { return known.Name == format })
	switch {
	case err != nil:
		return nil, report.Format{}, err
	case i < 0:
		return nil, report.Format{}, notFound("report format", format)
	case run.Report == nil || run.Report.Status == store.Running:
		return nil, report.Format{}, conflict("the run has no report, since it has not run to an end")
	}
	return run.Report, report.Downloads[i], nil
}
