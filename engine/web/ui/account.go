package ui

import (
	"net/url"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/app/fault"
	"mcpe2e/engine/web/kernel"
)

func accountRoutes(a *app.App) []kernel.Route {
	return []kernel.Route{
		get(kernel.SignInPath, app.Nobody, showSignIn),
		post(kernel.SignInPath, app.Nobody, signIn, showSignIn),
		get(app.LinkPath, app.Nobody, showWelcome),
		post(app.LinkPath, app.Nobody, welcome, showWelcome),
		post("/signout", app.Viewer, func(v *visit) error { return v.done(v.EndSession(), kernel.SignInPath, "") }, showAccount),
		get("/account", app.Viewer, showAccount),
		post("/account/password", app.Viewer, changePassword, showAccount),
		post("/account/tokens", app.Viewer, createToken, showAccount),
		post("/account/tokens/{name}/revoke", app.Viewer, onName(a.Accounts.RevokeToken, "/account", "The token is revoked."), showAccount),
	}
}

type signInPage struct {
	NeedsAdmin bool
	// HoldsForm is set if the way back leads to a form that was sent after its session ended.
	HoldsForm bool
	// SingleSignOn is the link to the provider, if there is one.
	SingleSignOn string
}

func showSignIn(v *visit) (err error) {
	var data signInPage
	if next, err := url.Parse(v.Form.Get("next")); err == nil {
		data.HoldsForm = next.Query().Has(kernel.SentParameter)
	}
	data.NeedsAdmin, err = v.App.Accounts.NeedsAdmin(v.Context())
	if v.App.Options().SingleSignOn {
		data.SingleSignOn = link(kernel.SingleSignOnPath, "next", v.Form.Get("next"))
	}
	return show(v, "signin", "Sign in", data, err)
}

func (v *visit) begin(session app.Session, err error, path, message string) error {
	if err == nil {
		v.BeginSession(session)
	}
	return v.done(err, path, message)
}

func signIn(v *visit) error {
	session, err := v.App.Accounts.SignIn(v.Context(), v.Actor, app.Login{Email: v.Form.Line("email"), Password: v.Form.Get("password")})
	return v.begin(session, err, v.Form.Get("next"), "")
}

func showWelcome(v *visit) error {
	owner, err := v.App.Accounts.LinkOwner(v.Context(), v.Form.Get("token"))
	return show(v, "welcome", "Welcome", owner, err)
}

func (v *visit) newPassword() (string, error) {
	if v.Form.Get("password") != v.Form.Get("repeated") {
		return "", fault.BadField("repeated", "the two passwords differ")
	}
	return v.Form.Get("password"), nil
}

func welcome(v *visit) error {
	password, err := v.newPassword()
	if err != nil {
		return err
	}
	session, err := v.App.Accounts.UseLink(v.Context(), v.Actor, app.Welcome{Token: v.Form.Get("token"), Email: v.Form.Line("email"), Name: v.Form.Line("name"), Password: password})
	return v.begin(session, err, "/", "")
}

type accountPage struct {
	Tokens []app.Token
	Roles  []string
	// Made is the token that this request made, with its secret.
	Made *app.Token
}

func showAccount(v *visit) error { return accountWith(v, nil) }

func accountWith(v *visit, made *app.Token) (err error) {
	data := accountPage{Made: made}
	v.showsSecret = made != nil
	data.Tokens, err = v.App.Accounts.Tokens(v.Context(), v.Actor)
	for _, role := range app.Roles {
		if v.Can(role) {
			data.Roles = append(data.Roles, string(role))
		}
	}
	return show(v, "account", "Your account", data, err)
}

func changePassword(v *visit) error {
	password, err := v.newPassword()
	if err != nil {
		return err
	}
	session, err := v.App.Accounts.ChangePassword(v.Context(), v.Actor, app.PasswordChange{Current: v.Form.Get("current"), Password: password})
	return v.begin(session, err, "/account", "Your password is changed, and your other sessions have ended.")
}

func createToken(v *visit) error {
	days, err := v.Form.Count("days")
	if err != nil {
		return err
	}
	token, err := v.App.Accounts.CreateToken(v.Context(), v.Actor, app.TokenInput{Name: v.Form.Line("name"), Role: app.Role(v.Form.Get("role")), Days: days})
	if err != nil {
		return err
	}
	clear(v.Form.Values)
	return accountWith(v, &token)
}
