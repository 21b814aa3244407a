package agents

import (
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/record"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
)

// newToolbox returns the servers' tools with the test's variant and the conversation's stubs.
func newToolbox(s *runner.Scope, servers []agent.Server, setup Setup) (*agent.Toolbox, error) {
	box, err := agent.NewToolbox(servers, setup.Tools)
	if err != nil {
		return nil, err
	}
	// A shared fixture also serves the tests that run unchanged.
	if variant, ok := s.Test().Variant().(*agent.Variant); ok && (s.UnderLoad || s.Lifetime() == runner.PerTest) {
		if err := variant.Apply(box); err != nil {
			return nil, err
		}
	}
	if len(setup.Stubs) > 0 && !s.UnderLoad && s.Lifetime() == runner.PerTest {
		s.Test().BeforeVerdict(func(failure *result.Failure) error {
			if unmet := box.UnmetErrors(); failure == nil && len(unmet) > 0 {
				s.Test().Recorder().Warn(result.Warnf(result.WarnScript, "the agent never called %s, so it did not meet the stubbed error", unmet[0]))
			}
			return nil
		})
	}
	return box, setup.Stubs.Apply(box)
}

// agentServer describes a connection to an agent, whose calls then count as the scope's own.
func agentServer(s *runner.Scope, connection *servers.Connection, conversation *Conversation, stubs agent.Stubs) (server agent.Server, err error) {
	client, recorder, catching := connection.Client, s.Recorder, s.Catching
	observer := recorder.Observer(connection)
	session, err := client.Connect(s.Ctx, observer)
	if err != nil {
		return server, err
	}
	server = agent.Server{Label: connection.Label, Instructions: session.Instructions}
	if s.UnderLoad {
		err = client.Prepare(s.Ctx, observer)
		listed, _ := client.ListedTools()
		for _, tool := range listed {
			server.Tools = append(server.Tools, tool.Raw)
		}
	} else {
		server.Tools, err = client.List(s.Ctx, observer, wire.Tools)
	}
	server.Tools = slices.DeleteFunc(slices.Clone(server.Tools), func(tool []byte) bool {
		return !client.Server().Guard.Allows(tool) && !stubs.Replaces(connection.Label, gjson.GetBytes(tool, "name").Str)
	})
	server.Call = func(ctx context.Context, tool string, arguments []byte) (wire.Reply, error) {
		reply, err := client.CallTool(conversation.dialogue.Context(ctx, connection), observer, wire.ToolCall{Name: tool, Arguments: arguments})
		called := record.Called{ToolOn: connection, Name: tool, Took: reply.Duration, FirstProgress: reply.FirstProgress, Arguments: arguments}
		if err != nil {
			failure := result.AsFailure(err, result.KindProtocol)
			called.Kind, called.Message = failure.Kind, failure.Message
			called.Expected = slices.Contains(catching, called.Kind)
		} else if reply.Error != nil {
			// The model receives the error, and may recover.
			called.Kind, called.Message, called.Expected, called.Tolerated = reply.Error.Kind, reply.Error.Message, true, true
		}
		if err == nil || called.Took > 0 {
			recorder.Called(called)
		}
		return reply, err
	}
	return server, err
}
