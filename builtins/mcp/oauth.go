package mcp

import (
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/oauth"
	"mcpe2e/engine/text/suggest"
)

// readOAuth reads True, False, or a dict of settings.
func readOAuth(a api.Arg) oauth.Config {
	switch a.Value {
	case starlark.True:
		return oauth.Config{Grant: oauth.StoredLogin}
	case starlark.False:
		return oauth.Config{Grant: oauth.Anonymous}
	}
	config := oauth.Config{Grant: oauth.ClientCredentials}
	texts := map[string]*string{
		"grant": (*string)(&config.Grant), "client_id": &config.ClientID, "client_secret": &config.ClientSecret,
		"private_key": &config.PrivateKey, "key_id": &config.KeyID, "client_metadata_url": &config.ClientMetadataURL,
		"issuer": &config.Issuer, "token_url": &config.TokenURL, "resource": &config.Resource, "redirect_url": &config.RedirectURL,
	}
	for _, item := range a.Items() {
		switch key, value := a.Part(item[0]).Text(), a.Part(item[1]); {
		case key == "scopes":
			config.Scopes = append([]string{}, strings.Fields(strings.Join(value.Texts(), " "))...)
		case key == "params":
			config.Params = value.WordMap()
		case key == "resource" && value.Value == starlark.False:
			config.OmitResource = true
		case texts[key] != nil:
			*texts[key] = value.Text()
		default:
			a.Fail("there is no setting %q; %s", key, suggest.Hint(key, append(slices.Sorted(maps.Keys(texts)), "scopes", "params"), "settings"))
		}
	}
	a.Call().Scope.Run.Masker.Add(config.ClientSecret, config.PrivateKey)
	return config
}
