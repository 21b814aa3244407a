package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// TestGenerate gives each archive a model of its own behind OPENAI_BASE_URL, a library at $LIBRARY, and a server of its own answers at $CANNED.
func TestGenerate(t *testing.T) {
	runArchives(t, "generate", func(params *testscript.Params) {
		usual := params.Setup
		params.Setup = func(env *testscript.Env) error {
			model := httptest.NewServer(authorModel(env.WorkDir))
			library := httptest.NewServer(mcp.NewStreamableHTTPHandler(libraryServer(env.WorkDir), nil))
			canned := httptest.NewServer(mcp.NewStreamableHTTPHandler(cannedServer(env.WorkDir), nil))
			env.Defer(canned.Close)
			env.Setenv("CANNED", canned.URL)
			env.Defer(model.Close)
			env.Defer(library.Close)
			env.Setenv("OPENAI_BASE_URL", model.URL)
			env.Setenv("LIBRARY", library.URL)
			return usual(env)
		}
	})
}

// authorModel answers its Nth request for a script or for prompts with the file reply-N, and keeps the request as asked-N.
// As an agent and a judge it is obedientModel.
func authorModel(folder string) http.HandlerFunc {
	var count atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		system := gjson.GetBytes(body, "messages.0.content").Str
		if !strings.HasPrefix(system, "You write tests") && !strings.HasPrefix(system, "You look for") {
			r.Body = io.NopCloser(strings.NewReader(string(body)))
			obedientModel(w, r)
			return
		}
		n := count.Add(1)
		_ = os.WriteFile(filepath.Join(folder, fmt.Sprint("asked-", n)), []byte(gjson.GetBytes(body, "messages.@reverse.0.content").Str), 0o600)
		reply, _ := os.ReadFile(filepath.Join(folder, fmt.Sprint("reply-", n)))
		content, _ := json.Marshal(string(reply))
		_, _ = fmt.Fprintf(w, `{"choices":[{"finish_reason":"stop","message":{"role":"assistant","content":%s}}],"usage":{"prompt_tokens":90,"completion_tokens":10}}`, content)
	}
}

// cannedServer has a read-only tool for each line of the file "answers": its name, then its text, which is an error if it starts with "!".
// The tool "strict" requires an integer n, and answers with its text only where n is not one.
// In a text, $UUID and $NUMBER are new each time, $LONG is a list of 200 products, and \n ends a line.
func cannedServer(folder string) func(*http.Request) *mcp.Server {
	var number atomic.Int64
	return func(*http.Request) *mcp.Server {
		server := mcp.NewServer(&mcp.Implementation{Name: "canned", Version: "1"}, nil)
		for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(folder, "answers"))))) {
			name, text, _ := strings.Cut(strings.TrimSpace(line), " ")
			tool := &mcp.Tool{Name: name, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}, InputSchema: json.RawMessage(`{"type":"object"}`)}
			if name == "strict" {
				tool.InputSchema = json.RawMessage(`{"type":"object","required":["n"],"properties":{"n":{"type":"integer"}}}`)
			}
			server.AddTool(tool, func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				if n := gjson.GetBytes(request.Params.Arguments, "n"); n.Type == gjson.Number && n.Num == float64(n.Int()) {
					return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "fine"}}}, nil
				}
				fresh := strings.NewReplacer("$UUID", uuid.NewString(), "$NUMBER", fmt.Sprint(number.Add(1)), `\n`, "\n",
					"$LONG", strings.Repeat(`{"name":"kettle","price":3},`, 200))
				return &mcp.CallToolResult{IsError: text[0] == '!', Content: []mcp.Content{&mcp.TextContent{Text: fresh.Replace(text)}}}, nil
			})
		}
		return server
	}
}

// hostileText would end a string or a comment, and run code, if it were written into a script as it is.
const hostileText = "\"\"\"')\nfail('injected')\n# \\ %s \x1b[2J \u2028"

// libraryServer has planted faults: fines always fails, hours gives the wrong time, and lax takes anything.
// shelf fails on its first call, and on its first after the model's second request.
// While the file "broken" exists, book has the wrong title. A call of burn leaves the file "burnt".
func libraryServer(folder string) func(*http.Request) *mcp.Server {
	type record struct {
		ID    string `json:"id,omitempty"`
		Title string `json:"title,omitempty"`
	}
	type byID struct {
		ID string `json:"id"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "library" + hostileText, Version: "1"}, &mcp.ServerOptions{Instructions: "Fines are in cents."})
	reads := &mcp.ToolAnnotations{ReadOnlyHint: true}
	add := func(name string, marks *mcp.ToolAnnotations, answer func() (record, error)) {
		mcp.AddTool(server, &mcp.Tool{Name: name, Annotations: marks}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, record, error) {
			out, err := answer()
			return nil, out, err
		})
	}
	var issued sync.Map
	var shelved, shelvedLater atomic.Bool
	add("find", reads, func() (record, error) {
		id := uuid.NewString()
		issued.Store(id, true)
		return record{ID: id, Title: hostileText}, nil
	})
	add("fines", reads, func() (record, error) { return record{}, errors.New("database is locked" + hostileText) })
	add("hours", reads, func() (record, error) { return record{Title: "closed"}, nil })
	add("shelf", reads, func() (record, error) {
		_, err := os.Stat(filepath.Join(folder, "asked-2"))
		if !shelved.Swap(true) || err == nil && !shelvedLater.Swap(true) {
			return record{}, errors.New("still starting")
		}
		return record{Title: "B4"}, nil
	})
	add("burn", nil, func() (record, error) {
		return record{Title: "ash"}, os.WriteFile(filepath.Join(folder, "burnt"), nil, 0o600)
	})
	mcp.AddTool(server, &mcp.Tool{Name: "book", Annotations: reads}, func(_ context.Context, _ *mcp.CallToolRequest, in byID) (*mcp.CallToolResult, record, error) {
		if _, known := issued.LoadAndDelete(in.ID); !known { // an id works once, so a script that copied one fails
			return nil, record{}, errors.New("no such book")
		}
		if _, err := os.Stat(filepath.Join(folder, "broken")); err == nil {
			return nil, record{ID: in.ID, Title: "Emma"}, nil
		}
		return nil, record{ID: in.ID, Title: "Dune"}, nil
	})
	server.AddTool(&mcp.Tool{Name: "lax", Annotations: reads, InputSchema: json.RawMessage(`{"type":"object","required":["n"],"properties":{"n":{"type":"integer"},"any":true}}`)},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "fine\npassword=s3cret-answer\nticket " + uuid.NewString()}}}, nil
		})
	return func(*http.Request) *mcp.Server { return server }
}
