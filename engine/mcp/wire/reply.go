package wire

import (
	"strings"
	"time"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

// Reply is the server's answer to a request. Its bytes are raw JSON, and the caller's to keep.
type Reply struct {
	Result []byte
	// Error is of kind tool_error or rpc_error, and its Message holds the server's own words only.
	Error     *result.Failure
	ErrorData []byte
	// Duration is of the exchange alone, without connecting or listing. It is 0 only if nothing was sent.
	Duration time.Duration
	// FirstProgress is how long the first progress notification took to arrive, or 0 if none came.
	// A question or a task that came in its place counts as progress.
	FirstProgress time.Duration
	// Progress and Logs hold the params of the notifications that came meanwhile.
	Progress, Logs [][]byte
	// Task is the id of the task that a call ran as, or empty.
	Task string

	// interim is the kind of a result that is not the last word.
	interim string
}

// Text joins a tool result's text blocks with newlines.
func (r Reply) Text() string {
	var few [4]string
	texts := few[:0]
	for block := range jsonrpc.Items(jsonrpc.Get(r.Result, "content")) {
		if string(jsonrpc.Unquote(jsonrpc.Get(block, "type"))) == "text" {
			texts = append(texts, jsonrpc.String(jsonrpc.Get(block, "text")))
		}
	}
	return strings.Join(texts, "\n")
}

// Structured gives a tool result's structuredContent, or nil if that is absent or null.
func (r Reply) Structured() []byte {
	if value := jsonrpc.Get(r.Result, "structuredContent"); !jsonrpc.IsAbsent(value) {
		return value
	}
	return nil
}

func (r Reply) hasCode(code int) bool { return r.Error != nil && r.Error.Code == code }

// supportedRevisions gives those that a refusal names.
func (r Reply) supportedRevisions() []string { return texts(jsonrpc.Get(r.ErrorData, "supported")) }

func texts(array []byte) []string {
	var all []string
	for item := range jsonrpc.Items(array) {
		all = append(all, jsonrpc.String(item))
	}
	return all
}

// read judges the response that settled a request.
func (r *Reply) read(to *request) error {
	m, observer := to.response, to.observer
	if string(m.Version) != `"2.0"` {
		observer.warnf(`the server's replies lack "jsonrpc": "2.0"`)
	}
	if jsonrpc.IsString(m.ID) {
		observer.warnf("the server answers with a string id where the request had a number")
	}
	if m.Result != nil && m.Error != nil {
		if !jsonrpc.IsAbsent(m.Result) && !jsonrpc.IsAbsent(m.Error) {
			return violation("the reply to %s has both a result and an error: %s", to.method, quote(m.Error))
		}
		observer.warnf("the server's replies have both result and error, one of them null")
	}
	switch {
	case !jsonrpc.IsAbsent(m.Error):
		return r.readError(to.method, m.Error)
	case m.Result == nil:
		return violation("the reply to %s has neither a result nor an error", to.method)
	case !jsonrpc.IsObject(m.Result):
		return violation("the result of %s is %s, not an object", to.method, quote(m.Result))
	}
	r.Result = m.Result
	return r.checkResult(to)
}

func (r *Reply) readError(method string, object []byte) error {
	code, isInteger := jsonrpc.Integer(jsonrpc.Get(object, "code"))
	message := jsonrpc.Get(object, "message")
	if !isInteger || !jsonrpc.IsString(message) {
		return violation("the reply to %s has an error that lacks an integer code or a message: %s", method, quote(object))
	}
	r.Error = &result.Failure{Kind: result.KindRPCError, Code: int(code), Message: jsonrpc.String(message)}
	r.ErrorData = jsonrpc.Get(object, "data")
	return nil
}
