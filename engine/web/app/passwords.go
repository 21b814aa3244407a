package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"
	"golang.org/x/text/unicode/norm"

	"mcpe2e/engine/web/app/fault"
)

// MinPassword is the least length of a password, in characters.
const MinPassword = 12

// hashCost is the least that OWASP advises for argon2id.
var hashCost = &argon2id.Params{Memory: 19 << 10, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

// decoyHash makes an unknown account take as long to refuse as a known one.
var decoyHash = sync.OnceValue(func() string {
	hash, _ := argon2id.CreateHash(rand.Text(), hashCost) // it fails only if randomness does
	return hash
})

func (a *Accounts) hashPassword(ctx context.Context, password string) (string, error) {
	if length := utf8.RuneCountInString(password); length < MinPassword || length > maxLine {
		return "", invalid("password", "a password has %d to %d characters", MinPassword, maxLine)
	}
	if err := a.hashing.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer a.hashing.Release(1)
	return argon2id.CreateHash(norm.NFKC.String(password), hashCost)
}

// checkPassword counts towards the limits on attempts.
func (a *Accounts) checkPassword(ctx context.Context, address, email, password string) error {
	account := hashOf(email)
	quotas := []quota{{account + address, failuresOfAccountAtAddress}, {address, failuresAtAddress}, {account, failuresOfAccount}}
	if !a.attempts.take(time.Now(), quotas...) {
		return fault.TooMany.Errorf("too many failed attempts; try again in %.0f minutes", attemptWindow.Minutes())
	}
	hash, err := doc[string](ctx, a.db, nil, `SELECT json_quote(password) FROM users WHERE email = ?`, email)
	if err != nil {
		return err
	}
	if err := a.hashing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer a.hashing.Release(1)
	matches, err := argon2id.ComparePasswordAndHash(norm.NFKC.String(password), cmp.Or(hash, decoyHash()))
	if err != nil {
		return err
	}
	if !matches {
		return fault.Unauthenticated.Errorf("the email or the password is wrong")
	}
	a.attempts.refund(quotas...)
	return nil
}

// setPassword ends the user's sessions, voids their links, and forgets the wrong guesses at their earlier password.
func (a *Accounts) setPassword(ctx context.Context, tx *sql.Tx, email, hash string) error {
	a.attempts.forget(hashOf(email))
	if err := exec(ctx, tx, `UPDATE users SET password = ? WHERE email = ?`, hash, email); err != nil {
		return err
	}
	return exec(ctx, tx, `DELETE FROM passes WHERE email = ? AND kind != ?`, email, tokenPass)
}

// PasswordChange is a user's request for a new password.
type PasswordChange struct {
	Current  string `json:"current"`
	Password string `json:"password"`
}

// ChangePassword ends all of the actor's sessions, and returns a new one.
func (a *Accounts) ChangePassword(ctx context.Context, actor Actor, in PasswordChange) (_ Session, err error) {
	action := &auditedAction{actor: actor, least: Viewer, name: "user.password", object: actor.Email}
	if err := a.audit.Allow(ctx, actor, action.least, action.name, action.object); err != nil {
		return Session{}, err
	}
	var hash string
	if err = inPerson(actor); err == nil {
		err = a.checkPassword(ctx, actor.Address, actor.Email, in.Current)
	}
	if err == nil {
		hash, err = a.hashPassword(ctx, in.Password)
	} else if fault.Is(err, fault.Unauthenticated) {
		err = invalid("current", "the current password is wrong")
	}
	if err != nil {
		return Session{}, a.audit.Refuse(ctx, actor, action.name, action.object, err)
	}
	return write(ctx, a.audit, action, func(tx *sql.Tx) (Session, error) {
		user, err := userOf(ctx, tx, actor.Email)
		if err != nil {
			return Session{}, err
		}
		if err := a.setPassword(ctx, tx, user.Email, hash); err != nil {
			return Session{}, err
		}
		return openSession(ctx, tx, action, user)
	})
}
