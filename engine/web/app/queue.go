package app

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"mcpe2e/engine/history/store"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/child"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/version"
)

// journalName is the file that takes a job's events before any watcher does, so that a server
// which is killed loses none that was shown.
const journalName = "events.jsonl"

// theServer stopped a job that no user did.
const theServer = "the server"

// maxJournal bounds what a job can make this process hold.
const maxJournal = 256 << 20

// needs names what a job must have to itself: its targets, and the workers, which serve one run at a time.
func (r RunRequest) needs() []string {
	if r.Workers > 0 {
		return append(r.targets(), "(workers)")
	}
	return r.targets()
}

// dispatch starts the queued jobs that have room. A target takes one job at a time, in order,
// so that no run disturbs another's figures and its caps hold.
func (a *App) dispatch(ctx context.Context, work *sync.WaitGroup) error {
	waiting, err := jobsIn(ctx, a.db, Queued)
	if err != nil {
		return err
	}
	var busy []string
	a.mu.Lock()
	room := a.options.MaxJobs - len(a.live)
	for _, live := range a.live {
		busy = append(busy, live.holds...)
	}
	a.mu.Unlock()
	for _, job := range waiting {
		needs := job.Request.needs()
		if room > 0 && !slices.ContainsFunc(needs, func(name string) bool { return slices.Contains(busy, name) }) {
			room--
			a.launch(ctx, work, job)
		}
		busy = append(busy, needs...)
	}
	return nil
}

// launch makes the feed before the job counts as running, so that StopRun always finds one.
func (a *App) launch(server context.Context, work *sync.WaitGroup, job Job) {
	lasting := context.WithoutCancel(server)
	ctx, stop := context.WithCancelCause(lasting)
	live := &feed{holds: job.Request.needs(), stop: stop, news: make(chan struct{})}
	a.mu.Lock()
	a.live[job.ID] = live
	a.mu.Unlock()
	work.Go(func() {
		defer context.AfterFunc(server, func() { stop(errors.New("the server was shut down during the run")) })()
		started, err := a.advance(lasting, job.ID, Queued, func(job *Job) { job.State, job.StartedAt = Running, now() })
		var run *result.Run
		switch {
		case err != nil || started.State != Running:
		case started.Draft != nil:
			err = a.draft(ctx, started)
		default:
			run, err = a.perform(ctx, started, live)
		}
		logFailure("running job "+job.ID, err)
		a.mu.Lock()
		delete(a.live, job.ID)
		a.mu.Unlock()
		live.update(func() { live.ended = true })
		if err == nil {
			a.nudge()
		}
		if run != nil && ctx.Err() == nil {
			logFailure("sending the notice of job "+job.ID, a.notice(lasting, started, run))
		}
	})
}

// advance changes a job that is still in a state, and gives it as it then is.
func (a *App) advance(ctx context.Context, id string, from JobState, change func(*Job)) (job Job, err error) {
	err = a.transact(ctx, func(tx *sql.Tx) error {
		if job, err = jobOf(ctx, tx, id); err != nil || job.State != from {
			return err
		}
		change(&job)
		return putJob(ctx, tx, job)
	})
	return job, err
}

// perform runs a job until it ends or ctx does, and saves its run.
func (a *App) perform(ctx context.Context, job Job, live *feed) (*result.Run, error) {
	lasting := context.WithoutCancel(ctx)
	release := func() {}
	defer func() { release() }()
	trouble := a.spawn(ctx, job, func(event result.Event) error {
		live.add(event)
		if event.Type != result.RunStarted {
			return nil
		}
		held, err := a.history.Begin(lasting, *event.Header)
		if err == nil {
			release = held
		}
		return err
	})
	run := live.soFar()
	switch {
	case run.Status != result.Interrupted:
	case ctx.Err() != nil:
		run.Reason, job.StoppedBy = context.Cause(ctx).Error(), theServer
	case run.ID == "" && trouble != nil:
		run.Status, run.Reason = result.Errored, "the run could not start: "+trouble.Error()
	case trouble != nil:
		run.Reason = trouble.Error()
	}
	return run, a.conclude(lasting, job, run)
}

// spawn hands over the child's events. Its error says why the run may not have reached its end.
func (a *App) spawn(ctx context.Context, job Job, listen func(result.Event) error) error {
	scratch, err := a.scratch(job.ID)
	if err != nil {
		return err
	}
	journal, err := os.Create(filepath.Join(scratch, journalName))
	if err != nil {
		return err
	}
	defer journal.Close()
	spec, err := a.specOf(ctx, scratch, job.Request)
	if err != nil {
		return err
	}
	process, err := child.Start(spec)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, process.Interrupt)()
	var trouble error
	writer := result.NewEventWriter(journal)
	for event := range process.Events {
		if trouble != nil {
			continue // with no end event, the run cannot pass
		}
		if event.Type == result.RunStarted {
			event.Header.ID = job.ID
		}
		event.Inputs, event.Outputs = nil, nil // they are this machine's paths
		writer.Write(event)
		if info, err := journal.Stat(); err == nil && info.Size() > maxJournal {
			trouble = fmt.Errorf("the run's results passed their limit of %d MiB", maxJournal>>20)
		} else if trouble = writer.Err(); trouble == nil {
			trouble = listen(event)
		}
		if trouble != nil {
			process.Interrupt()
		}
	}
	if exit := process.Wait(); trouble == nil {
		return exit.Err(false)
	}
	return trouble
}

// conclude saves a job's run, and only then says that the job has ended.
func (a *App) conclude(ctx context.Context, job Job, run *result.Run) error {
	if request := job.Request; run.ID == "" {
		run.Header = result.Header{
			ID: job.ID, Version: version.Current(), StartedAt: job.StartedAt, Files: []string{}, Suite: request.Suite, Target: request.Target,
			Label: request.Label, Selection: result.Selection{Run: request.Match, Tags: request.Tags, SkipTags: request.SkipTags},
		}
	}
	logFailure("comparing run "+job.ID, a.review(ctx, run))
	saveErr := a.history.Save(ctx, run)
	status := run.Status
	if saveErr != nil {
		status = result.Errored // a verdict with no evidence is none
	}
	_, err := a.advance(ctx, job.ID, Running, func(stored *Job) {
		stored.State, stored.EndedAt, stored.Status = Ended, now(), status
		stored.WantedModel = slices.ContainsFunc(run.Tests, runner.SkippedForModel)
		stored.StoppedBy = cmp.Or(stored.StoppedBy, job.StoppedBy)
	})
	if err = errors.Join(saveErr, err); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(a.workFolder(), job.ID))
}

// settleOrphans saves, from their journals, the runs of a server that was killed.
func (a *App) settleOrphans(ctx context.Context) error {
	orphans, err := jobsIn(ctx, a.db, Running)
	if err != nil {
		return err
	}
	for _, job := range orphans {
		if err := a.settle(ctx, job); err != nil {
			return err
		}
	}
	return os.RemoveAll(a.workFolder())
}

func (a *App) settle(ctx context.Context, job Job) error {
	const reason = "the server stopped during the run"
	if job.Draft != nil {
		return a.endDraft(ctx, job.ID, result.Interrupted, errors.New(reason), "")
	}
	run, err := a.salvage(ctx, job.ID)
	if err != nil {
		return err
	}
	if run.Status == result.Interrupted {
		run.Reason, job.StoppedBy = reason, theServer
	}
	return a.conclude(ctx, job, run)
}

func (a *App) salvage(ctx context.Context, id string) (*result.Run, error) {
	var fold result.Fold
	if journal, err := os.Open(filepath.Join(a.workFolder(), id, journalName)); err == nil {
		defer journal.Close()
		_ = result.ReadEvents(journal, fold.Add) // its last line may be cut short
		return fold.Run(), nil
	}
	// A restored backup has no journals, but may have the run.
	run, err := a.history.Load(ctx, id)
	if errors.Is(err, store.ErrNoRun) {
		return fold.Run(), nil
	}
	return run, err
}
