// Package fuzztest has small stateful servers in different styles, for testing the fuzzer.
// Each is correct unless it is given a fault, and has habits that only look like faults.
package fuzztest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/schema"
)

// Server is a server for several users. Over HTTP, the Authorization header is the user's name.
type Server struct {
	// damage and size are called with the lock held.
	damage func() string
	size   func() int

	fault string
	tools []*tool

	mu       sync.Mutex
	inFlight sync.Map
	wedged   atomic.Bool
}

// Damage returns what has happened to the data that was there at the start, or "".
func (s *Server) Damage() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.damage()
}

// Size returns how many things are stored.
func (s *Server) Size() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.size()
}

// Owner is the user that owns the data that is there at the start, and the only user over stdio.
const Owner = "owner"

type tool struct {
	name string
	// definition holds the members of the tool's definition other than its name.
	definition string
	input      *schema.Schema
	// run returns a string for plain text, a refusal, or anything else for JSON. It may panic.
	run func(user string, args gjson.Result) any
}

// refusal is an ordinary error of a tool.
type refusal string

const (
	readOnly   = `,"annotations":{"readOnlyHint":true}`
	idempotent = `,"annotations":{"idempotentHint":true}`
)

// add declares a tool. properties is the inside of a JSON object, and required holds names between spaces.
func (s *Server) add(name, properties, required, more string, run func(user string, args gjson.Result) any) {
	input := object(properties, required)
	compiled, err := schema.Compile([]byte(input))
	if err != nil {
		panic(err)
	}
	s.tools = append(s.tools, &tool{name, `"inputSchema":` + input + more, compiled, run})
}

func object(properties, required string) string {
	return `{"type":"object","properties":{` + properties + `},"required":` + encode(append([]string{}, strings.Fields(required)...)) + `}`
}

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// pause lets other calls run, as waiting for a disk would.
func (s *Server) pause() {
	s.mu.Unlock()
	time.Sleep(5 * time.Millisecond)
	s.mu.Lock()
}

// answer returns the response to a message, or "" for a notification.
func (s *Server) answer(user string, message gjson.Result) string {
	id, outcome := message.Get("id"), `"error":{"code":-32601,"message":"no such method"}`
	switch message.Get("method").Str {
	case "initialize":
		outcome = `"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"fixture","version":"1"}}`
	case "tools/list":
		var definitions []string
		for _, t := range s.tools {
			definitions = append(definitions, `{"name":"`+t.name+`",`+t.definition+`}`)
		}
		outcome = `"result":{"tools":[` + strings.Join(strings.Fields(strings.Join(definitions, ",")), " ") + `]}`
	case "tools/call":
		s.inFlight.Store(id.Raw, true)
		outcome = s.call(user, message.Get("params.name").Str, message.Get("params.arguments"))
		s.inFlight.Delete(id.Raw)
	case "notifications/cancelled":
		if _, running := s.inFlight.Load(message.Get("params.requestId").Raw); running && s.fault == "cancel" {
			s.wedged.Store(true)
		}
	}
	if !id.Exists() {
		return ""
	}
	return `{"jsonrpc":"2.0","id":` + id.Raw + `,` + outcome + `}`
}

func (s *Server) call(user, name string, args gjson.Result) (outcome string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() {
		if cause := recover(); cause != nil {
			outcome = `"error":{"code":-32603,"message":` + encode(fmt.Sprint(cause)) + `}`
		}
	}()
	var returned any = refusal("no such tool")
	structured := ""
	for _, t := range s.tools {
		if t.name != name {
			continue
		}
		if err := t.input.Validate([]byte(args.Raw)); err != nil && s.fault != "lax_"+name {
			returned = refusal(err.Error())
		} else if returned = t.run(user, args); strings.Contains(t.definition, "outputSchema") {
			structured = `,"structuredContent":` + encode(returned)
		}
	}
	switch returned := returned.(type) {
	case refusal:
		return `"result":{"isError":true,"content":[{"type":"text","text":` + encode(returned) + `}]}`
	case json.RawMessage:
		return `"result":{"content":[{"type":"text","text":` + string(returned) + `}]}`
	case string:
		return `"result":{"content":[{"type":"text","text":` + encode(returned) + `}]}`
	default:
		return `"result":{"content":[{"type":"text","text":` + encode(encode(returned)) + `}]` + structured + `}`
	}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if r.Method != http.MethodPost || s.wedged.Load() {
		w.WriteHeader(map[bool]int{false: http.StatusMethodNotAllowed, true: http.StatusInternalServerError}[s.wedged.Load()])
		return
	}
	response := s.answer(r.Header.Get("Authorization"), gjson.ParseBytes(body))
	if response == "" {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, response)
}

// ServeLines serves the stdio transport, one message at a time, until its input ends.
func (s *Server) ServeLines(in io.Reader, out io.Writer) {
	for lines := bufio.NewReader(in); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		if response := s.answer(Owner, gjson.Parse(line)); response != "" {
			_, _ = io.WriteString(out, response+"\n")
		}
	}
}
