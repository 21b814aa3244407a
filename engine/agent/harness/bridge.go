package harness

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/agent"
)

const (
	// serverName is what a harness knows the bridge by.
	serverName = "mcpe2e"
	loopback   = "127.0.0.1"

	codeNoMethod      = -32601
	codeInvalidParams = -32602
	codeInternal      = -32603
)

// revisions are those of MCP that the bridge speaks, the latest first.
var revisions = []string{"2025-11-25", "2025-06-18", "2025-03-26"}

// bridge serves a toolbox over Streamable HTTP. A proxy would give the harness a session, or a
// process, of its own, whose state the test's clients could not see.
type bridge struct {
	url     string
	toolbox *agent.Toolbox
	server  *http.Server
	// turn is the latest, or nil before the first prompt.
	turn   atomic.Pointer[turn]
	listed atomic.Bool
}

type rpcError struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

type rpcReply struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *rpcError       `json:"error,omitempty"`
}

// newBridge listens on loopback, at a path that other users of the machine cannot guess.
func newBridge(toolbox *agent.Toolbox) (*bridge, error) {
	listener, err := net.Listen("tcp", loopback+":0")
	if err != nil {
		return nil, err
	}
	path, routes := "/"+rand.Text(), http.NewServeMux()
	b := &bridge{url: "http://" + listener.Addr().String() + path, toolbox: toolbox, server: &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}}
	routes.HandleFunc("POST "+path, b.post)
	go func() { _ = b.server.Serve(listener) }() // it ends with close
	return b, nil
}

func (b *bridge) close() { _ = b.server.Close() }

func (b *bridge) post(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, mostTextBytes))
	request := gjson.ParseBytes(body)
	if err != nil || !json.Valid(body) || !request.IsObject() {
		http.Error(w, "the body is not one JSON-RPC message", http.StatusBadRequest)
		return
	}
	if !request.Get("id").Exists() || !request.Get("method").Exists() {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	reply := rpcReply{Version: "2.0", ID: json.RawMessage(request.Get("id").Raw)}
	switch method, params := request.Get("method").Str, request.Get("params"); method {
	case "initialize":
		reply.Result = b.greeting(params.Get("protocolVersion").Str)
	case "ping":
		reply.Result = json.RawMessage("{}")
	case "tools/list":
		reply.Result = b.list()
	case "tools/call":
		reply.Result, reply.Error = b.call(params)
	default:
		reply.Error = &rpcError{Code: codeNoMethod, Message: "method not found: " + method}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply) // a harness that has gone is noticed by its driver
}

// quote gives a string as JSON, which TOML reads too.
func quote(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func (b *bridge) greeting(revision string) json.RawMessage {
	if !slices.Contains(revisions, revision) {
		revision = revisions[0]
	}
	return json.RawMessage(`{"protocolVersion":` + quote(revision) + `,"capabilities":{"tools":{}},"serverInfo":{"name":"` + serverName +
		`","version":"1"},"instructions":` + quote(b.toolbox.System("")) + `}`)
}

// list gives the servers' own definitions, under their aliases.
func (b *bridge) list() json.RawMessage {
	b.listed.Store(true)
	tools := make([]map[string]json.RawMessage, len(b.toolbox.Tools))
	for i, tool := range b.toolbox.Tools {
		tools[i] = map[string]json.RawMessage{}
		for name, value := range gjson.ParseBytes(tool.Definition).Map() {
			tools[i][name] = json.RawMessage(value.Raw)
		}
		tools[i]["name"] = json.RawMessage(quote(tool.Alias))
		delete(tools[i], "execution") // the test's client runs a task to its end
	}
	listed, _ := json.Marshal(map[string][]map[string]json.RawMessage{"tools": tools})
	return listed
}

func (b *bridge) call(params gjson.Result) (json.RawMessage, *rpcError) {
	t := b.turn.Load()
	if t == nil {
		return nil, &rpcError{Code: codeInternal, Message: errNoTurn.Error()}
	}
	arguments := params.Get("arguments")
	if arguments.Type == gjson.Null {
		arguments.Raw = "{}"
	}
	switch call, err := t.call(params.Get("name").Str, arguments.Raw); {
	case err != nil:
		return nil, &rpcError{Code: codeInternal, Message: err.Error()}
	case call.Problem != "":
		return nil, &rpcError{Code: codeInvalidParams, Message: call.Problem}
	case call.Reply.Result == nil && call.Reply.Error != nil:
		return nil, &rpcError{Code: call.Reply.Error.Code, Message: call.Reply.Error.Message, Data: call.Reply.ErrorData}
	default:
		return call.Reply.Result, nil
	}
}
