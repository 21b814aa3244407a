package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// TestAgents gives each archive a model behind OPENAI_BASE_URL, and a server of notes at $NOTES/VARIANT.
func TestAgents(t *testing.T) {
	model := httptest.NewServer(http.HandlerFunc(obedientModel))
	notes := httptest.NewServer(mcp.NewStreamableHTTPHandler(notesServer(), nil))
	t.Cleanup(model.Close)
	t.Cleanup(notes.Close)
	runArchives(t, "agent", func(params *testscript.Params) {
		usual := params.Setup
		params.Setup = func(env *testscript.Env) error {
			env.Setenv("OPENAI_BASE_URL", model.URL)
			env.Setenv("NOTES", notes.URL)
			return usual(env)
		}
	})
}

// notesServer mints a new id and time for each note. Its variant "broken" loses their text, and "reworded" has another description.
func notesServer() func(*http.Request) *mcp.Server {
	type note struct {
		ID      string `json:"id,omitempty"`
		Text    string `json:"text,omitempty"`
		Created string `json:"created,omitempty"`
	}
	var stored sync.Map
	return func(r *http.Request) *mcp.Server {
		server := mcp.NewServer(&mcp.Implementation{Name: "notes", Version: "1"}, nil)
		create := &mcp.Tool{Name: "create", Description: "Stores a note."}
		if r.URL.Path == "/reworded" {
			create.Description = "Deletes a note."
		}
		mcp.AddTool(server, create, func(_ context.Context, _ *mcp.CallToolRequest, in note) (*mcp.CallToolResult, note, error) {
			in.ID, in.Created = uuid.NewString(), time.Now().Format(time.RFC3339Nano)
			stored.Store(in.ID, in)
			return nil, note{ID: in.ID}, nil
		})
		mcp.AddTool(server, &mcp.Tool{Name: "get"}, func(_ context.Context, _ *mcp.CallToolRequest, in note) (*mcp.CallToolResult, note, error) {
			found, ok := stored.Load(in.ID)
			if !ok {
				return nil, note{}, fmt.Errorf("no note %s", in.ID)
			}
			if in = found.(note); r.URL.Path == "/broken" {
				in.Text = "lost"
			}
			return nil, in, nil
		})
		return server
	}
}

// obedientModel speaks Chat Completions. Asked `tool {args}; tool {args}`, it makes those calls, with
// $id and $order from the result before, and answers with the last result. Other names of models have faults.
func obedientModel(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request := gjson.ParseBytes(body)
	results := request.Get(`messages.#(role=="tool")#.content`).Array()
	orders := strings.Split(request.Get(`messages.#(role=="user").content`).Str, "; ")
	latest := request.Get("messages.@reverse.0.content").Str
	message := map[string]any{"role": "assistant", "content": "Found " + latest}
	switch name := request.Get("model").Str; {
	case name == "down":
		http.Error(w, "no quota for "+r.Header.Get("Authorization"), http.StatusForbidden)
		return
	case name == "silent":
		<-r.Context().Done()
		return
	case name == "keyed" && r.Header.Get("Authorization") != "Bearer key-of-the-judge":
		http.Error(w, "wrong key", http.StatusUnauthorized)
		return
	case name == "rash":
		message["content"] = `{"criteria":[{"criterion":1,"evidence":[{"entry":1,"quote":"e"}],"reason":"Surely.","verdict":"met"}]}`
	case request.Get("response_format").Exists():
		message["content"] = literalVerdicts(request.Get("messages.0.content").Str, gjson.Parse(latest).Array())
	case name == "lazy":
		message["content"] = "No idea."
	case len(results) < len(orders) && request.Get("tools").Exists():
		tool, arguments, _ := strings.Cut(orders[len(results)], " ")
		arguments = strings.NewReplacer("$id", gjson.Get(latest, "id").Str, "$order", gjson.Get(latest, "order").Str).Replace(arguments)
		message = map[string]any{"role": "assistant", "tool_calls": []any{
			map[string]any{"id": "call", "type": "function", "function": map[string]string{"name": tool, "arguments": arguments}},
		}}
	}
	encoded, _ := json.Marshal(message)
	_, _ = fmt.Fprintf(w, `{"choices":[{"finish_reason":"stop","message":%s}],"usage":{"prompt_tokens":90,"completion_tokens":10}}`, encoded)
}

// literalVerdicts finds a criterion met where the answer holds its text.
func literalVerdicts(system string, trace []gjson.Result) string {
	var verdicts []string
	for _, criterion := range regexp.MustCompile(`(?m)^(\d+)\. (.*)$`).FindAllStringSubmatch(system, -1) {
		verdict := "unmet"
		if strings.Contains(trace[len(trace)-1].Get("text").Str, criterion[2]) {
			verdict = "met"
		}
		verdicts = append(verdicts, fmt.Sprintf(`{"criterion":%s,"evidence":[{"entry":%d,"quote":%q}],"reason":"I looked.","verdict":%q}`, criterion[1], len(trace), criterion[2], verdict))
	}
	return `{"criteria":[` + strings.Join(verdicts, ",") + `]}`
}
