package provider_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/agent/provider"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

var (
	chatService, responsesService, messagesService = services[0], services[1], services[2]
	prompt                                         = agent.Request{Messages: []agent.Message{agent.Prompt("Go.")}}
)

func chatEnding(content, reason string) string {
	return fmt.Sprintf(`{"choices":[{"finish_reason":%q,"message":{"role":"assistant","content":%s}}]}`, reason, content)
}

func TestAProvidersFailureIsNoAnswer(t *testing.T) {
	for _, c := range []struct {
		service
		reply, want string
	}{
		// The reasons are those of google-genai 3.12.0, types.py, FinishReason.
		{chatService, chatEnding("null", "function_call_filter: MALFORMED_FUNCTION_CALL"), "MALFORMED_FUNCTION_CALL"},
		{chatService, chatEnding(`"Let me"`, "UNEXPECTED_TOOL_CALL"), "UNEXPECTED_TOOL_CALL"},
		{chatService, chatEnding(`"Let me"`, "RECITATION"), "refused"},
		{chatService, chatEnding(`"Let me"`, "MAX_TOKENS"), "cut off"},
		{chatService, `{"choices":[{"finish_reason":"content_filter: SAFETY"}]}`, "SAFETY"},
		// openrouter 1.3.277, components/chatfinishreasonenum.py.
		{chatService, chatEnding(`"Let me"`, "error"), "stopped early: error"},
		{chatService, `{"choices":[{"error":{"code":502,"message":"upstream died"},"message":{"content":"Let me"}}]}`, "upstream died"},
		{chatService, `{"choices":[{"finish_reason":"stop","native_finish_reason":"MALFORMED_FUNCTION_CALL","message":{"content":""}}]}`, "MALFORMED"},
		{chatService, chatEnding(`"Let me"`, "tool_calls"), "holds no tool call"},
		{chatService, chatEnding(`" "`, "tired"), "tired"},
		{chatService, chatEnding(`""`, ""), "missing"},
		{chatService, `{"choices":[{"finish_reason":"stop"}]}`, "is not one of"},
		{responsesService, `{"output":[]}`, "missing"},
		{responsesService, `{"status":"completed","output":[` + commentary + `]}`, "only commentary"},
		// anthropic 2.25.0, types/stop_reason.py.
		{messagesService, `{"stop_reason":"pause_turn","content":[{"type":"text","text":"Let me"}]}`, "pause_turn"},
		{messagesService, `{"stop_reason":"tired","content":[]}`, "tired"},
	} {
		t.Run(c.want, func(t *testing.T) {
			model, _ := c.open(t, c.reply)
			_, err := model.Complete(t.Context(), prompt)
			wantFailure(t, err, result.KindModel, c.want)
		})
	}
}

// commentary follows openai 3.77.0, types/responses/response_output_message.py.
const commentary = `{"type":"message","role":"assistant","phase":"commentary","content":[{"type":"output_text","text":"Hm."}]}`

func TestAnswersInOtherShapes(t *testing.T) {
	for _, c := range []struct {
		service
		reply, text, thinking string
	}{
		{chatService, chatEnding(`"Tea."`, "eos"), "Tea.", ""},
		// Mistral's client-python at 2b92a76, src/mistralai/models/thinkchunk.py.
		{chatService, chatEnding(`[{"type":"thinking","thinking":[{"type":"text","text":"Hm."}]},{"type":"text","text":"Tea."}]`, "stop"), "Tea.", "Hm."},
		{responsesService, `{"status":"completed","output":[` + commentary + `,{"type":"message","phase":"final_answer","content":[{"text":"Tea."}]}]}`, "Tea.", "Hm."},
		{responsesService, `{"status":"completed","output":[` + commentary + `,{"type":"function_call","name":"fail"}]}`, "Hm.", ""},
	} {
		model, _ := c.open(t, c.reply)
		if reply, err := model.Complete(t.Context(), prompt); err != nil || reply.Text != c.text || reply.Thinking != c.thinking {
			t.Errorf("%s: got %q, %q, %v", c.reply, reply.Text, reply.Thinking, err)
		}
	}
}

func TestAnEmptyAnswerToAPromptWarns(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, chatEnding(`""`, "stop")) }))
	defer server.Close()
	on, warnings := surroundings(host.AllowAll), 0
	on.Warn = func(result.Warning) { warnings++ }
	model, _ := provider.Open(provider.Spec{Name: "m", BaseURL: server.URL}, on)
	if _, err := model.Complete(t.Context(), prompt); err != nil || warnings != 1 {
		t.Errorf("got %v and %d warnings", err, warnings)
	}
}

// The detail is RetryInfo of googleapis, google/rpc/error_details.proto, in the JSON form of Protocol Buffers.
func TestAWaitNamedInTheBodyIsHeeded(t *testing.T) {
	const failure = `{"error":{"message":"Quota.","details":[{"@type":"type.googleapis.com/google.rpc.Help"},{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"7200s"}]}}`
	for _, body := range []string{failure, "[" + failure + "]"} {
		err := complete(t, host.AllowAll, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, http.StatusTooManyRequests) })
		wantFailure(t, err, result.KindModel, "a wait of 2h")
	}
}

// The variable is that of anthropic 2.25.0, _client.py.
func TestAnthropicsTokenIsABearerToken(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+key || r.Header.Get("X-Api-Key") != "" {
			t.Errorf("got %v", r.Header)
		}
		_, _ = io.WriteString(w, messages.answer)
	}))
	defer server.Close()
	on := surroundings(host.AllowAll)
	on.Gate = on.Gate.Seeing(map[string]string{"ANTHROPIC_BASE_URL": server.URL, "ANTHROPIC_AUTH_TOKEN": key})
	model, err := provider.Open(provider.Spec{Name: "anthropic/m"}, on)
	if err == nil {
		_, err = model.Complete(t.Context(), prompt)
	}
	if err != nil {
		t.Error(err)
	}
}

func TestAnthropicIsAskedToCacheConversationsWithTools(t *testing.T) {
	model, requests := messagesService.open(t, messages.calls, messages.answer, messages.answer)
	if _, err := loopOn(t, model).Ask(t.Context(), "Go."); err != nil {
		t.Fatal(err)
	}
	if _, err := model.Complete(t.Context(), prompt); err != nil {
		t.Fatal(err)
	}
	const marks = `[tools.1.cache_control.type,messages.0.content.0.cache_control.type,messages.2.content.1.cache_control.type].#`
	for i, want := range []int64{2, 2, 0} {
		if got := (*requests)[i].Get(marks).Int(); got != want {
			t.Errorf("request %d has %d marks, want %d: %s", i, got, want, (*requests)[i])
		}
	}
}
