package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
	"mcpe2e/engine/web/webtest"
)

// TestReleasedFiles runs each archive in a copy of the released project, with the server of notes at $NOTES/VARIANT and
//
//	keeps OLD NEW   the JSON file NEW has every value of OLD, in the same place
func TestReleasedFiles(t *testing.T) {
	notes := httptest.NewServer(mcp.NewStreamableHTTPHandler(notesServer(), nil))
	t.Cleanup(notes.Close)
	runArchives(t, "released", func(params *testscript.Params) {
		params.Setup = func(env *testscript.Env) error {
			env.Setenv("NOTES", notes.URL)
			env.Setenv("RELEASED", released)
			env.Setenv("MCPE2E_HOME", filepath.Join(env.WorkDir, "state"))
			return os.CopyFS(env.WorkDir, os.DirFS(filepath.Join(released, "project")))
		}
		params.Cmds["keeps"] = func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Check(keeps("", gjson.Parse(ts.ReadFile(args[0])), gjson.Parse(ts.ReadFile(args[1]))))
		}
	})
}

// keeps returns an error for the first value of old that current lacks. Objects may have gained fields.
func keeps(path string, old, current gjson.Result) (err error) {
	switch {
	case !current.Exists(), old.Type != current.Type, old.Type != gjson.JSON && old.Value() != current.Value(),
		old.IsArray() && len(old.Array()) != len(current.Array()):
		return fmt.Errorf("%s: got %.200s, want %.200s", path, current.Raw, old.Raw)
	case old.Type == gjson.JSON:
		old.ForEach(func(key, value gjson.Result) bool {
			err = keeps(path+"."+key.String(), value, current.Get(gjson.Escape(key.String())))
			return err == nil
		})
	}
	return err
}

// No command takes a file of events. TestReleasedWebDataOpens has the program itself read one.
func TestReleasedEventsFoldIntoTheirReport(t *testing.T) {
	var fold result.Fold
	if err := result.ReadEvents(strings.NewReader(readReleased(t, "project/events.jsonl")), fold.Add); err != nil {
		t.Fatal(err)
	}
	folded, err := json.Marshal(fold.Run())
	if err == nil {
		err = keeps("report", gjson.Parse(readReleased(t, "project/report.json")), gjson.ParseBytes(folded))
	}
	if err != nil {
		t.Error(err)
	}
}

func TestReleasedLoginIsFoundAndRefreshed(t *testing.T) {
	nameFor := func(url string) string {
		sum := sha256.Sum256([]byte(url))
		return filepath.Join("logins", fmt.Sprintf("%x.json", sum[:12]))
	}
	files, _ := filepath.Glob(filepath.Join(released, "logins", "*.json"))
	if len(files) != 1 {
		t.Fatalf("got the logins %v, want one", files)
	}
	login := gjson.Parse(readReleased(t, filepath.Join("logins", filepath.Base(files[0]))))
	if want := filepath.Join(released, nameFor(login.Get("server").Str)); files[0] != want {
		t.Fatalf("the login is in %s, want %s", files[0], want)
	}

	notes := mcp.NewStreamableHTTPHandler(notesServer(), nil)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/token" && r.PostFormValue("refresh_token") == login.Get("refresh_token").Str && r.PostFormValue("client_id") == "for read":
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"access_token": "refreshed-token", "token_type": "bearer"}`)
		case r.Header.Get("Authorization") == "Bearer refreshed-token":
			notes.ServeHTTP(w, r)
		default:
			http.Error(w, "refused", http.StatusUnauthorized)
		}
	}))
	defer site.Close()

	// A login belongs to its URLs, and the system assigns the port, so the copy is moved to this server.
	moved := strings.NewReplacer(login.Get("server").Str, site.URL+"/mcp", login.Get("issuer").Str, site.URL).Replace(login.Raw)
	folder := t.TempDir()
	path := filepath.Join(folder, ".mcpe2e", nameFor(site.URL+"/mcp"))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(moved), 0o600); err != nil {
		t.Fatal(err)
	}
	if output := runProgram(t, folder, "inspect", site.URL+"/mcp"); !strings.Contains(output, "Stores a note.") {
		t.Errorf("got %s", output)
	}
}

func TestReleasedWebDataOpens(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "data")
	if err := os.CopyFS(folder, os.DirFS(filepath.Join(released, "web"))); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(filepath.Join(folder, "web.key"), 0o600); err != nil {
		t.Fatal(err)
	}
	server := webtest.Serve(t, "mcpe2e", folder)
	admin := server.SignIn("admin@example.com")
	sample := gjson.Parse(readReleased(t, "web.json"))
	for call, was := range sample.Get("answers").Map() {
		if err := keeps(call, was, gjson.Parse(admin.Want(http.StatusOK, call, nil).Body)); err != nil {
			t.Error(err)
		}
	}

	// No token lasts longer than two years.
	program, status := server.Stranger(), http.StatusOK
	if program.Token = sample.Get("token.secret").Str; time.Now().After(sample.Get("token.expires_at").Time()) {
		status = http.StatusUnauthorized
	}
	program.Want(status, "GET /suites/shop", nil)

	// The server was killed during this run, so it is read from the stream of its events.
	wantValues(t, admin.Want(http.StatusOK, "GET /runs/"+sample.Get("killed").Str, nil),
		"report.status", "interrupted", "report.tests.0.id", "a_test.star::test_echo", "report.tests.0.status", "passed")

	// The target's command starts its server only when it gets the credential, which the key must decrypt.
	if runtime.GOOS != "windows" {
		job := admin.Want(http.StatusAccepted, "POST /schedules/nightly/runs", nil)
		wantValues(t, admin.Finish(job.Get("id").Str), "report.status", "passed", "report.summary.passed", "1")
	}
	// Rotation fails unless it can decrypt every credential.
	admin.Want(http.StatusNoContent, "POST /key/rotation", nil)
}
