// Package store keeps the history of runs in SQLite. Any number of processes may use one store at once.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlitecodes "modernc.org/sqlite/lib"

	"mcpe2e/engine/system/host"
)

// FileName is that of the database within its folder.
const FileName = "history.db"

// patience is how long to wait for another process that is writing.
const patience = 10 * time.Second

// A released migration never changes: add another.
//
//go:embed migrations/*.sql
var migrations embed.FS

// Store is safe for concurrent use.
type Store struct {
	// DB has foreign keys on, and its transactions take the write lock at once.
	DB    *sql.DB
	locks string
}

// Open opens the store in a folder, making or upgrading it as needed.
func Open(ctx context.Context, folder string) (*Store, error) {
	s := &Store{locks: filepath.Join(folder, "locks")}
	if err := errors.Join(host.MakeStateFolder(folder), os.MkdirAll(s.locks, 0o700)); err != nil {
		return nil, err
	}
	path := filepath.Join(folder, FileName)
	settings := url.Values{"_txlock": {"immediate"}, "_pragma": {
		fmt.Sprintf("busy_timeout(%d)", patience.Milliseconds()), "journal_mode(WAL)", "synchronous(NORMAL)", "foreign_keys(ON)",
	}}
	var err error
	if s.DB, err = sql.Open("sqlite", "file:"+url.PathEscape(filepath.ToSlash(path))+"?"+settings.Encode()); err != nil {
		return nil, err
	}
	if err := s.migrate(ctx); err != nil {
		_ = s.DB.Close()
		if cause, ok := errors.AsType[*sqlite.Error](err); ok && cause.Code() == sqlitecodes.SQLITE_IOERR_SHMSIZE {
			err = fmt.Errorf("the disk may be full: %w", err)
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// migrate holds a lock of its own, since neither goose nor the switch to WAL waits for a rival.
func (s *Store) migrate(ctx context.Context) error {
	lock := flock.New(filepath.Join(s.locks, "migrations"))
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, err := lock.TryLockContext(waiting, 2*time.Millisecond); err != nil {
		return fmt.Errorf("taking its lock: %w", err)
	}
	defer lock.Close()
	return Migrate(ctx, s.DB, migrations)
}

// Migrate applies to a SQLite database the files of migrations/ that it lacks. It refuses one that is newer than they are.
func Migrate(ctx context.Context, db *sql.DB, migrations fs.FS) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	if err != nil {
		return err
	}
	found, known, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return err
	case found > known:
		return fmt.Errorf("a later mcpe2e made it: its version is %d, and this one knows %d", found, known)
	case found < known:
		_, err = provider.Up(ctx)
	}
	return err
}

// Close closes the database.
func (s *Store) Close() error { return s.DB.Close() }

// Querier is a database or a transaction.
type Querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// Collect reads every row of a query.
func Collect[T any](ctx context.Context, q Querier, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	values := []T{}
	for rows.Next() {
		var value T
		if err := scan(rows, &value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

func scanColumn[T any](rows *sql.Rows, value *T) error { return rows.Scan(value) }
