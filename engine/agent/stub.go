package agent

import (
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
)

// Stub answers an agent's calls of one tool in the server's place.
type Stub struct {
	Reply wire.Reply
	// Times is the number of calls that it answers before the server takes over. With 0 it answers all.
	Times int
}

// ResultReply returns a tool's successful result. A JSON string becomes its text, and any other value is written out
// as text. An object is also its structured content.
func ResultReply(value []byte) wire.Reply {
	parsed, structured := gjson.ParseBytes(value), ""
	text := parsed.Raw
	if parsed.Type == gjson.String {
		text = parsed.Str
	} else if parsed.IsObject() {
		structured = `,"structuredContent":` + parsed.Raw
	}
	return wire.Reply{Result: fmt.Appendf(nil, `{"content":[%s]%s}`, textBlock(text), structured)}
}

// ErrorReply returns the result of a tool that failed.
func ErrorReply(message string) wire.Reply {
	return wire.Reply{
		Result: fmt.Appendf(nil, `{"content":[%s],"isError":true}`, textBlock(message)),
		Error:  &result.Failure{Kind: result.KindToolError, Message: message},
	}
}

func textBlock(text string) string { return withText(gjson.Parse(`{"type":"text"}`), text, "text") }

// Stubs holds stubs by the name of their tool, as "tool" or "server/tool".
type Stubs map[string]Stub

// Replaces reports whether no call of a tool would reach its server.
func (s Stubs) Replaces(server, tool string) bool {
	stub, stubbed := entryFor(s, Tool{Server: server, Name: tool})
	return stubbed && stub.Times == 0
}

// Apply sets the stubs in a new toolbox. A misspelt name is an error, since the real tool would be called.
func (s Stubs) Apply(box *Toolbox) error {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if err := box.checkListed("a stub", name); err != nil {
			return err
		}
	}
	for i, tool := range box.Tools {
		if stub, stubbed := entryFor(s, tool); stubbed {
			// With a schema that does not compile, the arguments go unchecked.
			input, _ := schema.Compile([]byte(gjson.GetBytes(tool.Definition, "inputSchema").Raw))
			box.Tools[i].stub = &activeStub{Stub: stub, input: input}
		}
	}
	return nil
}

// activeStub is a stub within one conversation.
type activeStub struct {
	Stub
	input *schema.Schema
	calls atomic.Int64
}

// answer returns false where the call is for the server. It refuses arguments that break the tool's
// schema, as the server would, so that a stub does not turn a wrong call into a success.
func (s *activeStub) answer(arguments []byte) (wire.Reply, bool) {
	if s == nil {
		return wire.Reply{}, false
	}
	if calls := s.calls.Add(1); s.Times > 0 && calls > int64(s.Times) {
		return wire.Reply{}, false
	}
	if s.input != nil && s.Reply.Error == nil {
		if err := s.input.Validate(arguments); err != nil {
			return ErrorReply("invalid arguments: " + err.Error()), true
		}
	}
	return s.Reply, true
}

// UnmetErrors names the tools that are stubbed with an error which the agent has not met.
func (b *Toolbox) UnmetErrors() (names []string) {
	for _, tool := range b.Tools {
		if tool.stub != nil && tool.stub.Reply.Error != nil && tool.stub.calls.Load() == 0 {
			names = append(names, tool.Name)
		}
	}
	return names
}
