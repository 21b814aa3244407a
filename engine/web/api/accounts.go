package api

import (
	"net/http"

	"mcpe2e/engine/web/app"
)

// Identity is who the caller is.
type Identity struct {
	app.Actor
	// CSRF goes in the header X-CSRF-Token of a session's requests.
	CSRF string `json:"csrf,omitempty"`
}

func identity(c call) Identity { return Identity{c.Actor, c.CSRF()} }

func begin(c call, session app.Session, err error) (Identity, error) {
	if err != nil {
		return Identity{}, err
	}
	c.BeginSession(session)
	return identity(c), nil
}

func accountEndpoints() []*endpoint {
	return []*endpoint{
		on("POST /session", app.Nobody, "Sign in, for a cookie", func(c call, in app.Login) (Identity, error) {
			session, err := c.App.SignIn(c.Context(), c.Actor, in)
			return begin(c, session, err)
		}),
		on("POST /welcome", app.Nobody, "Set a password by a one-time link, and sign in", func(c call, in app.Welcome) (Identity, error) {
			session, err := c.App.UseLink(c.Context(), c.Actor, in)
			return begin(c, session, err)
		}),
		on("GET /session", app.Viewer, "Say who the caller is", func(c call, _ none) (Identity, error) {
			return identity(c), nil
		}),
		on("DELETE /session", app.Viewer, "Sign out", func(c call, _ none) (none, error) {
			return none{}, c.EndSession()
		}),
		on("PUT /password", app.Viewer, "Change your password, and end your other sessions", func(c call, in app.PasswordChange) (Identity, error) {
			session, err := c.App.ChangePassword(c.Context(), c.Actor, in)
			return begin(c, session, err)
		}),
		on("GET /tokens", app.Viewer, "List your API tokens or, as an admin, everyone's", func(c call, _ none) ([]app.Token, error) {
			return c.App.Tokens(c.Context(), c.Actor)
		}),
		on("POST /tokens", app.Viewer, "Make an API token, which is shown this once", func(c call, in app.TokenInput) (app.Token, error) {
			return c.App.CreateToken(c.Context(), c.Actor, in)
		}).answering(http.StatusCreated),
		on("DELETE /tokens/{id}", app.Viewer, "Revoke an API token", func(c call, _ none) (none, error) {
			return none{}, c.App.RevokeToken(c.Context(), c.Actor, id(c))
		}),
	}
}

func adminEndpoints() []*endpoint {
	return []*endpoint{
		on("GET /users", app.Admin, "List users", func(c call, _ none) ([]app.User, error) {
			return c.App.Users(c.Context(), c.Actor)
		}),
		on("POST /users", app.Admin, "Add a user, for a link that sets their password", func(c call, in app.UserInput) (app.Link, error) {
			return c.App.AddUser(c.Context(), c.Actor, in)
		}).answering(http.StatusCreated),
		on("PUT /users/{email}", app.Admin, "Set a user's role and name, or disable them", func(c call, in app.UserInput) (app.User, error) {
			in.Email = c.R.PathValue("email")
			return c.App.UpdateUser(c.Context(), c.Actor, in)
		}),
		on("POST /users/{email}/link", app.Admin, "Make a link that sets a user's password", func(c call, _ none) (app.Link, error) {
			return c.App.ResetLink(c.Context(), c.Actor, c.R.PathValue("email"))
		}).answering(http.StatusCreated),
		on("GET /audit", app.Admin, "Search the audit trail, newest first", func(c call, filter app.AuditFilter) ([]app.AuditEntry, error) {
			return c.App.Audit(c.Context(), c.Actor, filter)
		}),
		on("GET /audit.csv", app.Admin, "Export every entry that a search finds", func(c call, filter app.AuditFilter) (none, error) {
			attach(c, "mcpe2e-audit.csv", "text/csv; charset=utf-8")
			return none{}, c.App.ExportAudit(c.Context(), c.Actor, filter, c.W)
		}).writing("text/csv"),
		on("POST /key/rotation", app.Admin, "Encrypt every credential under a new key", func(c call, _ none) (none, error) {
			return none{}, c.App.RotateKey(c.Context(), c.Actor)
		}),
	}
}
