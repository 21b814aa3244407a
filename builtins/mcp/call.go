package mcp

import (
	"context"
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/record"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/script"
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
	// The standard library sends wrong arguments on purpose, and so does a script that turns validation off.
	doubting := !call.SkipOutputSchema && api.LooksForSlips(s) && !script.CalledFromStd(c.Thread)
	refusing := doubting && s.Run.Header.Strict && !s.UnderLoad && !want.lenient && want.pattern == nil && len(s.Catching) == 0
	if refusing {
		call.Vet = refuseMisspelling
	}

	switch args := c.Arg("args"); value := args.Value.(type) {
	case nil:
		call.Arguments = s.Latest.Arguments[:0]
		call.Arguments = append(call.Arguments, "{}"...)
	case convertibleRow:
		tool, err := connection.Client.Tool(s.Ctx, observer, name)
		if err != nil {
			return nil, err
		}
		if call.Arguments, err = value.Arguments(tool.Input().Properties); err != nil {
			return nil, err
		}
		if doubting {
			if err := reportSlip(s, name, value.MisspeltColumn(tool.Input().Properties), refusing); err != nil {
				return nil, err
			}
		}
	default:
		if call.Arguments = args.JSON(s.Latest.Arguments[:0]); call.Arguments[0] != '{' {
			args.Reject("a dict")
		}
	}
	reply, err := connection.Client.CallTool(want.context(s, connection), observer, call)
	s.Latest = runner.Request{Connection: connection, Method: callMethod, Name: name, Arguments: call.Arguments, Reply: reply.Result}
	value, err := want.settle(s, name, reply, err)
	if doubting {
		err = want.doubt(s, connection, call, reply, err)
	}
	return value, err
}

// reportSlip warns of a misspelt column, or refuses the call where the warning would fail the test anyway.
func reportSlip(s *runner.Scope, tool, slip string, refusing bool) error {
	switch {
	case slip == "":
	case refusing:
		return stoppedByStrict(tool + ": " + slip)
	default:
		s.Warn(result.Warnf(result.WarnScript, "%s: %s", tool, slip))
	}
	return nil
}

// doubt warns of the wrong names in a call that settle ended with err. It returns err, as a
// *Refusal where assert.fails is waiting for it, since only that knows which message is expected.
func (want expectation) doubt(s *runner.Scope, connection client, call wire.ToolCall, reply wire.Reply, err error) error {
	slip := ""
	switch {
	case reply.Error != nil && err == nil:
		slip = newRefusal(connection, call, reply.Error).Doubt(want.pattern)
	case reply.Error != nil && errors.Is(err, reply.Error) && slices.Contains(s.Catching, reply.Error.Kind):
		return newRefusal(connection, call, reply.Error)
	case call.Vet == nil:
		if tool := connection.Client.ListedTool(call.Name); tool != nil {
			slip = misspelling(call.Name, tool.Input().Strays(call.Arguments))
		}
	}
	if slip != "" {
		s.Warn(result.Warning{Kind: result.WarnScript, Message: slip})
	}
	return err
}

// settle counts the scope's latest request under name, and gives its result or its failure.
func (want expectation) settle(s *runner.Scope, name string, reply wire.Reply, err error) (starlark.Value, error) {
	called := record.Called{Name: name, Took: reply.Duration, FirstProgress: reply.FirstProgress, Arguments: s.Latest.Arguments}
	if reply.Error != nil {
		called.Message = reply.Error.Message
	}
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
		if want.pattern == nil {
			s.Latest.Tolerated, called.Tolerated = refusal, true
		}
		if want.pattern != nil && AcceptsCrash(s, want.pattern, refusal) {
			s.Warn(InternalErrorWarning(refusal, "say which message you expect"))
		}
	default:
		called.Kind, called.Expected, err = refusal.Kind, slices.Contains(s.Catching, refusal.Kind), refusal
	}
	s.Called(called)
	if err != nil {
		return nil, err
	}
	return resultType.New(&answer{Reply: reply, method: s.Latest.Method, dialogue: want.dialogue, heededAt: want.heededAt(s)}), nil
}

// heededAt returns the count of checks from which an error in the reply has been dealt with: at once
// if it was demanded, and otherwise with the next check. A thread of parallel() has a count of its own.
func (want expectation) heededAt(s *runner.Scope) int {
	switch {
	case want.pattern != nil:
		return 0
	case s.Place == runner.InParallel:
		return math.MaxInt
	default:
		return s.Checks + 1
	}
}

// count notes a request that has no error for the script to look at. One that failed before it
// was sent took no time, and is no call.
func count(s *runner.Scope, called record.Called, err error) {
	if err != nil {
		failure := result.AsFailure(err, result.KindProtocol)
		called.Kind, called.Message, called.Expected = failure.Kind, failure.Message, slices.Contains(s.Catching, failure.Kind)
		if s.UnderLoad {
			called.Kind = failure.KindUnderLoad()
		}
	}
	if err == nil || called.Took > 0 {
		s.Called(called)
	}
}

// convertibleRow is a CSV row.
type convertibleRow interface {
	Arguments([]schema.Property) ([]byte, error)
	MisspeltColumn([]schema.Property) string
}
