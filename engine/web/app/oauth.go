package app

import (
	"cmp"

	"mcpe2e/engine/mcp/oauth"
)

// OAuthClient signs in to a target by the client credentials grant. The zero value is none, and what else is left empty is discovered.
type OAuthClient struct {
	ClientID string `json:"client_id,omitempty"`
	// ClientSecret reads as "", and saving "" keeps it as it does the value of a Setting.
	ClientSecret string   `json:"client_secret,omitempty"`
	Scopes       []string `json:"scopes,omitempty"`
	// Issuer is the only one that the secret may go to.
	Issuer   string `json:"issuer,omitempty"`
	TokenURL string `json:"token_url,omitempty"`
	Resource string `json:"resource,omitempty"`
	// OmitResource sends no resource parameter, which Microsoft Entra refuses.
	OmitResource bool `json:"omit_resource,omitempty"`
	// Params are added to the request for a token. They are not secret.
	Params map[string]string `json:"params,omitempty"`
}

// IsZero takes an empty list for none.
func (c OAuthClient) IsZero() bool {
	return c.ClientID+c.ClientSecret+c.Issuer+c.TokenURL+c.Resource == "" && len(c.Scopes)+len(c.Params) == 0 && !c.OmitResource
}

func (c OAuthClient) shown() OAuthClient {
	c.ClientSecret = ""
	return c
}

func (c OAuthClient) config() oauth.Config {
	if c.IsZero() {
		return oauth.Config{}
	}
	config := oauth.Config{
		Grant: oauth.ClientCredentials, ClientID: c.ClientID, ClientSecret: c.ClientSecret, Issuer: c.Issuer, TokenURL: c.TokenURL,
		Resource: c.Resource, OmitResource: c.OmitResource, Params: c.Params,
	}
	config.Scopes = append(config.Scopes, c.Scopes...) // nil, unlike an empty list, leaves them to the server
	return config
}

// keeping fills in a secret that a save left blank.
func (c OAuthClient) keeping(old OAuthClient) (OAuthClient, error) {
	if c.IsZero() {
		return OAuthClient{}, nil
	}
	switch c.ClientSecret = cmp.Or(c.ClientSecret, old.ClientSecret); {
	case c.ClientID == "":
		return c, invalid("client_id", "an OAuth client needs its id")
	case c.ClientSecret == "":
		return c, invalid("client_secret", "enter the client's secret; %s", keptWhile)
	case c.OmitResource && c.Resource != "":
		return c, invalid("resource", "leave this empty to send no resource")
	}
	return c, cmp.Or(checkPlainURL("issuer", c.Issuer), checkPlainURL("token_url", c.TokenURL))
}
