package serverconfig

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpe2e/engine/result"
)

func lookupEnv(name string) (string, bool) {
	value, ok := map[string]string{"HOME": "/home/me", "SHOP_TOKEN": "token-123", "SHOP_LOGIN": "typed-456", "EMPTY": ""}[name]
	return value, ok
}

func TestParse(t *testing.T) {
	project := t.TempDir()
	const servers = `{ // in file order
		"z": {"command": "node", "args": ["${workspaceFolder}", 8080, "${EMPTY:-x}", "${SHOP_TOKEN}", "${OWN}"],
			"env": {"OWN": "${userHome}", "GONE": null}, "cwd": "sub", "envFile": ".env"},
		"off": {"command": "node", "disabled": true},
		"a.b": {"type": "Streamable-HTTP", "serverUrl": "http://localhost/mcp", "headers": {"X-Who": "${input:shop-login}",},},
	}`
	const inputs = `[{"id": "shop-login", "password": true}]`
	want := []Entry{
		{
			Name: "z", Command: "node", Args: []string{project, "8080", "x", "token-123", "${OWN}"}, Env: map[string]string{"OWN": "/home/me"},
			Cwd: filepath.Join(project, "sub"), EnvFile: filepath.Join(project, ".env"), Secrets: []string{"token-123"},
		},
		{Name: "a.b", URL: "http://localhost/mcp", Transport: "http", Headers: map[string]string{"X-Who": "typed-456"}, Secrets: []string{"typed-456"}},
	}
	for _, raw := range []string{
		"\ufeff" + `{"mcpServers": ` + servers + `, "inputs": ` + inputs + `} // end`,
		`{"servers": ` + strings.ReplaceAll(servers, "\n", "\r") + `, "inputs": ` + inputs + `}`,
		`{"mcp": {"servers": ` + servers + `, "inputs": ` + inputs + `}}`,
		`{"mcp.servers": ` + servers + `, "mcp.inputs": ` + inputs + `}`,
	} {
		got, err := Parse(filepath.Join(project, ".vscode", "mcp.json"), []byte(raw), lookupEnv)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%.20s: %v\n%s", raw, err, diff)
		}
	}
}

func wantFailure(t *testing.T, err error, line int, words string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %q", words)
	}
	failure := result.AsFailure(err, "")
	said := failure.Message + failure.Hint + failure.Source
	if failure.Kind != result.KindConfig || failure.Line != line || !strings.Contains(said, words) || strings.Contains(strings.ToLower(said), "hunter") {
		t.Errorf("got %+v, want line %d and %q", *failure, line, words)
	}
}

func TestABrokenServerSpoilsNoOther(t *testing.T) {
	for server, words := range map[string]string{
		`{"command": "x", "args": ["${env:NOPE}"]}`:    "NOPE is not set",
		`{"url": "x", "headers": {"A": "${input:a}"}}`: "A is not set",
		`{"command": "${command:pick}"}`:               "only the editor",
		`{"command": "x", "args": "-y"}`:               "not a list",
		`{"command": "x", "url": "y"}`:                 "both",
		`{"command": "x", "type": "sse"}`:              `no "url"`,
		`{"url": "x", "type": "grpc"}`:                 "unknown type",
		`{"url": "x"}, "bad": {"url": "y"}`:            "twice",
		`3`:                                            "neither",
	} {
		entries, err := Parse("c.json", []byte("{\"servers\":\n{\"good\": {\"command\": \"x\"},\n\"bad\": "+server+"}}"), lookupEnv)
		if err != nil || len(entries) != 2 || entries[0].Err != nil {
			t.Fatalf("%s: got %v, %v", server, entries, err)
		}
		wantFailure(t, entries[1].Err, 3, words)
	}
}

func TestBrokenFiles(t *testing.T) {
	for raw, words := range map[string]string{
		"{\n\"a\": 1 \"b\": 2}":      "line 2 is not valid JSON",
		"{\n\"key\": \"\\hunter2\"}": "backslash twice",
		"{\n\"servers\": []}":        "must be an object",
		"{\n\"\xff\"":                "UTF-8",
	} {
		_, err := Parse("c.json", []byte(raw), lookupEnv)
		wantFailure(t, err, 2, words)
	}
	for raw, words := range map[string]string{"{}": "lists no MCP servers", strings.Repeat("[", 1<<22): "lists and objects"} {
		_, err := Parse("c.json", []byte(raw), lookupEnv)
		wantFailure(t, err, 0, words)
	}
}

func TestCredentials(t *testing.T) {
	got := Credentials(
		map[string]string{
			"apiKey": "/AbC+secret-1", "DB": "postgres://me:secret%402@db/x", "HEADERS": `{"Authorization": "Bearer secret-3"}`,
			"USE_AUTH": "enabled", "MAX_TOKENS": "1000000", "SSH_KEY": "/home/me/id", "TOKEN_URL": "https://example.com", "PASSWORD": "x", "AUTHOR": "somebody",
		},
		map[string]string{"Authorization": "Basic bWU6c2VjcmV0LTQ=", "Cookie": "a=secret-5", "Accept": "text/plain"},
		[]string{"--token", "secret-6", "--api-key=secret-7", "-e", "GH_PAT=secret-8", "--header", "X-Api-Key: secret-9", "--no-auth", "--verbose", "server.js"},
		"https://auth:443/mcp?key=secret-0&region=europe")
	want := []string{
		"/AbC+secret-1", "a=secret-5", "bWU6c2VjcmV0LTQ=", "secret%402", "secret-0", "secret-3", "secret-4",
		"secret-5", "secret-6", "secret-7", "secret-8", "secret-9", "secret@2",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestParseEnv(t *testing.T) {
	got, err := ParseEnv(".env", []byte("\ufeff# it's a note\r\nexport A=1 # one\r\nB = \"x\r\ny\"\r\nC='p$WORD'\r\nD=${A}2\r\nF=\"\\\\x\\n\"\r\nE="))
	if diff := cmp.Diff(map[string]string{"A": "1", "B": "x\ny", "C": "p$WORD", "D": "12", "E": "", "F": "\\x\n"}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	for raw, words := range map[string]string{
		"A=1\nset B=hunter2":       "not NAME=value",
		"A=1\nB=\"hunter2\\x\"":    "a backslash",
		"A=1\nhunter2":             "not NAME=value",
		"A=1\nB=\"hunter2\nC=3\n":  "never closed",
		"A=1\nB=pa$HUNTER2\nC=3\n": "single quotes",
	} {
		_, err := ParseEnv(".env", []byte(raw))
		wantFailure(t, err, 2, words)
	}
}
