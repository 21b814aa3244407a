package app

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpe2e/engine/history/store"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/run/testfiles"
	"mcpe2e/engine/web/app/fault"
)

const maxQueued = 100

var errNoWorkers = invalid("workers", "this server has no workers; it needs --nats")

// RunRequest says what to run, and on what.
type RunRequest struct {
	Suite string `json:"suite"`
	// Version is 0 for the latest when the run is queued.
	Version int `json:"version,omitempty"`
	// Target stands in for the tests' server. Also names other targets that scripts may reach by
	// name. A load must be allowed by them all, and keep within all their caps.
	Target string   `json:"target"`
	Also   []string `json:"also,omitempty"`
	run.Settings
	// Workers is how many of the cluster's share each load, or 0 for this machine.
	Workers int `json:"workers,omitempty"`
}

func (r RunRequest) targets() []string { return append([]string{r.Target}, r.Also...) }

// spec returns the part of a run's Spec that its user decides.
func (r RunRequest) spec() run.Spec {
	spec := run.Spec{Settings: r.Settings, Output: run.Output{Suite: r.Suite, Target: r.Target, NoSave: true}}
	// As on the command line, one entry may list several, and an empty one is none.
	for _, list := range []*[]string{&spec.Tags, &spec.SkipTags} {
		*list = strings.FieldsFunc(strings.Join(*list, ","), func(r rune) bool { return r == ',' })
	}
	spec.Models = slices.DeleteFunc(slices.Clone(r.Models), func(name string) bool { return name == "" })
	return spec
}

// JobState says how far a job has come.
type JobState string

// The states of a job. The verdict is its run's.
const (
	Queued  JobState = "queued"
	Running JobState = "running"
	Ended   JobState = "ended"
	// Withdrawn: it was stopped while queued, so it has no run.
	Withdrawn JobState = "withdrawn"
)

// Job is a run or a draft that the web app was asked for. Its ID is the run's.
type Job struct {
	ID    string   `json:"id"`
	State JobState `json:"state"`
	// Request has its Version set.
	Request RunRequest `json:"request"`
	Draft   *Draft     `json:"draft,omitempty"`
	// By is who asked, and Schedule the name of the schedule, if one did.
	By       string `json:"by"`
	Schedule string `json:"schedule,omitempty"`
	// StoppedBy is who stopped it, or "the server" if that ended first.
	StoppedBy string    `json:"stopped_by,omitempty"`
	QueuedAt  time.Time `json:"queued_at"`
	StartedAt time.Time `json:"started_at,omitzero"`
	EndedAt   time.Time `json:"ended_at,omitzero"`
	// Status is the run's verdict, once it has Ended.
	Status result.Status `json:"status,omitempty"`
	// WantedModel says that its run skipped a test for want of a model.
	WantedModel bool `json:"wanted_model,omitempty"`
	// HeldTo is the last good run, which it was compared with because its suite has a schedule and no baseline.
	HeldTo string `json:"held_to,omitempty"`
	// Regressed says that its run was worse than the baseline of the time, or than HeldTo.
	Regressed bool `json:"regressed,omitempty"`
}

func (j Job) unfinished() bool { return j.State == Queued || j.State == Running }

func jobOf(ctx context.Context, q querier, id string) (Job, error) {
	return doc[Job](ctx, q, notFound("run", id), `SELECT doc FROM jobs WHERE id = ?`, id)
}

// jobOrZero returns the zero Job for a run of the command line.
func jobOrZero(ctx context.Context, q querier, id string) (Job, error) {
	return doc[Job](ctx, q, nil, `SELECT doc FROM jobs WHERE id = ?`, id)
}

func jobsIn(ctx context.Context, q querier, states ...JobState) ([]Job, error) {
	return docs[Job](ctx, q, `SELECT doc FROM jobs WHERE state IN (SELECT value FROM json_each(?)) ORDER BY seq`, jsonOf(states))
}

func putJob(ctx context.Context, q querier, job Job) error {
	return exec(ctx, q, `INSERT INTO jobs (id, doc) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET doc = excluded.doc`, job.ID, jsonOf(job))
}

// Queue accepts jobs, says which may start, and holds the events of those that are running.
type Queue struct {
	db         *sql.DB
	audit      *AuditTrail
	targets    *Targets
	models     *Models
	hasWorkers bool
	maxJobs    int

	wake chan struct{}
	mu   sync.Mutex
	live map[string]*feed
}

// checkRequest returns the number of the version that would run.
func (q *Queue) checkRequest(ctx context.Context, db querier, r RunRequest) (int, error) {
	if _, err := suiteOf(ctx, db, r.Suite); err != nil {
		return 0, blame("suite", err)
	}
	version, err := versionOf(ctx, db, r.Suite, r.Version)
	if err != nil {
		return 0, blame("version", err)
	}
	for _, name := range r.targets() {
		if _, err := q.targets.find(ctx, db, name); err != nil {
			return 0, blame("target", err)
		}
	}
	for _, name := range append([]string{r.JudgeModel}, r.Models...) {
		if _, err := q.models.find(ctx, db, name); err != nil && name != "" {
			return 0, blame("models", err)
		}
	}
	_, patternErr := regexp.Compile(r.Match)
	switch labelErr := store.CheckLabel(r.Label); {
	case !slices.ContainsFunc(slices.Collect(maps.Keys(version.Hashes)), testfiles.MayHoldTests):
		return 0, invalid("suite", "the suite has no script whose name ends in %s, _test.yaml or _test.json", testfiles.Suffix)
	case patternErr != nil:
		return 0, invalid("match", "%v", patternErr)
	case labelErr != nil:
		return 0, invalid("label", "%v", labelErr)
	case r.MinPassRate != nil && !(*r.MinPassRate >= 0 && *r.MinPassRate <= 1):
		return 0, invalid("min_pass_rate", "a pass rate is from 0 to 1, such as 0.7")
	case r.Workers < 0 || r.Workers > run.MaxWorkers:
		return 0, invalid("workers", "a run has 0 to %d workers", run.MaxWorkers)
	case r.Workers > 0 && !q.hasWorkers:
		return 0, errNoWorkers
	}
	for name := range r.Vars {
		if name == "" || strings.Contains(name, "=") {
			return 0, invalid("vars", "%q cannot be a variable's name", name)
		}
	}
	return version.Number, cmp.Or(checkLength("label", r.Label, maxLine), checkLength("request", jsonOf(r), 10*maxParagraph))
}

// blame makes a thing that was not found the fault of the field that named it.
func blame(field string, err error) error {
	if known := fault.Of(err); known.Kind == fault.NotFound {
		return invalid(field, "%s", known.Message)
	}
	return err
}

func (q *Queue) enqueue(ctx context.Context, tx *sql.Tx, action *auditedAction, request RunRequest, schedule string) (job Job, err error) {
	if request.Version, err = q.checkRequest(ctx, tx, request); err != nil {
		return job, err
	}
	action.detail = jsonOf(request)
	return admit(ctx, tx, action, Job{Request: request, Schedule: schedule})
}

// admit puts a job in the queue, if that has room.
func admit(ctx context.Context, tx *sql.Tx, action *auditedAction, job Job) (Job, error) {
	if waiting, err := jobsIn(ctx, tx, Queued); err != nil {
		return job, err
	} else if len(waiting) >= maxQueued {
		return job, fault.TooMany.Errorf("%d runs are queued already", len(waiting))
	}
	job.ID, job.State, job.By, job.QueuedAt = newID(), Queued, action.actor.String(), now()
	action.object = job.ID
	return job, putJob(ctx, tx, job)
}

// Start queues a run. It starts once there is room and no other run is using its targets.
func (q *Queue) Start(ctx context.Context, actor Actor, request RunRequest) (Job, error) {
	defer q.nudge()
	action := &auditedAction{actor: actor, least: Editor, name: "run.start", object: request.Suite}
	return write(ctx, q.audit, action, func(tx *sql.Tx) (Job, error) {
		return q.enqueue(ctx, tx, action, request, "")
	})
}

// List lists the jobs that are running or waiting, oldest first.
func (q *Queue) List(ctx context.Context, actor Actor) ([]Job, error) {
	return read(ctx, q.audit, actor, Viewer, "run.list", func() ([]Job, error) { return jobsIn(ctx, q.db, Queued, Running) })
}

// Job returns a job, without its report.
func (q *Queue) Job(ctx context.Context, actor Actor, id string) (Job, error) {
	return read(ctx, q.audit, actor, Viewer, "run.read", func() (Job, error) { return jobOf(ctx, q.db, id) })
}

// Stop withdraws a queued job, or interrupts a running one, which cleans up and then ends.
func (q *Queue) Stop(ctx context.Context, actor Actor, id string) (job Job, err error) {
	err = q.audit.change(ctx, &auditedAction{actor: actor, least: Editor, name: "run.stop", object: id}, func(tx *sql.Tx) error {
		if job, err = jobOf(ctx, tx, id); err != nil {
			return err
		}
		if !job.unfinished() {
			return conflict("the run has ended")
		}
		if job.StoppedBy = actor.String(); job.State == Queued {
			job.State, job.EndedAt = Withdrawn, now()
		}
		return putJob(ctx, tx, job)
	})
	if live := q.feedOf(id); err == nil && live != nil {
		live.stop(result.Failf(result.KindCancelled, "%s stopped the run", actor))
	}
	return job, err
}

// nudge has the queue, the schedules and the deliveries looked at now, rather than at the next tick.
func (q *Queue) nudge() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}
