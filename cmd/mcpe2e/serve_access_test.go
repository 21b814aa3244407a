package main

import (
	"bytes"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/web"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/kernel"
	"mcpe2e/engine/web/webtest"
)

// serveForTest starts a server with a first admin, and gives its data folder.
func serveForTest(t *testing.T, flags ...string) (server *webtest.Server, admin *webtest.Client, folder string) {
	t.Helper()
	folder = filepath.Join(t.TempDir(), "data")
	server = webtest.Serve(t, "mcpe2e", folder, flags...)
	return server, server.FirstAdmin(), folder
}

var routeWildcard = regexp.MustCompile(`\{\w+(\.\.\.)?\}`)

func examplePath(route kernel.Route) string {
	return routeWildcard.ReplaceAllString(strings.TrimSuffix(route.Path, "{$}"), "1")
}

// leastRoleInAPI states the roles apart from the table that enforces them.
func leastRoleInAPI(method, path string) app.Role {
	for _, rule := range []struct {
		pattern string
		role    app.Role
	}{
		{`^(POST /session|POST /welcome|GET /openapi.json)$`, app.Nobody},
		{` /(session|password|tokens)`, app.Viewer},
		{` /(users|audit|key)`, app.Admin},
		{`^GET /channels`, app.Editor},
		{`^GET `, app.Viewer},
		{`^POST /targets/[^/]+/(inspection|calls)$| /(suites|checks|drafts|runs|readiness|schedules)`, app.Editor},
	} {
		if regexp.MustCompile(rule.pattern).MatchString(method + " " + path) {
			return rule.role
		}
	}
	return app.Admin
}

func TestServeEveryRouteAsEachRoleAndAsNobody(t *testing.T) {
	t.Parallel()
	server, admin, _ := serveForTest(t)
	type caller struct {
		*webtest.Client
		role app.Role
	}
	expired := server.Stranger()
	expired.Token = "mcpe2e_token_UNKNOWN"
	callers := []caller{{server.Stranger(), app.Nobody}, {expired, app.Nobody}, {admin.AddUser(app.Viewer), app.Viewer}, {admin.AddUser(app.Editor), app.Editor}, {server.SignIn("admin@example.com"), app.Admin}}
	for _, role := range app.Roles {
		program := server.Stranger()
		program.Token = admin.Want(201, "POST /tokens", app.TokenInput{Name: "ci", Role: role}).Get("secret").Str
		callers = append(callers, caller{program, role})
	}
	refusals := 0
	for _, route := range web.Routes(web.Options{}) {
		path, inAPI := strings.CutPrefix(route.Path, kernel.APIPrefix)
		if want := leastRoleInAPI(route.Method, path); inAPI && route.Role != want {
			t.Errorf("%s %s needs the role %q, want %q", route.Method, path, route.Role, want)
		}
		for i, c := range callers {
			answer := c.Do(route.Method, examplePath(route), []byte("{}"))
			refused := answer.Status == http.StatusForbidden && strings.Contains(answer.Body, "needs the role") ||
				answer.Status == http.StatusUnauthorized && strings.Contains(strings.ToLower(answer.Body), "sign in first") ||
				strings.HasPrefix(answer.Header.Get("Location"), kernel.SignInPath+"?next=")
			if refused == c.role.AtLeast(route.Role) || answer.Status == http.StatusInternalServerError {
				t.Errorf("%s %s as %q: %d %.200s", route.Method, route.Path, c.role, answer.Status, answer.Body)
			}
			if policy := answer.Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
				t.Errorf("%s %s has the policy %q", route.Method, route.Path, policy)
			}
			if refused && c.role != app.Nobody {
				refusals++
			}
			if signedOut := strings.Contains(answer.Header.Get("Set-Cookie"), "session=;"); signedOut && c.Token == "" && c.role != app.Nobody {
				callers[i].Client = server.SignIn(string(c.role) + "@example.com")
			}
		}
	}
	if got := strings.Count(admin.Want(200, "GET /audit.csv?outcome=refused&q=NEEDS+the+role", nil).Body, "\n") - 1; got != refusals {
		t.Errorf("the audit trail has %d of %d refusals", got, refusals)
	}
}

func TestServeRefusesForgedAndOversizedRequests(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	for _, route := range web.Routes(web.Options{}) {
		if route.Method == http.MethodGet {
			continue
		}
		forgeries := [][]string{{"Origin", "https://elsewhere.example"}, {"Sec-Fetch-Site", "same-site"}}
		if route.Role != app.Nobody {
			forgeries = append(forgeries, []string{kernel.CSRFHeader, ""}, []string{kernel.CSRFHeader, "wrong"})
		}
		for _, headers := range forgeries {
			if answer := admin.Do(route.Method, examplePath(route), []byte("{}"), headers...); answer.Status != http.StatusForbidden {
				t.Errorf("%s %s with %q: got %d, want 403", route.Method, route.Path, headers, answer.Status)
			}
		}
	}
	if answer := admin.Do("POST", "/api/v1/runs", bytes.Repeat([]byte(" "), kernel.DefaultMaxBody+1)); answer.Status != http.StatusRequestEntityTooLarge {
		t.Errorf("a large body: got %d %s", answer.Status, answer.Body)
	}
	for _, body := range []string{"", "[]", `{"suit": "a"}`, `{} {}`} {
		if answer := admin.Do("POST", "/api/v1/runs", []byte(body)); answer.Status != http.StatusBadRequest {
			t.Errorf("the body %q: got %d %s", body, answer.Status, answer.Body)
		}
	}
	for _, query := range []string{"/runs?suit=a", "/runs?limit=many", "/audit?since=today"} {
		admin.Want(400, "GET "+query, nil)
	}
}

func TestServeAccounts(t *testing.T) {
	t.Parallel()
	server, admin, folder := serveForTest(t)
	_, spent, _ := strings.Cut(server.Link, "token=")
	server.Stranger().Want(403, "POST /welcome", app.Welcome{Token: spent, Email: "second@example.com", Password: webtest.Password})
	admin.Want(409, "PUT /users/admin@example.com", app.UserInput{Role: app.Editor})
	admin.Want(409, "POST /users", app.UserInput{Email: " Admin@Example.com", Role: app.Viewer})

	editor, program := admin.AddUser(app.Editor), server.Stranger()
	editor.Want(403, "POST /tokens", app.TokenInput{Name: "ci", Role: app.Admin})
	program.Token = editor.Want(201, "POST /tokens", app.TokenInput{Name: "ci"}).Get("secret").Str
	program.Want(403, "POST /tokens", app.TokenInput{Name: "longer"})
	if listed := admin.Want(200, "GET /tokens", nil).Body; strings.Contains(listed, program.Token) || !strings.Contains(listed, "editor@example.com") {
		t.Errorf("tokens: %s", listed)
	}
	editor.Want(404, "DELETE /tokens/"+admin.Want(201, "POST /tokens", app.TokenInput{Name: "own"}).Get("id").Str, nil)

	program.Want(200, "GET /channels", nil)
	admin.Want(200, "PUT /users/editor@example.com", app.UserInput{Role: app.Viewer})
	program.Want(403, "GET /channels", nil)
	editor.Want(403, "GET /channels", nil)

	elsewhere := server.SignIn("Editor@example.com ")
	editor.Want(400, "PUT /password", app.PasswordChange{Current: "not it", Password: webtest.Password})
	editor.Want(400, "PUT /password", app.PasswordChange{Current: webtest.Password, Password: "short"})
	editor.Want(200, "PUT /password", app.PasswordChange{Current: webtest.Password, Password: webtest.Password})
	elsewhere.Want(401, "GET /session", nil)
	editor.Want(200, "GET /session", nil)

	admin.Want(200, "PUT /users/editor@example.com", app.UserInput{Role: app.Viewer, Disabled: true})
	editor.Want(401, "GET /session", nil)
	program.Want(401, "GET /session", nil)
	server.Stranger().Want(403, "POST /session", app.Login{Email: "editor@example.com", Password: webtest.Password})

	link := strings.TrimSpace(runProgram(t, "", "serve", "recover-admin", "editor@example.com", "--data", folder, "--url", server.URL))
	server.Welcome(link, "").Want(200, "GET /users", nil)

	guesser := server.Stranger()
	for i := range 5 {
		// Without --behind-proxy the header changes nothing.
		body := []byte(`{"email": "admin@example.com", "password": "a guess"}`)
		if answer := guesser.Do("POST", "/api/v1/session", body, "X-Forwarded-For", fmt.Sprint("192.0.2.", i)); answer.Status != http.StatusUnauthorized {
			t.Fatalf("guess %d: got %d", i, answer.Status)
		}
	}
	guesser.Want(429, "POST /session", app.Login{Email: "admin@example.com", Password: webtest.Password})
	server.SignIn("editor@example.com").Want(204, "DELETE /session", nil)
	server.Welcome(admin.Want(201, "POST /users/admin@example.com/link", nil).Get("url").Str, "")
	server.SignIn("admin@example.com") // a new password ends the lock-out
}

// wantDocumented holds the answer of a GET to its schema in the OpenAPI document.
func wantDocumented(t *testing.T, c *webtest.Client, route, path string) {
	t.Helper()
	document := c.Want(200, "GET /openapi.json", nil)
	declared := document.Get("paths").Map()[kernel.APIPrefix+route].Get("get.responses.200.content.application/json.schema").Raw
	compiled, err := schema.Compile(fmt.Appendf(nil, `{"allOf": [%s], "components": %s}`, declared, document.Get("components").Raw))
	if err == nil {
		err = compiled.Validate([]byte(c.Want(200, "GET "+path, nil).Body))
	}
	if err != nil {
		t.Errorf("GET %s: %v", path, err)
	}
}
