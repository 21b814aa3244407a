package app

import (
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"mcpe2e/engine/history/store"
)

// DatabaseName is that of the web app's own database, which stands beside the history.
const DatabaseName = "web.db"

// A released migration never changes: add another.
//
//go:embed migrations/*.sql
var migrations embed.FS

// openDatabase waits for the disk at each commit, so that what was acknowledged outlasts a power cut.
func openDatabase(ctx context.Context, path string) (*sql.DB, error) {
	// Only its owner can read a new database: SQLite keeps the mode of an empty file.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_ = file.Close() // nothing was written
	} else if !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	settings := url.Values{"_txlock": {"immediate"}, "_pragma": {
		"busy_timeout(30000)", "journal_mode(WAL)", "synchronous(FULL)", "foreign_keys(ON)", "secure_delete(ON)",
	}}
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(filepath.ToSlash(path))+"?"+settings.Encode())
	if err != nil {
		return nil, err
	}
	if err := store.Migrate(ctx, db, migrations); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return db, nil
}

type querier = store.Querier

func transact(ctx context.Context, db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // it does nothing after Commit
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func exec(ctx context.Context, q querier, query string, args ...any) error {
	_, err := q.ExecContext(ctx, query, args...)
	return err
}

// docs reads a query whose one column is JSON.
func docs[T any](ctx context.Context, q querier, query string, args ...any) ([]T, error) {
	return store.Collect(ctx, q, func(rows *sql.Rows, value *T) error {
		var text []byte
		if err := rows.Scan(&text); err != nil {
			return err
		}
		return json.Unmarshal(text, value)
	}, query, args...)
}

// doc is docs for one row. With none it returns the zero value, and missing, which may be nil.
func doc[T any](ctx context.Context, q querier, missing error, query string, args ...any) (value T, err error) {
	found, err := docs[T](ctx, q, query, args...)
	if err != nil {
		return value, err
	}
	if len(found) == 0 {
		return value, missing
	}
	return found[0], nil
}

// jsonOf encodes a value of one of this package's types, which cannot fail.
func jsonOf[T any](value T) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// Page is a part of a list. A Limit of 0 means 50, and the most is 500.
type Page struct {
	Limit  int `json:"limit,omitempty"`
	Offset int `json:"offset,omitempty"`
}

func (p Page) size() int {
	if p.Limit <= 0 {
		return 50
	}
	return min(p.Limit, 500)
}
