package harness

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"time"

	"github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/proc"
)

// exitGrace is how long a process whose output has ended is given to exit, so that its code can be told.
const exitGrace = 2 * time.Second

// acpAgent drives an agent over the Agent Client Protocol. It offers it no files and no terminals.
type acpAgent struct {
	*Session
	policy     acpPolicy
	child      *proc.Process
	connection *acp.Connection
	id         acp.SessionId
	prompted   bool
}

func newACPAgent(s *Session) driver {
	return &acpAgent{Session: s, policy: acpPolicy{session: s, uses: map[string]toolUse{}}}
}

func (a *acpAgent) open(ctx context.Context) (version string, err error) {
	if a.child, err = proc.Start(a.process(nil)); err != nil {
		return "", err
	}
	a.connection = acp.NewConnection(a.handle, a.child.Stdin, a.child.Stdout)
	a.connection.SetLogger(slog.New(slog.DiscardHandler))
	hello, err := request[acp.InitializeResponse](ctx, a, acp.AgentMethodInitialize, acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber})
	if err != nil {
		return "", err
	}
	if hello.ProtocolVersion != acp.ProtocolVersionNumber {
		return "", a.failure(a.child, "speaks version %d of ACP, and mcpe2e speaks version %d", hello.ProtocolVersion, acp.ProtocolVersionNumber)
	}
	if hello.AgentInfo != nil {
		version = hello.AgentInfo.Version
	}
	server, err := a.server(hello.AgentCapabilities.McpCapabilities.Http)
	if err != nil {
		return "", err
	}
	session, err := request[json.RawMessage](ctx, a, acp.AgentMethodSessionNew, acp.NewSessionRequest{Cwd: a.workspace, McpServers: []acp.McpServer{server}})
	if err != nil {
		return "", err
	}
	if a.id = acp.SessionId(gjson.GetBytes(session, "sessionId").Str); a.spec.Model != "" {
		err = a.chooseModel(ctx, gjson.GetBytes(session, `configOptions.#(category=="model").id`).Str)
	}
	return version, err
}

// server describes the bridge. An agent need only speak stdio, for which `mcpe2e proxy` stands between.
func (a *acpAgent) server(speaksHTTP bool) (acp.McpServer, error) {
	if speaksHTTP {
		return acp.McpServer{Http: &acp.McpServerHttpInline{Type: "http", Name: serverName, Url: a.bridge.url, Headers: []acp.HttpHeader{}}}, nil
	}
	self, err := os.Executable()
	return acp.McpServer{Stdio: &acp.McpServerStdio{Name: serverName, Command: self, Args: []string{"proxy", a.bridge.url}, Env: []acp.EnvVariable{}}}, err
}

// chooseModel sets the session's option for it, or where there is none uses the method that came before options.
func (a *acpAgent) chooseModel(ctx context.Context, option string) error {
	method, params := "session/set_model", map[string]string{"sessionId": string(a.id), "modelId": a.spec.Model}
	if option != "" {
		method, params = acp.AgentMethodSessionSetConfigOption, map[string]string{"sessionId": string(a.id), "configId": option, "value": a.spec.Model}
	}
	_, err := request[json.RawMessage](ctx, a, method, params)
	return err
}

func (a *acpAgent) ask(t *turn, prompt string) error {
	if !a.prompted && a.brief.System != "" {
		prompt = a.brief.System + "\n\n" + prompt
	}
	a.prompted = true
	reply, err := request[acp.PromptResponse](t.ctx, a, acp.AgentMethodSessionPrompt, acp.PromptRequest{SessionId: a.id, Prompt: []acp.ContentBlock{acp.TextBlock(prompt)}})
	if err != nil {
		a.child.Stop() // or it would go on using its model
		return err
	}
	if usage := reply.Usage; usage != nil {
		// Agents differ on whether input includes the cache and output the thinking; the total has all.
		t.usage = result.Tokens{Input: max(usage.InputTokens, usage.TotalTokens-usage.OutputTokens), Output: usage.OutputTokens}
	}
	if reply.StopReason != acp.StopReasonEndTurn {
		return a.failure(a.child, "stopped for the reason %q", reply.StopReason)
	}
	return nil
}

func request[Reply any](ctx context.Context, a *acpAgent, method string, params any) (Reply, error) {
	// A write to an agent that does not read would outlast the context.
	defer context.AfterFunc(ctx, a.child.Stop)()
	reply, err := acp.SendRequest[Reply](a.connection, ctx, method, params)
	if err == nil {
		return reply, nil
	}
	if ctx.Err() != nil {
		return reply, result.Stopped(ctx)
	}
	select {
	case <-a.connection.Done():
		select {
		case <-a.child.Done():
		case <-time.After(exitGrace):
		}
		return reply, a.failure(a.child, "did not answer %s, and %s", method, a.child.ExitText())
	default:
		return reply, a.failure(a.child, "failed at %s: %v", method, err)
	}
}

// handle takes the agent's requests and notifications.
func (a *acpAgent) handle(_ context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	t := a.bridge.turn.Load()
	switch method {
	case acp.ClientMethodSessionRequestPermission:
		return acp.RequestPermissionResponse{Outcome: a.policy.decide(t, gjson.ParseBytes(params))}, nil
	case acp.ClientMethodSessionUpdate:
		if t != nil {
			a.update(t, gjson.GetBytes(params, "update"))
		}
		return struct{}{}, nil
	default:
		return nil, acp.NewMethodNotFound(method)
	}
}

func (a *acpAgent) update(t *turn, update gjson.Result) {
	switch update.Get("sessionUpdate").Str {
	case "agent_message_chunk":
		t.say(update.Get("content.text").Str)
	case "agent_thought_chunk":
		t.think(update.Get("content.text").Str)
	case "tool_call":
		t.goOn()
		a.policy.watch(update)
	case "tool_call_update":
		a.policy.watch(update)
	}
}

func (a *acpAgent) close() {
	if a.child != nil {
		a.child.Stop()
	}
}
