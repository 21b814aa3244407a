package probe_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"mcpe2e/engine/mcp/demo"
	"mcpe2e/engine/mcp/oauth/oauthtest"
)

const withToken = `, headers = {"Authorization": "Bearer let-me-in"}`

// guarded lets refuse answer each request that lacks a header.
func guarded(name, value string, refuse http.HandlerFunc, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(name) == value {
			next.ServeHTTP(w, r)
		} else {
			refuse(w, r)
		}
	})
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func TestAuthorizationOfWholeServers(t *testing.T) {
	t.Parallel()
	flawed := func(flaw oauthtest.Flaw) http.Handler { return oauthtest.Flawed(flaw, &server{}) }
	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	t.Cleanup(hangsUp.Close)
	for _, c := range []struct {
		name           string
		handler        http.Handler
		path, settings string
		// want has the verdicts of credentials, where that runs, missing_token, wrong_token, resource_metadata and issuer_metadata.
		want string
	}{
		{"open", &server{}, "/mcp", "", "skipped skipped skipped skipped"},
		{"open, and given a token", &server{}, "/mcp", withToken, "skipped skipped skipped skipped"},
		{"only the well-known address", flawed(oauthtest.OnlyWellKnown), "/mcp", withToken, "passed passed passed passed"},
		{"metadata at the root", flawed(oauthtest.RootMetadata), "/mcp", withToken, "passed passed passed passed"},
		{"OpenID Connect", flawed(oauthtest.OpenID), "/mcp", withToken, "passed passed passed passed"},
		{"signed in by OAuth", flawed(oauthtest.NoFlaw), "/mcp", `, oauth = {"grant": "authorization_code"}`, "passed passed passed passed"},
		{"no credentials", flawed(oauthtest.NoFlaw), "/mcp", "", "fails passed passed passed passed"},
		{"no credentials, and a flaw", flawed(oauthtest.OtherResource), "/mcp", "", "fails passed passed fails passed"},
		{"behind a gateway", guarded("X-Gateway-Secret", "let-me-by", status(403), flawed(oauthtest.NoFlaw)), "/mcp",
			`, headers = {"Authorization": "Bearer let-me-in", "X-Gateway-Secret": "let-me-by"}`, "passed passed passed passed"},
		{"a key in a header of its own", guarded("X-Api-Key", "let-me-in", status(403), &server{}), "/mcp", `, headers = {"x-api-key": "let-me-in"}`, "warns warns warns skipped"},
		{"a key, and JSON at every path", guarded("Authorization", "Bearer let-me-in", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, `{"jsonrpc":"2.0","id":1,"error":{"code":-32001,"message":"no key"}}`)
		}, &server{}), "/mcp", withToken, "warns warns warns skipped"},
		{"a limit on strangers", guarded("Authorization", "Bearer let-me-in", status(429), &server{}), "/mcp", withToken, "skipped skipped skipped skipped"},
		{"metadata out of reach", guarded("Authorization", "Bearer let-me-in", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("WWW-Authenticate", fmt.Sprintf("Bearer resource_metadata=%q", hangsUp.URL))
			w.WriteHeader(http.StatusUnauthorized)
		}, &server{}), "/mcp", withToken, "passed passed warns skipped"},
		{"HTTP+SSE that guards only its stream", guarded("Authorization", "Bearer let-me-in", func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(map[string]int{http.MethodGet: 401, http.MethodPost: 404}[r.Method])
		}, demo.Handler()), "/sse", withToken, "passed passed warns skipped"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			web := httptest.NewServer(c.handler)
			t.Cleanup(web.Close)
			script := fmt.Sprintf("load('@std/conformance.star', 'suite')\nsuite(mcp.server(%q%s))", web.URL+c.path, c.settings)
			var words, details []string
			for _, test := range runScript(t, script, "::(credentials|(missing|wrong)_token|(resource|issuer)_metadata)$").Tests {
				word, said := verdict(test)
				words, details = append(words, word), append(details, test.Name+": "+said)
			}
			if got := strings.Join(words, " "); got != c.want {
				t.Errorf("got %s, want %s\n%s", got, c.want, strings.Join(details, "\n"))
			}
		})
	}
}
