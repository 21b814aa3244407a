package wire

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

const (
	methodDiscover    = "server/discover"
	methodInitialize  = "initialize"
	methodInitialized = "notifications/initialized"
	methodCallTool    = "tools/call"
	methodRead        = "resources/read"
	methodGetPrompt   = "prompts/get"
	methodComplete    = "completion/complete"

	metaPrefix  = "io.modelcontextprotocol/"
	metaVersion = metaPrefix + "protocolVersion"

	maxPooledBytes = 256 << 10
)

// query is what to ask.
type query struct {
	observer *Observer
	// name is the tool, prompt or resource.
	method, name string
	// params may be nil. A tool call may have arguments instead.
	params, arguments []byte
	// header holds Mcp-Param lines.
	header  []byte
	timeout time.Duration
	// revision is empty for the session's.
	revision string
	// promised is the tool whose output schema the result must fit, if any.
	promised *listedTool
	task     TaskMode
	// inquiry answers the questions that come with the response, and subscription takes its acknowledgement.
	inquiry      *inquiry
	subscription *subscription
}

// request is one sending of a query. Requests are pooled, with their buffers, channel and timer.
type request struct {
	query
	id        int64
	token     []byte // for progress; empty if none is asked for
	givenMeta []byte
	message   []byte
	scratch   []byte // the transport's
	start     time.Time
	deadline  time.Time
	timer     *time.Timer
	wake      chan struct{}
	// traceparent is empty unless the request is traced.
	traceparent string

	// While the request is pending, the connection's lock guards the rest.
	settled        atomic.Bool
	doubted        bool
	failure        *result.Failure
	raw            []byte          // the response, which the caller comes to own
	response       jsonrpc.Message // within raw
	progress, logs [][]byte
	keptBytes      int       // of progress and logs
	progressAt     time.Time // of the first
}

var requests = sync.Pool{New: func() any { return &request{wake: make(chan struct{}, 1)} }}

func newRequest(q query) *request {
	r := requests.Get().(*request)
	r.query, r.givenMeta = q, jsonrpc.Get(q.params, "_meta")
	return r
}

func (r *request) release() {
	select {
	case <-r.wake:
	default:
	}
	if cap(r.message) <= maxPooledBytes && cap(r.scratch) <= maxPooledBytes {
		*r = request{token: r.token[:0], message: r.message[:0], scratch: r.scratch[:0], timer: r.timer, wake: r.wake}
		requests.Put(r)
	}
}

// await waits for a transport's reader to settle the request.
func (r *request) await(ctx context.Context) error {
	if r.timer == nil {
		r.timer = time.NewTimer(time.Until(r.deadline))
	} else {
		r.timer.Reset(time.Until(r.deadline))
	}
	defer r.timer.Stop()
	select {
	case <-r.wake:
		return nil
	case <-r.timer.C:
		return errDeadline
	case <-ctx.Done():
		return ctx.Err()
	}
}

// isWork reports whether a method makes the server do something, which it may report on.
func isWork(method string) bool {
	return method == methodCallTool || method == methodRead || method == methodGetPrompt
}

// subject finds the tool, prompt or resource that a request is about.
func subject(method string, params []byte) string {
	switch method {
	case methodCallTool, methodGetPrompt:
		return jsonrpc.String(jsonrpc.Get(params, "name"))
	case methodRead:
		return jsonrpc.String(jsonrpc.Get(params, "uri"))
	case "tasks/get", "tasks/update", "tasks/cancel":
		return jsonrpc.String(jsonrpc.Get(params, "taskId"))
	}
	return ""
}

func (r *request) chooseToken(wantsProgress bool) {
	if given := jsonrpc.Get(r.givenMeta, "progressToken"); given != nil {
		r.token = append(r.token, given...)
	} else if wantsProgress && isWork(r.method) {
		r.token = strconv.AppendInt(r.token, r.id, 10)
	}
}

// statedRevision is the revision that the message claims, which its caller may have chosen.
func (r *request) statedRevision() string {
	if given := jsonrpc.String(jsonrpc.Get(r.givenMeta, metaVersion)); given != "" {
		return given
	}
	return r.revision
}

func (r *request) encode(client *Client) {
	m := strconv.AppendInt(append(r.message, `{"jsonrpc":"2.0","id":`...), r.id, 10)
	m = jsonrpc.AppendString(append(m, `,"method":`...), r.method)
	addsMeta := (len(r.token) > 0 || r.revision == modernRevision || r.traceparent != "") &&
		(r.params == nil || jsonrpc.IsObject(r.params)) && (r.givenMeta == nil || jsonrpc.IsObject(r.givenMeta))
	switch {
	case r.arguments != nil || addsMeta:
		m = append(m, `,"params":{`...)
		if r.arguments != nil {
			m = jsonrpc.AppendString(append(m, `"name":`...), r.name)
			m = append(append(append(m, `,"arguments":`...), r.arguments...), ',')
		}
		if m = appendMembers(m, r.params, "_meta"); addsMeta {
			m = r.appendMeta(m, client)
		}
		m = closeObject(m)
	case r.params != nil:
		m = append(append(m, `,"params":`...), r.params...)
	}
	m = append(m, '}')
	r.message = m
}

func (r *request) appendMeta(m []byte, client *Client) []byte {
	m = appendMembers(append(m, `"_meta":{`...), r.givenMeta, "progressToken")
	if len(r.token) > 0 {
		m = append(append(append(m, `"progressToken":`...), r.token...), ',')
	}
	if r.traceparent != "" {
		m = appendMember(m, traceparentKey, jsonrpc.AppendString(nil, r.traceparent))
	}
	add := func(key, value string) {
		if r.revision == modernRevision && jsonrpc.Get(r.givenMeta, key) == nil {
			m = append(append(append(append(append(m, '"'), key...), `":`...), value...), ',')
		}
	}
	add(metaVersion, `"`+modernRevision+`"`)
	capabilities := client.capabilities
	if r.task == TaskAlways {
		capabilities = client.options.capabilities(declaresTasks)
	}
	add(metaPrefix+"clientCapabilities", capabilities)
	add(metaPrefix+"clientInfo", clientInfo())
	if !client.load && isWork(r.method) {
		add(metaPrefix+"logLevel", `"debug"`)
	}
	return closeObject(m)
}

// appendMembers copies an object's members, each followed by a comma.
func appendMembers(m, object []byte, except string) []byte {
	for key, value := range jsonrpc.Members(object) {
		if string(key) != except {
			m = appendMember(m, string(key), value)
		}
	}
	return m
}

func appendMember(m []byte, key string, value []byte) []byte {
	return append(append(append(jsonrpc.AppendString(m, key), ':'), value...), ',')
}

func closeObject(m []byte) []byte {
	if m[len(m)-1] == ',' {
		m = m[:len(m)-1]
	}
	return append(m, '}')
}

// sendAndAwait is exchange for a transport on which every reply comes by one stream.
func (r *request) sendAndAwait(ctx context.Context, t transport) error {
	if err := t.send(ctx, r.observer, "", r.message, r.deadline); err != nil {
		return err
	}
	return r.await(ctx)
}
