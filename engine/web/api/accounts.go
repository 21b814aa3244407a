package api

import (
	"context"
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

// signIn returns the handler that begins the session which open returns.
func signIn[In any](open func(context.Context, app.Actor, In) (app.Session, error)) func(call, In) (Identity, error) {
	return func(c call, in In) (Identity, error) {
		session, err := open(c.Context(), c.Actor, in)
		if err == nil {
			c.BeginSession(session)
		}
		return identity(c), err
	}
}

func accountEndpoints(a *app.App) []*endpoint {
	return []*endpoint{
		on("POST /session", app.Nobody, "Sign in, for a cookie", signIn(a.Accounts.SignIn)),
		on("POST /welcome", app.Nobody, "Set a password by a one-time link, and sign in", signIn(a.Accounts.UseLink)),
		on("GET /session", app.Viewer, "Say who the caller is", func(c call, _ none) (Identity, error) {
			return identity(c), nil
		}),
		on("DELETE /session", app.Viewer, "Sign out", func(c call, _ none) (none, error) {
			return none{}, c.EndSession()
		}),
		on("PUT /password", app.Viewer, "Change your password, and end your other sessions", signIn(a.Accounts.ChangePassword)),
		on("GET /tokens", app.Viewer, "List your API tokens or, as an admin, everyone's", list(a.Accounts.Tokens)),
		on("POST /tokens", app.Viewer, "Make an API token, which is shown this once", withInput(a.Accounts.CreateToken)).answering(http.StatusCreated),
		on("DELETE /tokens/{id}", app.Viewer, "Revoke an API token", noContent("id", a.Accounts.RevokeToken)),
	}
}

func adminEndpoints(a *app.App) []*endpoint {
	return []*endpoint{
		on("GET /users", app.Admin, "List users", list(a.Accounts.Users)),
		on("POST /users", app.Admin, "Add a user, for a link that sets their password", withInput(a.Accounts.AddUser)).answering(http.StatusCreated),
		on("PUT /users/{email}", app.Admin, "Set a user's role and name, or disable them", func(c call, in app.UserInput) (app.User, error) {
			in.Email = c.R.PathValue("email")
			return c.App.Accounts.UpdateUser(c.Context(), c.Actor, in)
		}),
		on("POST /users/{email}/link", app.Admin, "Make a link that sets a user's password", withPath("email", a.Accounts.ResetLink)).answering(http.StatusCreated),
		on("GET /audit", app.Admin, "Search the audit trail, newest first", withInput(a.Audit.Search)),
		on("GET /audit.csv", app.Admin, "Export every entry that a search finds", func(c call, filter app.AuditFilter) (none, error) {
			attach(c, "mcpe2e-audit.csv", "text/csv; charset=utf-8")
			return none{}, c.App.Audit.Export(c.Context(), c.Actor, filter, false, c.W)
		}).writing("text/csv"),
		on("POST /key/rotation", app.Admin, "Encrypt every credential under a new key", func(c call, _ none) (none, error) {
			return none{}, c.App.Keys.Rotate(c.Context(), c.Actor)
		}),
	}
}
