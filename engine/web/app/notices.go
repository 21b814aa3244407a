package app

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"sync"
	"time"

	"mcpe2e/engine/history/notify"
	"mcpe2e/engine/history/store"
	"mcpe2e/engine/result"
	"mcpe2e/engine/web/app/fault"
)

// Notice is a change in the state of a suite on a target, which a schedule found.
type Notice struct {
	notify.Notice
	At       time.Time `json:"at"`
	Schedule string    `json:"schedule"`
	// Undelivered says what last went wrong on each channel that has not accepted it.
	Undelivered []string `json:"undelivered,omitempty"`
	// Pending names the channels that it is still to be sent to.
	Pending []string `json:"pending,omitempty"`
}

// Notices makes, keeps and delivers the notices of scheduled runs.
type Notices struct {
	db       *sql.DB
	audit    *AuditTrail
	assessor *Assessor
	channels *Channels
	baseURL  string
	// sending holds the names of the channels that an attempt is under way on.
	sending sync.Map
}

// List returns the notices, newest first.
func (n *Notices) List(ctx context.Context, actor Actor, page Page) ([]Notice, error) {
	return read(ctx, n.audit, actor, Viewer, "notice.list", func() ([]Notice, error) {
		// Notices of earlier releases hold their own list of what was not delivered.
		return docs[Notice](ctx, n.db, `
			SELECT json_insert(doc,
				'$.undelivered', json((SELECT json_group_array(error) FROM deliveries WHERE notice = seq AND error != '')),
				'$.pending', json((SELECT json_group_array(channel) FROM deliveries WHERE notice = seq AND next_at IS NOT NULL)))
			FROM notices ORDER BY seq DESC LIMIT ? OFFSET ?`, page.size(), page.Offset)
	})
}

// announced is the state of a suite on a target as its last scheduled run left it.
type announced struct {
	Trouble  trouble  `json:"trouble,omitempty"`
	Problems []string `json:"problems,omitempty"`
	// Run is that scheduled run.
	Run *result.RunRef `json:"run,omitempty"`
}

func announcedOf(standing Standing, run result.RunRef) announced {
	state := announced{Run: &run}
	if len(standing.troubles) > 0 {
		state.Trouble = gravest(standing.troubles).trouble
	}
	for _, troubled := range standing.troubles {
		state.Problems = append(state.Problems, troubled.problems...)
	}
	state.Problems = slices.Compact(slices.Sorted(slices.Values(state.Problems)))
	return state
}

// changeTo returns the event that a standing is news of, and the run that shows it. The event is "" where there is no news.
func (before announced) changeTo(standing Standing) (notify.Event, troubledRun) {
	if len(standing.troubles) == 0 {
		if before.Trouble == noTrouble {
			return "", troubledRun{}
		}
		return notify.Recovery, troubledRun{}
	}
	run := gravest(standing.troubles)
	switch graver := run.trouble.gravity() - before.Trouble.gravity(); {
	case graver > 0:
		return notify.Regression, run
	case graver < 0:
		return notify.Change, run
	}
	isNew := func(problem string) bool {
		_, known := slices.BinarySearch(before.Problems, problem)
		return !known
	}
	for _, run := range standing.troubles {
		if slices.ContainsFunc(run.problems, isNew) {
			return notify.Regression, run
		}
	}
	return "", troubledRun{}
}

// announce stores a notice and its deliveries, if a scheduled run finds the state of its suite changed.
// It shares the transaction that ends the job, so that a kill neither loses nor doubles the notice.
func (n *Notices) announce(ctx context.Context, tx *sql.Tx, job Job, run *result.Run) error {
	if job.Schedule == "" {
		return nil
	}
	place := placement{job.Request.Suite, job.Request.Target}
	standing, err := n.assessor.standingOf(ctx, tx, place)
	if fault.Is(err, fault.NotFound) { // the schedule and its target were deleted meanwhile
		return nil
	} else if err != nil {
		return err
	}
	before, err := n.lastAnnounced(ctx, tx, job)
	if err != nil {
		return err
	}
	event, cause := before.changeTo(standing)
	if event == notify.Recovery && job.Status != result.Passed {
		return nil // only a pass shows a recovery
	}
	if event != "" {
		if err := n.store(ctx, tx, n.noticeOf(event, job, run, standing, cause, before.Run)); err != nil {
			return err
		}
	}
	return exec(ctx, tx, `REPLACE INTO announced VALUES (?, ?, ?)`, place.suite, place.target, jsonOf(announcedOf(standing, run.Ref())))
}

// noticeOf describes a recovery by the job's run, and any other event by its cause.
func (n *Notices) noticeOf(event notify.Event, job Job, run *result.Run, standing Standing, cause troubledRun, since *result.RunRef) Notice {
	suite, target := job.Request.Suite, job.Request.Target
	notice := Notice{At: now(), Schedule: job.Schedule, Notice: notify.Notice{
		Format: result.Format, Event: event, Title: fmt.Sprintf("mcpe2e: %s in %s on %s", event, suite, target),
		Suite: suite, Target: target, Answer: string(standing.Answer), Reason: suite + " " + standing.Reason,
		Run: run.Ref(), Status: run.Status, Summary: run.Summary, Since: since, Regressions: []string{},
	}}
	if event != notify.Recovery {
		notice.Run, notice.Status, notice.Summary, notice.Regressions = cause.RunRef, cause.Status, cause.Summary, append([]string{}, cause.details...)
		notice.Since = cmp.Or(cause.since, since)
	}
	notice.URL = n.baseURL + "/runs/" + notice.Run.ID
	return notice
}

// lastAnnounced falls back on the scheduled run before a job, for data of a release that kept no state.
func (n *Notices) lastAnnounced(ctx context.Context, tx *sql.Tx, job Job) (announced, error) {
	request := job.Request
	before, err := doc[announced](ctx, tx, nil, `SELECT doc FROM announced WHERE suite = ? AND target = ?`, request.Suite, request.Target)
	if err != nil || before.Run != nil {
		return before, err
	}
	last, err := doc[Job](ctx, tx, nil, `
		SELECT doc FROM jobs WHERE state = ? AND id != ? AND doc ->> 'schedule' IS NOT NULL AND doc ->> 'stopped_by' IS NULL
			AND doc ->> '$.request.suite' = ? AND doc ->> '$.request.target' = ? ORDER BY seq DESC LIMIT 1`, Ended, job.ID, request.Suite, request.Target)
	if err != nil {
		return before, err
	}
	history := n.assessor.ledger.history
	run, err := loadIfSaved(ctx, history, last.ID)
	if run == nil {
		return before, err
	}
	baseline, err := baselineID(ctx, tx, request.Suite, request.Target)
	if err != nil {
		return before, err
	}
	entry := store.Entry{TrendPoint: result.TrendPoint{RunRef: run.Ref(), Status: run.Status}, Summary: run.Summary}
	standing, err := n.assessor.standingBy(ctx, tx, Target{}, &evidence{Entry: entry, job: last}, baseline)
	return announcedOf(standing, run.Ref()), err
}

// store queues a notice for the channels of its schedule, and of the other active schedules of its suite on its target.
func (n *Notices) store(ctx context.Context, tx *sql.Tx, notice Notice) error {
	seq, err := doc[int64](ctx, tx, nil, `INSERT INTO notices (doc) VALUES (?) RETURNING seq`, jsonOf(notice))
	if err != nil {
		return err
	}
	return exec(ctx, tx, `
		INSERT INTO deliveries (channel, notice, next_at)
		SELECT DISTINCT channel.value, ?1, 0 FROM schedules, json_each(doc, '$.channels') AS channel
		WHERE doc ->> '$.run.suite' = ?2 AND doc ->> '$.run.target' = ?3 AND (name = ?4 OR doc ->> 'paused' IS NOT 1)`,
		seq, notice.Suite, notice.Target, notice.Schedule)
}
