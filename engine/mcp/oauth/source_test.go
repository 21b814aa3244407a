package oauth

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

// intranet answers in memory for a server and the issuer that it names.
type intranet struct{ server, issuer string }

func (n intranet) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	w.Header().Set("Content-Type", "application/json")
	switch r.URL.Path {
	case "/.well-known/oauth-protected-resource":
		fmt.Fprintf(w, `{"resource":%q,"authorization_servers":[%q]}`, n.server, n.issuer)
	case "/.well-known/oauth-authorization-server":
		fmt.Fprintf(w, `{"issuer":"%s","token_endpoint":"%[1]s/token"}`, n.issuer)
	case "/token":
		fmt.Fprint(w, `{"access_token":"let-me-in","token_type":"Bearer"}`)
	default:
		w.WriteHeader(http.StatusUnauthorized)
	}
	return w.Result(), nil
}

func TestTheHintIsSafeToPaste(t *testing.T) {
	address, _ := url.Parse("https://user:password@mcp.test/mcp?a=1&b=2")
	const want = `sign in with: mcpe2e login 'https://mcp.test/mcp?a=1&b=2' --scope 'read,$(id);'\''x'`
	if got := (Server{URL: address}).LoginHint("read", "$(id);'x"); got != want {
		t.Errorf("got %s", got)
	}
}

// singleUse is a slow token endpoint that takes its refresh token once.
type singleUse struct{ uses atomic.Int64 }

func (u *singleUse) RoundTrip(*http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	w.Header().Set("Content-Type", "application/json")
	if u.uses.Add(1) > 1 {
		w.WriteHeader(http.StatusBadRequest)
	}
	time.Sleep(50 * time.Millisecond)
	fmt.Fprint(w, `{"access_token":"renewed","token_type":"Bearer"}`)
	return w.Result(), nil
}

// Each keyring stands for a process.
func TestProcessesShareTheRefreshOfALogin(t *testing.T) {
	t.Setenv("MCPE2E_HOME", t.TempDir())
	issuer := &singleUse{}
	server := Server{URL: &url.URL{Scheme: "https", Host: "mcp.test"}, Transport: issuer}
	open := func() *Source {
		source, err := NewKeyring(&result.Masker{}, host.NewGate(host.AllowAll)).Source(server, Config{Grant: StoredLogin})
		if err != nil {
			t.Fatal(err)
		}
		return source
	}
	expired := &access{TokenURL: "https://mcp.test/token", AccessToken: "expired", RefreshToken: "only-once", IssuedAt: time.Unix(1, 0), ExpiresAt: time.Unix(2, 0)}
	if err := writePrivately(loginFile(server), expired); err != nil {
		t.Fatal(err)
	}
	var processes sync.WaitGroup
	late := open()
	for _, source := range []*Source{open(), open(), open()} {
		processes.Go(func() {
			if token, err := source.Token(t.Context()); err != nil || token.Header != "Bearer renewed" {
				t.Errorf("got %v, %v", token, err)
			}
		})
	}
	processes.Wait()
	if _, err := Logout(server); err != nil {
		t.Fatal(err)
	}
	if _, err := late.Token(t.Context()); !strings.Contains(fmt.Sprint(err), "has been deleted") || issuer.uses.Load() != 1 {
		t.Errorf("after a logout: %v, and the refresh token was used %d times", err, issuer.uses.Load())
	}
}

func TestWhereAnIssuerMayLive(t *testing.T) {
	for _, c := range []struct {
		intranet
		named, want string
	}{
		{intranet{"https://mcp.test", "https://10.0.0.5"}, "", "Bearer let-me-in"},
		{intranet{"http://mcp.test", "http://keycloak.test:8080"}, "", "Bearer let-me-in"},
		{intranet{"https://mcp.test", "http://keycloak.test:8080"}, "http://keycloak.test:8080", "Bearer let-me-in"},
		{intranet{"https://mcp.test", "http://keycloak.test:8080"}, "", "give up TLS"},
		{intranet{"https://mcp.test", "http://localhost:8080"}, "", "give up TLS"},
		{intranet{"https://mcp.test", "file:///issuer"}, "", "not an http or https URL"},
	} {
		address, _ := url.Parse(c.server + "/mcp")
		config := Config{Grant: ClientCredentials, ClientID: "ci", ClientSecret: "open-sesame", Issuer: c.named}
		source, err := NewKeyring(&result.Masker{}, host.NewGate(host.AllowAll)).Source(Server{URL: address, Transport: c.intranet}, config)
		if err != nil {
			t.Fatal(err)
		}
		token, err := source.Token(t.Context())
		got := fmt.Sprint(err)
		if err == nil {
			got = token.Header
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%v: got %s, want %s", c.intranet, got, c.want)
		}
	}
}
