// Package provider reaches models over HTTP: by Chat Completions, OpenAI's Responses API, or
// Anthropic's Messages API.
package provider

import (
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
	// Name is "PROVIDER/MODEL" or "PROVIDER:API/MODEL", or with BaseURL whatever that endpoint calls the model.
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

// Validate reports, as kind config, what would keep the model from working anywhere.
func (s Spec) Validate() error {
	if err := checkAPI(s.API); err != nil {
		return err
	}
	if s.BaseURL != "" && s.Name != "" {
		return checkURL("base_url", s.BaseURL)
	}
	provider, api, model := splitName(s.Name)
	if _, known := presets[provider]; !known || model == "" {
		return result.Failf(result.KindConfig, "the model %q is not PROVIDER/NAME", s.Name).
			WithHint(suggest.Hint(provider, slices.Sorted(maps.Keys(presets)), "providers") + " (for another endpoint: agent.model(name, base_url = ...))")
	}
	return checkAPI(api)
}

func checkAPI(api string) error {
	if apis := []string{Chat, Responses, Messages}; api != "" && !slices.Contains(apis, api) {
		return result.Failf(result.KindConfig, "there is no model API %q", api).WithHint(suggest.Hint(api, apis, "APIs"))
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

// NoKeyError says that a provider's own service was named, and its key or a part of its address is not set.
type NoKeyError struct{ Model, Variable string }

func (e *NoKeyError) Error() string { return fmt.Sprintf("%s needs %s", e.Model, e.Variable) }

// Open fills in what a valid spec leaves to the environment. It sends nothing.
// A provider's key is never sent to the spec's own BaseURL.
func Open(spec Spec, on Host) (agent.Model, error) {
	e := &endpoint{Spec: spec, host: on, model: spec.Name}
	var known preset
	var api string
	if spec.BaseURL == "" {
		e.provider, api, e.model = splitName(spec.Name)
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
			e.APIKey, e.bearer = key, name == anthropicTokenVariable
		}
	}
	// A header can stand in for the key, as Azure's api-key does.
	keyInHeader := len(serverconfig.Credentials(nil, e.Headers, nil, "")) > 0
	if e.APIKey = strings.TrimSpace(e.APIKey); e.APIKey == "" && !keyInHeader && e.official && known.keyVariables != nil {
		return nil, &NoKeyError{spec.Name, known.keyVariables[0]}
	}
	on.Masker.Add(append(serverconfig.Credentials(nil, e.Headers, nil, e.BaseURL), e.APIKey)...)
	if err := e.chooseAPI(api, known); err != nil {
		return nil, err
	}
	switch e.API {
	case Responses:
		return responses{e}, nil
	case Messages:
		return messages{e}, nil
	default:
		return chat{e}, nil
	}
}
