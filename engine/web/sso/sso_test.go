package sso_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"golang.org/x/oauth2"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/kernel"
	"mcpe2e/engine/web/sso"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type claims = map[string]any

// attempt is how the provider behaves in one sign-in.
type attempt struct {
	name string
	// claims replace those of a good ID token for ada@example.com, and nil removes one.
	claims, userInfo claims
	key              *rsa.PrivateKey
	// callback replaces parameters of the way back.
	callback url.Values
	next     string
	// want is in the last page.
	want string
}

// provider is an OpenID provider that signs everyone in at once, and checks the client's secret and PKCE.
type provider struct {
	url     string
	key     *rsa.PrivateKey
	attempt attempt
	asked   url.Values
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	answer := json.NewEncoder(w).Encode
	switch r.URL.Path {
	case "/.well-known/openid-configuration":
		_ = answer(claims{"issuer": p.url, "authorization_endpoint": p.url + "/authorize", "token_endpoint": p.url + "/token", "jwks_uri": p.url + "/keys", "userinfo_endpoint": p.url + "/me"})
	case "/keys":
		_ = answer(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: p.key.Public()}}})
	case "/me":
		_ = answer(p.attempt.userInfo)
	case "/authorize":
		p.asked = r.URL.Query()
		back := url.Values{"code": {"the-code"}, "state": p.asked["state"]}
		maps.Copy(back, p.attempt.callback)
		http.Redirect(w, r, p.asked.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
	case "/token":
		if _, secret, _ := r.BasicAuth(); secret != "shh" || r.FormValue("code") != "the-code" || oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) != p.asked.Get("code_challenge") {
			http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
			return
		}
		said := claims{"iss": p.url, "aud": "app", "sub": "1", "exp": time.Now().Add(time.Hour).Unix(), "nonce": p.asked.Get("nonce"), "email": "Ada@example.com", "email_verified": true}
		maps.Copy(said, p.attempt.claims)
		maps.DeleteFunc(said, func(_ string, value any) bool { return value == nil })
		key := p.key
		if p.attempt.key != nil {
			key = p.attempt.key
		}
		signed := must(must(jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: key}, nil)).Sign(must(json.Marshal(said))))
		_ = answer(claims{"access_token": "access", "token_type": "Bearer", "id_token": must(signed.CompactSerialize())})
	}
}

func signInAll(t *testing.T, newcomers app.Role, attempts []attempt) {
	p := &provider{key: must(rsa.GenerateKey(rand.Reader, 2048))}
	issuer, server := httptest.NewServer(p), httptest.NewUnstartedServer(nil)
	defer issuer.Close()
	p.url = issuer.URL
	a := must(app.Open(t.Context(), app.Options{Folder: t.TempDir(), BaseURL: "http://" + server.Listener.Addr().String(), NewcomerRole: newcomers}))
	defer a.Close()
	must(a.Accounts.AddUser(t.Context(), app.Operator, app.UserInput{Email: "ada@example.com", Role: app.Editor}))
	must(a.Accounts.AddUser(t.Context(), app.Operator, app.UserInput{Email: "gone@example.com", Role: app.Editor, Disabled: true}))
	whoami := kernel.Route{Method: http.MethodGet, Path: "/", Role: app.Viewer, Handle: func(c *kernel.Call) error {
		_, err := fmt.Fprint(c.W, c.Actor.Email, " as ", c.Actor.Role, " at ", c.R.URL.Path, ".")
		return err
	}}
	server.Config.Handler = must(kernel.New(kernel.Options{
		App: a, Routes: append(sso.Routes(sso.Settings{Issuer: p.url, ClientID: "app", ClientSecret: "shh"}), whoami),
		ErrorPage: func(c *kernel.Call, err *kernel.Error) { http.Error(c.W, err.Message, err.Status) },
	}))
	server.Start()
	defer server.Close()
	for _, p.attempt = range attempts {
		browser := &http.Client{Jar: must(cookiejar.New(nil))}
		response, err := browser.Get(server.URL + kernel.SingleSignOnPath + "?next=" + url.QueryEscape(p.attempt.next))
		if err != nil {
			t.Fatalf("%s: %v", p.attempt.name, err)
		}
		page := string(must(io.ReadAll(response.Body)))
		_ = response.Body.Close()
		signedIn := len(browser.Jar.Cookies(must(url.Parse(server.URL)))) > 0
		if !strings.Contains(page, p.attempt.want) || signedIn != strings.Contains(p.attempt.want, " as ") {
			t.Errorf("%s: got %q and a session %t, want %q", p.attempt.name, page, signedIn, p.attempt.want)
		}
	}
}

func TestSignInOfAddedUsers(t *testing.T) {
	const ada = "ada@example.com as editor at /."
	signInAll(t, app.Nobody, []attempt{
		{name: "unverified", claims: claims{"email_verified": false}, want: "no verified email"},
		{name: "not said to be verified", claims: claims{"email_verified": nil}, want: "no verified email"},
		{name: "another's user info", claims: claims{"email": nil}, userInfo: claims{"sub": "2", "email": "ada@example.com", "email_verified": true}, want: "no verified email"},
		{name: "address in user info", claims: claims{"email": nil, "email_verified": nil}, userInfo: claims{"sub": "1", "email": "ada@example.com", "email_verified": "true"}, want: ada},
		{name: "way back", next: "/runs?suite=a", want: "ada@example.com as editor at /runs."},
		{name: "way out", next: "//127.0.0.1:1/", want: ada},
		{name: "way out by backslash", next: `/\127.0.0.1:1/`, want: ada},
		{name: "new address", claims: claims{"email": "new@example.com"}, want: ada},
		{name: "address given to another", claims: claims{"sub": "2"}, want: "another identity"},
		{name: "stranger", claims: claims{"sub": "3", "email": "bob@example.com"}, want: "no account for bob@example.com here"},
		{name: "disabled", claims: claims{"sub": "4", "email": "gone@example.com"}, want: "disabled"},
		{name: "state", callback: url.Values{"state": {"other"}}, want: "did not start it"},
		{name: "code", callback: url.Values{"code": {"other"}}, want: "did not accept the code"},
		{name: "denied", callback: url.Values{"error": {"access_denied"}}, want: "access_denied"},
		{name: "nonce", claims: claims{"nonce": "other"}, want: "not for this attempt"},
		{name: "audience", claims: claims{"aud": "other"}, want: "audience"},
		{name: "issuer", claims: claims{"iss": "http://127.0.0.1:1"}, want: "different provider"},
		{name: "expired", claims: claims{"exp": 1}, want: "expired"},
		{name: "signature", key: must(rsa.GenerateKey(rand.Reader, 2048)), want: "signature"},
	})
}

func TestSignInOfNewcomers(t *testing.T) {
	signInAll(t, app.Viewer, []attempt{
		{name: "unverified", claims: claims{"email": "bob@example.com", "email_verified": false}, want: "no verified email"},
		{name: "verified", claims: claims{"email": "bob@example.com"}, want: "bob@example.com as viewer"},
	})
}
