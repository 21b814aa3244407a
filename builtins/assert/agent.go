package assert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	agentlib "mcpe2e/builtins/agent"
	"mcpe2e/builtins/api"
	"mcpe2e/engine/agent"
	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/agents"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/text/suggest"
)

// agentChecks are the checks on what an agent called.
var agentChecks = []*api.Func{
	Check("called", "run, tool, args = None, times = None, server = None, ok = True", called,
		"Checks that the agent called the tool with at least these `args` and, if `times` is given, exactly that many times. "+
			"Only calls that succeeded count; with `ok = False` only those that failed, and with `ok = None` both.",
		`assert.called(run, "search", args = {"query": "kettle"})`),
	Check("not_called", "run, tool, args = None, server = None", notCalled,
		"Checks that the agent never tried to call the tool, or never with these `args`. Naming a tool that the agent was not offered, or misspelling an argument, is an error, because that check could never fail.",
		`assert.not_called(run, "checkout")`),
	Check("call_order", "run, tools", callOrder,
		"Checks that the agent called these tools successfully, each in a later step than the one before. Other calls may come in between.",
		`assert.call_order(run, ["search", "add_to_cart", "checkout"])`),
}

// callPattern picks out some of a run's calls.
type callPattern struct {
	tool, server string
	// args is nil for any.
	args starlark.Value
	call *api.Call
}

func patternOf(c *api.Call) callPattern {
	pattern := callPattern{call: c, tool: c.Arg("tool").Text(), args: api.As[starlark.IterableMapping](c.Arg("args"), "a dict")}
	server := c.Arg("server")
	if client, ok := api.Unwrap[*servers.Connection](server.Value); ok {
		pattern.server = client.Label
	} else if named, ok := api.Unwrap[*servers.Server](server.Value); ok {
		pattern.server = named.Label()
	} else {
		pattern.server = server.Text()
	}
	return pattern
}

func (p callPattern) names(server, tool string) bool {
	return tool == p.tool && (p.server == "" || server == p.server)
}

// matches counts arguments that cannot be read as a match, so that not_called errs towards failing.
func (p callPattern) matches(call agent.Call) bool {
	if named := p.names(call.Server, call.Tool); !named || p.args == nil {
		return named
	}
	args, err := api.FromJSON(call.Arguments)
	if err != nil {
		return !call.Sent
	}
	found, err := atLeast.find(args, p.args, 0)
	p.call.Arg("args").Abort(err)
	return found == nil
}

func (p callPattern) String() string {
	text := p.tool
	if p.server != "" {
		text += " on " + p.server
	}
	if p.args != nil {
		text += " with " + show(p.args)
	}
	return text
}

// unoffered gives a failure where the agent had no such tool.
func (p callPattern) unoffered(run *agents.Run, kind result.Kind) error {
	var names []string
	for _, tool := range run.Tools {
		if p.names(tool.Server, tool.Name) {
			return nil
		}
		names = append(names, tool.Name)
	}
	failure := result.Failf(kind, "the agent was never offered %s", callPattern{tool: p.tool, server: p.server})
	if i := slices.Index(names, p.tool); i >= 0 {
		return failure.WithHint("it was offered on " + run.Tools[i].Server)
	}
	return failure.WithHint(suggest.Hint(p.tool, names, "tools"))
}

// misspelt gives a failure where an argument is none of the tool's, but near one. Any other name may be
// meant, as one that the agent must not make up.
func (p callPattern) misspelt(run *agents.Run) error {
	args, given := p.args.(starlark.IterableMapping)
	if !given {
		return nil
	}
	var known []string
	for _, tool := range run.Tools {
		if p.names(tool.Server, tool.Name) {
			for name := range jsonrpc.Members(jsonrpc.Get(jsonrpc.Get(tool.Definition, "inputSchema"), "properties")) {
				known = append(known, string(name))
			}
		}
	}
	for _, item := range args.Items() {
		name, _ := starlark.AsString(item[0])
		if !slices.Contains(known, name) && suggest.Nearest(name, known) != "" {
			return result.Failf(result.KindScript, "%s has no argument %q", p.tool, name).WithHint(suggest.Hint(name, known, "arguments"))
		}
	}
	return nil
}

// attempts lists all that the agent tried, a step to a line.
func attempts(run *agents.Run) string {
	var lines []string
	for _, step := range run.Steps {
		var calls []string
		for _, call := range step.Calls {
			text := call.Tool + " " + result.Shorten(call.Arguments, 300)
			if !call.OK() {
				text += " (failed: " + result.Shorten(call.Told().Text, 200) + ")"
			}
			calls = append(calls, text)
		}
		if calls != nil {
			lines = append(lines, strings.Join(calls, ", and at once "))
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), fmt.Sprintf("no call, and the answer %q", run.Text()))
}

func called(c *api.Call) error {
	run, pattern, times, outcome := agentlib.RunType.Of(c.Arg("run")), patternOf(c), c.Arg("times").Count(), c.Arg("ok")
	if err := pattern.unoffered(run, result.KindAssertion); err != nil {
		return err
	}
	either, want := outcome.Value == starlark.None, "call"
	if !either {
		want = map[bool]string{true: "successful call", false: "failed call"}[outcome.Bool()]
	}
	count := 0
	for _, call := range run.Calls() {
		if pattern.matches(call) && (either || call.OK() == outcome.Bool()) {
			count++
		}
	}
	switch {
	case count == 0:
		return failed(fmt.Sprintf("the agent made no %s of %s", want, pattern), attempts(run), "")
	case times > 0 && count != times:
		return failed(fmt.Sprintf("the agent's %ss of %s number %d, not %d", want, pattern, count, times), attempts(run), "")
	}
	return nil
}

func notCalled(c *api.Call) error {
	run, pattern := agentlib.RunType.Of(c.Arg("run")), patternOf(c)
	// A variant that hides a tool is one way to keep the agent from it. The unchanged test shows that the check can fail.
	variant, _ := c.Scope.Test().Variant().(*agent.Variant)
	if err := pattern.unoffered(run, result.KindScript); err != nil && !variant.Hides(pattern.tool) {
		return err
	}
	for _, step := range run.Steps {
		if slices.ContainsFunc(step.Calls, pattern.matches) {
			return failed("the agent called "+pattern.String(), attempts(run), "")
		}
	}
	return pattern.misspelt(run)
}

func callOrder(c *api.Call) error {
	run, tools := agentlib.RunType.Of(c.Arg("run")), c.Arg("tools").Texts()
	if len(tools) == 0 {
		c.Arg("tools").Fail("the list is empty")
	}
	steps := run.Steps
	for i, tool := range tools {
		if err := (callPattern{tool: tool}).unoffered(run, result.KindAssertion); err != nil {
			return err
		}
		found := slices.IndexFunc(steps, func(step agent.Step) bool {
			return slices.ContainsFunc(step.Calls, func(call agent.Call) bool { return call.Tool == tool && call.OK() })
		})
		if found < 0 {
			message := "the agent made no successful call of " + tool
			if i > 0 {
				message += " after " + tools[i-1]
			}
			return failed(message, attempts(run), strings.Join(tools, "\n"))
		}
		steps = steps[found+1:]
	}
	return nil
}
