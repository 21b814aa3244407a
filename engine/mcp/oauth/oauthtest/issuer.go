// Package oauthtest puts an HTTP handler behind a strict OAuth issuer, for tests.
package oauthtest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/oauth2"
)

// The registered client, and what every token starts with.
const (
	ClientID     = "ci"
	ClientSecret = "open-sesame"
	TokenPrefix  = "token-"
)

// Site is a protected server and its issuer, on two origins. Every request needs the scope "read", and one
// that mentions "privileged" needs "write" too. Refresh tokens and codes work once, and a client that
// registers itself gets only the scopes that it named then.
type Site struct {
	// URL is that of the server, and Issuer that of the issuer, where /revoke does what Revoke does.
	URL, Issuer string

	dialect Dialect

	mu        sync.Mutex
	expiresIn int
	grants    map[string]int
	// These hold the form of the request that each code or token goes back to.
	codes, tokens, refreshTokens map[string]url.Values
}

// Protect serves a handler until the test ends. expiresIn is what tokens say of their life, in seconds.
func Protect(t testing.TB, handler http.Handler, expiresIn int) *Site {
	t.Helper()
	return Dialect{}.Protect(t, handler, expiresIn)
}

// Protect is the function of that name for an issuer that speaks the dialect.
func (d Dialect) Protect(t testing.TB, handler http.Handler, expiresIn int) *Site {
	t.Helper()
	s := &Site{dialect: d, expiresIn: expiresIn, grants: map[string]int{}, codes: map[string]url.Values{}, tokens: map[string]url.Values{}, refreshTokens: map[string]url.Values{}}
	issuing, serving := http.NewServeMux(), http.NewServeMux()
	issuer, server := httptest.NewServer(issuing), httptest.NewServer(serving)
	t.Cleanup(issuer.Close)
	t.Cleanup(server.Close)
	s.URL, s.Issuer = server.URL+"/mcp", issuer.URL

	serving.HandleFunc("/.well-known/oauth-protected-resource/mcp", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"resource":%q,"authorization_servers":[%q],"scopes_supported":["read"]}`, s.URL, s.Issuer+d.Path)
	})
	serving.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if s.admit(w, r) {
			handler.ServeHTTP(w, r)
		}
	})
	issuing.HandleFunc(d.Path+"/.well-known/openid-configuration", s.describe)
	issuing.HandleFunc("/device", s.startDevice)
	issuing.HandleFunc("/device/approve", s.approveDevice)
	issuing.HandleFunc("/register", func(w http.ResponseWriter, r *http.Request) {
		var wanted struct{ Scope string }
		_ = json.NewDecoder(r.Body).Decode(&wanted) // One that cannot be read gets no scope.
		fmt.Fprintf(w, `{"client_id":%q}`, "for "+wanted.Scope)
	})
	issuing.HandleFunc("/authorize", s.authorize)
	issuing.HandleFunc("/token", s.issue)
	issuing.HandleFunc("/revoke", func(http.ResponseWriter, *http.Request) { s.Revoke() })
	return s
}

// Revoke makes the server refuse every access token so far.
func (s *Site) Revoke() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.tokens)
}

// Grants counts the requests for a token with a grant type, refused ones too.
func (s *Site) Grants(grantType string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.grants[grantType]
}

func (s *Site) admit(w http.ResponseWriter, r *http.Request) bool {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	s.mu.Lock()
	scopes := strings.Fields(s.tokens[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")].Get("scope"))
	s.mu.Unlock()
	switch {
	case !slices.Contains(scopes, "read"):
		w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token"`)
		http.Error(w, "refused", http.StatusUnauthorized)
	case strings.Contains(string(body), "privileged") && !slices.Contains(scopes, "write"):
		w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="write"`)
		http.Error(w, "refused "+r.Header.Get("Authorization"), http.StatusForbidden)
	default:
		return true
	}
	return false
}

// authorize approves at once, unless the request has prompt=login.
func (s *Site) authorize(w http.ResponseWriter, r *http.Request) {
	query, code := r.URL.Query(), rand.Text()
	if query.Get("prompt") == "login" {
		fmt.Fprint(w, "<h1>Sign in</h1>")
		return
	}
	if problem := s.checkResource(query); problem != nil {
		problem["state"] = query["state"]
		http.Redirect(w, r, query.Get("redirect_uri")+"?"+problem.Encode(), http.StatusFound)
		return
	}
	if query.Get("client_id") != "for "+query.Get("scope") && query.Get("client_id") != ClientID {
		http.Error(w, "invalid_scope", http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.codes[code] = query
	http.Redirect(w, r, query.Get("redirect_uri")+"?"+url.Values{"code": {code}, "state": query["state"]}.Encode(), http.StatusFound)
}

func (s *Site) issue(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	grant := r.PostFormValue("grant_type")
	s.grants[grant]++
	var granted url.Values
	problem := s.checkResource(r.PostForm)
	switch code, refresh := r.PostFormValue("code"), r.PostFormValue("refresh_token"); {
	case problem != nil:
	case grant == deviceGrant:
		granted, problem = s.pollDevice(r.PostFormValue("device_code"))
	case grant == "client_credentials" && r.PostFormValue("client_id") == ClientID && r.PostFormValue("client_secret") == ClientSecret:
		granted = r.PostForm
	case grant == "authorization_code" && s.codes[code].Get("code_challenge") == oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")):
		granted = s.codes[code]
		delete(s.codes, code)
	case grant == "refresh_token":
		granted = s.refreshTokens[refresh]
		delete(s.refreshTokens, refresh)
	}
	w.Header().Set("Content-Type", "application/json")
	if granted == nil {
		refuse(w, problem)
		return
	}
	token := oauth2.Token{AccessToken: TokenPrefix + rand.Text(), TokenType: "bearer", ExpiresIn: int64(s.expiresIn)}
	if s.tokens[token.AccessToken] = granted; grant != "client_credentials" {
		token.RefreshToken = TokenPrefix + rand.Text()
		s.refreshTokens[token.RefreshToken] = granted
	}
	_ = json.NewEncoder(w).Encode(token) // The client finds out.
}
