package agent

import (
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/builtins/mcp"
	"mcpe2e/engine/agent/harness"
	"mcpe2e/engine/mcp/serverconfig"
	"mcpe2e/engine/run/agents"
	"mcpe2e/engine/run/servers"
)

var harnessFunc = &api.Func{
	Name: "harness", Run: newHarness,
	Params: "kind = None, *, acp = None, command = None, model = None, version = None,\n\tallow = None, env = None, workspace = None, label = None",
	Doc: "Returns a harness: a real agent program to use instead of a model. Give the `kind` `\"claude-code\"` or `\"codex\"`, or as `acp` the command of any ACP agent. `command` replaces the kind's usual program. " +
		"The agent may use the servers' tools. Its own tools are limited to those in `allow`: `\"read\"`, `\"edit\"`, `\"execute\"`, `\"fetch\"`. " +
		"It has an empty home folder, and works in a temporary folder or in `workspace`. If `version` is given, any other version is an error. If the agent is not installed, the test is skipped. " +
		"A kind such as `\"codex@1.2.3\"` installs that version with npm, once, and uses it.",
	Example: `claude = agent.harness("claude-code", model = "sonnet")`,
}

func newHarness(c *api.Call) (starlark.Value, error) {
	spec := &harness.Spec{Model: c.Arg("model").Text(), Version: c.Arg("version").Text(), Env: c.Arg("env").WordMap()}
	if spec.SetKind(c.Arg("kind").Text()); spec.Install && c.Arg("version").Given() {
		c.Arg("version").Fail("the kind already names a version")
	}
	command := c.Arg("command")
	if acp := c.Arg("acp"); acp.Given() {
		if c.Arg("kind").Given() || command.Given() {
			acp.Fail("it is the whole command, so give no kind or command beside it")
		}
		spec.Kind, command = harness.ACP, acp
	} else if !c.Arg("kind").Given() {
		c.Arg("kind").Fail(`give "claude-code" or "codex", or acp = COMMAND`)
	}
	if command.Given() {
		spec.Command = mcp.Command(command, false)
		spec.Command[0] = servers.CommandIn(c.Folder(), spec.Command[0])
	}
	for _, power := range oneOrMany(c.Arg("allow")) {
		spec.Allow = append(spec.Allow, harness.Power(power.Text()))
	}
	if workspace := c.Arg("workspace"); workspace.Given() {
		spec.Workspace = workspace.Path()
	}
	c.Scope.Run.Masker.Add(serverconfig.Credentials(spec.Env, nil, spec.Command, "")...)
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	return modelType.New(&agents.Model{Harness: spec, Alias: c.Arg("label").Text()}), nil
}
