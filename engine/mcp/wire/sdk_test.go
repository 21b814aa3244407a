package wire_test

import (
	"encoding/json"
	"os/exec"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/mcp/wire/wiretest"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/proc"
)

func onEverySDKServer(t *testing.T, test func(t *testing.T, server wire.Server, transport, revision string)) {
	t.Parallel()
	for _, transport := range []string{wiretest.Stdio, wiretest.HTTP, wiretest.SSE} {
		for _, revision := range wire.Revisions {
			if transport == wiretest.SSE && revision == wiretest.Modern {
				continue
			}
			t.Run(transport+"/"+revision, func(t *testing.T) {
				t.Parallel()
				test(t, wiretest.StartSDK(t, transport, revision), transport, revision)
			})
		}
	}
}

func TestOfficialServer(t *testing.T) {
	onEverySDKServer(t, func(t *testing.T, server wire.Server, transport, revision string) {
		client, heard := newClient(t, server), newRecord()
		observer := &heard.Observer
		session, err := client.Connect(t.Context(), observer)
		if err != nil {
			t.Fatal(err)
		}
		if session.Protocol != revision || session.Transport != transport || session.Name != "sdk" || session.Instructions != "Be brief." {
			t.Errorf("session: %+v", session)
		}
		if got := mustCall(t, client, observer, wire.ToolCall{Name: "add", Arguments: []byte("{\n\"a\":2,\"b\":3}"), ValidateInput: true}); string(got.Structured()) != `{"sum":5}` {
			t.Errorf("add gave %s", got.Result)
		}
		if work := mustCall(t, client, observer, wire.ToolCall{Name: "work"}); len(work.Progress) != 3 || len(work.Logs) != 1 || work.Duration <= 0 {
			t.Errorf("work gave progress %s and logs %s in %v", work.Progress, work.Logs, work.Duration)
		}
		// The SDK refuses a modern HTTP call whose headers differ from its body.
		mustCall(t, client, observer, wire.ToolCall{Name: "route", Arguments: []byte(`{"region":" Zürich\r\nX: y"}`)})
		if got := heard.count("tools/list"); got != 3 {
			t.Errorf("asked for %d pages of tools, want one listing of 3", got)
		}
		mustCall(t, client, observer, wire.ToolCall{Name: "grow"})
		mustCall(t, client, observer, wire.ToolCall{Name: "grown"})
		if revision != wiretest.Modern {
			if _, err := client.WaitFor(t.Context(), observer, "notifications/tools/list_changed", 10*time.Second); err != nil {
				t.Error(err)
			}
		}
		if reply, err := client.CallTool(t.Context(), observer, wire.ToolCall{Name: "ecko"}); err != nil || reply.Error == nil || reply.Error.Hint != `did you mean "echo"?` {
			t.Errorf("a misspelt tool gave %+v, %v", reply.Error, err)
		}
		wantFailure(t, callError(t, client, wire.ToolCall{Name: "add", Arguments: []byte(`{"a":"2","b":3}`), ValidateInput: true}), result.KindInputSchema, "add")
		if warned := heard.warned(); warned != "" {
			t.Errorf("warned about a correct server: %s", warned)
		}
	})
}

func TestAPinIsADemand(t *testing.T) {
	onEverySDKServer(t, func(t *testing.T, server wire.Server, transport, revision string) {
		server.Transport = transport
		for _, server.Protocol = range wire.Revisions {
			if server.Validate() != nil {
				continue
			}
			session, err := newClient(t, server).Connect(t.Context(), nil)
			if speaks := server.Protocol == revision; speaks != (err == nil) || speaks && session.Protocol != revision {
				t.Errorf("pinned to %s: got %+v, %v", server.Protocol, session, err)
			} else if !speaks {
				wantFailure(t, err, result.KindProtocol, "")
			}
		}
	})
}

func connectSDK(t testing.TB, server wire.Server, transport string) *mcp.ClientSession {
	t.Helper()
	var via mcp.Transport = &mcp.StreamableClientTransport{Endpoint: server.URL}
	switch transport {
	case wiretest.SSE:
		via = &mcp.SSEClientTransport{Endpoint: server.URL}
	case wiretest.Stdio:
		command := exec.Command(server.Command, server.Args...)
		command.Env = proc.Environ(false, server.Env)
		via = &mcp.CommandTransport{Command: command}
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "peer", Version: "1"}, nil).Connect(t.Context(), via, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// agree holds our raw answer, read into the SDK's type, to the SDK client's own.
func agree[T any](t *testing.T, ours []byte, ourErr error, theirs *T, theirErr error) {
	t.Helper()
	if ourErr != nil || theirErr != nil {
		t.Fatalf("ours: %v; theirs: %v", ourErr, theirErr)
	}
	var decoded T
	if err := json.Unmarshal(ours, &decoded); err != nil {
		t.Fatal(err)
	}
	got, _ := json.Marshal(&decoded)
	want, _ := json.Marshal(theirs)
	if diff := cmp.Diff(string(want), string(got)); diff != "" {
		t.Errorf("the clients disagree (-theirs +ours):\n%s", diff)
	}
}

func TestAgreesWithTheOfficialClient(t *testing.T) {
	onEverySDKServer(t, func(t *testing.T, server wire.Server, transport, _ string) {
		ctx, ours, theirs := t.Context(), newClient(t, server), connectSDK(t, server, transport)
		for name, arguments := range map[string]string{"echo": `{"text":"é \"\n😀"}`, "add": `{"a":-1,"b":3}`, "fail": `{}`} {
			reply, ourErr := ours.CallTool(ctx, nil, wire.ToolCall{Name: name, Arguments: []byte(arguments)})
			called, err := theirs.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
			agree(t, reply.Result, ourErr, called, err)
			if reply.Text() != called.Content[0].(*mcp.TextContent).Text || (reply.Error != nil) != called.IsError {
				t.Errorf("%s: text %q and error %v, against %+v", name, reply.Text(), reply.Error, called)
			}
		}
		reply, ourErr := ours.Request(ctx, nil, "resources/read", []byte(`{"uri":"test://greeting"}`), 0)
		read, err := theirs.ReadResource(ctx, &mcp.ReadResourceParams{URI: "test://greeting"})
		agree(t, reply.Result, ourErr, read, err)

		reply, ourErr = ours.Request(ctx, nil, "prompts/get", []byte(`{"name":"greet","arguments":{"name":"Ada"},"_meta":{"trace":1}}`), 0)
		prompt, err := theirs.GetPrompt(ctx, &mcp.GetPromptParams{Name: "greet", Arguments: map[string]string{"name": "Ada"}})
		agree(t, reply.Result, ourErr, prompt, err)

		reply, ourErr = ours.Request(ctx, nil, "completion/complete", []byte(`{"ref":{"type":"ref/prompt","name":"greet"},"argument":{"name":"name","value":"A"}}`), 0)
		completed, err := theirs.Complete(ctx, &mcp.CompleteParams{
			Ref: &mcp.CompleteReference{Type: "ref/prompt", Name: "greet"}, Argument: mcp.CompleteParamsArgument{Name: "name", Value: "A"},
		})
		agree(t, reply.Result, ourErr, completed, err)

		tools, ourErr := ours.List(ctx, nil, wire.Tools)
		for tool, err := range theirs.Tools(ctx, nil) {
			if len(tools) == 0 {
				t.Fatalf("our list lacks %v: %v", tool, ourErr)
			}
			agree(t, tools[0], ourErr, tool, err)
			tools = tools[1:]
		}
		if len(tools) > 0 {
			t.Errorf("only we list %s", tools)
		}
	})
}
