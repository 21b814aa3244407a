package store

import (
	"context"
	"database/sql"

	"mcpe2e/engine/result"
)

// Latest gives, newest first, the last run to end of each suite on each named target: of the runs
// with no filter, and of those with each filter.
func (s *Store) Latest(ctx context.Context) (whole, filtered []Entry, err error) {
	if err := s.noticeDeaths(ctx); err != nil {
		return nil, nil, err
	}
	newest, err := Collect(ctx, s.DB, func(rows *sql.Rows, row *[2]string) error { return rows.Scan(&row[0], &row[1]) }, `
		SELECT id, series FROM runs WHERE target != '' AND seq IN (
			SELECT (SELECT seq FROM runs WHERE series = known.series AND status != ? ORDER BY started_at DESC, seq DESC LIMIT 1)
			FROM (SELECT DISTINCT series FROM runs) AS known)
		ORDER BY started_at DESC, seq DESC`, Running)
	for _, row := range newest {
		entries, err := Collect(ctx, s.DB, scanEntry, `SELECT `+entryColumns+` FROM runs WHERE id = ?`, row[0])
		if err != nil {
			return nil, nil, err
		}
		for _, entry := range entries {
			if row[1] == seriesOf(&result.Header{Suite: entry.Suite, Target: entry.Target, Environment: entry.Environment}) {
				whole = append(whole, entry)
			} else {
				filtered = append(filtered, entry)
			}
		}
	}
	return whole, filtered, err
}
