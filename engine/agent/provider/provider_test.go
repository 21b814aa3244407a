package provider_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/agent/provider"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

const (
	key       = "sk-test-0123456789"
	signature = "c2lnbmVk"
)

// dialect is what one API replies, after types/chat/chat_completion.py and types/responses/response.py of
// openai 3.77.0, and types/message.py of anthropic 2.25.0. Its calls ask for a picture and for a tool that fails.
type dialect struct {
	calls, answer, cutOff, refusal string
	// These are paths into a request.
	errorMark, image, schema string
}

var (
	chat = dialect{
		calls: `{"choices":[{"finish_reason":"tool_calls","message":{"role":"assistant","content":null,"reasoning_content":"Hm.","tool_calls":[
			{"id":"a","type":"function","function":{"name":"take_picture","arguments":"{\"n\":9007199254740993}"},"extra_content":{"google":{"thought_signature":"c2lnbmVk"}}},
			{"id":"b","type":"function","function":{"name":"fail","arguments":""}}]}}],
			"usage":{"prompt_tokens":100,"completion_tokens":10,"total_tokens":110,"prompt_tokens_details":{"cached_tokens":40,"cache_write_tokens":10}}}`,
		answer:    `{"choices":[{"finish_reason":"stop","message":{"role":"assistant","content":"Done."}}]}`,
		cutOff:    `{"choices":[{"finish_reason":"length","message":{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"fail","arguments":"{}"}}]}}]}`,
		refusal:   `{"choices":[{"finish_reason":"stop","message":{"role":"assistant","content":null,"refusal":"No."}}]}`,
		errorMark: `messages.#(content=="Error: sold out")`, image: `messages.@reverse.0.content.#(image_url.url=="data:image/png;base64,AAAA")`, schema: "response_format.json_schema.schema",
	}
	responses = dialect{
		calls: `{"status":"completed","error":null,"output":[{"type":"reasoning","id":"r","summary":[{"type":"summary_text","text":"Hm."}],"encrypted_content":"c2lnbmVk"},
			{"type":"function_call","call_id":"a","name":"take_picture","arguments":"{\"n\":9007199254740993}"},{"type":"function_call","call_id":"b","name":"fail","arguments":"{}"}],
			"usage":{"input_tokens":100,"output_tokens":10,"input_tokens_details":{"cached_tokens":40,"cache_write_tokens":10}}}`,
		answer:    `{"status":"completed","output":[{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done."}]}]}`,
		cutOff:    `{"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"},"output":[{"type":"function_call","call_id":"b","name":"fail","arguments":"{}"}]}`,
		refusal:   `{"status":"completed","output":[{"type":"message","role":"assistant","content":[{"type":"refusal","refusal":"No."}]}]}`,
		errorMark: `input.#(output=="Error: sold out")`, image: `input.@reverse.1.output.#(image_url=="data:image/png;base64,AAAA")`, schema: "text.format.schema",
	}
	messages = dialect{
		calls: `{"stop_reason":"tool_use","content":[{"type":"thinking","thinking":"Hm.","signature":"c2lnbmVk"},{"type":"redacted_thinking","data":"x"},
			{"type":"tool_use","id":"a","name":"take_picture","input":{"n":9007199254740993}},{"type":"tool_use","id":"b","name":"fail","input":{}}],
			"usage":{"input_tokens":50,"cache_creation_input_tokens":10,"cache_read_input_tokens":40,"output_tokens":10}}`,
		answer:    `{"stop_reason":"end_turn","content":[{"type":"text","text":"Done."}]}`,
		cutOff:    `{"stop_reason":"max_tokens","content":[{"type":"tool_use","id":"b","name":"fail","input":{}}]}`,
		refusal:   `{"stop_reason":"refusal","stop_details":{"type":"refusal","explanation":"No."},"content":[]}`,
		errorMark: `messages.2.content.1.is_error`, image: `messages.2.content.0.content.#(source.data=="AAAA")`, schema: "output_config.format.schema",
	}
)

type service struct {
	name, api, urlVariable, keyVariable, path, limit string
	rules                                            func(*rules, http.Header, gjson.Result)
	dialect
}

var services = []service{
	{"openai/gpt-6-sol", "", "OPENAI_BASE_URL", "OPENAI_API_KEY", "/chat/completions", "max_completion_tokens", chatRules, chat},
	{"openai/gpt-6-astra", provider.Responses, "OPENAI_BASE_URL", "OPENAI_API_KEY", "/responses", "max_output_tokens", responsesRules, responses},
	{"anthropic/claude-opus-5-5", "", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "/v1/messages", "max_tokens", messagesRules, messages},
	{"google/gemini-3-pro", "", "GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY", "/v1beta/openai/chat/completions", "max_tokens", geminiRules, chat},
	{"ollama/qwen3", "", "OLLAMA_HOST", "OWN_KEY", "/v1/chat/completions", "max_tokens", chatRules, chat},
	{"openai:responses/gpt-6.2-sol", "", "OPENAI_BASE_URL", "OPENAI_API_KEY", "/responses", "max_output_tokens", responsesRules, responses},
	// Microsoft's "Azure OpenAI v1 API" (learn.microsoft.com, api-version-lifecycle) points OpenAI's own client at /openai/v1.
	// The variables are those of openai 3.77.0, lib/azure.py.
	{"azure/my-deployment", "", "AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY", "/openai/v1/responses", "max_output_tokens", responsesRules, responses},
	{"azure:chat/my-deployment", "", "AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_AD_TOKEN", "/openai/v1/chat/completions", "max_completion_tokens", chatRules, chat},
	// openai 3.77.0, providers/bedrock.py.
	{"bedrock/openai.gpt-6-sol", "", "AWS_BEDROCK_BASE_URL", "AWS_BEARER_TOKEN_BEDROCK", "/responses", "max_output_tokens", responsesRules, responses},
	// Google's "Using OpenAI libraries with Vertex AI" (cloud.google.com).
	{"vertex/google/gemini-3.8-flash", "", "VERTEX_BASE_URL", "VERTEX_ACCESS_TOKEN", "/chat/completions", "max_tokens", geminiRules, chat},
	// openrouter 1.3.277, components/chatrequest.py.
	{"openrouter/anthropic/claude-sonnet-5.6", "", "OPENROUTER_BASE_URL", "OPENROUTER_API_KEY", "/chat/completions", "max_tokens", chatRules, chat},
}

func surroundings(policy host.Policy) provider.Host {
	return provider.Host{Gate: host.NewGate(policy), Masker: new(result.Masker), Warn: func(result.Warning) {}, KeyVariable: "OWN_KEY"}
}

// open gives a model whose server enforces the service's rules, and gives each reply in turn.
func (s service) open(t *testing.T, replies ...string) (model agent.Model, requests *[]gjson.Result) {
	requests = new([]gjson.Result)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var checked rules
		checked.want(r.URL.Path == s.path, "the path is %s", r.URL.Path)
		if s.rules(&checked, r.Header, gjson.ParseBytes(body)); checked.broken != nil {
			http.Error(w, fmt.Sprintf(`{"error":{"message":%q}}`, strings.Join(checked.broken, "; ")), http.StatusBadRequest)
			return
		}
		*requests = append(*requests, gjson.ParseBytes(body))
		_, _ = io.WriteString(w, replies[len(*requests)-1])
	}))
	t.Cleanup(server.Close)
	t.Setenv(s.urlVariable, server.URL)
	t.Setenv(s.keyVariable, key)
	model, err := provider.Open(provider.Spec{Name: s.name, API: s.api, Options: provider.Options{MaxOutputTokens: 999}}, surroundings(host.AllowAll))
	if err != nil {
		t.Fatal(err)
	}
	return model, requests
}

func loopOn(t *testing.T, model agent.Model) *agent.Loop {
	box, err := agent.NewToolbox([]agent.Server{{
		Tools: [][]byte{[]byte(`{"name":"take.picture","inputSchema":{"type":"object"}}`), []byte(`{"name":"fail"}`)},
		Call: func(_ context.Context, tool string, _ []byte) (wire.Reply, error) {
			if tool == "fail" {
				return wire.Reply{Result: []byte(`{"content":[{"type":"text","text":"sold out"}]}`), Error: result.Failf(result.KindToolError, "sold out")}, nil
			}
			return wire.Reply{Result: []byte(`{"content":[{"type":"image","mimeType":"image/png","data":"AAAA"}]}`)}, nil
		},
	}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return &agent.Loop{Model: model, Toolbox: box, System: "Be brief.", MaxSteps: 5}
}

func TestConversation(t *testing.T) {
	for _, s := range services {
		t.Run(s.name, func(t *testing.T) {
			model, requests := s.open(t, s.calls, s.answer, s.answer)
			loop := loopOn(t, model)
			steps, err := loop.Ask(t.Context(), "Go.")
			if err != nil {
				t.Fatal(err)
			}
			first := steps[0]
			got := []any{first.Thinking, first.Usage, first.Calls[0].Tool, string(first.Calls[0].Arguments), first.Calls[1].Sent, steps[1].Text}
			want := []any{"Hm.", result.Tokens{Input: 100, Output: 10, Cached: 40, CacheWritten: 10}, "take.picture", `{"n":9007199254740993}`, true, "Done."}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
			second := (*requests)[1]
			for _, path := range []string{s.errorMark, s.image, s.limit} {
				if !second.Get(path).Exists() {
					t.Errorf("%s is not in %s", path, second)
				}
			}
			if second.Get("temperature").Exists() || !strings.Contains(second.Raw, "9007199254740993") || !strings.Contains(second.Raw, "Be brief.") {
				t.Errorf("a temperature was sent, a number rounded or the system prompt lost: %s", second)
			}
			if _, err := loop.Ask(t.Context(), "Again."); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestSchemaKeepsItsOrder(t *testing.T) {
	const schema = `{"type":"object","properties":{"reason":{},"pass":{}}}`
	for _, s := range services {
		model, requests := s.open(t, s.answer)
		if _, err := model.Complete(t.Context(), agent.Request{Messages: []agent.Message{agent.Prompt("Go.")}, Schema: json.RawMessage(schema)}); err != nil {
			t.Fatal(err)
		}
		if got := (*requests)[0].Get(s.schema).Raw; got != schema {
			t.Errorf("%s was sent %s", s.name, got)
		}
	}
}

func wantFailure(t *testing.T, err error, kind result.Kind, text string) {
	t.Helper()
	if failure, ok := errors.AsType[*result.Failure](err); !ok || failure.Kind != kind || !strings.Contains(failure.Message+failure.Hint, text) {
		t.Errorf("got %#v, want kind %s with %q", err, kind, text)
	}
}

func TestUnusableRepliesAreErrors(t *testing.T) {
	for _, s := range services {
		for reply, want := range map[string]string{
			s.cutOff: "cut off", s.refusal: "refused to answer: No.", `{}`: "is not one of", `<html>`: "HTTP 200: <html>", `{"error":{"message":"busy"}}`: "busy",
		} {
			model, _ := s.open(t, reply)
			steps, err := loopOn(t, model).Ask(t.Context(), "Go.")
			if wantFailure(t, err, result.KindModel, want); len(steps) > 0 && steps[0].Calls != nil {
				t.Errorf("%s: calls were made from %s", s.name, reply)
			}
		}
	}
}

func TestAReplyThatFillsItsLimitIsCutOffWhateverItsStatus(t *testing.T) {
	model, _ := services[1].open(t, `{"status":"completed","output":[],"usage":{"output_tokens":999}}`)
	_, err := loopOn(t, model).Ask(t.Context(), "Go.")
	wantFailure(t, err, result.KindModel, "cut off")
}

func TestAnthropicIsNotSentAnEmptyReplyBack(t *testing.T) {
	model, _ := services[2].open(t, `{"stop_reason":"end_turn","content":[]}`, messages.answer)
	loop := loopOn(t, model)
	for range 2 {
		if _, err := loop.Ask(t.Context(), "Go."); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAnthropicNamesTheSchemaThatItRefuses(t *testing.T) {
	model, _ := services[2].open(t)
	_, err := model.Complete(t.Context(), agent.Request{
		Messages: []agent.Message{agent.Prompt("Go.")}, Tools: []agent.ToolSpec{{Name: "pick", InputSchema: json.RawMessage(`{"anyOf":[]}`)}},
	})
	wantFailure(t, err, result.KindModel, "pick has anyOf")
}

func complete(t *testing.T, policy host.Policy, handler http.HandlerFunc) error {
	server := httptest.NewServer(handler)
	defer server.Close()
	model, err := provider.Open(provider.Spec{Name: "openai/gpt-oss", BaseURL: server.URL}, surroundings(policy))
	if err == nil {
		_, err = model.Complete(t.Context(), agent.Request{Messages: []agent.Message{agent.Prompt("Go.")}})
	}
	return err
}

func TestRetries(t *testing.T) {
	for _, c := range []struct {
		status        int
		header, value string
		tries         int
		least         time.Duration
		want          string
	}{
		{429, "Retry-After", "0.05", 4, 150 * time.Millisecond, "slow down (tried 4 times)"},
		{529, "Retry-After-Ms", "1", 4, 0, "HTTP 529"},
		{429, "Retry-After", "3600", 1, 0, "a wait of 1h"},
		{500, "X-Should-Retry", "false", 1, 0, "HTTP 500"},
		{401, "Retry-After", "0", 1, 0, "API key"},
		{307, "Location", "/elsewhere", 1, 0, "HTTP 307"},
	} {
		tries, start := 0, time.Now()
		err := complete(t, host.AllowAll, func(w http.ResponseWriter, _ *http.Request) {
			tries++
			w.Header().Set(c.header, c.value)
			http.Error(w, `[{"error":{"message":"slow down"}}]`, c.status)
		})
		if wantFailure(t, err, result.KindModel, c.want); tries != c.tries || time.Since(start) < c.least {
			t.Errorf("%+v: tried %d times in %s", c, tries, time.Since(start))
		}
	}
}

func TestOwnEndpointGetsItsNameAndNoProviderKey(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", key)
	err := complete(t, host.AllowAll, func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Header.Get("Authorization") != "" || gjson.GetBytes(body, "model").Str != "openai/gpt-oss" {
			t.Errorf("got %v and %s", r.Header, body)
		}
		_, _ = io.WriteString(w, chat.answer)
	})
	if err != nil {
		t.Error(err)
	}
}

func TestGateStopsRequests(t *testing.T) {
	noNetwork := func(action host.Action, _ string) bool { return action != host.Reach }
	err := complete(t, noNetwork, func(http.ResponseWriter, *http.Request) { t.Error("the server was reached") })
	wantFailure(t, err, result.KindConfig, "may not connect")
}
