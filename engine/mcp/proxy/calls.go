package proxy

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"mcpe2e/engine/mcp/chaos"
	"mcpe2e/engine/mcp/wire/jsonrpc"
)

// Call is a client's request with the server's reply.
type Call struct {
	Session int
	Method  string
	// Name is the tool, the prompt or the resource's URI.
	Name string
	// Arguments are those within Params.
	Params, Arguments json.RawMessage
	// Result and Error are both nil where no reply came.
	Result, Error json.RawMessage
	Start         time.Time
	Duration      time.Duration
	// Fault is set where the client did not get the reply as it stands here.
	Fault chaos.Kind
}

// Calls pairs the clients' requests, of every method, with their replies, in the order in which they were sent.
func Calls(entries []Entry) []Call {
	type key struct {
		session int
		id      string
	}
	var calls []Call
	awaiting := map[key]int{}
	for _, entry := range entries {
		for _, message := range append(slices.Collect(jsonrpc.Items(entry.Message)), entry.Message) {
			m := envelopeOf(message)
			at := key{entry.Session, m.id}
			if i, awaited := awaiting[at]; awaited && entry.From == Server && m.isReply() {
				call := &calls[i]
				call.Result, call.Error = jsonrpc.Get(message, "result"), jsonrpc.Get(message, "error")
				call.Duration, call.Fault = entry.Time.Sub(call.Start), entry.Fault
				delete(awaiting, at)
			} else if entry.From == Client && m.isRequest() {
				params := jsonrpc.Get(message, "params")
				awaiting[at] = len(calls)
				calls = append(calls, Call{
					Session: entry.Session, Method: m.method, Start: entry.Time, Params: params, Arguments: jsonrpc.Get(params, "arguments"),
					Name: cmp.Or(jsonrpc.String(jsonrpc.Get(params, "name")), jsonrpc.String(jsonrpc.Get(params, "uri"))),
				})
			}
		}
	}
	return calls
}
