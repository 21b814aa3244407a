package wire_test

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"mcpe2e/engine/mcp/oauth"
	"mcpe2e/engine/mcp/oauth/oauthtest"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/mcp/wire/wiretest"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

var credentials = oauth.Config{Grant: oauth.ClientCredentials, ClientID: oauthtest.ClientID, ClientSecret: oauthtest.ClientSecret}

func behind(url string, config oauth.Config, policy host.Policy) wire.Server {
	return wire.Server{URL: url, OAuth: config, Keyring: oauth.NewKeyring(&result.Masker{}, host.NewGate(policy))}
}

func protect(t *testing.T, expiresIn int) *oauthtest.Site {
	t.Helper()
	return oauthtest.Protect(t, wiretest.Behaviour{Revision: wiretest.Modern}.Handler(), expiresIn)
}

func TestManyUsersShareOneRenewal(t *testing.T) {
	for config, grants := range map[*oauth.Config]map[string]int{
		&credentials:                     {"client_credentials": 2},
		{Grant: oauth.AuthorizationCode}: {"authorization_code": 1, "refresh_token": 1},
	} {
		site := protect(t, 3600)
		endpoint := newEndpoint(t, behind(site.URL, *config, host.AllowAll))
		clients := make([]*wire.Client, 200)
		for i := range clients {
			clients[i] = endpoint.NewClient(wire.Options{Load: true})
		}
		for range 2 {
			var calling sync.WaitGroup
			for _, client := range clients {
				calling.Go(func() {
					if err := callError(t, client, echoHi); err != nil {
						t.Error(err)
					}
				})
			}
			calling.Wait()
			site.Revoke()
		}
		for grant, want := range grants {
			if got := site.Grants(grant); got != want {
				t.Errorf("%d requests for %s, want %d", got, grant, want)
			}
		}
	}
}

func TestATokenIsRenewedBeforeTheServerRefusesIt(t *testing.T) {
	t.Parallel()
	site := protect(t, 1)
	client := newClient(t, behind(site.URL, credentials, host.AllowAll))
	mustCall(t, client, nil, echoHi)
	before := site.Grants("client_credentials")
	time.Sleep(time.Second)
	if mustCall(t, client, nil, echoHi); site.Grants("client_credentials") == before {
		t.Error("an expired token was sent")
	}
}

func TestScopesStepUpUnlessTheyAreGiven(t *testing.T) {
	site, privileged := protect(t, 3600), wire.ToolCall{Name: "echo", Arguments: []byte(`{"text":"privileged"}`)}
	mustCall(t, newClient(t, behind(site.URL, credentials, host.AllowAll)), nil, privileged)
	narrow := credentials
	narrow.Scopes = []string{"read"}
	wantFailure(t, callError(t, newClient(t, behind(site.URL, narrow, host.AllowAll)), privileged), result.KindAuth, "insufficient_scope")
}

func TestSignInFailures(t *testing.T) {
	site := protect(t, 3600)
	with := func(change func(*oauth.Config)) oauth.Config {
		config := credentials
		change(&config)
		return config
	}
	for mention, config := range map[string]oauth.Config{
		"invalid_grant":  with(func(c *oauth.Config) { c.ClientSecret = "wrong" }),
		"HTTP 401":       with(func(c *oauth.Config) { c.Scopes = []string{"other"} }),
		"issuers are":    with(func(c *oauth.Config) { c.Issuer = site.Issuer + "/other" }),
		"wants a person": {Grant: oauth.AuthorizationCode, Params: map[string]string{"prompt": "login"}},
	} {
		wantFailure(t, callError(t, newClient(t, behind(site.URL, config, host.AllowAll)), echoHi), result.KindAuth, mention)
	}
}

func TestTheGateSeesTheIssuer(t *testing.T) {
	site := protect(t, 3600)
	serverOnly := func(_ host.Action, target string) bool { return !strings.HasPrefix(target, site.Issuer+"/token") }
	wantFailure(t, callError(t, newClient(t, behind(site.URL, credentials, serverOnly)), echoHi), result.KindConfig, "may not connect to "+site.Issuer)
	if site.Grants("client_credentials") != 0 {
		t.Error("the issuer was reached")
	}
}

func TestCredentialsStayOnTheirOrigin(t *testing.T) {
	var leaks atomic.Int64
	elsewhere := wiretest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" || r.PostFormValue("client_secret") != "" {
			leaks.Add(1)
		}
		w.WriteHeader(http.StatusUnauthorized)
	}))
	redirect := http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect)
	site := oauthtest.Protect(t, redirect, 3600)
	wantFailure(t, callError(t, newClient(t, behind(site.URL, credentials, host.AllowAll)), echoHi), result.KindAuth, "HTTP 401")
	moved := credentials
	moved.TokenURL = wiretest.Serve(t, redirect).URL
	wantFailure(t, callError(t, newClient(t, behind(site.URL, moved, host.AllowAll)), echoHi), result.KindAuth, "another origin")
	if leaks.Load() != 0 {
		t.Error("another origin got credentials")
	}
}
