package main

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// TestBaselines gives its archives a server at $SERVER that answers from files in the work folder.
// It lists tools.json, and answers a call of the tool NAME with NAME.json: a "result" or "error"
// member, in which $N is a number that rises with each request and $ID is the argument "id".
func TestBaselines(t *testing.T) {
	runArchives(t, "baselines", func(params *testscript.Params) {
		setup := params.Setup
		params.Setup = func(env *testscript.Env) error {
			server := httptest.NewServer(answerFromFiles(env.WorkDir))
			env.Defer(server.Close)
			env.Setenv("SERVER", server.URL)
			return setup(env)
		}
	})
}

func answerFromFiles(folder string) http.HandlerFunc {
	var requests atomic.Int64
	read := func(name string) string {
		content, _ := os.ReadFile(filepath.Join(folder, filepath.Base(name)+".json"))
		return string(content)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request := gjson.ParseBytes(body)
		answer := `"error": {"code": -32601, "message": "no such method"}`
		switch request.Get("method").Str {
		case "":
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		case "notifications/initialized":
			w.WriteHeader(http.StatusAccepted)
			return
		case "initialize":
			answer = `"result": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "files", "version": "1"}}`
		case "tools/list":
			answer = `"result": {"tools": ` + cmp.Or(read("tools"), "[]") + `}`
		case "tools/call":
			answer = strings.NewReplacer("$N", strconv.FormatInt(requests.Add(1), 10), "$ID", request.Get("params.arguments.id").String()).
				Replace(read(request.Get("params.name").Str))
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"jsonrpc": "2.0", "id": %s, %s}`, request.Get("id").Raw, answer)
	}
}
