// Package provider reaches models over HTTP: by Chat Completions, OpenAI's Responses API, or
// Anthropic's Messages API.
package provider

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/mcp/serverconfig"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/text/suggest"
)

// The APIs that are spoken.
const (
	Chat      = "chat"
	Responses = "responses"
	Messages  = "messages"
)

// Spec says which model to use. Only Name is needed.
type Spec struct {
	// Name is "PROVIDER/MODEL", or with BaseURL whatever that endpoint calls the model.
	Name    string
	BaseURL string
	APIKey  string
	API     string
	Headers map[string]string
	// Timeout is for one try of one request.
	Timeout time.Duration
	Options
}

// Options are the settings that change what a model answers. None is sent unless it is set.
type Options struct {
	Temperature     *float64 `json:"temperature,omitempty"`
	MaxOutputTokens int      `json:"max_output_tokens,omitempty"`
	Effort          string   `json:"effort,omitempty"`
	// Extra holds further members of the request, which replace any of the same name.
	Extra map[string]json.RawMessage `json:"extra,omitempty"`
}

type preset struct {
	api, baseURL string
	// The variable urlVariable replaces baseURL, and path follows either.
	urlVariable, path string
	keyVariables      []string
}

var presets = map[string]preset{
	"openai":    {Responses, "https://api.openai.com/v1", "OPENAI_BASE_URL", "", []string{"OPENAI_API_KEY"}},
	"anthropic": {Messages, "https://api.anthropic.com", "ANTHROPIC_BASE_URL", "", []string{"ANTHROPIC_API_KEY"}},
	"google":    {Chat, "https://generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL", "/v1beta/openai", []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}},
	"ollama":    {Chat, "http://localhost:11434", "OLLAMA_HOST", "/v1", nil},
}

// Validate reports, as kind config, what would keep the model from working anywhere.
func (s Spec) Validate() error {
	if apis := []string{Chat, Responses, Messages}; s.API != "" && !slices.Contains(apis, s.API) {
		return result.Failf(result.KindConfig, "there is no model API %q", s.API).WithHint(suggest.Hint(s.API, apis, "APIs"))
	}
	if s.BaseURL != "" && s.Name != "" {
		return checkURL("base_url", s.BaseURL)
	}
	provider, model, _ := strings.Cut(s.Name, "/")
	if _, known := presets[strings.ToLower(provider)]; !known || model == "" {
		return result.Failf(result.KindConfig, "the model %q is not PROVIDER/NAME", s.Name).
			WithHint(suggest.Hint(provider, slices.Sorted(maps.Keys(presets)), "providers") + " (for another endpoint: agent.model(name, base_url = ...))")
	}
	return nil
}

func checkURL(source, text string) error {
	if address, err := url.Parse(text); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return result.Failf(result.KindConfig, "%s is not an http or https URL", source)
	}
	return nil
}

// Host is what a model needs of its surroundings.
type Host struct {
	Gate   *host.Gate
	Masker *result.Masker
	Warn   func(result.Warning)
	// KeyVariable, where set, is tried before the provider's own.
	KeyVariable string
}

// NoKeyError says that a provider's own service was named, and no key for it is set.
type NoKeyError struct{ Model, Variable string }

func (e *NoKeyError) Error() string { return fmt.Sprintf("%s needs %s", e.Model, e.Variable) }

// Open fills in what a valid spec leaves to the environment. It sends nothing.
// A provider's key is never sent to the spec's own BaseURL.
func Open(spec Spec, on Host) (agent.Model, error) {
	e := &endpoint{Spec: spec, host: on, model: spec.Name}
	var known preset
	if spec.BaseURL == "" {
		e.provider, e.model, _ = strings.Cut(spec.Name, "/")
		e.provider = strings.ToLower(e.provider)
		known = presets[e.provider]
		if err := e.locate(known); err != nil {
			return nil, err
		}
	}
	for _, name := range append([]string{on.KeyVariable}, known.keyVariables...) {
		if name != "" && e.APIKey == "" {
			key, _, err := on.Gate.Variable(name)
			if err != nil {
				return nil, err
			}
			e.APIKey = key
		}
	}
	if e.APIKey = strings.TrimSpace(e.APIKey); e.APIKey == "" && e.official && known.keyVariables != nil {
		return nil, &NoKeyError{spec.Name, known.keyVariables[0]}
	}
	on.Masker.Add(append(serverconfig.Credentials(nil, e.Headers, nil, e.BaseURL), e.APIKey)...)
	// Most of what stands behind OPENAI_BASE_URL speaks Chat Completions only.
	if known.api == Responses && !e.official {
		known.api = Chat
	}
	switch e.API = cmp.Or(e.API, known.api, Chat); e.API {
	case Responses:
		return responses{e}, nil
	case Messages:
		return messages{e}, nil
	default:
		return chat{e}, nil
	}
}

func (e *endpoint) locate(known preset) error {
	base, _, err := e.host.Gate.Variable(known.urlVariable)
	if err != nil {
		return err
	}
	base = cmp.Or(strings.TrimRight(strings.TrimSpace(base), "/"), known.baseURL)
	if e.provider == "ollama" && !strings.Contains(base, "://") {
		if base = "http://" + base; strings.Count(base, ":") == 1 {
			base += ":11434"
		}
	}
	e.official, e.BaseURL = base == known.baseURL, strings.TrimSuffix(base, known.path)+known.path
	return checkURL(known.urlVariable, base)
}
