package app

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"mcpe2e/engine/history/store"
	"mcpe2e/engine/result"
)

// shelf holds one kind of thing that admins register. Shown is what users see of one, and Secret
// what is stored encrypted.
type shelf[Shown, Secret any] string

func (s shelf[Shown, Secret]) list(ctx context.Context, q querier) ([]Shown, error) {
	return docs[Shown](ctx, q, `SELECT doc FROM registry WHERE kind = ? ORDER BY name`, string(s))
}

// get heeds the case of a name, as the history does.
func (s shelf[Shown, Secret]) get(ctx context.Context, q querier, name string) (Shown, error) {
	return doc[Shown](ctx, q, notFound(string(s), name), `SELECT doc FROM registry WHERE kind = ? AND name = ? COLLATE BINARY`, string(s), name)
}

func (s shelf[Shown, Secret]) open(ctx context.Context, a *App, q querier, name string) (secret Secret, err error) {
	var sealed []byte
	switch err := q.QueryRowContext(ctx, `SELECT sealed FROM registry WHERE kind = ? AND name = ? COLLATE BINARY`, string(s), name).Scan(&sealed); {
	case errors.Is(err, sql.ErrNoRows):
		return secret, notFound(string(s), name)
	case err != nil:
		return secret, err
	case sealed == nil:
		return secret, conflict("the credentials of the %s %s were lost with their key; an admin must save it again", s, name)
	}
	plain, err := a.vault.Open(string(s)+" "+name, sealed)
	if err == nil {
		err = json.Unmarshal(plain, &secret)
	}
	return secret, err
}

// earlier gives what is stored under a name, or zero values where nothing is.
func (s shelf[Shown, Secret]) earlier(ctx context.Context, a *App, tx *sql.Tx, name string) (shown Shown, secret Secret, err error) {
	if shown, err = s.get(ctx, tx, name); err == nil {
		secret, err = s.open(ctx, a, tx, name)
	}
	if _, absent := errors.AsType[*Error](err); absent {
		err = nil
	}
	return shown, secret, err
}

// put seals within the transaction, so that no rotation of the key can come between.
func (s shelf[Shown, Secret]) put(ctx context.Context, a *App, tx *sql.Tx, name string, shown Shown, secret Secret) error {
	sealed, err := a.vault.Seal(string(s)+" "+name, []byte(jsonOf(secret)))
	if err != nil {
		return err
	}
	_, err = doc[Shown](ctx, tx, conflict("the name %s differs from another only in its case", name), `
		INSERT INTO registry (kind, name, doc, sealed) VALUES (?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET doc = excluded.doc, sealed = excluded.sealed WHERE name = excluded.name COLLATE BINARY RETURNING doc`,
		string(s), name, jsonOf(shown), sealed)
	return err
}

// remove refuses what a schedule still needs.
func (s shelf[Shown, Secret]) remove(ctx context.Context, a *App, actor Actor, name string, needs func(Schedule) bool) error {
	return a.change(ctx, &deed{actor: actor, least: Admin, action: string(s) + ".delete", object: name}, func(tx *sql.Tx) error {
		if _, err := s.get(ctx, tx, name); err != nil {
			return err
		}
		if err := checkUnscheduled(ctx, tx, name, needs); err != nil {
			return err
		}
		return exec(ctx, tx, `DELETE FROM registry WHERE kind = ? AND name = ?`, string(s), name)
	})
}

// sealedRow is the credentials of one registered thing, of whatever kind.
type sealedRow struct {
	kind, name string
	sealed     []byte
}

func (r sealedRow) owner() string { return r.kind + " " + r.name }

func sealedRows(ctx context.Context, q querier) (all []sealedRow, err error) {
	rows, err := q.QueryContext(ctx, `SELECT kind, name, sealed FROM registry WHERE sealed IS NOT NULL`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var row sealedRow
		if err := rows.Scan(&row.kind, &row.name, &row.sealed); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// checkKey makes a key only where there is nothing that needs an older one.
func (a *App) checkKey(ctx context.Context) error {
	rows, err := sealedRows(ctx, a.db)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if _, err := a.vault.Open(row.owner(), row.sealed); err != nil {
			return result.Failf(result.KindConfig, "the stored credentials cannot be read: %v", err).
				WithHint("give the right --key-file; if it is lost, mcpe2e serve rotate-key --forget drops them")
		}
	}
	return a.vault.Create()
}

// RotateKey encrypts every credential under a new key, and drops the old one.
func (a *App) RotateKey(ctx context.Context, actor Actor) error {
	d := &deed{actor: actor, least: Admin, action: "key.rotate"}
	if err := a.Allow(ctx, actor, d.least, d.action, ""); err != nil {
		return err
	}
	if err := a.checkKey(ctx); err != nil {
		return err
	}
	return a.vault.Rotate(func() error {
		return a.change(ctx, d, func(tx *sql.Tx) error { return a.reseal(ctx, tx) })
	})
}

func (a *App) reseal(ctx context.Context, tx *sql.Tx) error {
	rows, err := sealedRows(ctx, tx)
	if err != nil {
		return err
	}
	for _, row := range rows {
		plain, err := a.vault.Open(row.owner(), row.sealed)
		if err != nil {
			return err
		}
		if row.sealed, err = a.vault.Seal(row.owner(), plain); err != nil {
			return err
		}
		if err := exec(ctx, tx, `UPDATE registry SET sealed = ? WHERE kind = ? AND name = ?`, row.sealed, row.kind, row.name); err != nil {
			return err
		}
	}
	return nil
}

// ForgetCredentials drops those that the key does not open, and names their owners. It is for the command line alone.
func (a *App) ForgetCredentials(ctx context.Context) (owners []string, err error) {
	d := &deed{actor: Operator, action: "key.forget"}
	err = a.change(ctx, d, func(tx *sql.Tx) error {
		rows, err := sealedRows(ctx, tx)
		for _, row := range rows {
			if _, lost := a.vault.Open(row.owner(), row.sealed); lost != nil {
				owners = append(owners, row.owner())
				err = errors.Join(err, exec(ctx, tx, `UPDATE registry SET sealed = NULL WHERE kind = ? AND name = ?`, row.kind, row.name))
			}
		}
		d.detail = jsonOf(owners)
		return err
	})
	return owners, err
}

// Backup copies both databases into a new folder, while the server runs. The key is not among them.
// It is for the command line alone.
func (a *App) Backup(ctx context.Context, folder string) error {
	if _, err := os.Lstat(folder); err == nil {
		return conflict("%s exists; a backup needs a new folder", folder)
	}
	if err := a.announce(ctx, &deed{actor: Operator, action: "backup", object: folder}); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(filepath.Clean(folder)), ".backup-*")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	// The history comes second, so that it has the run of every job that has ended.
	if err := exec(ctx, a.db, `VACUUM INTO ?`, filepath.Join(draft, DatabaseName)); err != nil {
		return err
	}
	if err := exec(ctx, a.history.DB, `VACUUM INTO ?`, filepath.Join(draft, store.FileName)); err != nil {
		return err
	}
	return os.Rename(draft, folder)
}
