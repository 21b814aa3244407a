package wire_test

import (
	"bytes"
	"cmp"
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/mcp/wire/wiretest"
	"mcpe2e/engine/result"
)

// taskServer runs every call as a task of revision 2026-07-28, which goes through the states and stays in the last.
func taskServer(t *testing.T, states ...string) (server wire.Server, received <-chan string) {
	t.Helper()
	var polls atomic.Int64
	heard := make(chan string, 10)
	note := func(m *wiretest.Message) {
		heard <- m.Method + " " + m.R.Header.Get("Mcp-Name") + " " + string(m.Params)
		m.Finish(m.Envelope(`"result":{"resultType":"complete"}`))
	}
	return wiretest.Serve(t, wiretest.Behaviour{Revision: wiretest.Modern, On: handlers{
		"tools/call": func(m *wiretest.Message) {
			if bytes.Contains(m.Params, []byte(`"io.modelcontextprotocol/tasks"`)) {
				m.Finish(m.Envelope(`"result":{"resultType":"task","taskId":"t1","status":"working","pollIntervalMs":1}`))
			} else {
				m.Finish(m.Envelope(`"error":{"code":-32021,"message":"needs tasks","data":{"requiredCapabilities":{"extensions":{"io.modelcontextprotocol/tasks":{}}}}}`))
			}
		},
		"tasks/get": func(m *wiretest.Message) {
			m.Finish(m.Envelope(`"result":{"resultType":"complete","taskId":"t1",` + states[min(int(polls.Add(1)), len(states))-1] + `}`))
		},
		"tasks/update": note, "tasks/cancel": note,
	}}.Handler()), heard
}

func TestATaskAsksOnceAndCompletes(t *testing.T) {
	const asking = `"status":"input_required","inputRequests":{"k":{"method":"elicitation/create","params":{"message":"?"}}}`
	server, received := taskServer(t, `"status":"working"`, asking, asking, `"status":"completed","result":{"content":[{"type":"text","text":"hi"}]}`)
	client, observer := newEndpoint(t, server).NewClient(wire.Options{Elicitation: true}), newRecord()
	ctx := wire.WithAnswers(t.Context(), &wire.Answers{Elicit: func(context.Context, wire.Question) ([]byte, error) { return []byte(`{"action":"decline"}`), nil }})
	reply, err := client.CallTool(ctx, &observer.Observer, echoHi)
	if err != nil || reply.Text() != "hi" || reply.Task != "t1" || len(received) != 1 || observer.warned() != "" {
		t.Fatalf("got %s as task %q after %d updates: %v %s", reply.Result, reply.Task, len(received), err, observer.warned())
	}
	if got := <-received; !strings.HasPrefix(got, `tasks/update t1 {"taskId":"t1","inputResponses":{"k":{"action":"decline"}}`) {
		t.Errorf("the server got %s", got)
	}
}

func TestHowATaskEnds(t *testing.T) {
	for state, want := range map[string]result.Failure{
		`"status":"failed","error":{"code":-32603,"message":"disk full"}`:                          {Kind: result.KindRPCError, Message: "disk full"},
		`"status":"completed","result":{"isError":true,"content":[{"type":"text","text":"gone"}]}`: {Kind: result.KindToolError, Message: "gone"},
		`"status":"cancelled","statusMessage":"by admin"`:                                          {Kind: result.KindToolError, Message: "by admin"},
		`"status":"completed","result":{}`:                                                         {Kind: result.KindProtocol, Message: "content"},
		`"status":"completed"`:                                                                     {Kind: result.KindProtocol, Message: "neither"},
		`"status":"done"`:                                                                          {Kind: result.KindProtocol, Message: "unknown status"},
	} {
		server, _ := taskServer(t, state)
		reply, err := newClient(t, server).CallTool(t.Context(), nil, echoHi)
		if reply.Error != nil {
			err = cmp.Or(err, error(reply.Error))
		}
		wantFailure(t, err, want.Kind, want.Message)
	}
}

func TestATaskThatNeverEndsIsCancelled(t *testing.T) {
	t.Parallel()
	server, received := taskServer(t, `"status":"working"`)
	call := echoHi
	call.Timeout = time.Second
	wantFailure(t, callError(t, newClient(t, server), call), result.KindTimeout, "runs as task t1")
	if len(received) != 1 || !strings.HasPrefix(<-received, "tasks/cancel t1") {
		t.Error("the task was left running")
	}
}
