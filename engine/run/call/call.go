// Package call makes one request of a server, as the call command does.
package call

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/script"
)

// Method is what a request does.
type Method string

// The methods.
const (
	Tool     Method = "tools/call"
	Resource Method = "resources/read"
	Prompt   Method = "prompts/get"
)

// Request names a tool, a resource or a prompt.
type Request struct {
	Method    Method
	Name      string
	Arguments Arguments
}

// Answer is what came of a request.
type Answer struct {
	Method Method
	// Reply is zero if the server did not answer.
	Reply    wire.Reply
	Warnings []result.Warning
	// Failure is set unless the request succeeded.
	Failure *result.Failure
}

// Make sends a request on a connection that it opens as a script would. Its error is a
// mistake in the arguments, in which case nothing was called.
func Make(ctx context.Context, run *runner.Run, server *servers.Server, request Request) (answer Answer, mistake error) {
	answer.Method = request.Method
	session := run.Interact(ctx, server, nil, func(result.Event) {})
	called := session.Do(ctx, func(string) {}, func(s *runner.Scope, _ *script.Thread) error {
		connection, err := s.Client()
		if err != nil {
			return err
		}
		client, observer := connection.Client, s.Observer(connection)
		if request.Method != Tool {
			answer.Reply, err = client.Request(ctx, observer, string(request.Method), request.params(), 0)
			return err
		}
		arguments := request.Arguments.object
		if len(request.Arguments.pairs) > 0 {
			tool, err := client.Tool(ctx, observer, request.Name)
			if err != nil {
				return err
			}
			if arguments, mistake = request.Arguments.typed(tool); mistake != nil {
				return mistake
			}
		}
		answer.Reply, err = client.CallTool(ctx, observer, wire.ToolCall{Name: request.Name, Arguments: arguments})
		return err
	})
	ended := session.End(func(string) {})
	answer.Warnings = slices.Concat(called.Warnings, ended.Warnings)
	answer.Failure = cmp.Or(called.Error, answer.Reply.Error, ended.Error)
	return answer, mistake
}

// params returns the params of a request for a resource or a prompt.
func (r Request) params() []byte {
	params := struct {
		URI       string          `json:"uri,omitempty"`
		Name      string          `json:"name,omitempty"`
		Arguments json.RawMessage `json:"arguments,omitempty"`
	}{URI: r.Name}
	if r.Method == Prompt {
		params.URI, params.Name, params.Arguments = "", r.Name, r.Arguments.asText()
	}
	encoded, _ := json.Marshal(params) // the arguments have been checked
	return encoded
}
