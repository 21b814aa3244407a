package serverconfig

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestATildeIsTheHomeFolder(t *testing.T) {
	home := t.TempDir()
	const raw = `{"servers": {"a": {"command": "~/bin/a", "args": ["~", "~/notes", "~\\notes", "~other/x", "a@~1.2", "~1.2"], "cwd": "~/work", "envFile": "~/.env"}}}`
	got, err := Parse("mcp.json", []byte(raw), func(name string) (string, bool) { return home, name == "HOME" })
	want := []Entry{{
		Name: "a", Command: home + "/bin/a", Args: []string{home, home + "/notes", home + `\notes`, "~other/x", "a@~1.2", "~1.2"},
		Cwd: home + "/work", EnvFile: home + "/.env",
	}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	got, err = Parse(filepath.Join(home, "mcp.json"), []byte(raw), func(string) (string, bool) { return "", false })
	if err != nil || got[0].Command != "~/bin/a" {
		t.Errorf("with no home folder: %v, %v", got, err)
	}
}

func TestIgnoredKeysWarn(t *testing.T) {
	entries, err := Parse("mcp.json", []byte(`{"mcpServers": {"a": {"url": "http://localhost/mcp", "autoApprove": [], "_why": "x", "auth": null,
		"headersHelper": "print-token --secret hunter2",
		"oauth": {"clientId": "ci"},
		"header": {}}}}`), lookupEnv)
	if err != nil || entries[0].Err != nil {
		t.Fatal(err, entries)
	}
	want := `mcp.json:2: "headersHelper" of the server "a" is ignored; put the headers in "headers", where ${VAR} reads a variable
mcp.json:3: "oauth" of the server "a" is ignored; sign in with mcpe2e login, or give oauth to mcp.server
mcp.json:4: "header" of the server "a" is ignored; did you mean "headers"?`
	if diff := cmp.Diff(want, strings.Join(entries[0].Warnings, "\n")); diff != "" {
		t.Error(diff)
	}
}
