package app

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"time"

	"mcpe2e/engine/web/app/fault"
)

const sessionLifetime = 12 * time.Hour

// passKind says what a secret is good for. Its secrets start with it, which lets scanners find a leaked one.
type passKind string

const (
	sessionPass passKind = "mcpe2e_session_"
	tokenPass   passKind = "mcpe2e_token_"
	linkPass    passKind = "mcpe2e_link_"
)

// validPass takes a hash, a kind and the time.
const validPass = `hash = ? AND kind = ? AND expires > ?`

func hashOf(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// issuePass returns a secret, and keeps only its hash.
func issuePass(ctx context.Context, tx *sql.Tx, kind passKind, email string, expires time.Time, doc string) (string, error) {
	if err := exec(ctx, tx, `DELETE FROM passes WHERE expires <= ?`, now().UnixMilli()); err != nil {
		return "", err
	}
	secret := string(kind) + rand.Text()
	return secret, exec(ctx, tx, `INSERT INTO passes (hash, kind, email, expires, doc) VALUES (?, ?, nullif(?, ''), ?, ?)`,
		hashOf(secret), kind, email, expires.UnixMilli(), doc)
}

// holder returns the enabled user that a secret belongs to, or the zero User.
func (a *Accounts) holder(ctx context.Context, kind passKind, secret string) (User, error) {
	return doc[User](ctx, a.db, nil, `SELECT users.doc FROM passes JOIN users USING (email) WHERE NOT users.doc ->> 'disabled' AND `+validPass,
		hashOf(secret), kind, now().UnixMilli())
}

// Session is a signed-in browser. Its Secret goes in a cookie.
type Session struct {
	Secret    string
	ExpiresAt time.Time
	User      User
}

// openSession makes the user the action's actor.
func openSession(ctx context.Context, tx *sql.Tx, action *auditedAction, user User) (session Session, err error) {
	if user.Disabled {
		return session, fault.Forbidden.Errorf("this account is disabled")
	}
	user.LastSignIn = now()
	if err := putUser(ctx, tx, user); err != nil {
		return session, err
	}
	action.actor, action.object = user.actorAt(action.actor.Address), user.Email
	session = Session{ExpiresAt: now().Add(sessionLifetime), User: user}
	session.Secret, err = issuePass(ctx, tx, sessionPass, user.Email, session.ExpiresAt, "{}")
	return session, err
}

// SessionActor returns the owner of a session, or nobody if it has ended.
func (a *Accounts) SessionActor(ctx context.Context, address, secret string) (Actor, error) {
	user, err := a.holder(ctx, sessionPass, secret)
	return user.actorAt(address), err
}

// Login is what a user types to sign in.
type Login struct {
	Email    string `json:"email"`
	Password string `json:"password"`
}

// SignIn opens a session for a local account.
func (a *Accounts) SignIn(ctx context.Context, visitor Actor, in Login) (session Session, err error) {
	action := &auditedAction{actor: Actor{Address: visitor.Address}, name: "session.open", detail: "password"}
	// Only a known account is named in the trail, since people type passwords in the wrong field.
	user, _ := userOf(ctx, a.db, in.Email)
	action.object = user.Email
	if err := a.checkPassword(ctx, visitor.Address, plainEmail(in.Email), in.Password); err != nil {
		return session, a.audit.Refuse(ctx, action.actor, action.name, action.object, err)
	}
	err = a.audit.change(ctx, action, func(tx *sql.Tx) error {
		if user, err = userOf(ctx, tx, in.Email); err == nil {
			session, err = openSession(ctx, tx, action, user)
		}
		return err
	})
	return session, err
}

// Identity is what an OIDC provider has vouched for.
type Identity struct {
	Issuer, Subject, Email, Name string
	EmailVerified                bool
}

// SignInAs opens a session for an identity. The first time, its verified email finds the account;
// from then on only its subject does, since a provider may give an address to someone else.
func (a *Accounts) SignInAs(ctx context.Context, visitor Actor, identity Identity) (Session, error) {
	action := &auditedAction{actor: Actor{Address: visitor.Address}, name: "session.open", object: plainEmail(identity.Email), detail: "single sign-on"}
	return write(ctx, a.audit, action, func(tx *sql.Tx) (Session, error) {
		subject := identity.Issuer + " " + identity.Subject
		user, err := doc[User](ctx, tx, nil, `SELECT doc FROM users WHERE subject = ?`, subject)
		if err == nil && user.Email == "" {
			action.detail += ", for the first time"
			user, err = a.adopt(ctx, tx, identity, subject)
		}
		if err != nil {
			return Session{}, err
		}
		return openSession(ctx, tx, action, user)
	})
}

func (a *Accounts) adopt(ctx context.Context, tx *sql.Tx, identity Identity, subject string) (User, error) {
	if !identity.EmailVerified {
		return User{}, fault.Forbidden.Errorf("the provider gave no verified email address")
	}
	user, err := userOf(ctx, tx, identity.Email)
	if err != nil {
		if a.newcomerRole == Nobody {
			return user, fault.Forbidden.Errorf("there is no account for %s here; ask an admin to add it", identity.Email)
		}
		if user, err = createUser(ctx, tx, UserInput{Email: identity.Email, Name: identity.Name, Role: a.newcomerRole}); err != nil {
			return user, err
		}
	}
	taken := fault.Forbidden.Errorf("the account %s belongs to another identity of the provider", user.Email)
	return doc[User](ctx, tx, taken, `UPDATE users SET subject = ?1 WHERE email = ?2 AND (subject IS NULL OR instr(subject, ?3) != 1) RETURNING doc`,
		subject, user.Email, identity.Issuer+" ")
}

// SignOut ends a session.
func (a *Accounts) SignOut(ctx context.Context, actor Actor, secret string) error {
	return a.audit.change(ctx, &auditedAction{actor: actor, least: Viewer, name: "session.close", object: actor.Email}, func(tx *sql.Tx) error {
		return exec(ctx, tx, `DELETE FROM passes WHERE hash = ? AND kind = ?`, hashOf(secret), sessionPass)
	})
}
