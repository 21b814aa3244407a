package oauth

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"mcpe2e/engine/host"
	"mcpe2e/engine/result"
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
