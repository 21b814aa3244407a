package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// acpFixture is an ACP agent that takes the orders of obey, and these prompts of its own:
//
//	ask TOOLCALL    asks permission for a tool call, given as JSON, and answers with the option chosen
//	ran TOOLCALL    reports a tool call without asking
//	model           answers with the model that was chosen
//	refuse, fail    ends the turn badly
//
// With --stdio it takes no server over HTTP, and with --deaf it connects to none.
type acpFixture struct {
	connection *acp.Connection
	ready      chan struct{}
	client     *mcp.ClientSession
	model      string
	earlier    []string
}

func fakeACPAgent() {
	f := &acpFixture{ready: make(chan struct{})}
	f.connection = acp.NewConnection(f.handle, os.Stdout, os.Stdin)
	close(f.ready)
	<-f.connection.Done()
}

func (f *acpFixture) handle(ctx context.Context, method string, raw json.RawMessage) (any, *acp.RequestError) {
	<-f.ready
	switch params := gjson.ParseBytes(raw); method {
	case acp.AgentMethodInitialize:
		return acp.InitializeResponse{
			ProtocolVersion: acp.ProtocolVersionNumber, AgentInfo: &acp.Implementation{Name: "fixture", Version: "1.2.3"},
			AgentCapabilities: acp.AgentCapabilities{McpCapabilities: acp.McpCapabilities{Http: !slices.Contains(os.Args, "--stdio")}},
		}, nil
	case acp.AgentMethodSessionNew:
		if server := params.Get("mcpServers.0"); server.Get("command").Exists() {
			f.client = connectFake(&mcp.CommandTransport{Command: exec.Command(server.Get("command").Str, server.Get("args.0").Str, server.Get("args.1").Str)})
		} else if !slices.Contains(os.Args, "--deaf") {
			f.client = connectFake(&mcp.StreamableClientTransport{Endpoint: server.Get("url").Str})
		}
		return json.RawMessage(`{"sessionId":"s1","configOptions":[{"id":"brain","name":"Model","category":"model","type":"select","currentValue":"a","options":[]}]}`), nil
	case acp.AgentMethodSessionSetConfigOption:
		f.model = params.Get("configId").Str + "=" + params.Get("value").Str
		return json.RawMessage(`{"configOptions":[]}`), nil
	case acp.AgentMethodSessionPrompt:
		return f.prompt(ctx, params.Get("prompt.0.text").Str)
	default:
		return nil, acp.NewMethodNotFound(method)
	}
}

func (f *acpFixture) prompt(ctx context.Context, prompt string) (any, *acp.RequestError) {
	var answer string
	switch word, rest, _ := strings.Cut(prompt, " "); word {
	case "fail":
		return nil, acp.NewRequestError(-32000, "the model is broken", nil)
	case "refuse":
		return acp.PromptResponse{StopReason: acp.StopReasonRefusal}, nil
	case "ask":
		answer = f.askPermission(ctx, rest)
	case "ran":
		f.update(ctx, `{"sessionUpdate":"tool_call",`+rest[1:])
	case "model":
		answer = f.model
	default:
		answer = obey(prompt, f.earlier, f.client, func(tool string) bool {
			f.say(ctx, "Let me look.")
			f.update(ctx, `{"sessionUpdate":"tool_call","toolCallId":"c1","kind":"other","title":"mcp__mcpe2e__`+tool+`"}`)
			return f.askPermission(ctx, `{"toolCallId":"c1"}`) == "once"
		})
	}
	f.earlier = append(f.earlier, prompt)
	f.say(ctx, answer[:len(answer)/2])
	f.say(ctx, answer[len(answer)/2:])
	return acp.PromptResponse{StopReason: acp.StopReasonEndTurn, Usage: &acp.Usage{InputTokens: 90, OutputTokens: 10, TotalTokens: 100}}, nil
}

func (f *acpFixture) say(ctx context.Context, text string) {
	f.update(ctx, string(must(json.Marshal(acp.UpdateAgentMessageText(text)))))
}

func (f *acpFixture) update(ctx context.Context, update string) {
	_ = f.connection.SendNotification(ctx, acp.ClientMethodSessionUpdate, json.RawMessage(`{"sessionId":"s1","update":`+update+`}`))
}

func (f *acpFixture) askPermission(ctx context.Context, toolCall string) string {
	request := fmt.Sprintf(`{"sessionId":"s1","toolCall":%s,"options":[{"optionId":"always","name":"Always","kind":"allow_always"},`+
		`{"optionId":"once","name":"Once","kind":"allow_once"},{"optionId":"no","name":"No","kind":"reject_once"}]}`, toolCall)
	reply := must(acp.SendRequest[json.RawMessage](f.connection, ctx, acp.ClientMethodSessionRequestPermission, json.RawMessage(request)))
	return gjson.GetBytes(reply, "outcome.optionId").Str
}
