package app

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"mcpe2e/engine/history/store"
	"mcpe2e/engine/result"
	"mcpe2e/engine/web/app/fault"
	"mcpe2e/engine/web/vault"
)

// secretStore is the registered things of every kind, with their credentials encrypted.
type secretStore struct {
	db    *sql.DB
	audit *AuditTrail
	vault vault.Vault
}

// registry stores one kind of thing that admins register. Shown is what users see of one, and Secret what is stored encrypted.
type registry[Shown, Secret any] struct {
	secretStore
	kind string
	// reader is the lowest role that may read them.
	reader Role
}

// List returns them all, by name.
func (r *registry[Shown, Secret]) List(ctx context.Context, actor Actor) ([]Shown, error) {
	return read(ctx, r.audit, actor, r.reader, r.kind+".list", func() ([]Shown, error) { return r.all(ctx, r.db) })
}

// Delete forgets one and its credentials, unless a schedule uses it. Runs that used it stay.
func (r *registry[Shown, Secret]) Delete(ctx context.Context, actor Actor, name string) error {
	action := &auditedAction{actor: actor, least: Admin, name: r.kind + ".delete", object: name}
	return r.audit.change(ctx, action, func(tx *sql.Tx) error {
		old, err := r.find(ctx, tx, name)
		if err != nil {
			return err
		}
		action.changes = removalOf(old)
		if err := checkUnscheduled(ctx, tx, r.kind, name); err != nil {
			return err
		}
		return exec(ctx, tx, `DELETE FROM registry WHERE kind = ? AND name = ?`, r.kind, name)
	})
}

func (r *registry[Shown, Secret]) all(ctx context.Context, q querier) ([]Shown, error) {
	return docs[Shown](ctx, q, `SELECT doc FROM registry WHERE kind = ? ORDER BY name`, r.kind)
}

// find returns the one of a name. Letter case matters, as it does in the history.
func (r *registry[Shown, Secret]) find(ctx context.Context, q querier, name string) (Shown, error) {
	return doc[Shown](ctx, q, notFound(r.kind, name), `SELECT doc FROM registry WHERE kind = ? AND name = ? COLLATE BINARY`, r.kind, name)
}

func (r *registry[Shown, Secret]) open(ctx context.Context, q querier, name string) (secret Secret, err error) {
	var sealed []byte
	switch err := q.QueryRowContext(ctx, `SELECT sealed FROM registry WHERE kind = ? AND name = ? COLLATE BINARY`, r.kind, name).Scan(&sealed); {
	case errors.Is(err, sql.ErrNoRows):
		return secret, notFound(r.kind, name)
	case err != nil:
		return secret, err
	case sealed == nil:
		return secret, conflict("the credentials of the %s %s were lost with their key; an admin must save it again", r.kind, name)
	}
	plain, err := r.vault.Open(r.kind+" "+name, sealed)
	if err == nil {
		err = json.Unmarshal(plain, &secret)
	}
	return secret, err
}

// earlier returns what is stored under a name, or zero values where nothing is.
func (r *registry[Shown, Secret]) earlier(ctx context.Context, tx *sql.Tx, name string) (shown Shown, secret Secret, err error) {
	if shown, err = r.find(ctx, tx, name); err == nil {
		secret, err = r.open(ctx, tx, name)
	}
	if _, absent := errors.AsType[*fault.Error](err); absent {
		err = nil
	}
	return shown, secret, err
}

// put seals within the transaction, so that no rotation of the key can come between.
func (r *registry[Shown, Secret]) put(ctx context.Context, tx *sql.Tx, name string, shown Shown, secret Secret) error {
	sealed, err := r.vault.Seal(r.kind+" "+name, []byte(jsonOf(secret)))
	if err != nil {
		return err
	}
	_, err = doc[Shown](ctx, tx, conflict("the name %s differs from another only in its case", name), `
		INSERT INTO registry (kind, name, doc, sealed) VALUES (?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET doc = excluded.doc, sealed = excluded.sealed WHERE name = excluded.name COLLATE BINARY RETURNING doc`,
		r.kind, name, jsonOf(shown), sealed)
	return err
}

// checkSecretKept refuses a form that would erase a stored secret by leaving it blank, since forms invite a blank.
// A program that sends none means none.
func checkSecretKept(actor Actor, field, stored, saved, advice string) error {
	if actor.Seen != nil && stored != "" && saved == "" {
		return invalid(field, "%s", advice)
	}
	return nil
}

// Keys manages the key that encrypts the registered credentials.
type Keys struct{ secretStore }

// sealedRow is the credentials of one registered thing, of whatever kind.
type sealedRow struct {
	kind, name string
	sealed     []byte
}

func (r sealedRow) owner() string { return r.kind + " " + r.name }

func sealedRows(ctx context.Context, q querier) ([]sealedRow, error) {
	scan := func(rows *sql.Rows, row *sealedRow) error { return rows.Scan(&row.kind, &row.name, &row.sealed) }
	return store.Collect(ctx, q, scan, `SELECT kind, name, sealed FROM registry WHERE sealed IS NOT NULL`)
}

// check verifies that the key opens every credential. It makes a key only where there is nothing that needs an older one.
func (k *Keys) check(ctx context.Context) error {
	rows, err := sealedRows(ctx, k.db)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if _, err := k.vault.Open(row.owner(), row.sealed); err != nil {
			return result.Failf(result.KindConfig, "the stored credentials cannot be read: %v", err).
				WithHint("give the right --key-file; if it is lost, mcpe2e serve rotate-key --forget drops them")
		}
	}
	return k.vault.Create()
}

// Rotate encrypts every credential under a new key, and drops the old one.
func (k *Keys) Rotate(ctx context.Context, actor Actor) error {
	action := &auditedAction{actor: actor, least: Admin, name: "key.rotate"}
	if err := k.audit.Allow(ctx, actor, action.least, action.name, ""); err != nil {
		return err
	}
	if err := k.check(ctx); err != nil {
		return err
	}
	return k.vault.Rotate(func() error {
		return k.audit.change(ctx, action, func(tx *sql.Tx) error { return k.reseal(ctx, tx) })
	})
}

func (k *Keys) reseal(ctx context.Context, tx *sql.Tx) error {
	rows, err := sealedRows(ctx, tx)
	if err != nil {
		return err
	}
	for _, row := range rows {
		plain, err := k.vault.Open(row.owner(), row.sealed)
		if err != nil {
			return err
		}
		if row.sealed, err = k.vault.Seal(row.owner(), plain); err != nil {
			return err
		}
		if err := exec(ctx, tx, `UPDATE registry SET sealed = ? WHERE kind = ? AND name = ?`, row.sealed, row.kind, row.name); err != nil {
			return err
		}
	}
	return nil
}

// ForgetCredentials drops those that the key does not open, and names their owners. It is for the command line alone.
func (k *Keys) ForgetCredentials(ctx context.Context) (owners []string, err error) {
	action := &auditedAction{actor: Operator, name: "key.forget"}
	err = k.audit.change(ctx, action, func(tx *sql.Tx) error {
		rows, err := sealedRows(ctx, tx)
		for _, row := range rows {
			if _, lost := k.vault.Open(row.owner(), row.sealed); lost != nil {
				owners = append(owners, row.owner())
				err = errors.Join(err, exec(ctx, tx, `UPDATE registry SET sealed = NULL WHERE kind = ? AND name = ?`, row.kind, row.name))
			}
		}
		action.detail = jsonOf(owners)
		return err
	})
	return owners, err
}
