package harness

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
)

// claudeTools gives each power's built-in tools, and the rules that let them run unasked. Reading
// needs no rule within the workspace.
var claudeTools = map[Power]struct{ tools, rules []string }{
	Read:    {tools: []string{"Read", "Glob", "Grep"}},
	Edit:    {[]string{"Edit", "Write"}, []string{"Edit(./**)"}},
	Execute: {[]string{"Bash"}, []string{"Bash"}},
	Fetch:   {[]string{"WebFetch", "WebSearch"}, []string{"WebFetch", "WebSearch"}},
}

// claudeCode drives `claude --print`.
type claudeCode struct{ cli }

func newClaudeCode(s *Session) driver { return &claudeCode{cli{Session: s}} }

func (c *claudeCode) serversFile() string { return filepath.Join(c.home, "servers.json") }

func (c *claudeCode) open(ctx context.Context) (string, error) {
	c.setDefault("CLAUDE_CONFIG_DIR", c.home)
	c.setDefault("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1") // updates among it, which would change the version
	servers := `{"mcpServers":{"` + serverName + `":{"type":"http","url":` + quote(c.bridge.url) + `}}}`
	if err := os.WriteFile(c.serversFile(), []byte(servers), 0o600); err != nil {
		return "", err
	}
	return c.askVersion(ctx)
}

func (c *claudeCode) arguments() []string {
	tools, rules := []string{}, []string{"mcp__" + serverName}
	for _, power := range c.spec.Allow {
		tools, rules = append(tools, claudeTools[power].tools...), append(rules, claudeTools[power].rules...)
	}
	args := []string{
		"--print", "--verbose", "--output-format=stream-json", "--setting-sources=", "--disable-slash-commands",
		"--strict-mcp-config", "--mcp-config=" + c.serversFile(),
		"--permission-mode=dontAsk", "--tools=" + strings.Join(tools, ","), "--allowedTools=" + strings.Join(rules, ","),
	}
	for _, option := range [][2]string{{"--model=", c.spec.Model}, {"--append-system-prompt=", c.brief.System}, {"--resume=", c.conversation}} {
		if option[1] != "" {
			args = append(args, option[0]+option[1])
		}
	}
	return args
}

func (c *claudeCode) ask(t *turn, prompt string) error {
	return c.converse(t, c.arguments(), prompt, func(event gjson.Result, end *outcome) {
		switch event.Get("type").Str {
		case "system":
			if event.Get("subtype").Str == "model_fallback" {
				c.host.Warn(result.Warnf(result.WarnConfig, "the harness %s changed its model to %s", c.spec.Name(), event.Get("fallback_model").Str))
			}
		case "assistant":
			for _, block := range event.Get("message.content").Array() {
				t.say(block.Get("text").Str)
				t.think(block.Get("thinking").Str)
				if block.Get("type").Str == "tool_use" {
					t.goOn()
				}
			}
		case "result":
			c.finish(t, event, end)
		}
	})
}

func (c *claudeCode) finish(t *turn, event gjson.Result, end *outcome) {
	c.conversation, end.finished = event.Get("session_id").Str, true
	usage := event.Get("usage")
	cached := usage.Get("cache_read_input_tokens").Int()
	t.usage = result.Tokens{
		Input: usage.Get("input_tokens").Int() + usage.Get("cache_creation_input_tokens").Int() + cached, Cached: cached, Output: usage.Get("output_tokens").Int(),
		CacheWritten: usage.Get("cache_creation_input_tokens").Int(),
	}
	for _, denial := range event.Get("permission_denials").Array() {
		t.denied(denial.Get("tool_name").Str, denial.Get("tool_input").Raw)
	}
	// A provider's error has the subtype "success" too.
	switch subtype, stop := event.Get("subtype").Str, event.Get("stop_reason").Str; {
	case event.Get("is_error").Bool() || subtype != "success":
		end.problem = cmp.Or(event.Get("result").Str, event.Get("errors.0").Str, subtype, "it gave no reason")
	case stop == "refusal" || stop == "max_tokens":
		end.problem = "its model stopped for " + stop
	}
}
