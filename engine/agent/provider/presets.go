package provider

import (
	"cmp"
	"net/url"
	"os"
	"strings"

	"mcpe2e/engine/text/lazy"
)

// preset says how a named provider is reached.
type preset struct {
	// baseURL may hold ${VARIABLE}s, which must be set.
	api, baseURL string
	// The variable urlVariable replaces baseURL, and path follows either.
	urlVariable, path string
	keyVariables      []string
}

const (
	// anthropicTokenVariable holds a credential that goes as a bearer token, where Anthropic's keys have a header of their own.
	anthropicTokenVariable = "ANTHROPIC_AUTH_TOKEN"
	// openAIAPIVariable chooses the API of the models of "openai" that do not name one.
	openAIAPIVariable = "MCPE2E_OPENAI_API"
)

var presets = map[string]preset{
	"openai":     {Responses, "https://api.openai.com/v1", "OPENAI_BASE_URL", "", []string{"OPENAI_API_KEY"}},
	"anthropic":  {Messages, "https://api.anthropic.com", "ANTHROPIC_BASE_URL", "", []string{"ANTHROPIC_API_KEY", anthropicTokenVariable}},
	"google":     {Chat, "https://generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL", "/v1beta/openai", []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}},
	"ollama":     {Chat, "http://localhost:11434", "OLLAMA_HOST", "/v1", nil},
	"openrouter": {Chat, "https://openrouter.ai/api/v1", "OPENROUTER_BASE_URL", "", []string{"OPENROUTER_API_KEY"}},
	"azure":      {Responses, "${AZURE_OPENAI_ENDPOINT}", "AZURE_OPENAI_ENDPOINT", "/openai/v1", []string{"AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"}},
	"bedrock":    {Responses, "https://bedrock-mantle.${AWS_REGION}.api.aws/openai/v1", "AWS_BEDROCK_BASE_URL", "", []string{"AWS_BEARER_TOKEN_BEDROCK"}},
	"vertex": {
		Chat, "https://${GOOGLE_CLOUD_LOCATION}-aiplatform.googleapis.com/v1/projects/${GOOGLE_CLOUD_PROJECT}/locations/${GOOGLE_CLOUD_LOCATION}/endpoints/openapi",
		"VERTEX_BASE_URL", "", []string{"VERTEX_ACCESS_TOKEN"},
	},
}

// splitName reads "PROVIDER/MODEL" or "PROVIDER:API/MODEL".
func splitName(name string) (provider, api, model string) {
	provider, model, _ = strings.Cut(name, "/")
	provider, api, _ = strings.Cut(strings.ToLower(provider), ":")
	return provider, api, model
}

// Service returns the same text for all the models that one provider or endpoint serves.
func (s Spec) Service() string {
	provider, _, _ := splitName(s.Name)
	return cmp.Or(s.BaseURL, provider)
}

// Settings returns the variables that would point "PROVIDER/MODEL" at a base URL and a key.
// ok is false for a name that has no known provider.
func Settings(name, baseURL, apiKey string) (variables map[string]string, ok bool) {
	provider, _, _ := splitName(name)
	known, ok := presets[provider]
	variables = map[string]string{known.urlVariable: baseURL}
	for _, key := range known.keyVariables {
		variables[key] = apiKey
	}
	return variables, ok
}

// locate sets the address of a named provider.
func (e *endpoint) locate(known preset) error {
	base, _, err := e.host.Gate.Variable(known.urlVariable)
	if err != nil {
		return err
	}
	if base = strings.TrimRight(strings.TrimSpace(base), "/"); base == "" {
		if base, err = e.expand(known.baseURL); err != nil {
			return err
		}
		// Vertex AI's global location is the only one that its host does not name.
		base, e.official = strings.Replace(base, "//global-aiplatform.", "//aiplatform.", 1), true
	}
	if e.provider == "ollama" && !strings.Contains(base, "://") {
		if base = "http://" + base; strings.Count(base, ":") == 1 {
			base += ":11434"
		}
	}
	e.BaseURL = strings.TrimSuffix(base, known.path) + known.path
	e.official = e.official || base == known.baseURL || e.provider == "azure" || e.hostedByOpenAI()
	return checkURL(known.urlVariable, base)
}

// expand fills in the variables of a preset's address.
func (e *endpoint) expand(template string) (address string, err error) {
	address = os.Expand(template, func(name string) string {
		value, _, refused := e.host.Gate.Variable(name)
		if value = strings.TrimSpace(value); value == "" && err == nil {
			err = cmp.Or[error](refused, &NoKeyError{e.Name, name})
		}
		return value
	})
	return address, err
}

var openAIHost = lazy.Regexp(`(?i)(?:^|\.)(?:api\.openai\.com|(?:openai|services\.ai|cognitiveservices)\.azure\.(?:com|us|cn))$`)

// hostedByOpenAI reports whether the address is OpenAI's, in any region, or Azure's copy of it.
func (e *endpoint) hostedByOpenAI() bool {
	address, err := url.Parse(e.BaseURL)
	return err == nil && openAIHost().MatchString(address.Hostname())
}

// chooseAPI settles the API: the spec's own, else the one in its name, else the provider's.
func (e *endpoint) chooseAPI(named string, known preset) error {
	if e.API = cmp.Or(e.API, named); e.API == "" && e.provider == "openai" {
		chosen, _, err := e.host.Gate.Variable(openAIAPIVariable)
		if err != nil {
			return err
		}
		e.API = strings.ToLower(strings.TrimSpace(chosen))
		// Most of what stands behind OPENAI_BASE_URL speaks only Chat Completions, as do Azure's addresses for one deployment.
		if e.API == "" && (!e.official || !strings.HasSuffix(e.BaseURL, "/v1")) {
			e.API = Chat
		}
	}
	e.API = cmp.Or(e.API, known.api, Chat)
	return checkAPI(e.API)
}
