package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"mcpe2e/engine/web/app/fault"
)

// The lifetimes of a token, in days.
const (
	defaultTokenDays = 90
	maxTokenDays     = 730
)

// Token is an API token. It never does more than its owner may at the time.
type Token struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Owner     string    `json:"owner"`
	Role      Role      `json:"role"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
	// Secret is set only in the answer that made it.
	Secret string `json:"secret,omitempty"`
}

// TokenInput asks for a token. Role defaults to the actor's, and Days to 90.
type TokenInput struct {
	Name string `json:"name"`
	Role Role   `json:"role,omitempty"`
	Days int    `json:"days,omitempty"`
}

func newID() string { return strings.ToLower(rand.Text()[:12]) }

// inPerson keeps a token from outliving itself.
func inPerson(actor Actor) error {
	if actor.Token != "" {
		return fault.Forbidden.Errorf("an API token cannot do this; sign in")
	}
	return nil
}

// CreateToken makes a token of the actor's.
func (a *Accounts) CreateToken(ctx context.Context, actor Actor, in TokenInput) (Token, error) {
	days := cmp.Or(in.Days, defaultTokenDays)
	token := Token{ID: newID(), Name: strings.TrimSpace(in.Name), Owner: actor.Email, Role: cmp.Or(in.Role, actor.Role), CreatedAt: now(), ExpiresAt: now().AddDate(0, 0, days)}
	err := a.audit.change(ctx, &auditedAction{actor: actor, least: Viewer, name: "token.create", object: token.ID, detail: fmt.Sprintf("%s: %s for %d days", token.Name, token.Role, days)}, func(tx *sql.Tx) (err error) {
		switch err := cmp.Or(inPerson(actor), checkRole(token.Role), checkLength("name", token.Name, maxLine)); {
		case err != nil:
			return err
		case token.Name == "":
			return invalid("name", "a token needs a name")
		case days < 1 || days > maxTokenDays:
			return invalid("days", "a token lasts 1 to %d days", maxTokenDays)
		case !actor.Role.AtLeast(token.Role):
			return fault.Forbidden.Errorf("a token's role cannot be above your own")
		}
		token.Secret, err = issuePass(ctx, tx, tokenPass, actor.Email, token.ExpiresAt, jsonOf(token))
		return err
	})
	return token, err
}

// Tokens lists the actor's tokens or, for an admin, everyone's.
func (a *Accounts) Tokens(ctx context.Context, actor Actor) ([]Token, error) {
	return read(ctx, a.audit, actor, Viewer, "token.list", func() ([]Token, error) {
		return docs[Token](ctx, a.db, `SELECT doc FROM passes WHERE kind = ? AND expires > ? AND (email = ? OR ?) ORDER BY rowid`,
			tokenPass, now().UnixMilli(), actor.Email, actor.Role == Admin)
	})
}

// RevokeToken ends one of those that Tokens lists.
func (a *Accounts) RevokeToken(ctx context.Context, actor Actor, id string) error {
	action := &auditedAction{actor: actor, least: Viewer, name: "token.revoke", object: id}
	return a.audit.change(ctx, action, func(tx *sql.Tx) error {
		token, err := doc[Token](ctx, tx, notFound("token", id), `DELETE FROM passes WHERE kind = ? AND doc ->> 'id' = ? AND (email = ? OR ?) RETURNING doc`,
			tokenPass, id, actor.Email, actor.Role == Admin)
		if err == nil && actor.Token != "" && !actor.Role.AtLeast(token.Role) {
			return fault.Forbidden.Errorf("an API token cannot revoke one of a higher role")
		}
		action.detail = token.Name + " of " + token.Owner
		return err
	})
}

// TokenActor returns the owner of a token, or nobody if it is unknown or has ended.
func (a *Accounts) TokenActor(ctx context.Context, address, secret string) (Actor, error) {
	user, err := a.holder(ctx, tokenPass, secret)
	if err != nil || user.Email == "" {
		return Actor{Address: address}, err
	}
	token, err := doc[Token](ctx, a.db, nil, `SELECT doc FROM passes WHERE hash = ?`, hashOf(secret))
	actor := user.actorAt(address)
	if actor.Token = token.Name; actor.Role.AtLeast(token.Role) {
		actor.Role = token.Role
	}
	return actor, err
}
