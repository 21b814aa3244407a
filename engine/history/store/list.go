package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"mcpe2e/engine/result"
)

// Entry is what a list shows of a run.
type Entry struct {
	result.TrendPoint
	Suite       string         `json:"suite"`
	Target      string         `json:"target,omitempty"`
	Environment string         `json:"environment,omitempty"`
	Dirty       bool           `json:"dirty,omitempty"`
	Seed        int64          `json:"seed"`
	DurationMs  float64        `json:"duration_ms"`
	Summary     result.Summary `json:"summary"`
	// Servers come without their tools.
	Servers []result.Server `json:"servers"`
	// Seq grows with each run that is saved. Series is equal for the runs of one trend.
	Seq    int64  `json:"-"`
	Series string `json:"-"`
}

// Filtered reports whether a run on a named target had filters or was a shard.
func (e Entry) Filtered() bool {
	return e.Target != "" && e.Series != seriesOf(&result.Header{Suite: e.Suite, Target: e.Target, Environment: e.Environment})
}

// Filter chooses runs. The zero value takes all.
type Filter struct {
	Label, Suite, Target string
	// Environment, where set, takes the runs of that environment, and after them those that have none.
	Environment *string
	// Server is the name, product, URL or command line of a server that answered in the run.
	Server string
	Status result.Status
	// Complete leaves out the runs that have not ended, were interrupted, or had no test.
	Complete bool
	// Limit is 0 for no limit.
	Limit, Offset int

	// precedes takes the runs before this one on its trend.
	precedes *result.Header
}

// clauses gives what follows FROM in a query of runs, newest first.
func (f Filter) clauses() (text string, args []any) {
	conditions := []string{"true"}
	where := func(applies bool, condition string, values ...any) {
		if applies {
			conditions, args = append(conditions, condition), append(args, values...)
		}
	}
	where(f.Label != "", "label = ?", f.Label)
	where(f.Suite != "", "suite = ?", f.Suite)
	where(f.Target != "", "target = ?", f.Target)
	where(f.Status != "", "status = ?", f.Status)
	where(f.Server != "", `EXISTS (SELECT 1 FROM json_each(servers) WHERE ? IN (value ->> 'name', value ->> 'product', value ->> 'target'))`, f.Server)
	where(f.Complete, "status NOT IN (?, ?) AND total > 0", Running, result.Interrupted)
	if run := f.precedes; run != nil {
		where(true, "series = ? AND started_at <= ? AND id != ?", seriesOf(run), run.StartedAt.UnixMilli(), run.ID)
	}
	order := "started_at DESC, seq DESC"
	if f.Environment != nil {
		where(true, "environment IN (?, '')", *f.Environment)
		order = "environment = '', " + order
	}
	return " WHERE " + strings.Join(conditions, " AND ") + " ORDER BY " + order + " LIMIT ? OFFSET ?", append(args, cmp.Or(f.Limit, -1), f.Offset)
}

// List gives runs, newest first.
func (s *Store) List(ctx context.Context, filter Filter) ([]Entry, error) {
	if err := s.noticeDeaths(ctx); err != nil {
		return nil, err
	}
	clauses, args := filter.clauses()
	return Collect(ctx, s.DB, scanEntry, `SELECT `+entryColumns+` FROM runs`+clauses, args...)
}

// Since returns, oldest first, the runs on named targets that were first saved after the one with a Seq, and those with some ids.
func (s *Store) Since(ctx context.Context, seq int64, ids []string) ([]Entry, error) {
	list, err := json.Marshal(ids)
	if err = errors.Join(err, s.noticeDeaths(ctx)); err != nil {
		return nil, err
	}
	return Collect(ctx, s.DB, scanEntry, `SELECT `+entryColumns+` FROM runs WHERE target != '' AND seq IN (
		SELECT seq FROM runs WHERE seq > ? UNION SELECT seq FROM runs WHERE id IN (SELECT value FROM json_each(?))) ORDER BY started_at, seq`, seq, string(list))
}

const entryColumns = `id, started_at, label, suite, target, git_commit, dirty, seed, status, duration_ms,
	total, passed, failed, errors, skipped, flaky, quarantined, pass_rate, score, p95_ms, servers, environment, seq, series`

func scanEntry(rows *sql.Rows, e *Entry) error {
	var startedAt int64
	var servers []byte
	counts := &e.Summary
	err := rows.Scan(&e.ID, &startedAt, &e.Label, &e.Suite, &e.Target, &e.Commit, &e.Dirty, &e.Seed, &e.Status, &e.DurationMs,
		&counts.Total, &counts.Passed, &counts.Failed, &counts.Errors, &counts.Skipped, &counts.Flaky, &counts.Quarantined,
		&e.PassRate, &e.Score, &e.P95Ms, &servers, &e.Environment, &e.Seq, &e.Series)
	if err != nil {
		return err
	}
	e.StartedAt = time.UnixMilli(startedAt).UTC()
	return json.Unmarshal(servers, &e.Servers)
}
