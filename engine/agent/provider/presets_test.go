package provider

import (
	"strings"
	"testing"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

// Opening a model sends nothing. The hosts are those of openai 3.77.0, in _data_residency.py and providers/.
func TestAddressAndAPI(t *testing.T) {
	for _, c := range []struct{ name, variables, want string }{
		{"openai/m", "", "responses https://api.openai.com/v1"},
		{"openai:chat/m", "MCPE2E_OPENAI_API=responses", "chat https://api.openai.com/v1"},
		{"openai/m", "OPENAI_BASE_URL=https://eu.api.openai.com/v1/", "responses https://eu.api.openai.com/v1"},
		{"openai/m", "OPENAI_BASE_URL=https://shop.openai.azure.com/openai/v1/", "responses https://shop.openai.azure.com/openai/v1"},
		{"openai/m", "OPENAI_BASE_URL=https://shop.openai.azure.com/openai/deployments/m", "chat https://shop.openai.azure.com/openai/deployments/m"},
		{"openai/m", "OPENAI_BASE_URL=https://api.openai.com.example/v1", "chat https://api.openai.com.example/v1"},
		{"openai/m", "OPENAI_BASE_URL=https://gateway.example/v1 MCPE2E_OPENAI_API=Responses", "responses https://gateway.example/v1"},
		{"openai/m", "MCPE2E_OPENAI_API=response", `there is no model API "response"`},
		{"azure/m", "AZURE_OPENAI_ENDPOINT=https://shop.openai.azure.com/", "responses https://shop.openai.azure.com/openai/v1"},
		{"azure/m", "", "azure/m needs AZURE_OPENAI_ENDPOINT"},
		{"bedrock/m", "AWS_REGION=eu-west-1", "responses https://bedrock-mantle.eu-west-1.api.aws/openai/v1"},
		{"vertex/google/m", "GOOGLE_CLOUD_LOCATION=global", "vertex/google/m needs GOOGLE_CLOUD_PROJECT"},
		{"vertex/google/m", "GOOGLE_CLOUD_LOCATION=global GOOGLE_CLOUD_PROJECT=p", "chat https://aiplatform.googleapis.com/v1/projects/p/locations/global/endpoints/openapi"},
		{"vertex/google/m", "GOOGLE_CLOUD_LOCATION=us-east5 GOOGLE_CLOUD_PROJECT=p", "chat https://us-east5-aiplatform.googleapis.com/v1/projects/p/locations/us-east5/endpoints/openapi"},
		{"openrouter/a/m:free", "", "chat https://openrouter.ai/api/v1"},
	} {
		variables := map[string]string{}
		for pair := range strings.FieldsSeq(c.variables) {
			name, value, _ := strings.Cut(pair, "=")
			variables[name] = value
		}
		model, err := Open(Spec{Name: c.name, APIKey: "made-up-key"}, Host{Gate: host.NewGate(host.AllowAll).Seeing(variables), Masker: new(result.Masker)})
		var got string
		switch model := model.(type) {
		case chat:
			got = model.API + " " + model.BaseURL
		case responses:
			got = model.API + " " + model.BaseURL
		default:
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s with %s: got %s, want %s", c.name, c.variables, got, c.want)
		}
	}
}

func TestARegisteredModelKeepsTheAPIInItsName(t *testing.T) {
	const name, gateway = "openai:responses/m", "https://gateway.example/v1"
	variables, _ := Settings(name, gateway, "made-up-key")
	model, err := Open(Spec{Name: name}, Host{Gate: host.NewGate(host.AllowAll).Seeing(variables), Masker: new(result.Masker)})
	if got, ok := model.(responses); !ok || got.BaseURL != gateway || got.APIKey != "made-up-key" || got.model != "m" {
		t.Errorf("got %#v, %v", model, err)
	}
}

func TestAHeaderCanHoldTheKey(t *testing.T) {
	gate := host.NewGate(host.AllowAll).Seeing(map[string]string{"OPENAI_BASE_URL": "https://shop.openai.azure.com/openai/v1"})
	for header, opens := range map[string]bool{"api-key": true, "OpenAI-Project": false} {
		_, err := Open(Spec{Name: "openai/m", Headers: map[string]string{header: "made-up-0123456789"}}, Host{Gate: gate, Masker: new(result.Masker)})
		if (err == nil) != opens {
			t.Errorf("with %s: got %v", header, err)
		}
	}
}
