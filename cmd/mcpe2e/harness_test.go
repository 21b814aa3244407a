package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// fakeHarnesses are what the test binary becomes under these names.
var fakeHarnesses = map[string]func(){"claude": fakeClaude, "codex": fakeCodex, "acp-agent": fakeACPAgent, "npm": fakeNPM}

func init() {
	if fake := fakeHarnesses[filepath.Base(os.Args[0])]; fake != nil {
		fake()
		os.Exit(0)
	}
}

// TestHarnesses has only mcpe2e and the fakes on PATH, so that no agent of this machine can be run.
// $BARE_PATH is without the fakes, and `empty FOLDER` checks that nothing is left there.
func TestHarnesses(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	fakes := t.TempDir()
	for name := range fakeHarnesses {
		if err := os.Symlink(self, filepath.Join(fakes, name)); err != nil {
			t.Skipf("the fakes need links: %v", err)
		}
	}
	runArchives(t, "harness", func(params *testscript.Params) {
		params.Cmds["empty"] = func(ts *testscript.TestScript, _ bool, args []string) {
			if left := must(os.ReadDir(ts.MkAbs(args[0]))); len(left) > 0 {
				ts.Fatalf("%s holds %v", args[0], left)
			}
		}
		params.Setup = func(env *testscript.Env) error {
			own := filepath.SplitList(env.Getenv("PATH"))[0]
			env.Setenv("BARE_PATH", own)
			env.Setenv("PATH", own+string(filepath.ListSeparator)+fakes)
			env.Setenv("ANTHROPIC_API_KEY", "key-of-claude")
			env.Setenv("OPENAI_API_KEY", "key-of-codex")
			return nil
		}
	})
}

// fakeNPM installs the fake Codex as any version but 9.9.9, and adds what it was asked for to the file $NPM_LOG.
func fakeNPM() {
	wanted := os.Args[len(os.Args)-1]
	log := must(os.OpenFile(os.Getenv("NPM_LOG"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	must(fmt.Fprintln(log, wanted))
	must(0, os.MkdirAll("node_modules/.bin", 0o700))
	if strings.HasSuffix(wanted, "@9.9.9") {
		fmt.Fprintln(os.Stderr, "No matching version found")
		os.Exit(1)
	}
	must(0, os.Symlink(must(os.Executable()), "node_modules/.bin/codex"))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func asJSON(text string) []byte { return must(json.Marshal(text)) }

func connectFake(transport mcp.Transport) *mcp.ClientSession {
	client := must(mcp.NewClient(&mcp.Implementation{Name: "fake", Version: "1"}, nil).Connect(context.Background(), transport, nil))
	must(client.ListTools(context.Background(), nil))
	return client
}

// obey carries out a prompt of orders, with "; " between, and gives the outcome of the last. An
// order is one of the words below, or a tool and its arguments, which is called if before agrees.
func obey(prompt string, earlier []string, client *mcp.ClientSession, before func(tool string) bool) (answer string) {
	for order := range strings.SplitSeq(prompt, "; ") {
		switch word, rest, _ := strings.Cut(order, " "); word {
		case "say":
			answer = rest
		case "recall":
			answer = strings.Join(earlier, "|")
		case "show":
			answer = fmt.Sprint(os.Args, os.Environ(), " cwd=", must(os.Getwd()))
			if home := os.Getenv("CODEX_HOME"); home != "" {
				answer += string(must(os.ReadFile(filepath.Join(home, "config.toml"))))
			}
		case "list":
			answer = string(must(json.Marshal(must(client.ListTools(context.Background(), nil)).Tools)))
		case "crash":
			fmt.Fprintln(os.Stderr, "out of memory with", os.Getenv("ANTHROPIC_API_KEY"))
			os.Exit(7)
		case "quit":
			os.Exit(0)
		case "hang":
			time.Sleep(time.Minute)
		default:
			if answer = "not permitted"; before(word) {
				answer = callAsFake(client, word, rest)
			}
		}
	}
	return answer
}

func callAsFake(client *mcp.ClientSession, tool, arguments string) string {
	called, err := client.CallTool(context.Background(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return err.Error()
	}
	return called.Content[0].(*mcp.TextContent).Text
}

// fakeTurn reads a prompt and obeys it, keeping the conversation in the home folder. "deaf" never connects.
func fakeTurn(url string, resumed bool, before func(tool string) bool) (prompt, answer string, turns int) {
	prompt, history := string(must(io.ReadAll(os.Stdin))), filepath.Join(os.Getenv("HOME"), "history")
	var earlier []string
	if resumed {
		earlier = strings.Split(string(must(os.ReadFile(history))), "\n")
	}
	_ = os.WriteFile(history, []byte(strings.Join(append(earlier, prompt), "\n")), 0o600)
	if prompt != "deaf" && prompt != "fail" {
		answer = obey(prompt, earlier, connectFake(&mcp.StreamableClientTransport{Endpoint: url}), before)
	}
	return prompt, answer, len(earlier) + 1
}

// fakeClaude writes the events of Claude Code 2.1.358, without the members that mcpe2e does not read.
func fakeClaude() {
	if os.Args[1] == "--version" {
		fmt.Println("2.1.358 (Claude Code)")
		return
	}
	servers := regexp.MustCompile(`--mcp-config=(.*)`).FindStringSubmatch(strings.Join(os.Args, "\n"))[1]
	url := gjson.GetBytes(must(os.ReadFile(servers)), "mcpServers.mcpe2e.url").Str
	const message = `{"type":"assistant","message":{"role":"assistant","content":[%s]},"session_id":"s1"}` + "\n"
	prompt, answer, _ := fakeTurn(url, slices.Contains(os.Args, "--resume=s1"), func(tool string) bool {
		fmt.Printf(message, `{"type":"text","text":"Let me look."}`)
		fmt.Printf(message, `{"type":"tool_use","id":"toolu_1","name":"mcp__mcpe2e__`+tool+`","input":{}}`)
		return true
	})
	if prompt == "fail" {
		answer = "API Error: 400 the model is broken"
	}
	fmt.Printf(message, fmt.Sprintf(`{"type":"text","text":%s}`, asJSON(answer)))
	fmt.Printf(`{"type":"result","subtype":"success","is_error":%t,"result":%s,"session_id":"s1","permission_denials":[],`+
		`"usage":{"input_tokens":50,"cache_creation_input_tokens":10,"cache_read_input_tokens":30,"output_tokens":10}}`+"\n", prompt == "fail", asJSON(answer))
}

// fakeCodex writes the events of Codex 0.177.3, whose usage is that of the whole conversation.
func fakeCodex() {
	if os.Args[1] == "--version" {
		fmt.Println("codex-cli 0.177.3")
		return
	}
	config := must(os.ReadFile(filepath.Join(os.Getenv("CODEX_HOME"), "config.toml")))
	url := regexp.MustCompile(`(?m)^url = "(.*)"`).FindSubmatch(config)[1]
	const message = `{"type":"item.completed","item":{"id":"item_0","type":"agent_message","text":%s}}` + "\n"
	fmt.Println(`{"type":"thread.started","thread_id":"t1"}` + "\n" + `{"type":"turn.started"}`)
	prompt, answer, turns := fakeTurn(string(url), strings.Contains(strings.Join(os.Args, " "), "resume t1"), func(tool string) bool {
		fmt.Printf(message, `"Let me look."`)
		fmt.Printf(`{"type":"item.started","item":{"id":"item_1","type":"mcp_tool_call","server":"mcpe2e","tool":%q}}`+"\n", tool)
		return true
	})
	if prompt == "fail" {
		fmt.Println(`{"type":"turn.failed","error":{"message":"the model is broken"}}`)
		os.Exit(1)
	}
	fmt.Printf(message, asJSON(answer))
	fmt.Printf(`{"type":"turn.completed","usage":{"input_tokens":%d,"cached_input_tokens":%d,"output_tokens":%d}}`+"\n", 90*turns, 30*turns, 10*turns)
}
