package app

import (
	"context"
	"database/sql"
	"fmt"
	"net/mail"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"
)

// Accounts manages the users, and the passwords, sessions, API tokens and one-time links that identify them.
type Accounts struct {
	db           *sql.DB
	audit        *AuditTrail
	baseURL      string
	newcomerRole Role
	// attempts limits the guessing of passwords, and hashing bounds how many are hashed at once.
	attempts attempts
	hashing  *semaphore.Weighted
}

// User is an account. It is never deleted, since the audit trail names it.
type User struct {
	Email      string    `json:"email"`
	Name       string    `json:"name"`
	Role       Role      `json:"role"`
	Disabled   bool      `json:"disabled"`
	CreatedAt  time.Time `json:"created_at"`
	LastSignIn time.Time `json:"last_sign_in,omitzero"`
}

// UserInput is what an admin says of a user.
type UserInput struct {
	Email    string `json:"email,omitempty"`
	Name     string `json:"name,omitempty"`
	Role     Role   `json:"role"`
	Disabled bool   `json:"disabled,omitempty"`
}

func (u User) actorAt(address string) Actor {
	return Actor{Email: u.Email, Name: u.Name, Role: u.Role, Address: address}
}

func plainEmail(email string) string { return strings.ToLower(strings.TrimSpace(email)) }

func userOf(ctx context.Context, q querier, email string) (User, error) {
	return doc[User](ctx, q, notFound("user", email), `SELECT doc FROM users WHERE email = ?`, plainEmail(email))
}

func putUser(ctx context.Context, q querier, user User) error {
	return exec(ctx, q, `INSERT INTO users (email, doc) VALUES (?, ?) ON CONFLICT DO UPDATE SET doc = excluded.doc`, user.Email, jsonOf(user))
}

func createUser(ctx context.Context, tx *sql.Tx, in UserInput) (User, error) {
	user := User{Email: plainEmail(in.Email), Name: strings.TrimSpace(in.Name), Role: in.Role, Disabled: in.Disabled, CreatedAt: now()}
	if parsed, err := mail.ParseAddress(user.Email); err != nil || parsed.Address != user.Email || len(user.Email) > maxLine {
		return user, invalid("email", "that is not an email address")
	}
	if err := in.check(); err != nil {
		return user, err
	}
	if _, err := userOf(ctx, tx, user.Email); err == nil {
		return user, conflict("%s has an account already", user.Email)
	}
	return user, putUser(ctx, tx, user)
}

func (in UserInput) check() error {
	if err := checkRole(in.Role); err != nil {
		return err
	}
	return checkLength("name", in.Name, maxLine)
}

func hasAdmin(ctx context.Context, q querier) (found bool, err error) {
	err = q.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM users WHERE doc ->> 'role' = ? AND NOT doc ->> 'disabled')`, Admin).Scan(&found)
	return found, err
}

// NeedsAdmin reports whether the first admin has yet to use their link.
func (a *Accounts) NeedsAdmin(ctx context.Context) (bool, error) {
	found, err := hasAdmin(ctx, a.db)
	return !found, err
}

// Users lists the accounts by email.
func (a *Accounts) Users(ctx context.Context, actor Actor) ([]User, error) {
	return read(ctx, a.audit, actor, Admin, "user.list", func() ([]User, error) {
		return docs[User](ctx, a.db, `SELECT doc FROM users ORDER BY email`)
	})
}

// AddUser makes an account, and returns the link by which its owner sets a password.
func (a *Accounts) AddUser(ctx context.Context, actor Actor, in UserInput) (Link, error) {
	return write(ctx, a.audit, &auditedAction{actor: actor, least: Admin, name: "user.add", object: plainEmail(in.Email), detail: string(in.Role)}, func(tx *sql.Tx) (Link, error) {
		user, err := createUser(ctx, tx, in)
		if err != nil {
			return Link{}, err
		}
		return a.newLink(ctx, tx, user.Email)
	})
}

// UpdateUser sets a user's role, whether they are disabled and, if given, their name. That holds
// from their next request on. The last admin stays one.
func (a *Accounts) UpdateUser(ctx context.Context, actor Actor, in UserInput) (user User, err error) {
	action := &auditedAction{actor: actor, least: Admin, name: "user.update", object: plainEmail(in.Email)}
	err = a.audit.change(ctx, action, func(tx *sql.Tx) error {
		if user, err = userOf(ctx, tx, in.Email); err != nil {
			return err
		}
		if err := in.check(); err != nil {
			return err
		}
		action.detail = fmt.Sprintf("role %s (was %s), disabled %t (was %t)", in.Role, user.Role, in.Disabled, user.Disabled)
		old := user
		user.Role, user.Disabled = in.Role, in.Disabled
		if name := strings.TrimSpace(in.Name); name != "" {
			user.Name = name
		}
		action.changes = changesOf(old, user)
		if err := putUser(ctx, tx, user); err != nil {
			return err
		}
		if found, err := hasAdmin(ctx, tx); err != nil {
			return err
		} else if !found {
			return conflict("that would leave no admin")
		}
		return exec(ctx, tx, `DELETE FROM passes WHERE email = ? AND ?`, user.Email, user.Disabled)
	})
	return user, err
}
