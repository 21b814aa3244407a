package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
)

// An agent breaks if it does not offer a fixture's first tool to its model, or cannot call it. It is degraded if it
// leaves out the second tool, or if the model does not get the whole answer.

// agent says how to run one published agent on every target, with a scripted model at url and an empty home.
type agent struct {
	api       dialect
	configure func(home, url string, targets []target) (files map[string]string, command, env []string)
}

const agentPrompt = "Call every tool."

func agentPath(path string) string {
	absolute, _ := filepath.Abs(filepath.Join(*agentModules, path))
	return absolute
}

// serversJSON returns the "mcpServers" of an agent's settings.
func serversJSON(targets []target) string {
	type entry struct {
		Type    string   `json:"type,omitempty"`
		URL     string   `json:"url,omitempty"`
		Command string   `json:"command,omitempty"`
		Args    []string `json:"args,omitempty"`
	}
	servers := map[string]entry{}
	for i, t := range targets {
		if servers[fmt.Sprint("f", i)] = (entry{Type: cmp.Or(t.Transport, "http"), URL: t.URL}); t.Command != nil {
			servers[fmt.Sprint("f", i)] = entry{Command: t.Command[0], Args: t.Command[1:]}
		}
	}
	encoded, _ := json.Marshal(servers)
	return `"mcpServers":` + string(encoded)
}

var claudeCode = agent{anthropicAPI, func(home, url string, targets []target) (files map[string]string, command, env []string) {
	allowed := "--allowedTools="
	for i := range targets {
		allowed += fmt.Sprintf("mcp__f%d,", i)
	}
	return map[string]string{"servers.json": "{" + serversJSON(targets) + "}"},
		[]string{
			agentPath("@anthropic-ai/claude-code-linux-x64/claude"), "--print", agentPrompt, "--setting-sources=", "--tools=", "--permission-mode=dontAsk",
			"--strict-mcp-config", "--mcp-config=" + filepath.Join(home, "servers.json"), allowed,
		},
		[]string{
			"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=not-a-real-key", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			fmt.Sprint("MCP_TIMEOUT=", timeout.Milliseconds()), fmt.Sprint("MCP_TOOL_TIMEOUT=", timeout.Milliseconds()),
		}
}}

var codex = agent{openAIAPI, func(_, url string, targets []target) (files map[string]string, command, env []string) {
	config := fmt.Sprintf("model_provider = \"scripted\"\n[model_providers.scripted]\nname = \"OpenAI\"\nbase_url = %q\n[features]\napps = false\nplugins = false\n", url)
	for i, t := range targets {
		address := fmt.Sprintf("url = %q", t.URL)
		if t.Command != nil {
			address = fmt.Sprintf("command = %q\nargs = [%q, %q]", t.Command[0], t.Command[1], t.Command[2])
		}
		config += fmt.Sprintf("[mcp_servers.f%d]\n%s\ndefault_tools_approval_mode = \"approve\"\nstartup_timeout_sec = %[3]g\ntool_timeout_sec = %[3]g\n", i, address, timeout.Seconds())
	}
	return map[string]string{".codex/config.toml": config}, []string{agentPath(".bin/codex"), "exec", "--skip-git-repo-check", "--model=scripted", agentPrompt}, nil
}}

var geminiCLI = agent{geminiAPI, func(_, url string, targets []target) (files map[string]string, command, env []string) {
	servers := strings.ReplaceAll(serversJSON(targets), `":{"type"`, fmt.Sprintf(`":{"trust":true,"timeout":%d,"type"`, timeout.Milliseconds()))
	servers = strings.ReplaceAll(servers, `":{"command"`, fmt.Sprintf(`":{"trust":true,"timeout":%d,"command"`, timeout.Milliseconds()))
	settings := `{"security":{"auth":{"selectedType":"gemini-api-key"}},"model":{"disableLoopDetection":true},"privacy":{"usageStatisticsEnabled":false},` + servers + "}"
	return map[string]string{".gemini/settings.json": settings},
		[]string{agentPath(".bin/gemini"), "--skip-trust", "--model=gemini-2.5-flash", "--prompt=" + agentPrompt},
		[]string{"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=not-a-real-key", "GEMINI_CLI_TRUST_WORKSPACE=true"}
}}

func (a agent) drive(targets []target) (outcomes []outcome, err error) {
	home, err := os.MkdirTemp("", "agent")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(home)
	script := newModel(a.api)
	web := httptest.NewServer(script)
	defer web.Close()
	files, command, env := a.configure(home, web.URL, targets)
	for name, content := range files {
		path := filepath.Join(home, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Minute)
	defer cancel()
	process := exec.CommandContext(ctx, command[0], command[1:]...)
	process.Dir, process.Env, process.WaitDelay = home, append([]string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}, env...), time.Second
	if output, err := process.CombinedOutput(); err != nil || len(script.getters) == 0 {
		return nil, fmt.Errorf("it called %d tools, and ended with %v:\n%s", len(script.getters), process.ProcessState, output[max(0, len(output)-4000):])
	}
	for i, t := range targets {
		outcomes = append(outcomes, script.outcome(i, t.fixture))
	}
	return outcomes, nil
}

func (m *model) outcome(i int, f *fixture) outcome {
	_, offered := m.getters[i]
	answer, other := m.answers[i], m.others[i].definition
	sent := gjson.Parse(f.results(f.revision == modern)["tools/call"])
	wantsEnd := strings.Contains(sent.Get("{content,structuredContent}").Raw, answerEnd)
	switch {
	case !offered:
		return outcome{Verdict: result.Breaks, Detail: "it offers no tool get"}
	case toolError.MatchString(answer):
		return outcome{Verdict: result.Breaks, Detail: answer}
	case wantsEnd && !strings.Contains(answer, answerEnd), len(answer) < len(sent.Get("content.0.text").Str):
		return outcome{Verdict: result.Degraded, Detail: "the model gets " + answer}
	case other == "":
		return outcome{Verdict: result.Degraded, Detail: "a tool is left out"}
	}
	return outcome{Verdict: result.Works, passedOn: f.marker != "" && strings.Contains(gjson.Get(other, "@ugly").Raw, f.marker)}
}

// toolError matches how each agent tells its model that a call failed.
var toolError = regexp.MustCompile(`^\{"is_error":true|^\{"error":|tool call error`)
