package agent

import (
	"strings"

	"github.com/tidwall/gjson"
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/builtins/mcp"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/agents"
)

// sample puts a server's request for sampling to a model, as a conversation of one prompt and no tools.
func sample(c *api.Call) (starlark.Value, error) {
	request := gjson.ParseBytes(c.Arg("request").JSON(nil))
	messages := request.Get("messages").Array()
	if len(messages) == 0 {
		c.Arg("request").Reject("a request for sampling, with messages")
	}
	var parts []string
	for _, message := range messages {
		for _, block := range message.Get("content").Array() {
			if block.Get("type").Str != "text" || len(request.Get("tools").Array()) > 0 {
				return nil, result.Failf(result.KindConfig, "agent.sample takes text alone, and the server sent tools or other content").
					WithHint("answer this server with a function of your own")
			}
			text := block.Get("text").Str
			if len(messages) > 1 {
				text = message.Get("role").Str + ": " + text
			}
			parts = append(parts, text)
		}
	}
	conversation, err := agents.Converse(c.Scope, agents.Setup{Model: modelOf(c.Arg("model")), System: request.Get("systemPrompt").Str, Tools: []string{}, MaxSteps: 1})
	if err != nil {
		return nil, err
	}
	run, err := conversation.Ask(c.Scope, strings.Join(parts, "\n\n"), mcp.NewDialogue(c.Scope, nil))
	if err != nil {
		return nil, err
	}
	return starlark.String(run.Text()), nil
}
