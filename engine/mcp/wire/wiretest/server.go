// Package wiretest has MCP servers for tests: a small one that can be bent at every step, a table of its faults,
// and one built on the official SDK. Stdio servers are the test binary itself, so TestMain must call Init.
package wiretest

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"testing"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/system/proc"
)

// The transports.
const (
	Stdio = "stdio"
	HTTP  = "http"
	SSE   = "sse"
)

// Modern is the revision without a handshake.
const Modern = "2026-07-28"

// EchoTool is the one tool of an unbent server.
const EchoTool = `{"name":"echo","inputSchema":{"type":"object","properties":{"text":{"type":"string"}}}}`

const (
	faultVariable = "WIRETEST_FAULT"
	sdkVariable   = "WIRETEST_SDK"
)

// Behaviour bends a server. The zero value is a correct one of revision 2025-11-25.
type Behaviour struct {
	Revision string
	// Results replaces the result of a method with raw text.
	Results map[string]string
	// On takes over a method, or an HTTP verb other than POST, or with "*" every other message.
	On map[string]func(*Message)
}

// Message is one from the client, and the means to answer it.
type Message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	// Reply is the correct answer, or "" where none is owed.
	Reply string `json:"-"`
	// W and R are set over HTTP.
	W http.ResponseWriter `json:"-"`
	R *http.Request       `json:"-"`

	// send delivers a message; last says that nothing more will follow for this one.
	send func(text string, last bool)
	// answers brings the client's responses.
	answers chan string
}

// Send delivers text as a message, with more to follow.
func (m *Message) Send(text string) { m.send(text, false) }

// Finish delivers text as the last message.
func (m *Message) Finish(text string) { m.send(text, true) }

// Answer does what a correct server does.
func (m *Message) Answer() {
	if m.Reply != "" {
		m.Finish(m.Reply)
	} else if m.W != nil {
		m.W.WriteHeader(http.StatusAccepted)
	}
}

// Envelope makes a response to the message from its other members.
func (m *Message) Envelope(members string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,%s}`, m.ID, members)
}

func (b Behaviour) result(m *Message) string {
	var params struct {
		Arguments struct{ Text json.RawMessage }
	}
	_ = json.Unmarshal(m.Params, &params) // Without a text the echo is empty.
	const info = `{"name":"wiretest","version":"1"}`
	modern, complete := b.Revision == Modern, ""
	if modern {
		complete = `"resultType":"complete",`
	}
	switch {
	case b.Results[m.Method] != "":
		return b.Results[m.Method]
	case m.Method == "server/discover" && modern:
		return `{` + complete + `"supportedVersions":["` + Modern + `"],"capabilities":{"tools":{}},"_meta":{"io.modelcontextprotocol/serverInfo":` + info + `}}`
	case m.Method == "initialize" && !modern:
		return `{"protocolVersion":"` + cmp.Or(b.Revision, "2025-11-25") + `","capabilities":{"tools":{}},"serverInfo":` + info + `}`
	case m.Method == "tools/list":
		return `{` + complete + `"tools":[` + EchoTool + `]}`
	case m.Method == "tools/call":
		return `{` + complete + `"content":[{"type":"text","text":` + cmp.Or(string(params.Arguments.Text), `""`) + `}]}`
	}
	return ""
}

// handle takes the text of a message, for which m holds the means to answer.
func (b Behaviour) handle(text []byte, m *Message) {
	switch err := json.Unmarshal(text, m); {
	case err != nil:
		m.Finish(`{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"Parse error"}}`)
		return
	case m.Method == "":
		select {
		case m.answers <- string(text):
		default:
		}
		m.Answer()
		return
	case m.ID == nil:
	case b.result(m) == "":
		m.Reply = m.Envelope(`"error":{"code":-32601,"message":"Method not found"}`)
	default:
		m.Reply = m.Envelope(`"result":` + b.result(m))
	}
	for _, key := range []string{m.Method, "*"} {
		if bend := b.On[key]; bend != nil {
			bend(m)
			return
		}
	}
	m.Answer()
}

// answerBacklog is how many of the client's responses may wait for a handler.
const answerBacklog = 1024

func (b Behaviour) serveStdio() {
	answers := make(chan string, answerBacklog)
	send := func(text string, _ bool) { _, _ = io.WriteString(os.Stdout, text+"\n") }
	for input := bufio.NewReader(os.Stdin); ; {
		line, err := input.ReadBytes('\n')
		if err != nil {
			return
		}
		b.handle(line, &Message{send: send, answers: answers})
	}
}

// Init must come first in TestMain, in place of proc.Init. In a process started as a server it does not return.
func Init() {
	proc.Init()
	if name := os.Getenv(faultVariable); name != "" {
		Named(name).serveStdio()
		os.Exit(0)
	}
	if revision := os.Getenv(sdkVariable); revision != "" {
		serveSDKStdio(revision)
		os.Exit(0)
	}
}

func self(t testing.TB, variable, value string) wire.Server {
	t.Helper()
	binary, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	// The race detector would otherwise sleep for a second at exit.
	return wire.Server{Command: binary, Env: map[string]string{variable: value, "GORACE": "atexit_sleep_ms=0"}}
}
