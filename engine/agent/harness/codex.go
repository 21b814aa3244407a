package harness

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
)

// codexConfig leaves timeouts of calls to the test, and turns off the tools that reach beyond the bridge.
const codexConfig = `model_provider = "mcpe2e"
approval_policy = "never"
sandbox_mode = %q
web_search = %q
developer_instructions = %s

[model_providers.mcpe2e]
name = "OpenAI"
base_url = %s
%s

[features]
shell_tool = %t
view_image = %t
apps = false
browser_use = false
computer_use = false
image_generation = false
multi_agent = false
plugins = false
unbounded_connection_retries = false

[mcp_servers.%s]
url = %q
required = true
default_tools_approval_mode = "approve"
tool_timeout_sec = 86400
`

// codex drives `codex exec`.
type codex struct {
	cli
	// used is the conversation's total, which is what each turn reports.
	used result.Tokens
}

func newCodex(s *Session) driver { return &codex{cli: cli{Session: s}} }

func (c *codex) open(ctx context.Context) (string, error) {
	c.env["CODEX_HOME"] = c.home
	sandbox, search, key := "read-only", "disabled", ""
	if c.spec.allows(Edit) {
		sandbox = "workspace-write"
	}
	if c.spec.allows(Fetch) {
		search = "live"
	}
	if c.env["OPENAI_API_KEY"] != "" {
		key = `env_key = "OPENAI_API_KEY"`
	}
	config := fmt.Sprintf(codexConfig, sandbox, search, quote(c.brief.System), quote(cmp.Or(c.env["OPENAI_BASE_URL"], "https://api.openai.com/v1")), key,
		c.spec.allows(Execute), c.spec.allows(Read), serverName, c.bridge.url)
	if err := os.WriteFile(filepath.Join(c.home, "config.toml"), []byte(config), 0o600); err != nil {
		return "", err
	}
	return c.askVersion(ctx)
}

func (c *codex) ask(t *turn, prompt string) error {
	args := []string{"exec", "--json", "--skip-git-repo-check"}
	if c.spec.Model != "" {
		args = append(args, "--model="+c.spec.Model)
	}
	if c.conversation != "" {
		args = append(args, "resume", c.conversation)
	}
	return c.converse(t, append(args, "-"), prompt, func(event gjson.Result, end *outcome) {
		switch item := event.Get("item"); event.Get("type").Str {
		case "thread.started":
			c.conversation = event.Get("thread_id").Str
		case "item.started":
			t.goOn()
		case "item.completed":
			switch item.Get("type").Str {
			case "agent_message":
				t.goOn()
				t.say(item.Get("text").Str)
			case "reasoning":
				t.think(item.Get("text").Str)
			}
		case "turn.completed":
			usage := event.Get("usage")
			total := result.Tokens{Input: usage.Get("input_tokens").Int(), Cached: usage.Get("cached_input_tokens").Int(), Output: usage.Get("output_tokens").Int()}
			t.usage = result.Tokens{Input: total.Input - c.used.Input, Cached: total.Cached - c.used.Cached, Output: total.Output - c.used.Output}
			c.used, end.finished = total, true
		case "turn.failed":
			end.problem = cmp.Or(event.Get("error.message").Str, "it gave no reason")
		}
	})
}
