package mcp

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
)

// expectation is what a script asked of a request's outcome.
type expectation struct {
	timeout time.Duration
	// lenient hands an error back. pattern, where set, demands one.
	lenient bool
	pattern *regexp.Regexp
	// dialogue is nil where nothing answers the server's questions.
	dialogue *Dialogue
}

func expectationOf(connection client, c *api.Call) expectation {
	want := expectation{timeout: c.Arg("timeout").Timeout(), lenient: !c.Arg("check").Bool(), pattern: c.Arg("expect_error").Pattern()}
	if want.pattern != nil && strings.TrimSpace(want.pattern.String()) == "" {
		c.Scope.Warn(result.Warnf(result.WarnScript, `expect_error = "" takes any error for a pass; where a blank cell means no error, write row["error"] or None`))
	}
	plan := PlanOf(c.Arg("elicit"))
	if plan != nil && !connection.Client.Elicits() {
		c.Arg("elicit").Fail("this client declares no elicitation, so its server cannot ask")
	}
	if plan != nil || connection.Standing != nil {
		want.dialogue = NewDialogue(c.Scope, plan)
	}
	return want
}

func (want expectation) context(s *runner.Scope, connection client) context.Context {
	if want.dialogue == nil {
		return s.Ctx
	}
	return want.dialogue.Context(s.Ctx, connection)
}

// unusedPlan comes before an error that the server answered with, which the test might be expecting.
func (want expectation) unusedPlan(reply wire.Reply) error {
	if want.dialogue == nil {
		return nil
	}
	err := want.dialogue.Finish()
	if err != nil && reply.Error != nil {
		failure := result.AsFailure(err, result.KindAssertion)
		failure.Message += "; the call ended in the error: " + reply.Error.Message
	}
	return err
}

func taskMode(a api.Arg) wire.TaskMode {
	switch {
	case !a.Given():
		return wire.TaskIfRequired
	case a.Bool():
		return wire.TaskAlways
	default:
		return wire.TaskNever
	}
}

func callTool(connection client, c *api.Call) (starlark.Value, error) {
	s, name, want := c.Scope, c.Arg("tool").Text(), expectationOf(connection, c)
	validate := c.Arg("validate")
	call := wire.ToolCall{Name: name, Timeout: want.timeout, ValidateInput: validate.Bool(), Task: taskMode(c.Arg("task"))}
	call.SkipOutputSchema = validate.Given() && !call.ValidateInput
	if err := s.Exercise("a call"); err != nil {
		return nil, err
	}
	observer := s.Observer(connection)
	s.Latest.Connection = nil

	switch args := c.Arg("args"); value := args.Value.(type) {
	case nil:
		call.Arguments = s.Latest.Arguments[:0]
		call.Arguments = append(call.Arguments, "{}"...)
	case convertibleRow:
		tool, err := connection.Client.Tool(s.Ctx, observer, name)
		if err != nil {
			return nil, err
		}
		if call.Arguments, err = value.Arguments(propertiesOf(tool.InputSchema)); err != nil {
			return nil, err
		}
	default:
		if call.Arguments = args.JSON(s.Latest.Arguments[:0]); call.Arguments[0] != '{' {
			args.Reject("a dict")
		}
	}
	reply, err := connection.Client.CallTool(want.context(s, connection), observer, call)
	s.Latest = runner.Request{Connection: connection, Method: callMethod, Name: name, Arguments: call.Arguments, Reply: reply.Result}
	return want.settle(s, name, reply, err)
}

// settle counts the scope's latest request under name, and gives its result or its failure.
func (want expectation) settle(s *runner.Scope, name string, reply wire.Reply, err error) (starlark.Value, error) {
	called := runner.Called{Name: name, Took: reply.Duration}
	if s.Latest.Method == callMethod && s.Latest.Name != "" {
		called.ToolOn = s.Latest.Connection
	}
	if err == nil {
		err = want.unusedPlan(reply)
	}
	if err != nil {
		count(s, called, err)
		return nil, err
	}
	switch refusal := reply.Error; {
	case refusal == nil && want.pattern != nil:
		err = &result.Failure{Kind: result.KindAssertion, Message: name + " succeeded, but an error was expected", Want: "an error that matches " + want.pattern.String()}
	case refusal == nil:
	case want.pattern != nil && !want.pattern.MatchString(refusal.Message):
		called.Kind = refusal.Kind
		err = &result.Failure{
			Kind: result.KindAssertion, Message: name + " failed, but not with the error that was expected",
			Got: refusal.Message, Want: "an error that matches " + want.pattern.String(), Hint: refusal.Hint, Call: refusal.Call, Stderr: refusal.Stderr,
		}
	case want.pattern != nil || want.lenient:
		called.Kind, called.Expected = refusal.Kind, true
	default:
		called.Kind, called.Expected, err = refusal.Kind, slices.Contains(s.Catching, refusal.Kind), refusal
	}
	s.Called(called)
	if err != nil {
		return nil, err
	}
	return resultType.New(&answer{Reply: reply, method: s.Latest.Method, dialogue: want.dialogue}), nil
}

// count notes a request that has no error for the script to look at. One that failed before it
// was sent took no time, and is no call.
func count(s *runner.Scope, called runner.Called, err error) {
	if err != nil {
		called.Kind = result.AsFailure(err, result.KindProtocol).Kind
		called.Expected = slices.Contains(s.Catching, called.Kind)
	}
	if err == nil || called.Took > 0 {
		s.Called(called)
	}
}

// convertibleRow is a CSV row.
type convertibleRow interface {
	Arguments([]schema.Property) ([]byte, error)
}

const mostCachedSchemas = 1000

var schemaProperties = struct {
	sync.RWMutex
	bySchema map[string][]schema.Property
}{bySchema: map[string][]schema.Property{}}

// propertiesOf reads each input schema once, not on every row.
func propertiesOf(inputSchema []byte) []schema.Property {
	cache := &schemaProperties
	cache.RLock()
	properties, known := cache.bySchema[string(inputSchema)]
	cache.RUnlock()
	if !known {
		properties = schema.Properties(inputSchema)
		cache.Lock()
		defer cache.Unlock()
		if len(cache.bySchema) < mostCachedSchemas {
			cache.bySchema[string(inputSchema)] = properties
		}
	}
	return properties
}
