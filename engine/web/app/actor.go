package app

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"mcpe2e/engine/web/app/fault"
)

// Role says what a user may do. Each may do all that those before it may.
type Role string

// The roles.
const (
	// Nobody is anyone who has not signed in.
	Nobody Role = ""
	// Viewer reads targets, suites, runs and schedules.
	Viewer Role = "viewer"
	// Editor also writes suites and schedules, starts and stops runs, and tries calls.
	Editor Role = "editor"
	// Admin also registers targets, models and channels, manages users, and reads the audit trail.
	Admin Role = "admin"
)

// Roles lists those that a user can have, least first.
var Roles = []Role{Viewer, Editor, Admin}

// AtLeast reports whether r may do what least may.
func (r Role) AtLeast(least Role) bool { return slices.Index(Roles, r) >= slices.Index(Roles, least) }

func checkRole(role Role) error {
	if !slices.Contains(Roles, role) {
		return invalid("role", "a role is viewer, editor or admin")
	}
	return nil
}

// Actor is who makes a request. The zero value is nobody.
type Actor struct {
	Email string `json:"email"`
	Name  string `json:"name"`
	Role  Role   `json:"role"`
	// Token is the name of the API token in use, if one is.
	Token   string `json:"token,omitempty"`
	Address string `json:"-"`
	// Seen is the revision that the actor's form was drawn from. It is nil for a request that came from no form.
	Seen *Revision `json:"-"`
}

// Operator is whoever runs commands on the server's machine.
var Operator = Actor{Name: "command line", Role: Admin}

func (actor Actor) String() string {
	switch {
	case actor.Email != "":
		return actor.Email
	case actor.Name != "":
		return actor.Name
	}
	return "nobody"
}

// AuditTrail checks roles, and records in the audit trail what is done and what is refused.
type AuditTrail struct {
	db *sql.DB
	// refusals counts those of visitors who have not signed in, by address.
	refusals attempts
}

// Allow refuses an actor below a role, and records that.
func (t *AuditTrail) Allow(ctx context.Context, actor Actor, least Role, action, object string) error {
	if actor.Role.AtLeast(least) {
		return nil
	}
	refusal := fault.Forbidden.Errorf("this needs the role %s, and yours is %s", least, actor.Role)
	if actor.Role == Nobody {
		refusal = fault.Unauthenticated.Errorf("sign in first")
	}
	return t.Refuse(ctx, actor, action, object, refusal)
}

// auditedAction is something that an actor sets out to do, as the audit trail will record it.
type auditedAction struct {
	actor Actor
	least Role
	// name is such as "target.save". object and detail may be set as the work goes on.
	name, object, detail string
	// changes holds the earlier values of what it changed.
	changes []AuditChange
}

// change checks the role and that the actor's form is not stale, then commits the work and its audit entry together. It records a failure too.
func (t *AuditTrail) change(ctx context.Context, action *auditedAction, work func(*sql.Tx) error) error {
	if err := t.Allow(ctx, action.actor, action.least, action.name, action.object); err != nil {
		return err
	}
	err := transact(ctx, t.db, func(tx *sql.Tx) error {
		if err := checkSeen(ctx, tx, action); err != nil {
			return err
		}
		if err := work(tx); err != nil {
			return err
		}
		return record(ctx, tx, action, Done)
	})
	if err != nil {
		return t.Refuse(ctx, action.actor, action.name, action.object, err)
	}
	return nil
}

// write is change for work that has a result.
func write[T any](ctx context.Context, t *AuditTrail, action *auditedAction, work func(*sql.Tx) (T, error)) (value T, err error) {
	err = t.change(ctx, action, func(tx *sql.Tx) error {
		value, err = work(tx)
		return err
	})
	return value, err
}

// announce checks the role and records an action that changes no data, before it is done.
func (t *AuditTrail) announce(ctx context.Context, action *auditedAction) error {
	return t.change(ctx, action, func(*sql.Tx) error { return nil })
}

// attempt checks the role, then does an action on another server and records how it ended. The action is
// stored as begun first, so that the trail has it even if this process is killed meanwhile.
// The work returns what went wrong at the other server, or "".
func (t *AuditTrail) attempt(ctx context.Context, action *auditedAction, work func() (problem string, err error)) error {
	if err := t.Allow(ctx, action.actor, action.least, action.name, action.object); err != nil {
		return err
	}
	begun, err := doc[int64](ctx, t.db, nil,
		`INSERT INTO audit_begun (at, actor, via, address, action, object, detail) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING seq`, action.columns()...)
	if err != nil {
		return err
	}
	problem, err := work()
	if err != nil {
		problem = fault.Of(err).Message
	}
	outcome := Done
	if problem != "" {
		outcome, action.detail = Failed, strings.TrimPrefix(action.detail+": "+problem, ": ")
	}
	lasting := context.WithoutCancel(ctx)
	return cmp.Or(transact(lasting, t.db, func(tx *sql.Tx) error {
		return errors.Join(record(lasting, tx, action, outcome), exec(lasting, tx, `DELETE FROM audit_begun WHERE seq = ?`, begun))
	}), err)
}

// settleBegun records the attempts that an earlier process did not see to their end.
func (t *AuditTrail) settleBegun(ctx context.Context) error {
	return transact(ctx, t.db, func(tx *sql.Tx) error {
		return errors.Join(exec(ctx, tx, `
			INSERT INTO audit (at, actor, via, address, action, object, outcome, detail)
			SELECT at, actor, via, address, action, object, ?, concat_ws(': ', nullif(detail, ''), ?) FROM audit_begun ORDER BY seq`,
			Failed, "the server stopped before the outcome was known"), exec(ctx, tx, `DELETE FROM audit_begun`))
	})
}

// read runs a query for an actor of at least a role.
func read[T any](ctx context.Context, t *AuditTrail, actor Actor, least Role, action string, query func() (T, error)) (value T, err error) {
	if err := t.Allow(ctx, actor, least, action, ""); err != nil {
		return value, err
	}
	return query()
}
