package agent

import (
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/agent"
)

var stubFunc = &api.Func{
	Name: "stub", Params: "result = None, *, error = None, times = None", Run: newStub,
	Doc: "Returns a fake answer of a tool, for `stubs =`: a `result` (text, or data that is sent as JSON) or the message of a tool `error`. " +
		"With `times` it answers only that many calls of a conversation, and the server answers the rest.",
	Example: `busy_once = agent.stub(error = "The shop is busy. Try again.", times = 1)`,
}

var stubType = &api.Type[agent.Stub]{Name: "stub", Doc: "What `agent.stub` returns."}

func newStub(c *api.Call) (starlark.Value, error) {
	stub := agent.Stub{Times: c.Arg("times").Count()}
	switch value, message := c.Arg("result"), c.Arg("error"); {
	case value.Given() == message.Given():
		return nil, c.Errorf("give either a result or error =")
	case value.Given():
		stub.Reply = agent.ResultReply(value.JSON(nil))
	default:
		stub.Reply = agent.ErrorReply(message.Text())
	}
	return stubType.New(stub), nil
}

// stubsOf reads a dict from tools to stubs, in which any other value stands for a result.
func stubsOf(a api.Arg) agent.Stubs {
	stubs := agent.Stubs{}
	for _, item := range a.Items() {
		stub, isStub := api.Unwrap[agent.Stub](item[1])
		if item[1] == starlark.None {
			a.Fail("the stub of %s is None", item[0])
		} else if !isStub {
			stub.Reply = agent.ResultReply(a.Part(item[1]).JSON(nil))
		}
		stubs[a.Part(item[0]).Text()] = stub
	}
	return stubs
}
