package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"net/http"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"
	"golang.org/x/text/unicode/norm"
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

func (a *App) hashPassword(ctx context.Context, password string) (string, error) {
	if length := utf8.RuneCountInString(password); length < MinPassword || length > maxLine {
		return "", invalid("password", "a password has %d to %d characters", MinPassword, maxLine)
	}
	leave, err := enter(ctx, a.hashing)
	if err != nil {
		return "", err
	}
	defer leave()
	return argon2id.CreateHash(norm.NFKC.String(password), hashCost)
}

// checkPassword counts towards the limits on attempts.
func (a *App) checkPassword(ctx context.Context, address, email, password string) error {
	account := hashOf(email)
	quotas := []quota{{account + address, failuresOfAccountAtAddress}, {address, failuresAtAddress}, {account, failuresOfAccount}}
	if !a.attempts.take(time.Now(), quotas...) {
		return Errorf(http.StatusTooManyRequests, "too many failed attempts; try again in %.0f minutes", attemptWindow.Minutes())
	}
	hash, err := doc[string](ctx, a.db, nil, `SELECT json_quote(password) FROM users WHERE email = ?`, email)
	if err != nil {
		return err
	}
	leave, err := enter(ctx, a.hashing)
	if err != nil {
		return err
	}
	defer leave()
	matches, err := argon2id.ComparePasswordAndHash(norm.NFKC.String(password), cmp.Or(hash, decoyHash()))
	if err != nil {
		return err
	}
	if !matches {
		return Errorf(http.StatusUnauthorized, "the email or the password is wrong")
	}
	a.attempts.refund(quotas...)
	return nil
}

// setPassword ends the user's sessions and voids their links.
func setPassword(ctx context.Context, tx *sql.Tx, email, hash string) error {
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

// ChangePassword ends all of the actor's sessions, and gives a new one.
func (a *App) ChangePassword(ctx context.Context, actor Actor, in PasswordChange) (session Session, err error) {
	d := &deed{actor: actor, least: Viewer, action: "user.password", object: actor.Email}
	if err := a.Allow(ctx, actor, d.least, d.action, d.object); err != nil {
		return session, err
	}
	var hash string
	if err = inPerson(actor); err == nil {
		err = a.checkPassword(ctx, actor.Address, actor.Email, in.Current)
	}
	if err == nil {
		hash, err = a.hashPassword(ctx, in.Password)
	} else if AsError(err).Status == http.StatusUnauthorized {
		err = invalid("current", "the current password is wrong")
	}
	if err != nil {
		return session, a.Refuse(ctx, actor, d.action, d.object, err)
	}
	err = a.change(ctx, d, func(tx *sql.Tx) error {
		user, err := userOf(ctx, tx, actor.Email)
		if err != nil {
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
