package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mcpe2e/engine/mcp/demo"
	"mcpe2e/engine/mcp/oauth/oauthtest"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/webtest"
)

// shopKey is sent under a name that does not look like a credential's.
const shopKey = "k3y-of-the-guarded-shop"

// guardedTarget is the demo shop, behind a key.
func guardedTarget(t *testing.T) app.Target {
	shop := demo.Handler()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Shop") != shopKey {
			http.Error(w, "no key", http.StatusUnauthorized)
			return
		}
		shop.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return app.Target{Connection: app.Connection{
		Address: app.Address{URL: server.URL + "/mcp?api_key=also-" + shopKey}, Headers: []app.Setting{{Name: "X-Shop", Value: shopKey}},
	}}
}

func wantConnection(t *testing.T, c *webtest.Client) {
	t.Helper()
	wantValues(t, c.Want(200, "POST /targets/shop/inspection", nil), "failure", "", "offer.transport", "http")
}

func TestServeNeverShowsACredential(t *testing.T) {
	t.Parallel()
	_, admin, folder := serveForTest(t)
	saved := admin.Want(200, "PUT /targets/shop", guardedTarget(t))
	var shown app.Target
	if err := json.Unmarshal([]byte(saved.Body), &shown); err != nil {
		t.Fatal(err)
	}
	admin.Want(200, "PUT /targets/shop", shown)
	wantConnection(t, admin)
	shown.URL = "http://127.0.0.1:1/mcp"
	wantValues(t, admin.Want(400, "PUT /targets/shop", shown), "error.field", "headers")

	model := app.Model{BaseURL: "http://127.0.0.1:1/v1", APIKey: "model-" + shopKey}
	admin.Want(200, "PUT /models/openai/small", model)
	model.APIKey = ""
	wantValues(t, admin.Want(200, "PUT /models/openai/small", model), "has_key", "true")
	admin.Want(200, "PUT /channels/team", app.Channel{Kind: "slack", URL: "http://127.0.0.1:1/" + shopKey})

	// The server repeats its key, as one that echoes its headers would.
	saveScript(admin, "leak", 0, fmt.Sprintf("def test_a(client):\n    print(client.call('echo', {'message': %q + %q}).text)\n", shopKey[:9], shopKey[9:]))
	run := admin.Finish(startRun(admin, app.RunRequest{Suite: "leak", Target: "shop"}))
	wantValues(t, run, "report.status", "passed", "report.tests.0.output.0", "***")
	seen := saved.Body + run.Body + admin.Want(200, "POST /targets/shop/calls", app.Call{Tool: "echo", Arguments: fmt.Appendf(nil, `{"message": %q}`, shopKey)}).Body
	for _, path := range []string{"/targets", "/models", "/channels", "/readiness", "/runs", "/audit", "/audit.csv"} {
		seen += admin.Want(200, "GET "+path, nil).Body
	}
	if strings.Contains(seen, shopKey) {
		t.Errorf("the API shows the credential: %s", seen)
	}
	err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(shopKey)) || bytes.Contains(content, []byte(webtest.Password)) {
			t.Errorf("%s holds a credential in the clear", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	model.BaseURL = "http://127.0.0.1:2/v1"
	wantValues(t, admin.Want(200, "PUT /models/openai/small", model), "has_key", "")
}

func TestServeSignsInToATargetByOAuth(t *testing.T) {
	t.Parallel()
	site := oauthtest.Protect(t, demo.Handler(), 3600)
	_, admin, _ := serveForTest(t)
	fields := []string{"name", "shop", "url", site.URL, "client_id", oauthtest.ClientID, "allow_load", "on"}
	submit(t, admin, 400, "/new/target", fields...)
	submit(t, admin, 303, "/new/target", append(fields, "client_secret", oauthtest.ClientSecret, "scopes", "read")...)
	submit(t, admin, 400, "/targets/shop/edit", append(fields, "scopes", "read", "token_url", site.Issuer+"/elsewhere")...)
	submit(t, admin, 303, "/targets/shop/edit", append(fields, "scopes", "read")...)
	wantConnection(t, admin)

	// The site repeats the token to a caller who lacks a scope.
	saveScript(admin, "s", 0, echoScript+`
def test_token(client):
    refusal = assert.fails(lambda: client.call("echo", {"message": "privileged"}), kind = "auth")
    assert.not_contains(refusal.message, "`+oauthtest.TokenPrefix+`")
def test_load():
    load(vus = 2, iterations = 4, mix = test_echo)
`)
	run := admin.Finish(startRun(admin, app.RunRequest{Suite: "s", Target: "shop"}))
	wantValues(t, run, "report.status", "passed", "report.tests.#.error", "[]")
	seen := run.Body + admin.Want(200, "POST /targets/shop/calls", app.Call{Tool: "echo", Arguments: []byte(`{"message": "privileged"}`)}).Body
	for _, path := range []string{"/targets/shop/edit", "/api/v1/targets", "/api/v1/audit"} {
		seen += admin.Do(http.MethodGet, path, nil).Body
	}
	if strings.Contains(seen, oauthtest.ClientSecret) || strings.Contains(seen, oauthtest.TokenPrefix) {
		t.Errorf("the secret or a token is shown: %s", seen)
	}
	id := admin.Want(202, "POST /drafts", app.DraftRequest{Suite: "drafted", Target: "shop"}).Get("id").Str
	admin.Want(200, "GET /runs/"+id+"/events", nil)
	wantValues(t, admin.Want(200, "GET /jobs/"+id, nil), "status", "passed")
}

func TestServeRotatesItsKeyAndRestoresABackup(t *testing.T) {
	t.Parallel()
	_, admin, folder := serveForTest(t)
	target, keyFile, backup := guardedTarget(t), filepath.Join(folder, "web.key"), filepath.Join(t.TempDir(), "copy")
	admin.Want(200, "PUT /targets/shop", target)
	saveScript(admin, "smoke", 0, echoScript)
	id := startRun(admin, app.RunRequest{Suite: "smoke", Target: "shop"})
	admin.Finish(id)

	oldKey, _ := os.ReadFile(keyFile)
	admin.Want(204, "POST /key/rotation", nil)
	runProgram(t, "", "serve", "rotate-key", "--data", folder)
	if newKey, _ := os.ReadFile(keyFile); len(newKey) != len(oldKey) || bytes.Equal(newKey, oldKey) {
		t.Errorf("the key file went from %q to %q", oldKey, newKey)
	}
	wantConnection(t, admin)

	runProgram(t, "", "serve", "backup", backup, "--data", folder)
	for want, args := range map[string][]string{
		"needs a new folder": {"serve", "backup", backup, "--data", folder},
		"holds no data":      {"serve", "backup", backup + "2", "--data", t.TempDir()},
		"--key-file":         {"serve", "--addr=127.0.0.1:0", "--data", backup},
	} {
		if output, err := exec.Command("mcpe2e", args...).CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
			t.Errorf("mcpe2e %s: %v: %s", args, err, output)
		}
	}
	restored := webtest.Serve(t, "mcpe2e", backup, "--key-file", keyFile)
	admin = restored.SignIn("admin@example.com")
	wantConnection(t, admin)
	wantValues(t, admin.Want(200, "GET /runs/"+id, nil), "report.status", "passed", "job.by", "admin@example.com")
	restored.End(os.Interrupt)

	runProgram(t, "", "serve", "rotate-key", "--forget", "--data", backup)
	admin = webtest.Serve(t, "mcpe2e", backup).SignIn("admin@example.com")
	wantValues(t, admin.Finish(startRun(admin, app.RunRequest{Suite: "smoke", Target: "shop"})), "report.status", "error", "report.reason", "~save it again")
	admin.Want(200, "PUT /targets/shop", target)
	wantConnection(t, admin)
}

func TestServeConfinesScripts(t *testing.T) {
	t.Parallel()
	_, admin, folder := serveForTest(t)
	target := guardedTarget(t)
	admin.Want(200, "PUT /targets/shop", target)
	address, _, _ := strings.Cut(target.URL, "?")
	script := "def test_own_file():\n    assert.eq(csv.read('data/Größen.csv', encoding = 'windows-1252')[0]['name'], 'Größe')\n"
	refused := []string{
		fmt.Sprintf("read_file(%q)", filepath.Join(folder, "web.key")), "read_file('../events.jsonl')", "write_file('a.txt', 'x')",
		"exec(['mcpe2e', 'version'])", "env('PATH')", fmt.Sprintf("http.get(%q)", address), fmt.Sprintf("mcp.connect(%q).tools()", address),
		"mcp.connect('shop', headers = {'X-Other': 'x'}).tools()", "mcp.connect('own').tools()", "mcp.servers('mcp.json')['own'] and mcp.connect(mcp.servers('mcp.json')['own']).tools()",
	}
	for i, line := range refused {
		script += fmt.Sprintf("def test_%d():\n    %s\n", i, line)
	}
	saveScript(admin, "wide", 0, script, app.FileOf("data/Größen.csv", []byte("name\r\nGr\xf6\xdfe\r\n")),
		app.File{Path: "mcp.json", Text: `{"mcpServers": {"own": {"command": "mcpe2e", "args": ["demo"]}}}`})
	run := admin.Finish(startRun(admin, app.RunRequest{Suite: "wide", Target: "shop"}))
	wantValues(t, run, "report.tests.0.status", "passed")
	for i, line := range refused {
		if test := run.Get(fmt.Sprint("report.tests.", i+1)); test.Get("error.kind").Str != "config" {
			t.Errorf("%s was not refused: %s %s", line, test.Get("status"), test.Get("error"))
		}
	}
}
