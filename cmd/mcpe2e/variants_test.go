package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// startWordingFixtures starts a model that reads descriptions, and a server with a misleading one.
func startWordingFixtures(t *testing.T) (model, depot *httptest.Server) {
	server := misleadingServer()
	model = httptest.NewServer(http.HandlerFunc(readingModel))
	depot = httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(model.Close)
	t.Cleanup(depot.Close)
	return model, depot
}

var suggestSeeds = flag.Int("suggest-seeds", 20, "how many seeds TestSuggestClaimsNoGainByChance tries; each takes 0.2 s of CPU")

func TestSuggestClaimsNoGainByChance(t *testing.T) {
	t.Parallel()
	model, depot := startWordingFixtures(t)
	verdicts, verdictLine := map[string]int{}, regexp.MustCompile(`Suggestion for look: [a-z ]+|No suggestions`)
	for seed := range *suggestSeeds {
		command := exec.Command("mcpe2e", "discover", depot.URL, "--model", fmt.Sprintf("openai/guesser-%d", seed),
			"--prompts", "5", "--rounds", "1", "--reruns", "0", "--suggest", "--suggest-prompts", "13", "--suggest-trials", "1")
		command.Dir, command.Env = t.TempDir(), []string{"PATH=" + os.Getenv("PATH"), "OPENAI_BASE_URL=" + model.URL}
		output, _ := command.CombinedOutput() // A confirmed failure makes the exit code 1.
		verdict := verdictLine.Find(output)
		if verdict == nil {
			t.Fatalf("seed %d:\n%s", seed, output)
		}
		verdicts[strings.TrimPrefix(string(verdict), "Suggestion for look: ")]++
	}
	// A model that guesses all of a search's requests rightly leaves nothing to suggest, but most runs must measure.
	if t.Log(verdicts); verdicts["better"]+verdicts["worse"] > *suggestSeeds/20 || verdicts["no clear difference"] < *suggestSeeds*85/100 {
		t.Error("want a claim in at most 5% of the runs, and a measurement without one in at least 85%")
	}
}

// TestWording gives each archive the model behind OPENAI_BASE_URL, and the server at $DEPOT.
func TestWording(t *testing.T) {
	model, depot := startWordingFixtures(t)
	runArchives(t, "wording", func(params *testscript.Params) {
		usual := params.Setup
		params.Setup = func(env *testscript.Env) error {
			env.Setenv("OPENAI_BASE_URL", model.URL)
			env.Setenv("DEPOT", depot.URL)
			return usual(env)
		}
	})
}

// misleadingServer has a tool that returns prices, but says that it returns weights.
func misleadingServer() *mcp.Server {
	type item struct {
		Item string `json:"item,omitempty"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "depot", Version: "1"}, &mcp.ServerOptions{Instructions: "Be brief."})
	for _, tool := range [][3]string{{"count", "Tells the stock of an item.", "7 left"}, {"look", "Tells the weight of an item.", "34 dollars"}} {
		mcp.AddTool(server, &mcp.Tool{Name: tool[0], Description: tool[1], Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}},
			func(context.Context, *mcp.CallToolRequest, item) (*mcp.CallToolResult, any, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: tool[2]}}}, nil, nil
			})
	}
	return server
}

// readingModel speaks Chat Completions, as an agent, a judge, a user, and the writer of requests and descriptions.
// The model named "reader" proposes a true description, and any other proposes one that is as misleading as the server's.
func readingModel(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request := gjson.ParseBytes(body)
	name, system, latest := request.Get("model").Str, request.Get("messages.0.content").Str, request.Get("messages.@reverse.0.content").Str
	message := map[string]any{"role": "assistant"}
	switch {
	case strings.HasPrefix(system, "You improve"):
		topic := map[bool]string{true: "price", false: "mass"}[name == "reader"]
		message["content"] = `{"proposals":[{"tool":"absent","description":"x"},{"tool":"count","description":"Tells the stock of an item."},
			{"tool":"look","description":"Tells the ` + topic + ` of an item.","arguments":[{"name":"item","description":"Its name."},{"name":"absent","description":"x"}]}]}`
	case strings.HasPrefix(system, "You look for"):
		message["content"] = priceRequests(latest)
	case strings.HasPrefix(system, "You play a user"):
		message["content"] = userReply(system, latest)
	case request.Get("response_format").Exists():
		message["content"] = literalVerdicts(system, gjson.Parse(latest).Array())
	case request.Get("messages.@reverse.0.role").Str == "tool":
		message["content"] = "Found " + latest
	case latest == "Help me.":
		message["content"] = "With which item?"
	default:
		message["tool_calls"] = []any{map[string]any{"id": "call", "type": "function", "function": map[string]string{"name": chosenTool(request, latest), "arguments": "{}"}}}
	}
	encoded, _ := json.Marshal(message)
	_, _ = fmt.Fprintf(w, `{"choices":[{"finish_reason":"stop","message":%s}],"usage":{"prompt_tokens":90,"completion_tokens":10}}`, encoded)
}

// chosenTool picks the tool whose definition has the prompt's first word, or that the system prompt recommends for it.
// Failing that, "reader" takes the first tool, and any other model guesses, with its name as the seed.
func chosenTool(request gjson.Result, prompt string) string {
	topic, tools := strings.Fields(prompt)[0], request.Get("tools.#.function").Array()
	for _, tool := range tools {
		if strings.Contains(tool.Raw, topic) || strings.Contains(request.Get("messages.0.content").Str, "For a "+topic+", use "+tool.Get("name").Str) {
			return tool.Get("name").Str
		}
	}
	if request.Get("model").Str == "reader" {
		return tools[0].Get("name").Str
	}
	guess := sha256.Sum256([]byte(request.Get("model").Str + prompt + request.Get("tools").Raw))
	return tools[int(guess[0])%len(tools)].Get("name").Str
}

// priceRequests writes the number of requests that was asked for. Those that follow failures begin with a repeat.
func priceRequests(order string) string {
	count, _ := strconv.Atoi(regexp.MustCompile(`Write (\d+) new`).FindStringSubmatch(order)[1])
	var requests []string
	for n := range count {
		if strings.Contains(order, "The requests that failed") && n > 0 {
			n += 100
		}
		requests = append(requests, fmt.Sprintf(`{"kind":"plain","prompt":"price of item %d","tools":["look"],"expected":"34 dollars"}`, n))
	}
	return `{"requests":[` + strings.Join(requests, ",") + `]}`
}

func userReply(system, heard string) string {
	switch {
	case strings.Contains(system, "Who you are: mute"), strings.HasPrefix(heard, "Found"):
		return "[DONE]"
	case strings.Contains(heard, "which item") && !strings.Contains(system, "Who you are: stubborn"):
		_, goal, _ := strings.Cut(system, "Your goal: ")
		return goal
	default:
		return "Help me."
	}
}
