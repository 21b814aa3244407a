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
	"mcpe2e/engine/run"
	"mcpe2e/engine/run/agents"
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

// startable returns the queued jobs that have room. A target takes one job at a time, in order,
// so that no run disturbs another's figures and its caps hold.
func (q *Queue) startable(ctx context.Context) (ready []Job, err error) {
	waiting, err := jobsIn(ctx, q.db, Queued)
	var busy []string
	q.mu.Lock()
	room := q.maxJobs - len(q.live)
	for _, live := range q.live {
		busy = append(busy, live.holds...)
	}
	q.mu.Unlock()
	for _, job := range waiting {
		needs := job.Request.needs()
		if room > 0 && !slices.ContainsFunc(needs, func(name string) bool { return slices.Contains(busy, name) }) {
			room--
			ready = append(ready, job)
		}
		busy = append(busy, needs...)
	}
	return ready, err
}

// executor runs the jobs of the queue in child processes, and saves what they produce.
type executor struct {
	db       *sql.DB
	history  *store.Store
	children *children
	queue    *Queue
	runs     *Runs
	suites   *Suites
	notices  *Notices
}

// dispatch starts the queued jobs that have room.
func (e *executor) dispatch(ctx context.Context, work *sync.WaitGroup) error {
	ready, err := e.queue.startable(ctx)
	for _, job := range ready {
		e.launch(ctx, work, job)
	}
	return err
}

// launch makes the feed before the job counts as running, so that Queue.Stop always finds one.
func (e *executor) launch(server context.Context, work *sync.WaitGroup, job Job) {
	lasting := context.WithoutCancel(server)
	ctx, stop := context.WithCancelCause(lasting)
	live := &feed{holds: job.Request.needs(), stop: stop, news: make(chan struct{})}
	forget := e.queue.track(job.ID, live)
	work.Go(func() {
		defer context.AfterFunc(server, func() { stop(errors.New("the server was shut down during the run")) })()
		started, err := e.advance(lasting, job.ID, Queued, func(job *Job) { job.State, job.StartedAt = Running, now() })
		switch {
		case err != nil || started.State != Running:
		case started.Draft != nil:
			err = e.draft(ctx, started)
		default:
			err = e.perform(ctx, started, live)
		}
		logFailure("running job "+job.ID, err)
		forget()
		live.update(func() { live.ended = true })
		if err == nil {
			e.queue.nudge()
		}
	})
}

// advance changes a job that is still in a state, and returns it as it then is.
func (e *executor) advance(ctx context.Context, id string, from JobState, change func(*Job)) (job Job, err error) {
	err = transact(ctx, e.db, func(tx *sql.Tx) error {
		if job, err = jobOf(ctx, tx, id); err != nil || job.State != from {
			return err
		}
		change(&job)
		return putJob(ctx, tx, job)
	})
	return job, err
}

// perform runs a job until it ends or ctx does, and saves its run.
func (e *executor) perform(ctx context.Context, job Job, live *feed) error {
	saver := run.NewSaver(ctx, e.history)
	trouble := e.spawn(ctx, job, func(event result.Event) {
		live.add(event)
		saver.Observe(event)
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
	return e.conclude(context.WithoutCancel(ctx), job, saver, run)
}

// spawn hands over the child's events. Its error says why the run may not have reached its end.
func (e *executor) spawn(ctx context.Context, job Job, listen func(result.Event)) error {
	scratch, err := e.children.scratch(job.ID)
	if err != nil {
		return err
	}
	journal, err := os.Create(filepath.Join(scratch, journalName))
	if err != nil {
		return err
	}
	defer journal.Close()
	process, err := e.children.startRun(ctx, scratch, job.Request)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, process.Interrupt)()
	var trouble error
	writer := result.NewEventWriter(journal)
	for event := range process.Messages {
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
			listen(event)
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

// conclude saves a job's run, and only then says that the job has ended, together with any notice of it.
func (e *executor) conclude(ctx context.Context, job Job, saver *run.Saver, run *result.Run) error {
	if run.ID == "" {
		run.Header = job.Request.spec().Header()
		run.ID, run.StartedAt = job.ID, job.StartedAt
	}
	logFailure("comparing run "+job.ID, e.runs.review(ctx, &job, run))
	saveErr := saver.Finish(run, true)
	status := run.Status
	if saveErr != nil {
		status = result.Errored // a verdict with no evidence is none
	}
	err := transact(ctx, e.db, func(tx *sql.Tx) error {
		stored, err := jobOf(ctx, tx, job.ID)
		if err != nil {
			return err
		}
		job.State, job.EndedAt, job.Status, job.StoppedBy = Ended, now(), status, cmp.Or(stored.StoppedBy, job.StoppedBy)
		job.WantedModel = slices.ContainsFunc(run.Tests, agents.SkippedForModel)
		if err := putJob(ctx, tx, job); err != nil {
			return err
		}
		// The job ends even if its notice cannot be made. The next scheduled run then finds the same change.
		logFailure("making the notice of job "+job.ID, e.notices.announce(ctx, tx, job, run))
		return nil
	})
	if err = errors.Join(saveErr, err); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(e.children.workFolder(), job.ID))
}

// settleOrphans saves, from their journals, the runs of a server that was killed.
func (e *executor) settleOrphans(ctx context.Context) error {
	orphans, err := jobsIn(ctx, e.db, Running)
	if err != nil {
		return err
	}
	for _, job := range orphans {
		if err := e.settle(ctx, job); err != nil {
			return err
		}
	}
	return os.RemoveAll(e.children.workFolder())
}

func (e *executor) settle(ctx context.Context, job Job) error {
	const reason = "the server stopped during the run"
	if job.Draft != nil {
		return e.endDraft(ctx, job.ID, result.Interrupted, errors.New(reason), "")
	}
	saver := run.NewSaver(ctx, e.history)
	run, err := e.salvage(ctx, job.ID)
	if err != nil {
		return err
	}
	if run.Status == result.Interrupted {
		run.Reason, job.StoppedBy = reason, theServer
	}
	return e.conclude(ctx, job, saver, run)
}

func (e *executor) salvage(ctx context.Context, id string) (*result.Run, error) {
	var fold result.Fold
	if journal, err := os.Open(filepath.Join(e.children.workFolder(), id, journalName)); err == nil {
		defer journal.Close()
		_ = result.ReadEvents(journal, fold.Add) // its last line may be cut short
		return fold.Run(), nil
	}
	// A restored backup has no journals, but may have the run.
	run, err := e.history.Load(ctx, id)
	if errors.Is(err, store.ErrNoRun) {
		return fold.Run(), nil
	}
	return run, err
}
