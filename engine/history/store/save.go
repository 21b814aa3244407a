package store

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"mcpe2e/engine/result"
)

// Running is the status of a saved run that has not ended, and whose process lives.
const Running result.Status = "running"

// Begin saves that a run has started. It shows as Running until Save or Delete, or until
// release or the death of this process make it Interrupted.
func (s *Store) Begin(ctx context.Context, header result.Header) (release func(), err error) {
	lock := s.lockOf(header.ID)
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	release = func() { discardLock(lock) }
	run := &result.Run{
		Format: result.Format, Header: header, Status: result.Interrupted, Reason: "the run stopped before its end",
		Servers: []result.Server{},
	}
	if err := s.write(ctx, run, Running); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// lockOf gives the lock that a run's process holds, and that the system frees however that ends.
func (s *Store) lockOf(id string) *flock.Flock {
	return flock.New(filepath.Join(s.locks, "run-"+hex.EncodeToString([]byte(id))))
}

func discardLock(lock *flock.Flock) {
	_ = lock.Close()
	_ = os.Remove(lock.Path()) // one that stays behind means nothing
}

// noticeDeaths marks as interrupted the runs whose processes are gone.
func (s *Store) noticeDeaths(ctx context.Context) error {
	running, err := Collect(ctx, s.DB, scanColumn[string], `SELECT id FROM runs WHERE status = ?`, Running)
	for _, id := range running {
		lock := s.lockOf(id)
		if free, _ := lock.TryRLock(); !free { // in doubt it still runs
			continue
		}
		// The run may have ended in good order since the query.
		_, failure := s.DB.ExecContext(ctx, `UPDATE runs SET status = ? WHERE id = ? AND status = ?`, result.Interrupted, id, Running)
		err = errors.Join(err, failure)
		discardLock(lock)
	}
	return err
}

// Save stores a run whole or not at all, in place of any with its id. Its secrets must be masked.
func (s *Store) Save(ctx context.Context, run *result.Run) error {
	return s.write(ctx, run, run.Status)
}

// Delete forgets a run.
func (s *Store) Delete(ctx context.Context, id string) error {
	_, err := s.DB.ExecContext(ctx, `DELETE FROM runs WHERE id = ?`, id)
	return err
}

// document is a row of the table documents.
type document struct{ head, failing, verdicts, tests []byte }

func (s *Store) documentOf(ctx context.Context, run *result.Run) (d document, err error) {
	failing, err := s.failingSince(ctx, run)
	if err != nil {
		return d, err
	}
	head := *run
	head.Tests = nil
	var errs [4]error
	d.head, errs[0] = pack(&head)
	d.failing, errs[1] = pack(failing...)
	d.verdicts, errs[2] = pack(verdictsOf(run)...)
	d.tests, errs[3] = pack(run.Tests...)
	return d, errors.Join(errs[:]...)
}

func (s *Store) write(ctx context.Context, run *result.Run, status result.Status) error {
	d, err := s.documentOf(ctx, run)
	if err != nil {
		return err
	}
	servers := make([]result.Server, len(run.Servers))
	for i, s := range run.Servers { // What they offer is only in the report.
		servers[i] = result.Server{Name: s.Name, Product: s.Product, Version: s.Version, Transport: s.Transport, Protocol: s.Protocol, Target: s.Target}
	}
	serversJSON, err := json.Marshal(servers)
	if err != nil {
		return err
	}
	point, counts := pointOf(run), run.Summary

	tx, err := s.DB.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // it does nothing after Commit
	// The names are written again, since they may hold a secret that was not known when the run began.
	var seq int64
	err = tx.QueryRowContext(ctx, `
		INSERT INTO runs (id, started_at, label, suite, target, series, git_commit, dirty, seed, status)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
		SET status = excluded.status, label = excluded.label, suite = excluded.suite, target = excluded.target, series = excluded.series
		RETURNING seq`,
		run.ID, run.StartedAt.UnixMilli(), run.Label, run.Suite, run.Target, seriesOf(&run.Header), run.Commit, run.Dirty, run.Seed, status).Scan(&seq)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		UPDATE runs SET duration_ms = ?, total = ?, passed = ?, failed = ?, errors = ?, skipped = ?, flaky = ?, quarantined = ?,
			pass_rate = ?, score = ?, p95_ms = ?, servers = ?, environment = ? WHERE seq = ?`,
		run.DurationMs, counts.Total, counts.Passed, counts.Failed, counts.Errors, counts.Skipped, counts.Flaky, counts.Quarantined,
		point.PassRate, point.Score, point.P95Ms, string(serversJSON), run.Environment, seq)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `REPLACE INTO documents (run, head, failing, verdicts, tests) VALUES (?, ?, ?, ?, ?)`,
		seq, d.head, d.failing, d.verdicts, d.tests)
	if err != nil {
		return err
	}
	return tx.Commit()
}
