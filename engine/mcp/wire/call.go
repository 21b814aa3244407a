package wire

import (
	"bytes"
	"context"
	"time"

	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/result"
)

var noArguments = []byte("{}")

// ToolCall says which tool to call, and how.
type ToolCall struct {
	Name string
	// Arguments is a JSON object, or empty. It is not retained.
	Arguments []byte
	// Timeout is zero for the server's.
	Timeout time.Duration
	// ValidateInput holds the arguments to the input schema before they are sent.
	ValidateInput    bool
	SkipOutputSchema bool
	Task             TaskMode
	// Vet, unless nil, may refuse the call of a listed tool before it is sent.
	Vet func(tool *Tool, arguments []byte) error
}

// CallTool calls a tool and checks its result. A tool or JSON-RPC error is in the Reply: the server did answer.
func (c *Client) CallTool(ctx context.Context, observer *Observer, call ToolCall) (Reply, error) {
	q := query{observer: observer, method: methodCallTool, name: call.Name, arguments: call.Arguments, timeout: call.Timeout, task: call.Task}
	var err error
	if len(q.arguments) == 0 {
		q.arguments = noArguments
	} else if bytes.IndexByte(q.arguments, '\n') >= 0 {
		if q.arguments, err = compact(q.arguments); err != nil {
			return Reply{}, err
		}
	}
	conn, err := c.guarded(ctx, observer, methodCallTool, call.Name)
	if err != nil {
		return Reply{}, err
	}
	tools, err := conn.toolsWith(ctx, observer, call.Name)
	if isKind(err, result.KindRPCError) && call.SkipOutputSchema && !call.ValidateInput {
		return conn.work(ctx, q)
	}
	if err != nil {
		return Reply{}, unlistable(err, call.Name)
	}
	reply, err := conn.callListed(ctx, q, call, tools)
	// The server refused the call unread, because the tool's header marks have changed.
	if reply.hasCode(codeHeaderMismatch) && conn.mirrorsHeaders() {
		if fresh, listErr := conn.relist(ctx, observer, tools, call.Name); listErr == nil {
			return conn.callListed(ctx, q, call, fresh)
		}
	}
	return reply, err
}

func (c *connection) callListed(ctx context.Context, q query, call ToolCall, tools *toolSet) (Reply, error) {
	tool := tools.byName[call.Name]
	if err := tools.checkCall(tool, q.arguments, call); err != nil {
		return Reply{}, c.describe(err, &q, nil)
	}
	if q.header = tool.headersFor(q.arguments); !call.SkipOutputSchema {
		q.promised = tool
	}
	if q.task == TaskIfRequired && tool != nil && tool.needsTask {
		q.task = TaskAlways
	}
	if q.task == TaskAlways && c.revision() != modernRevision {
		q.params = askingForTask
	}
	reply, err := c.work(ctx, q)
	switch {
	case tool != nil || err != nil:
	case reply.Error != nil:
		reply.Error.Hint = tools.hint(call.Name)
	default:
		q.observer.warnf("tool %q answered although the server does not list it, so no schema was checked", call.Name)
	}
	return reply, err
}

// checkCall says why a call must not go out. The tool is nil if it is not listed.
func (s *toolSet) checkCall(tool *listedTool, arguments []byte, call ToolCall) error {
	if tool != nil && call.Vet != nil {
		if err := call.Vet(&tool.Tool, arguments); err != nil {
			return err
		}
	}
	switch {
	case tool != nil && tool.unusable != nil:
		return violation("tool %q must not be called over HTTP: %v", call.Name, tool.unusable)
	case !call.ValidateInput:
		return nil
	case tool == nil:
		return result.Failf(result.KindInputSchema, "the server lists no tool %q to check the arguments against", call.Name).WithHint(s.hint(call.Name))
	case tool.input == nil:
		return result.Failf(result.KindInputSchema, "tool %q has no input schema to check the arguments against", call.Name)
	}
	return tool.validate(result.KindInputSchema, "input", tool.input, arguments)
}

// checkOutput passes anything for a nil tool.
func (t *listedTool) checkOutput(observer *Observer, structured []byte) error {
	switch {
	case t == nil || t.output == nil:
		return nil
	case structured == nil:
		return result.Failf(result.KindOutputSchema, "tool %q declares an output schema, but its result has no structuredContent", t.Name)
	}
	if err := t.validate(result.KindOutputSchema, "output", t.output, structured); err != nil || t.formats == nil {
		return err
	}
	compiled, err := t.formats()
	if err == nil {
		err = compiled.Validate(structured)
	}
	for _, problem := range schema.FormatProblems(err, t.OutputSchema) {
		observer.warnf("the output of tool %q breaks a format of its schema: %s; the TypeScript SDK's client refuses the whole result for that", t.Name, problem)
	}
	return nil
}

func (t *listedTool) validate(kind result.Kind, side string, compile compiler, value []byte) error {
	compiled, err := compile()
	if err != nil {
		return result.Failf(kind, "the %s schema of tool %q cannot be used: %v", side, t.Name, err)
	}
	if err := compiled.Validate(value); err != nil {
		return result.Failf(kind, "the %s of tool %q does not fit its schema: %v", side, t.Name, err).WithFindings(schema.Problems(err)...)
	}
	return nil
}
