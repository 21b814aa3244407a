package app

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // for machines that have none

	"github.com/robfig/cron/v3"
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

// NextTimes gives the times of a cron expression that follow a moment, in its zone.
func NextTimes(expression, zone string, after time.Time, count int) ([]time.Time, error) {
	location, err := time.LoadLocation(zone)
	if err != nil || zone == "Local" {
		return nil, invalid("time_zone", "%q is no time zone; one is named like Europe/Berlin", zone)
	}
	if expression = strings.TrimSpace(expression); strings.Contains(expression, "TZ=") {
		return nil, invalid("cron", "give the time zone in its own field")
	}
	parsed, err := cron.ParseStandard(strings.ToLower(expression))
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

func checkUnscheduled(ctx context.Context, q querier, name string, needs func(Schedule) bool) error {
	all, err := allSchedules(ctx, q)
	for _, schedule := range all {
		if needs(schedule) {
			return conflict("the schedule %s uses %s", schedule.Name, name)
		}
	}
	return err
}

// Schedules lists them by name.
func (a *App) Schedules(ctx context.Context, actor Actor) ([]Schedule, error) {
	return read(ctx, a, actor, Viewer, "schedule.list", func() ([]Schedule, error) { return allSchedules(ctx, a.db) })
}

// Schedule gives one.
func (a *App) Schedule(ctx context.Context, actor Actor, name string) (Schedule, error) {
	return read(ctx, a, actor, Viewer, "schedule.read", func() (Schedule, error) { return scheduleOf(ctx, a.db, name) })
}

// SaveSchedule makes a schedule, or replaces the one of that name. Its next time counts from now.
func (a *App) SaveSchedule(ctx context.Context, actor Actor, s Schedule) (Schedule, error) {
	d := &deed{actor: actor, least: Editor, action: "schedule.save", object: s.Name}
	err := a.change(ctx, d, func(tx *sql.Tx) error {
		s.TimeZone = cmp.Or(strings.TrimSpace(s.TimeZone), "UTC")
		if err := cmp.Or(checkName(s.Name), checkLength("cron", s.Cron, maxLine), s.plan(now())); err != nil {
			return err
		}
		if _, err := a.checkRequest(ctx, tx, s.Run); err != nil {
			return err
		}
		for _, name := range s.Channels {
			if _, err := channels.get(ctx, tx, name); err != nil {
				return blame("channels", err)
			}
		}
		old, _ := scheduleOf(ctx, tx, s.Name) // a new one has no past
		s.LastRun, s.Skipped = old.LastRun, ""
		d.detail = jsonOf(s)
		return putSchedule(ctx, tx, s)
	})
	return s, err
}

// DeleteSchedule leaves a run that it has queued.
func (a *App) DeleteSchedule(ctx context.Context, actor Actor, name string) error {
	return a.change(ctx, &deed{actor: actor, least: Editor, action: "schedule.delete", object: name}, func(tx *sql.Tx) error {
		_, err := doc[Schedule](ctx, tx, notFound("schedule", name), `DELETE FROM schedules WHERE name = ? RETURNING doc`, name)
		return err
	})
}

// RunSchedule queues a schedule's run now, notices and all. Its next time stays.
func (a *App) RunSchedule(ctx context.Context, actor Actor, name string) (job Job, err error) {
	defer a.nudge()
	d := &deed{actor: actor, least: Editor, action: "run.start", object: name}
	err = a.change(ctx, d, func(tx *sql.Tx) error {
		schedule, err := scheduleOf(ctx, tx, name)
		if err == nil {
			job, err = a.enqueueSchedule(ctx, tx, d, schedule)
		}
		return err
	})
	return job, err
}

func (a *App) enqueueSchedule(ctx context.Context, tx *sql.Tx, d *deed, s Schedule) (Job, error) {
	if last, err := jobOrZero(ctx, tx, s.LastRun); err != nil {
		return Job{}, err
	} else if last.unfinished() {
		return Job{}, conflict("its last run, %s, is still %s", last.ID, last.State)
	}
	job, err := a.enqueue(ctx, tx, d, s.Run, s.Name)
	if err != nil {
		return job, err
	}
	s.LastRun, s.Skipped = job.ID, ""
	return job, putSchedule(ctx, tx, s)
}

func (s Schedule) due(at time.Time) bool { return !s.Paused && !s.NextAt.After(at) }

func (a *App) fireSchedules(ctx context.Context, at time.Time) error {
	all, err := allSchedules(ctx, a.db)
	for _, schedule := range all {
		if schedule.due(at) {
			err = errors.Join(err, a.transact(ctx, func(tx *sql.Tx) error { return a.fire(ctx, tx, schedule.Name, at) }))
		}
	}
	return err
}

// fire queues the run and moves the next time in one transaction, so that a crash neither loses nor doubles it.
func (a *App) fire(ctx context.Context, tx *sql.Tx, name string, at time.Time) error {
	s, err := scheduleOf(ctx, tx, name)
	if err != nil || !s.due(at) {
		return err
	}
	was := s.NextAt
	if err := s.plan(at); err != nil {
		return err
	}
	d := &deed{actor: Actor{Name: "schedule " + s.Name}, action: "run.start"}
	_, err = a.enqueueSchedule(ctx, tx, d, s)
	refusal, skipped := errors.AsType[*Error](err)
	switch {
	case err == nil:
		return record(ctx, tx, d, Done)
	case !skipped:
		return err
	}
	s.Skipped = fmt.Sprintf("%s was skipped: %s", was.Format("2006-01-02 15:04 -07:00"), refusal.Message)
	d.action, d.object, d.detail = "schedule.skip", s.Name, s.Skipped
	return errors.Join(putSchedule(ctx, tx, s), record(ctx, tx, d, Done))
}
