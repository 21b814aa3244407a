package app

import (
	"context"
	"database/sql"
	"net/http"
	"time"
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

// Welcome is what the holder of a link fills in. Only the first admin gives an Email.
type Welcome struct {
	Token    string `json:"token"`
	Email    string `json:"email,omitempty"`
	Name     string `json:"name,omitempty"`
	Password string `json:"password"`
}

// newLink voids the earlier links of the same person.
func (a *App) newLink(ctx context.Context, tx *sql.Tx, email string) (Link, error) {
	link := Link{Email: email, ExpiresAt: now().Add(linkLifetime)}
	if err := exec(ctx, tx, `DELETE FROM passes WHERE kind = ? AND coalesce(email, '') = ?`, linkPass, email); err != nil {
		return link, err
	}
	secret, err := issuePass(ctx, tx, linkPass, email, link.ExpiresAt, "{}")
	link.URL = a.options.BaseURL + LinkPath + "?token=" + secret
	return link, err
}

// FirstAdminLink gives a link that makes an admin, as long as there is none.
func (a *App) FirstAdminLink(ctx context.Context) (link Link, err error) {
	err = a.change(ctx, &deed{actor: Operator, action: "user.link", detail: "for the first admin"}, func(tx *sql.Tx) error {
		if found, err := hasAdmin(ctx, tx); err != nil {
			return err
		} else if found {
			return conflict("there is an admin already")
		}
		link, err = a.newLink(ctx, tx, "")
		return err
	})
	return link, err
}

// ResetLink gives a link by which a user sets a new password.
func (a *App) ResetLink(ctx context.Context, actor Actor, email string) (link Link, err error) {
	err = a.change(ctx, &deed{actor: actor, least: Admin, action: "user.link", object: plainEmail(email)}, func(tx *sql.Tx) error {
		user, err := userOf(ctx, tx, email)
		if err == nil {
			link, err = a.newLink(ctx, tx, user.Email)
		}
		return err
	})
	return link, err
}

// RecoverAdmin makes or enables an account as an admin, and gives its link. It is for the command line alone.
func (a *App) RecoverAdmin(ctx context.Context, email string) (link Link, err error) {
	err = a.change(ctx, &deed{actor: Operator, action: "user.recover", object: plainEmail(email)}, func(tx *sql.Tx) error {
		user, err := userOf(ctx, tx, email)
		if err != nil {
			if user, err = createUser(ctx, tx, UserInput{Email: email, Role: Admin}); err != nil {
				return err
			}
		}
		user.Role, user.Disabled = Admin, false
		if err := putUser(ctx, tx, user); err != nil {
			return err
		}
		link, err = a.newLink(ctx, tx, user.Email)
		return err
	})
	return link, err
}

// LinkOwner gives the email that a link is for: "" for the first admin's. It does not use the link up.
func (a *App) LinkOwner(ctx context.Context, token string) (string, error) {
	return linkOwner(ctx, a.db, token)
}

func linkOwner(ctx context.Context, q querier, token string) (string, error) {
	spent := Errorf(http.StatusForbidden, "this link has been used or has expired; ask an admin for another")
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
func (a *App) UseLink(ctx context.Context, visitor Actor, in Welcome) (session Session, err error) {
	d := &deed{actor: Actor{Address: visitor.Address}, action: "user.welcome"}
	var hash string
	if _, err = linkOwner(ctx, a.db, in.Token); err == nil { // before the costly hash
		hash, err = a.hashPassword(ctx, in.Password)
	}
	if err != nil {
		return session, a.Refuse(ctx, d.actor, d.action, "", err)
	}
	err = a.change(ctx, d, func(tx *sql.Tx) error {
		user, err := welcomed(ctx, tx, in)
		if err != nil {
			return err
		}
		if err := exec(ctx, tx, `DELETE FROM passes WHERE hash = ?`, hashOf(in.Token)); err != nil {
			return err
		}
		if err := setPassword(ctx, tx, user.Email, hash); err != nil {
			return err
		}
		session, err = openSession(ctx, tx, d, user)
		return err
	})
	return session, err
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
