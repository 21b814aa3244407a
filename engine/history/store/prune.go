package store

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"mcpe2e/engine/result"
)

// Retention says which runs stay. So do those that are running, and the newest complete one
// of each label on each suite and target, which may be a baseline.
type Retention struct {
	// Newest is how many runs stay whatever their age.
	Newest int
	// Since, where set, keeps the runs that started from then on.
	Since time.Time
	// Spared are the ids of further runs that stay.
	Spared []string
}

// Expired gives the ids of the runs that do not stay, oldest first. The last of each trend on a named target stays,
// or a target would look ready once its failing suite was forgotten.
func (s *Store) Expired(ctx context.Context, keep Retention) ([]string, error) {
	if err := s.noticeDeaths(ctx); err != nil {
		return nil, err
	}
	expired, err := Collect(ctx, s.DB, scanColumn[string], `
		SELECT id FROM runs WHERE status != ?1 AND (?3 OR started_at < ?4)
			AND seq NOT IN (SELECT seq FROM runs ORDER BY started_at DESC, seq DESC LIMIT ?5)
			AND seq NOT IN (SELECT seq FROM (
				SELECT seq, row_number() OVER (PARTITION BY label, series ORDER BY started_at DESC, seq DESC) AS age
				FROM runs WHERE label != '' AND status NOT IN (?1, ?2) AND total > 0) WHERE age = 1)
			AND seq NOT IN (SELECT seq FROM (
				SELECT seq, row_number() OVER (PARTITION BY series ORDER BY started_at DESC, seq DESC) AS age
				FROM runs WHERE target != '' AND status != ?1) WHERE age = 1)
		ORDER BY started_at, seq`, Running, result.Interrupted, keep.Since.IsZero(), keep.Since.UnixMilli(), keep.Newest)
	return slices.DeleteFunc(expired, func(id string) bool { return slices.Contains(keep.Spared, id) }), err
}

// Prune deletes runs, and gives their space back to the disk.
func (s *Store) Prune(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	list, err := json.Marshal(ids)
	if err != nil {
		return err
	}
	if _, err := s.DB.ExecContext(ctx, `DELETE FROM runs WHERE id IN (SELECT value FROM json_each(?))`, string(list)); err != nil {
		return err
	}
	_, err = s.DB.ExecContext(ctx, `VACUUM`)
	return err
}
