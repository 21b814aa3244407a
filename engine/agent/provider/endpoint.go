package provider

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/system/httpclient"
)

const (
	mostTries      = 4
	firstPause     = 500 * time.Millisecond
	longestPause   = time.Minute
	defaultTimeout = 5 * time.Minute
	mostReplyBytes = 32 << 20
)

// client follows no redirect, which would carry the key past the gate.
var client = httpclient.NoRedirects(nil)

// endpoint is a Spec with nothing left open.
type endpoint struct {
	Spec
	host            Host
	provider, model string
	// official is set where the URL is the provider's own.
	official bool
	// bearer is set where the key is a token, which every API takes in the Authorization header.
	bearer bool
}

func (e *endpoint) failf(format string, args ...any) *result.Failure {
	return result.Failf(result.KindModel, "%s: %s", e.Name, fmt.Sprintf(format, args...))
}

func (e *endpoint) cutOff() error {
	return e.failf("the reply was cut off by the limit on tokens").WithHint("raise it, in agent.model(..., max_output_tokens = ...) or on the model's server")
}

func (e *endpoint) refused(reason string) error {
	return e.failf("the model refused to answer: %s", result.Shorten(reason, 1000))
}

func (e *endpoint) unreadable(reply gjson.Result) error {
	return e.failf("the reply is not one of the %s API: %s", e.API, result.Shorten(reply.Raw, 500))
}

// replyOf starts a reply from the part of a response that must go back with the next request.
func replyOf(raw gjson.Result, usage result.Tokens) agent.Reply {
	return agent.Reply{Message: agent.Message{Role: result.RoleAssistant, Raw: json.RawMessage(raw.Raw)}, Usage: usage}
}

// post sends a request, with the spec's extra members, until it is answered or not worth another try.
func (e *endpoint) post(ctx context.Context, path string, request any) (gjson.Result, error) {
	address, err := url.JoinPath(e.BaseURL, path)
	if err != nil {
		return gjson.Result{}, e.failf("%v", err)
	}
	if err := e.host.Gate.Permit(host.Reach, address); err != nil {
		return gjson.Result{}, err
	}
	body, err := e.encode(request)
	if err != nil {
		return gjson.Result{}, e.failf("%v", err)
	}
	for try := 1; ; try++ {
		reply, header, failure := e.try(ctx, address, body)
		switch {
		case failure == nil:
			return reply, nil
		case ctx.Err() != nil:
			return reply, result.Stopped(ctx)
		case !worthRetrying(failure.Code, header):
			return reply, failure
		}
		pause := pauseAfter(try, header, reply)
		if pause > longestPause {
			failure.Message += fmt.Sprintf(" (it asks for a wait of %s)", pause.Round(time.Second))
			return reply, failure
		}
		if try == mostTries {
			failure.Message += fmt.Sprintf(" (tried %d times)", try)
			return reply, failure
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			if stopped := result.Stopped(ctx); stopped.Kind != result.KindTimeout {
				return reply, stopped
			}
			return reply, failure
		}
	}
}

func (e *endpoint) encode(request any) ([]byte, error) {
	body, err := json.Marshal(request)
	if err != nil || len(e.Extra) == 0 {
		return body, err
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(body, &members); err != nil {
		return nil, err
	}
	maps.Copy(members, e.Extra)
	return json.Marshal(members)
}

// try sends once. The failure's Code is 0 where no whole response came.
func (e *endpoint) try(ctx context.Context, address string, body []byte) (reply gjson.Result, _ http.Header, _ *result.Failure) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(e.Timeout, defaultTimeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return reply, nil, e.failf("%v", err)
	}
	e.setHeaders(request.Header)
	response, err := client.Do(request)
	if err != nil {
		return reply, nil, e.failf("%v", err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(io.LimitReader(response.Body, mostReplyBytes))
	if err != nil {
		return reply, nil, e.failf("reading the reply: %v", err)
	}
	reply = gjson.ParseBytes(content)
	if response.StatusCode == http.StatusOK && json.Valid(content) && !reply.Get("error").IsObject() {
		return reply, nil, nil
	}
	// Gemini puts its error in an array.
	reason := cmp.Or(reply.Get("error.message").Str, reply.Get("0.error.message").Str, string(content))
	failure := e.failf("HTTP %d: %s", response.StatusCode, result.Shorten(reason, 1000))
	if failure.Code = response.StatusCode; failure.Code == http.StatusUnauthorized {
		failure.Hint = "check the model's API key"
	}
	return reply, response.Header, failure
}

func (e *endpoint) setHeaders(header http.Header) {
	header.Set("Content-Type", "application/json")
	keyHeader, key := "Authorization", "Bearer "+e.APIKey
	if e.API == Messages {
		header.Set("Anthropic-Version", "2023-06-01")
		if !e.bearer {
			keyHeader, key = "X-Api-Key", e.APIKey
		}
	}
	if e.APIKey != "" {
		header.Set(keyHeader, key)
	}
	for name, value := range e.Headers {
		header.Set(name, value)
	}
}

func worthRetrying(status int, header http.Header) bool {
	if advice, err := strconv.ParseBool(header.Get("X-Should-Retry")); err == nil {
		return advice
	}
	return status == 0 || status == http.StatusRequestTimeout || status == http.StatusConflict ||
		status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

func pauseAfter(try int, header http.Header, body gjson.Result) time.Duration {
	if pause, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		return pause
	}
	if pause, ok := httpclient.RetryAfter(header.Get("Retry-After")); ok {
		return pause
	}
	// Gemini names its wait in the error, which may stand in an array.
	for _, wrapped := range body.Array() {
		if pause, err := time.ParseDuration(wrapped.Get("error.details.#.retryDelay|0").Str); err == nil {
			return pause
		}
	}
	pause := firstPause << (try - 1)
	return pause - rand.N(pause/4)
}
