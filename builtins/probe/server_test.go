package probe_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/wire"
)

const (
	modern     = "2026-07-28"
	metaPrefix = `params._meta.io\.modelcontextprotocol/`
	goodTool   = `{"name":"add","description":"Adds.","inputSchema":{"type":"object","properties":{"a":{"type":"integer","maximum":9,"description":"A."}},"required":["a"]}}`
)

// server speaks both eras and keeps every rule, but for one flaw.
type server struct {
	flaw string
	// tool, if set, is listed beside the good one.
	tool string
	// success, if set, is the result of a valid call.
	success string
	// era, if set, limits tool and success to "legacy" or "modern".
	era string

	sessions      sync.Map
	sessionCount  atomic.Int64
	cancellations atomic.Int64
	// pending holds the replies that wait for a stream to be resumed, by the id of its last event.
	pending sync.Map
}

// or gives what is right, unless the server has this flaw.
func or[T any](s *server, right T, flaw string, wrong T) T {
	if s.flaw == flaw {
		return wrong
	}
	return right
}

func failure(code int) string { return fmt.Sprintf(`"error":{"code":%d,"message":"no"}`, code) }

// answer gives the reply to a message, if any, and its HTTP status.
func (s *server) answer(text string) (reply string, status int) {
	message := gjson.Parse(text)
	id := message.Get("id").Raw
	switch {
	case !gjson.Valid(text):
		return `{"jsonrpc":"2.0","id":null,` + failure(-32700) + `}`, 400
	case id == "":
		if message.Get("method").Str == "notifications/cancelled" {
			s.cancellations.Add(1)
		}
		return or(s, "", "answers notifications", `{"jsonrpc":"2.0","id":null,`+failure(-32601)+`}`), or(s, 202, "notifications get 200", 200)
	}
	outcome, status := s.outcome(message)
	if strings.HasPrefix(outcome, "{") {
		if message.Get(metaPrefix + "protocolVersion").Exists() {
			outcome = strings.Replace(`{"resultType":"complete",`+or(s, `"ttlMs":0,`, "no ttl", "")+`"cacheScope":"private",`+outcome[1:], ",}", "}", 1)
		}
		outcome = `"result":` + outcome
	}
	return `{"jsonrpc":"2.0","id":` + or(s, id, "ids become numbers", fmt.Sprint(message.Get("id").Int())) + "," + outcome + or(s, "", "null error", `,"error":null`) + or(s, "", "extra member", `,"took":3`) + "}", status
}

// outcome gives a result, or an error member.
func (s *server) outcome(message gjson.Result) (string, int) {
	method, revision := message.Get("method").Str, message.Get(metaPrefix+"protocolVersion").Str
	capabilities := `"capabilities":{` + or(s, `"tools":{},`, "tools undeclared", "") + `"prompts":{},"resources":{}` + or(s, "", "logging declared", `,"logging":{}`) + `}` + or(s, "", "null instructions", `,"instructions":null`)
	info := or(s, `{"name":"s","version":"1"}`, "nameless", `{}`)
	switch {
	case s.flaw == "breaks on a cancellation" && s.cancellations.Load() > 0:
		return failure(-32603), 200
	case method == "server/discover" && (s.flaw == "polls" || s.flaw == "speaks 2025-06-18"):
		return failure(-32601), 200
	case revision != "" && revision != modern && s.flaw != "takes any revision":
		return `"error":{"code":-32022,"message":"no","data":{"supported":["` + modern + `"]}}`, or(s, 400, "errors get 200", 200)
	case revision != "" && !message.Get(metaPrefix+"clientCapabilities").Exists() && s.flaw != "needs no metadata":
		return failure(-32602), or(s, 400, "errors get 200", 200)
	case method == "server/discover":
		return `{"supportedVersions":["` + modern + `"],` + capabilities + `,"_meta":{"io.modelcontextprotocol/serverInfo":` + info + `}}`, 200
	case method == "initialize":
		offer := message.Get("params.protocolVersion").Str
		if !slices.Contains(wire.Revisions, offer) && s.flaw != "takes any revision" {
			offer = "2025-11-25"
		}
		if s.flaw == "revisions slide" {
			offer = cmp.Or(map[string]string{"2025-06-18": "2025-03-26", "2025-03-26": "2024-11-05"}[offer], offer)
		}
		return `{"protocolVersion":"` + or(s, offer, "speaks 2025-06-18", "2025-06-18") + `",` + capabilities + `,"serverInfo":` + info + `}`, 200
	case method == "ping":
		return or(s, "{}", "no ping", failure(-32601)), 200
	}
	if outcome := s.feature(method, message.Get("params"), revision); outcome != "" {
		return outcome, 200
	}
	return or(s, or(s, failure(-32601), "wrong method code", failure(-32603)), "knows every method", "{}"), or(s, map[bool]int{true: 404, false: 200}[revision != ""], "errors get 200", 200)
}

func (s *server) feature(method string, params gjson.Result, revision string) string {
	tool, success := s.tool, s.success
	if s.era != "" && (s.era == "modern") != (revision != "") {
		tool, success = "", ""
	}
	switch cursor := params.Get("cursor").Str; method {
	case "tools/list":
		switch {
		case cursor == "":
			return `{"tools":[` + goodTool + `],"nextCursor":"2"}`
		case cursor == "2", s.flaw == "takes any cursor":
			return `{"tools":[` + tool + `]` + or(s, "", "endless pages", `,"nextCursor":"2"`) + or(s, "", "null cursor", `,"nextCursor":null`) + `}`
		}
		return failure(-32602)
	case "tools/call":
		a := params.Get("arguments.a")
		switch {
		case params.Get("name").Str != "add":
			return or(s, or(s, failure(-32602), "unknown tool is a result", `{"content":[],"isError":true}`), "runs any tool", `{"content":[]}`)
		case s.flaw == "chokes on zero" && a.Raw == "0":
			return failure(-32603)
		case s.flaw == "code 0" && a.Raw == "0":
			return failure(0)
		case s.flaw == "crashes" && a.Raw == "0":
			return textAnswer("Error executing tool add: division by zero", `,"isError":true`)
		case s.flaw == "crashes" && !a.Exists():
			return textAnswer("KeyError: 'a'", `,"isError":true`)
		case s.flaw == "breaks on a cancellation":
			time.Sleep(time.Second)
		}
		isValid := a.Type == gjson.Number && !strings.Contains(a.Raw, ".") && a.Int() <= or(s, int64(9), "off by one", 10)
		if isValid && success != "" {
			return success
		}
		return fmt.Sprintf(`{"content":[],"isError":%t}`, or(s, !isValid, "refuses all", true))
	case "prompts/list":
		return or(s, `{"prompts":[{"name":"p"}]}`, "prompts missing", failure(-32601))
	case "resources/list":
		return `{"resources":[{"name":"r","uri":"` + or(s, "test://r", "bad uri", "my file") + `"}]}`
	case "prompts/get":
		return or(s, failure(or(s, -32602, "code 0", 0)), "gives any prompt", `{"messages":[]}`)
	case "resources/read":
		return or(s, failure(or(s, map[bool]int{true: -32602, false: -32002}[revision != ""], "code 0", 0)), "reads anything", `{"contents":[]}`)
	}
	return ""
}

func (s *server) serveStdio() {
	fmt.Print(or(s, "", "banner", "Server started\n"))
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if s.flaw == "dies on garbage" && !json.Valid(lines.Bytes()) || s.flaw == "dies on discover" && strings.Contains(lines.Text(), "server/discover") {
			os.Exit(1)
		}
		if reply, _ := s.answer(lines.Text()); reply != "" {
			fmt.Println(reply)
		}
	}
	time.Sleep(or(s, 0, "lingers", time.Minute))
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	method, session := gjson.GetBytes(body, "method").Str, r.Header.Get("Mcp-Session-Id")
	_, isLive := s.sessions.Load(session)
	isModern := gjson.GetBytes(body, metaPrefix+"protocolVersion").Exists()
	reply, status := s.answer(string(body))
	switch revision := r.Header.Get("Mcp-Protocol-Version"); {
	case r.Header.Get("Origin") != "" && s.flaw != "any origin":
		reply, status = "", or(s, 403, "origin gets 400", 400)
	case r.Method == http.MethodGet:
		if held, waits := s.pending.LoadAndDelete(r.Header.Get("Last-Event-ID")); waits {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "data: %s\n\n", held)
			return
		}
		reply, status = "", or(s, 405, "GET gets 404", 404)
	case isModern && r.Header.Get("Mcp-Method") != method && s.flaw != "ignores headers":
		reply, status = `{"jsonrpc":"2.0",`+failure(-32020)+`}`, 400
	case isModern, !gjson.ValidBytes(body) && r.Method == http.MethodPost:
	case method == "initialize":
		session = fmt.Sprint(or(s, "s", "space in session", "s "), s.sessionCount.Add(1))
		s.sessions.Store(session, true)
		w.Header().Set("Mcp-Session-Id", session)
		w.Header().Set("Set-Cookie", "node=a")
	case session == "":
		reply, status = "", or(s, 400, "no session gets 500", 500)
	case !isLive, s.flaw == "needs its cookie" && r.Header.Get("Cookie") != "node=a":
		reply, status = "", or(s, 404, "old session gets 400", 400)
	case !slices.Contains(wire.Revisions, revision) && s.flaw != "ignores headers":
		reply, status = "", 400
	case r.Method == http.MethodDelete:
		s.sessions.Delete(session)
		reply, status = "", 200
	}
	if s.flaw == "polls" && status == 200 && reply != "" {
		event := fmt.Sprint(s.sessionCount.Add(1))
		s.pending.Store(event, reply)
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "id: %s\nretry: 10\ndata:\n\n", event)
		return
	}
	w.Header().Set("Content-Type", or(s, "application/json", "plain text", "text/plain"))
	w.WriteHeader(status)
	fmt.Fprint(w, reply)
}
