package agent

import (
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/builtins/mcp"
	"mcpe2e/engine/run/agents"
)

var simulateFunc = &api.Func{
	Name: "simulate", Returns: "run", Run: simulate,
	Params: "goal, *, persona = None, user_model = None, max_turns = 8,\n\t" + strings.TrimPrefix(setupParams, "*, "),
	Doc: "Has a model play a user with a `goal` and a `persona`. The user talks to the agent until the goal is met or cannot be met. Returns all the turns as one run. " +
		"The agent sees neither the goal nor the persona. The test fails if the user is not done after `max_turns`. The other keywords are those of `agent.session`.",
	Example: `run = agent.simulate("Learn the price of a kettle. If asked, you want the blue one.", persona = "In a hurry.")`,
}

func simulate(c *api.Call) (starlark.Value, error) {
	user := agents.User{Goal: c.Arg("goal").Text(), Persona: c.Arg("persona").Text(), Model: modelOf(c.Arg("user_model")), MaxTurns: c.Arg("max_turns").Count()}
	if strings.TrimSpace(user.Goal) == "" {
		c.Arg("goal").Reject("some text")
	}
	plan := mcp.PlanOf(c.Arg("elicit"))
	conversation, err := agents.Converse(c.Scope, setupOf(c))
	if err != nil {
		return nil, err
	}
	run, err := conversation.Simulate(c.Scope, user, func() agents.Dialogue { return mcp.NewDialogue(c.Scope, plan) })
	if err != nil {
		return nil, err
	}
	return RunType.New(run), nil
}
