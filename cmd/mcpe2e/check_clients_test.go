package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/demo"
)

// TestCheckClients gives each archive the demo server at $DEMO, and one that only some clients can use at $PICKY/FAULT.
func TestCheckClients(t *testing.T) {
	shop, picky := httptest.NewServer(demo.Handler()), httptest.NewServer(http.HandlerFunc(servePicky))
	t.Cleanup(shop.Close)
	t.Cleanup(picky.Close)
	runArchives(t, "clients", func(params *testscript.Params) {
		usual := params.Setup
		params.Setup = func(env *testscript.Env) error {
			env.Setenv("DEMO", shop.URL)
			env.Setenv("PICKY", picky.URL)
			return usual(env)
		}
	})
}

func servePicky(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request := gjson.ParseBytes(body)
	or := func(right, fault, wrong string) string {
		if strings.Contains(r.URL.Path, fault) {
			return wrong
		}
		return right
	}
	revision := or("2025-11-25", "tuple", "2025-06-18")
	switch stated := r.Header.Get("Mcp-Protocol-Version"); {
	case r.Header.Get("Origin") != "" && !strings.Contains(r.URL.Path, "origin"):
		w.WriteHeader(http.StatusForbidden)
		return
	case r.Method != http.MethodPost:
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	case stated != "" && stated != revision, !gjson.ValidBytes(body):
		w.WriteHeader(http.StatusBadRequest)
		return
	case !request.Get("id").Exists():
		w.WriteHeader(http.StatusAccepted)
		return
	}
	outcome := `"error":{"code":-32601,"message":"unknown"}`
	switch request.Get("method").Str {
	case "initialize":
		outcome = `"result":{"protocolVersion":"` + revision + `","capabilities":{"tools":{}},"serverInfo":{"name":"picky","version":"1"}}`
	case "ping":
		outcome = `"result":{}`
	case "tools/list":
		outcome = fmt.Sprintf(`"result":{"tools":[{"name":"get","description":"Gets.","inputSchema":{"type":"object","properties":{%s}},`+
			`"outputSchema":{"type":"object","properties":{"at":{"format":"date-time"}%s}}}]%s}`,
			or("", "array", `"ids":{"type":"array","description":"Ids."}`), or("", "tuple", `,"pair":{"items":[{"type":"number"}]}`), or("", "cursor", `,"nextCursor":null`))
	case "tools/call":
		data := `{"at":"2026-03-02T09:15:00.` + fmt.Sprint(request.Get("id").Uint()) + or("Z", "zoneless", "") + `","pair":[1]}`
		outcome = fmt.Sprintf(`"result":{"content":[{"type":"text","text":%q}],"structuredContent":%s}`, data, data)
		if request.Get("params.name").Str != "get" {
			outcome = `"error":{"code":-32602,"message":"no such tool"}`
		}
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, request.Get("id").Raw, outcome)
}
