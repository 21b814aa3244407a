package app

import (
	"context"
	"database/sql"
	"time"

	"mcpe2e/engine/web/app/fault"
)

// LinkPath is the page that a one-time link opens, with its secret in the parameter "token".
const LinkPath = "/welcome"

const linkLifetime = 72 * time.Hour

// Link lets its holder set a password, once.
type Link struct {
	// Email is whose it is, or "" for the first admin, who chooses.
	Email     string    `json:"email,omitempty"`
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Welcome is what the holder of a link fills in. Only the first admin fills in Email.
type Welcome struct {
	Token    string `json:"token"`
	Email    string `json:"email,omitempty"`
	Name     string `json:"name,omitempty"`
	Password string `json:"password"`
}

// newLink voids the earlier links of the same person.
func (a *Accounts) newLink(ctx context.Context, tx *sql.Tx, email string) (Link, error) {
	link := Link{Email: email, ExpiresAt: now().Add(linkLifetime)}
	if err := exec(ctx, tx, `DELETE FROM passes WHERE kind = ? AND coalesce(email, '') = ?`, linkPass, email); err != nil {
		return link, err
	}
	secret, err := issuePass(ctx, tx, linkPass, email, link.ExpiresAt, "{}")
	link.URL = a.baseURL + LinkPath + "?token=" + secret
	return link, err
}

// FirstAdminLink returns a link that makes an admin, as long as there is none.
func (a *Accounts) FirstAdminLink(ctx context.Context) (Link, error) {
	return write(ctx, a.audit, &auditedAction{actor: Operator, name: "user.link", detail: "for the first admin"}, func(tx *sql.Tx) (Link, error) {
		if found, err := hasAdmin(ctx, tx); err != nil {
			return Link{}, err
		} else if found {
			return Link{}, conflict("there is an admin already")
		}
		return a.newLink(ctx, tx, "")
	})
}

// ResetLink returns a link by which a user sets a new password.
func (a *Accounts) ResetLink(ctx context.Context, actor Actor, email string) (Link, error) {
	return write(ctx, a.audit, &auditedAction{actor: actor, least: Admin, name: "user.link", object: plainEmail(email)}, func(tx *sql.Tx) (Link, error) {
		user, err := userOf(ctx, tx, email)
		if err != nil {
			return Link{}, err
		}
		return a.newLink(ctx, tx, user.Email)
	})
}

// RecoverAdmin makes or enables an account as an admin, and returns its link. It is for the command line alone.
func (a *Accounts) RecoverAdmin(ctx context.Context, email string) (Link, error) {
	return write(ctx, a.audit, &auditedAction{actor: Operator, name: "user.recover", object: plainEmail(email)}, func(tx *sql.Tx) (Link, error) {
		user, err := userOf(ctx, tx, email)
		if err != nil {
			if user, err = createUser(ctx, tx, UserInput{Email: email, Role: Admin}); err != nil {
				return Link{}, err
			}
		}
		user.Role, user.Disabled = Admin, false
		if err := putUser(ctx, tx, user); err != nil {
			return Link{}, err
		}
		return a.newLink(ctx, tx, user.Email)
	})
}

// LinkOwner returns the email that a link is for: "" for the first admin's. It does not use the link up.
func (a *Accounts) LinkOwner(ctx context.Context, token string) (string, error) {
	return linkOwner(ctx, a.db, token)
}

func linkOwner(ctx context.Context, q querier, token string) (string, error) {
	spent := fault.Forbidden.Errorf("this link has been used or has expired; ask an admin for another")
	email, err := doc[string](ctx, q, spent, `SELECT json_quote(email) FROM passes WHERE `+validPass, hashOf(token), linkPass, now().UnixMilli())
	if err != nil || email != "" {
		return email, err
	}
	found, err := hasAdmin(ctx, q)
	if err == nil && found {
		return "", spent
	}
	return "", err
}

// UseLink sets a password, ends that user's sessions, and signs them in.
func (a *Accounts) UseLink(ctx context.Context, visitor Actor, in Welcome) (_ Session, err error) {
	action := &auditedAction{actor: Actor{Address: visitor.Address}, name: "user.welcome"}
	var hash string
	if _, err = linkOwner(ctx, a.db, in.Token); err == nil { // before the costly hash
		hash, err = a.hashPassword(ctx, in.Password)
	}
	if err != nil {
		return Session{}, a.audit.Refuse(ctx, action.actor, action.name, "", err)
	}
	return write(ctx, a.audit, action, func(tx *sql.Tx) (Session, error) {
		user, err := welcomed(ctx, tx, in)
		if err != nil {
			return Session{}, err
		}
		if err := exec(ctx, tx, `DELETE FROM passes WHERE hash = ?`, hashOf(in.Token)); err != nil {
			return Session{}, err
		}
		if err := a.setPassword(ctx, tx, user.Email, hash); err != nil {
			return Session{}, err
		}
		return openSession(ctx, tx, action, user)
	})
}

func welcomed(ctx context.Context, tx *sql.Tx, in Welcome) (User, error) {
	email, err := linkOwner(ctx, tx, in.Token)
	if err != nil {
		return User{}, err
	}
	if email == "" {
		return createUser(ctx, tx, UserInput{Email: in.Email, Name: in.Name, Role: Admin})
	}
	user, err := userOf(ctx, tx, email)
	if err != nil || in.Name == "" {
		return user, err
	}
	user.Name = in.Name
	return user, checkLength("name", in.Name, maxLine)
}
