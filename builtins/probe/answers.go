package probe

import (
	"context"
	"sync"
	"time"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/crash"
	"mcpe2e/engine/mcp/replytypes"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
)

// firstAnswerTimeout is how long cancel_calls waits for a call to end, before it cancels them all.
const firstAnswerTimeout = 200 * time.Millisecond

func typeProblems(c *api.Call) (starlark.Value, error) {
	problems := replytypes.Check(c.Arg("revision").Text(), c.Arg("method").Text(), c.Arg("result").JSON(nil))
	return api.List(problems, func(p replytypes.Problem) starlark.Value {
		return api.Struct(starlark.StringDict{
			"rule": starlark.String(string(p.Kind) + "/" + p.Member), "message": starlark.String(p.Message), "allowed": starlark.Bool(p.Allowed),
		})
	}), nil
}

func crashSign(c *api.Call) (starlark.Value, error) {
	sign, found := crash.Find(c.Arg("text").Text(), string(c.Arg("sent").JSON(nil)))
	if !found {
		return starlark.None, nil
	}
	return starlark.String(string(sign.Kind) + ": " + sign.Excerpt), nil
}

func cancelCalls(c *api.Call) (starlark.Value, error) {
	if err := c.Scope.RefuseIfConfined("make calls that no report shows"); err != nil {
		return nil, err
	}
	s, client, count := c.Scope, clientOf(c).Client, c.Arg("count").Count()
	call := wire.ToolCall{Name: c.Arg("tool").Text(), Arguments: c.Arg("args").JSON(nil), SkipOutputSchema: true}
	if count > 100 {
		c.Arg("count").Reject("at most 100")
	}
	if err := s.Exercise("a call"); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(s.Ctx)
	defer cancel()
	defer time.AfterFunc(firstAnswerTimeout, cancel).Stop()
	var calls sync.WaitGroup
	for range count {
		calls.Go(func() {
			_, _ = client.CallTool(ctx, nil, call) // What matters is whether the server answers afterwards.
			cancel()
		})
	}
	if calls.Wait(); s.Ctx.Err() != nil {
		return nil, result.Stopped(s.Ctx)
	}
	return nil, nil
}
