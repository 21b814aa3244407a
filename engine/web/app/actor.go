package app

import (
	"context"
	"database/sql"
	"net/http"
	"slices"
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

// AtLeast says whether r may do what least may.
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

// Allow refuses an actor below a role, and records that.
func (a *App) Allow(ctx context.Context, actor Actor, least Role, action, object string) error {
	if actor.Role.AtLeast(least) {
		return nil
	}
	refusal := Errorf(http.StatusForbidden, "this needs the role %s, and yours is %s", least, actor.Role)
	if actor.Role == Nobody {
		refusal = Errorf(http.StatusUnauthorized, "sign in first")
	}
	return a.Refuse(ctx, actor, action, object, refusal)
}

// deed is something that an actor sets out to do, as the audit trail will have it.
type deed struct {
	actor          Actor
	least          Role
	action, object string
	// detail may be set as the work goes on.
	detail string
}

// change checks the role, then commits the work and its audit entry together. It records a failure too.
func (a *App) change(ctx context.Context, d *deed, work func(*sql.Tx) error) error {
	if err := a.Allow(ctx, d.actor, d.least, d.action, d.object); err != nil {
		return err
	}
	err := a.transact(ctx, func(tx *sql.Tx) error {
		if err := work(tx); err != nil {
			return err
		}
		return record(ctx, tx, d, Done)
	})
	if err != nil {
		return a.Refuse(ctx, d.actor, d.action, d.object, err)
	}
	return nil
}

// announce checks the role and records a deed that changes no data, before it is done.
func (a *App) announce(ctx context.Context, d *deed) error {
	return a.change(ctx, d, func(*sql.Tx) error { return nil })
}

// read runs a query for an actor of at least a role.
func read[T any](ctx context.Context, a *App, actor Actor, least Role, action string, query func() (T, error)) (value T, err error) {
	if err := a.Allow(ctx, actor, least, action, ""); err != nil {
		return value, err
	}
	return query()
}
