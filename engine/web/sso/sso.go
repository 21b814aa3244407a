// Package sso signs users in through an OpenID Connect provider: the code flow, with PKCE and a nonce.
package sso

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/app/fault"
	"mcpe2e/engine/web/kernel"
)

// CallbackPath is the redirect URI to register with the provider, under the app's URL.
const CallbackPath = kernel.SingleSignOnPath + "/callback"

const (
	// attemptCookie ties a callback to the browser that set out.
	attemptCookie   = "mcpe2e_oidc"
	attemptLifetime = 10 * time.Minute
)

// Settings name a provider. With no Issuer there is none.
type Settings struct {
	Issuer, ClientID, ClientSecret string
	// TrustEmail takes an address as verified where the provider does not say either way.
	TrustEmail bool
}

type client struct {
	Settings
	// provider is found at first use, so that local accounts work while it is down.
	provider atomic.Pointer[oidc.Provider]
}

// Routes gives the way out to the provider and the way back.
func Routes(settings Settings) []kernel.Route {
	if settings.Issuer == "" {
		return nil
	}
	c := &client{Settings: settings}
	return []kernel.Route{
		{Method: http.MethodGet, Path: kernel.SingleSignOnPath, Handle: c.start},
		{Method: http.MethodGet, Path: CallbackPath, Handle: c.finish},
	}
}

func contextOf(call *kernel.Call) context.Context {
	return oidc.ClientContext(call.Context(), &http.Client{Timeout: 15 * time.Second})
}

func (c *client) config(call *kernel.Call) (*oauth2.Config, error) {
	if c.provider.Load() == nil {
		provider, err := oidc.NewProvider(contextOf(call), c.Issuer)
		if err != nil {
			slog.Error("finding the OIDC provider", "error", err)
			return nil, fault.Upstream.Errorf("the sign-in provider cannot be reached; the server's log says why")
		}
		c.provider.Store(provider)
	}
	return &oauth2.Config{
		ClientID: c.ClientID, ClientSecret: c.ClientSecret, Endpoint: c.provider.Load().Endpoint(),
		RedirectURL: call.App.Options().BaseURL + CallbackPath, Scopes: []string{oidc.ScopeOpenID, "email", "profile"},
	}, nil
}

func (c *client) start(call *kernel.Call) error {
	config, err := c.config(call)
	if err != nil {
		return err
	}
	state, nonce, verifier := rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	attempt := url.Values{"state": {state}, "nonce": {nonce}, "verifier": {verifier}, "next": {call.R.FormValue("next")}}
	call.SetCookie(attemptCookie, attempt.Encode(), attemptLifetime)
	http.Redirect(call.W, call.R, config.AuthCodeURL(state, oidc.Nonce(nonce), oauth2.S256ChallengeOption(verifier)), http.StatusSeeOther)
	return nil
}

func (c *client) finish(call *kernel.Call) error {
	attempt, _ := url.ParseQuery(call.Cookie(attemptCookie)) // a spoilt one has no state
	call.SetCookie(attemptCookie, "", -time.Second)
	identity, err := c.identify(call, attempt)
	if err != nil {
		refusal := fault.Forbidden.Errorf("single sign-on failed: %v", err)
		return call.App.Audit.Refuse(call.Context(), app.Actor{Address: call.Actor.Address}, "session.open", "", refusal)
	}
	session, err := call.App.Accounts.SignInAs(call.Context(), call.Actor, identity)
	if err != nil {
		return err
	}
	call.BeginSession(session)
	return call.Redirect(attempt.Get("next"))
}

type claims struct {
	Email string `json:"email"`
	Name  string `json:"name"`
	// Verified is a boolean, which some providers put in quotes.
	Verified verdict `json:"email_verified"`
}

type verdict string

func (v *verdict) UnmarshalJSON(text []byte) error {
	*v = verdict(strings.Trim(string(text), `"`))
	return nil
}

func (c *client) identify(call *kernel.Call, attempt url.Values) (identity app.Identity, err error) {
	query := call.R.URL.Query()
	if state := attempt.Get("state"); state == "" || state != query.Get("state") {
		return identity, errors.New("this browser did not start it, or took too long; try again")
	}
	if query.Has("error") {
		return identity, fmt.Errorf("the provider said: %s", cmp.Or(query.Get("error_description"), query.Get("error")))
	}
	config, err := c.config(call)
	if err != nil {
		return identity, err
	}
	ctx, provider := contextOf(call), c.provider.Load()
	token, err := config.Exchange(ctx, query.Get("code"), oauth2.VerifierOption(attempt.Get("verifier")))
	if err != nil {
		slog.Error("exchanging an OIDC code", "error", err)
		return identity, errors.New("the provider did not accept the code; the server's log says why")
	}
	raw, _ := token.Extra("id_token").(string)
	idToken, err := provider.Verifier(&oidc.Config{ClientID: c.ClientID}).Verify(ctx, raw)
	if err != nil {
		return identity, err
	}
	if idToken.Subject == "" || idToken.Nonce == "" || idToken.Nonce != attempt.Get("nonce") {
		return identity, errors.New("the ID token is not for this attempt")
	}
	var said claims
	if err := idToken.Claims(&said); err != nil {
		return identity, err
	}
	// In the code flow a provider may keep the address for its UserInfo endpoint.
	if said.Email == "" || said.Verified == "" {
		if info, err := provider.UserInfo(ctx, config.TokenSource(ctx, token)); err == nil && info.Subject == idToken.Subject {
			if err := info.Claims(&said); err != nil {
				return identity, err
			}
		}
	}
	verified := said.Email != "" && (said.Verified == "true" || said.Verified == "" && c.TrustEmail)
	return app.Identity{Issuer: idToken.Issuer, Subject: idToken.Subject, Email: said.Email, Name: said.Name, EmailVerified: verified}, nil
}
