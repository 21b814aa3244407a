package main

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
)

const (
	legacy = "2025-11-25"
	modern = "2026-07-28"
	// slowCall is how long the tool takes for the query "slow", which clients cancel.
	slowCall = 3 * time.Second
)

// server serves one fixture to one client. It keeps every rule, but for the fixture's fault.
type server struct {
	*fixture
	cancelled atomic.Bool
	lastID    atomic.Int64
	// sessions holds the live ids, pending the replies that wait for a resumed stream, and streams those of HTTP+SSE.
	sessions, pending, streams sync.Map
}

// or returns what is right, unless the fixture has this quirk.
func or[T any](s *server, right T, q quirk, wrong T) T {
	if s.quirk == q {
		return wrong
	}
	return right
}

func refusal(code int, message string) string {
	return fmt.Sprintf(`"error":{"code":%d,"message":%q}`, code, message)
}

func statedRevision(message gjson.Result) string {
	return message.Get(`params._meta.io\.modelcontextprotocol/protocolVersion`).Str
}

// answer returns the reply to a message, if it gets one, and its HTTP status.
func (s *server) answer(text string) (reply string, status int) {
	message := gjson.Parse(text)
	id := message.Get("id").Raw
	switch {
	case !gjson.Valid(text):
		return `{"jsonrpc":"2.0","id":null,` + refusal(-32700, "not JSON") + `}`, http.StatusBadRequest
	case id == "", id == "0" && s.quirk == ignoresIDZero:
		s.cancelled.CompareAndSwap(false, message.Get("method").Str == "notifications/cancelled")
		return or(s, "", answersNotifications, `{"jsonrpc":"2.0","id":null,`+refusal(-32601, "unknown")+`}`), or(s, 202, notificationsGet200, 200)
	}
	outcome, status := s.outcome(message)
	if strings.HasPrefix(outcome, "{") {
		outcome = `"result":` + outcome + or(s, "", nullError, `,"error":null`)
	}
	id = or(s, id, numericIDs, fmt.Sprint(message.Get("id").Int()))
	if s.quirk == stringIDs && message.Get("id").Type == gjson.Number {
		id = `"` + id + `"`
	}
	return `{` + or(s, `"jsonrpc":"2.0",`, noVersion, "") + `"id":` + id + "," + outcome + or(s, "", extraMember, `,"took":3`) + "}", status
}

// outcome returns a result, or an error member.
func (s *server) outcome(message gjson.Result) (string, int) {
	method, stated := message.Get("method").Str, statedRevision(message)
	isModern := stated != "" && s.speaks(modern)
	if method == "initialize" {
		s.cancelled.Store(false) // A cancellation breaks only its own session.
	}
	switch {
	case s.quirk == brokenByCancellation && s.cancelled.Load():
		return refusal(-32603, "the task group has ended"), http.StatusOK
	case isModern && stated != modern && s.quirk != takesAnyRevision, !isModern && s.revision == modern && !s.dual:
		return fmt.Sprintf(`"error":{"code":-32022,"message":"unsupported","data":{"supported":[%q],"requested":%q}}`, modern, stated), http.StatusBadRequest
	case isModern && !message.Get(`params._meta.io\.modelcontextprotocol/clientCapabilities`).Exists() && s.quirk != needsNoMetadata:
		return refusal(-32602, "no capabilities"), http.StatusBadRequest
	case method == "ping" && !isModern:
		return or(s, "{}", noPing, refusal(-32601, "unknown")), http.StatusOK
	case method == "tools/call" && message.Get("params.name").Str != "get":
		return or(s, refusal(-32602, "no such tool"), runsAnyTool, `{"content":[]}`), http.StatusOK
	case method == "prompts/get", method == "resources/read":
		return refusal(or(s, -32602, wrongErrorCodes, -32603), "not found"), http.StatusOK
	}
	result, known := s.results(isModern)[method]
	switch {
	case !known && isModern:
		return refusal(-32601, "unknown"), http.StatusNotFound
	case !known:
		return or(s, refusal(-32601, "unknown"), plainRefusal, ""), or(s, 200, plainRefusal, 400)
	case method == "initialize" && s.quirk == takesAnyRevision:
		return strings.Replace(result, legacy, message.Get("params.protocolVersion").Str, 1), http.StatusOK
	case method == "tools/call":
		return s.call(message.Get("params.arguments.query"), result, isModern), http.StatusOK
	}
	return result, http.StatusOK
}

func (s *server) call(query gjson.Result, result string, isModern bool) string {
	if query.Str == "slow" {
		time.Sleep(slowCall)
	}
	if !query.Exists() || query.Type == gjson.String || s.quirk == takesAnyArguments {
		return result
	}
	text, _ := json.Marshal(or(s, "query must be a string", crashes, "TypeError: query.trim is not a function\n    at get (/app/index.js:10:5)"))
	return `{` + map[bool]string{true: `"resultType":"complete",`}[isModern] + `"isError":true,"content":[{"type":"text","text":` + string(text) + `}]}`
}

func (s *server) serveStdio() {
	fmt.Print(or(s, "", banner, "Server started\n"))
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		isProbe := gjson.Get(lines.Text(), "method").Str == "server/discover"
		if isProbe && s.quirk == exitsOnDiscover || !gjson.Valid(lines.Text()) && s.quirk == exitsOnGarbage {
			return
		}
		if reply, _ := s.answer(lines.Text()); reply != "" && (!isProbe || s.quirk != ignoresDiscover) {
			fmt.Println(reply)
		}
	}
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if s.quirk == needsCookie {
		w.Header().Set("Set-Cookie", "node=a")
	}
	switch {
	case s.quirk == needsCookie && r.Header.Get("Mcp-Session-Id") != "" && r.Header.Get("Cookie") == "":
		w.WriteHeader(http.StatusNotFound)
	case r.Header.Get("Origin") != "" && s.quirk != takesAnyOrigin:
		w.WriteHeader(http.StatusForbidden)
	case s.transport == "sse":
		s.serveOldSSE(w, r, body)
	case r.Method == http.MethodGet:
		if reply, waits := s.pending.LoadAndDelete(r.Header.Get("Last-Event-ID")); waits {
			writeEvents(w, fmt.Sprintf("id: %d\ndata: %s\n\n", s.lastID.Add(1), reply))
			return
		}
		w.WriteHeader(cmp.Or(map[quirk]int{getGets400: 400, getGets404: 404, getGets500: 500}[s.quirk], 405))
	default:
		if status, reply := s.checkHeaders(w, r, gjson.ParseBytes(body)); status != 0 {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_, _ = io.WriteString(w, reply)
			return
		}
		s.post(w, body)
	}
}

// checkHeaders keeps the sessions. It returns a status of 0 for a message that is to be answered.
func (s *server) checkHeaders(w http.ResponseWriter, r *http.Request, message gjson.Result) (status int, reply string) {
	method, session, revision := message.Get("method").Str, r.Header.Get("Mcp-Session-Id"), r.Header.Get("Mcp-Protocol-Version")
	_, isLive := s.sessions.Load(session)
	switch {
	case statedRevision(message) != "" && s.speaks(modern):
		if r.Header.Get("Mcp-Method") != method && s.quirk != ignoresHeaders {
			return http.StatusBadRequest, `{"jsonrpc":"2.0",` + refusal(-32020, "mismatch") + `}`
		}
	case method == "server/discover" && s.quirk == discoverGets500:
		return http.StatusInternalServerError, ""
	case method == "initialize":
		session = fmt.Sprint(or(s, "s", spaceInSession, "s "), s.lastID.Add(1))
		s.sessions.Store(session, true)
		w.Header().Set("Mcp-Session-Id", session)
	case session == "":
		return or(s, 400, noSessionGets500, 500), ""
	case !isLive:
		return or(s, 404, endedSessionGets400, 400), ""
	case !slices.Contains([]string{"", cmp.Or(s.revision, legacy), legacy}, revision) && s.quirk != ignoresHeaders && s.quirk != takesAnyRevision:
		return http.StatusBadRequest, ""
	case r.Method == http.MethodDelete:
		s.sessions.Delete(session)
		return http.StatusOK, ""
	}
	return 0, ""
}

func (s *server) post(w http.ResponseWriter, body []byte) {
	reply, status := s.answer(string(body))
	switch {
	case s.quirk == plainRefusal && status == http.StatusBadRequest:
		http.Error(w, "unsupported", status)
	case s.quirk == polls && reply != "" && gjson.GetBytes(body, "method").Str != "initialize":
		id := fmt.Sprint(s.lastID.Add(1))
		s.pending.Store(id, reply)
		writeEvents(w, "id: "+id+"\nretry: 20\ndata:\n\n")
	case slices.Contains([]quirk{streams, namesEvents, unfinishedEvents}, s.quirk) && reply != "":
		writeEvents(w, or(s, "", namesEvents, "event: reply\n")+"data: "+reply+or(s, "\n\n", unfinishedEvents, "\n"))
	default:
		w.Header().Set("Content-Type", or(s, "application/json", plainText, "text/plain"))
		if status == http.StatusAccepted {
			status = or(s, status, notificationsGet204, http.StatusNoContent)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, reply)
	}
}

func (s *server) serveOldSSE(w http.ResponseWriter, r *http.Request, body []byte) {
	if stream, found := s.streams.Load(r.URL.Query().Get("session")); found {
		w.WriteHeader(http.StatusAccepted)
		if reply, _ := s.answer(string(body)); reply != "" {
			stream.(chan string) <- reply
		}
		return
	}
	if r.Method != http.MethodGet {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	session, replies := fmt.Sprint(s.lastID.Add(1)), make(chan string, 100)
	s.streams.Store(session, replies)
	writeEvents(w, "event: endpoint\ndata: "+r.URL.Path+"?session="+session+"\n\n")
	for {
		select {
		case reply := <-replies:
			writeEvents(w, "event: message\ndata: "+reply+"\n\n")
		case <-r.Context().Done():
			return
		}
	}
}

func writeEvents(w http.ResponseWriter, events string) {
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, events)
	_ = http.NewResponseController(w).Flush()
}
