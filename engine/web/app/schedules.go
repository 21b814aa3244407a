package app

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // for machines that have none

	"github.com/robfig/cron/v3"

	"mcpe2e/engine/web/app/fault"
)

// Schedule queues a run at set times. It never has two runs going: a time that comes while its last
// run is queued or running is skipped. Times missed while the server was down make one run, at its start.
type Schedule struct {
	Name string `json:"name,omitempty"`
	// Cron has five fields, or is such as "@daily".
	Cron string `json:"cron"`
	// TimeZone is an IANA name, and "UTC" by default.
	TimeZone string     `json:"time_zone,omitempty"`
	Run      RunRequest `json:"run"`
	Paused   bool       `json:"paused,omitempty"`
	// Channels name where its notices go.
	Channels []string `json:"channels,omitempty"`

	// The app sets the rest. NextAt is zero while it is paused.
	NextAt  time.Time `json:"next_at,omitzero"`
	LastRun string    `json:"last_run,omitempty"`
	// Skipped says why its last time made no run, if it did not.
	Skipped string `json:"skipped,omitempty"`
}

// NextTimes returns the times of a cron expression that follow a moment, in its zone.
func NextTimes(expression, zone string, after time.Time, count int) ([]time.Time, error) {
	location, err := time.LoadLocation(zone)
	if err != nil || zone == "Local" {
		return nil, invalid("time_zone", "%q is no time zone; one is named like Europe/Berlin", zone)
	}
	if expression = strings.TrimSpace(expression); strings.Contains(expression, "TZ=") {
		return nil, invalid("cron", "give the time zone in its own field")
	}
	parsed, err := cron.ParseStandard(withSundayAsZero(strings.ToLower(expression)))
	if err != nil {
		return nil, invalid("cron", "%v; five fields give the minute, hour, day, month and weekday, as in 30 6 * * mon-fri", err)
	}
	if every, ok := parsed.(cron.ConstantDelaySchedule); ok && every.Delay < time.Minute {
		return nil, invalid("cron", "a schedule runs at most once a minute")
	}
	times := make([]time.Time, count)
	for i := range times {
		if after = parsed.Next(after.In(location)); after.IsZero() {
			return nil, invalid("cron", "that day never comes")
		}
		times[i] = after
	}
	return times, nil
}

func (s *Schedule) plan(after time.Time) error {
	times, err := NextTimes(s.Cron, s.TimeZone, after, 1)
	if s.NextAt = (time.Time{}); err == nil && !s.Paused {
		s.NextAt = times[0]
	}
	return err
}

func allSchedules(ctx context.Context, q querier) ([]Schedule, error) {
	return docs[Schedule](ctx, q, `SELECT doc FROM schedules ORDER BY name`)
}

func scheduleOf(ctx context.Context, q querier, name string) (Schedule, error) {
	return doc[Schedule](ctx, q, notFound("schedule", name), `SELECT doc FROM schedules WHERE name = ?`, name)
}

func putSchedule(ctx context.Context, q querier, s Schedule) error {
	return exec(ctx, q, `REPLACE INTO schedules VALUES (?, ?)`, s.Name, jsonOf(s))
}

// checkUnscheduled refuses the deletion of a suite, target, model or channel that a schedule uses.
func checkUnscheduled(ctx context.Context, q querier, kind, name string) error {
	all, err := allSchedules(ctx, q)
	for _, schedule := range all {
		run := schedule.Run
		uses := map[string][]string{"suite": {run.Suite}, "target": run.targets(), "model": append([]string{run.JudgeModel}, run.Models...), "channel": schedule.Channels}
		if slices.Contains(uses[kind], name) {
			return conflict("the schedule %s uses %s", schedule.Name, name)
		}
	}
	return err
}

// Schedules manages the schedules, and queues their runs when they are due.
type Schedules struct {
	db       *sql.DB
	audit    *AuditTrail
	queue    *Queue
	channels *Channels
}

// List returns the schedules by name.
func (s *Schedules) List(ctx context.Context, actor Actor) ([]Schedule, error) {
	return read(ctx, s.audit, actor, Viewer, "schedule.list", func() ([]Schedule, error) { return allSchedules(ctx, s.db) })
}

// Get returns the schedule of a name.
func (s *Schedules) Get(ctx context.Context, actor Actor, name string) (Schedule, error) {
	return read(ctx, s.audit, actor, Viewer, "schedule.read", func() (Schedule, error) { return scheduleOf(ctx, s.db, name) })
}

// Save makes a schedule, or replaces the one of that name. Its next time counts from now.
func (s *Schedules) Save(ctx context.Context, actor Actor, schedule Schedule) (Schedule, error) {
	action := &auditedAction{actor: actor, least: Editor, name: "schedule.save", object: schedule.Name}
	return write(ctx, s.audit, action, func(tx *sql.Tx) (Schedule, error) {
		schedule.TimeZone = cmp.Or(strings.TrimSpace(schedule.TimeZone), "UTC")
		if err := cmp.Or(checkName(schedule.Name), checkLength("cron", schedule.Cron, maxLine), schedule.plan(now())); err != nil {
			return Schedule{}, err
		}
		if _, err := s.queue.checkRequest(ctx, tx, schedule.Run); err != nil {
			return Schedule{}, err
		}
		for _, name := range schedule.Channels {
			if _, err := s.channels.find(ctx, tx, name); err != nil {
				return Schedule{}, blame("channels", err)
			}
		}
		old, _ := scheduleOf(ctx, tx, schedule.Name) // a new one has no past
		schedule.LastRun, schedule.Skipped = old.LastRun, ""
		action.detail, action.changes = jsonOf(schedule), changesOf(old, schedule)
		return schedule, putSchedule(ctx, tx, schedule)
	})
}

// Delete leaves a run that it has queued.
func (s *Schedules) Delete(ctx context.Context, actor Actor, name string) error {
	action := &auditedAction{actor: actor, least: Editor, name: "schedule.delete", object: name}
	return s.audit.change(ctx, action, func(tx *sql.Tx) error {
		old, err := doc[Schedule](ctx, tx, notFound("schedule", name), `DELETE FROM schedules WHERE name = ? RETURNING doc`, name)
		action.changes = removalOf(old)
		return err
	})
}

// RunNow queues a schedule's run now, notices and all. Its next time stays.
func (s *Schedules) RunNow(ctx context.Context, actor Actor, name string) (Job, error) {
	defer s.queue.nudge()
	action := &auditedAction{actor: actor, least: Editor, name: "run.start", object: name}
	return write(ctx, s.audit, action, func(tx *sql.Tx) (Job, error) {
		schedule, err := scheduleOf(ctx, tx, name)
		if err != nil {
			return Job{}, err
		}
		return s.enqueue(ctx, tx, action, schedule)
	})
}

func (s *Schedules) enqueue(ctx context.Context, tx *sql.Tx, action *auditedAction, schedule Schedule) (Job, error) {
	if last, err := jobOrZero(ctx, tx, schedule.LastRun); err != nil {
		return Job{}, err
	} else if last.unfinished() {
		return Job{}, conflict("its last run, %s, is still %s", last.ID, last.State)
	}
	job, err := s.queue.enqueue(ctx, tx, action, schedule.Run, schedule.Name)
	if err != nil {
		return job, err
	}
	schedule.LastRun, schedule.Skipped = job.ID, ""
	return job, putSchedule(ctx, tx, schedule)
}

func (s Schedule) due(at time.Time) bool { return !s.Paused && !s.NextAt.After(at) }

func (s *Schedules) fireDue(ctx context.Context, at time.Time) error {
	all, err := allSchedules(ctx, s.db)
	for _, schedule := range all {
		if schedule.due(at) {
			err = errors.Join(err, transact(ctx, s.db, func(tx *sql.Tx) error { return s.fire(ctx, tx, schedule.Name, at) }))
		}
	}
	return err
}

// fire queues the run and moves the next time in one transaction, so that a crash neither loses nor doubles it.
func (s *Schedules) fire(ctx context.Context, tx *sql.Tx, name string, at time.Time) error {
	schedule, err := scheduleOf(ctx, tx, name)
	if err != nil || !schedule.due(at) {
		return err
	}
	was := schedule.NextAt
	if err := schedule.plan(at); err != nil {
		return err
	}
	action := &auditedAction{actor: Actor{Name: "schedule " + schedule.Name}, name: "run.start"}
	_, err = s.enqueue(ctx, tx, action, schedule)
	refusal, skipped := errors.AsType[*fault.Error](err)
	switch {
	case err == nil:
		return record(ctx, tx, action, Done)
	case !skipped:
		return err
	}
	schedule.Skipped = fmt.Sprintf("%s was skipped: %s", was.Format("2006-01-02 15:04 -07:00"), refusal.Message)
	action.name, action.object, action.detail = "schedule.skip", schedule.Name, schedule.Skipped
	return errors.Join(putSchedule(ctx, tx, schedule), record(ctx, tx, action, Done))
}
