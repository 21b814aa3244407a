// Package oauth gets, keeps and renews the tokens of servers that sit behind OAuth. Errors are *result.Failure.
//
// It uses the official SDK's message types, challenge parser and registration. Discovery is its own,
// because the SDK's refuses private addresses and plain HTTP, where test issuers usually live.
package oauth

import (
	"cmp"
	"net/url"
	"slices"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

// Grant is a way to come by a token.
type Grant string

// The grants.
const (
	// LoginIfAny uses what Login stored for the server, and nothing where there is none.
	LoginIfAny Grant = ""
	// StoredLogin fails where there is none.
	StoredLogin Grant = "login"
	// Anonymous sends no token.
	Anonymous         Grant = "none"
	ClientCredentials Grant = "client_credentials"
	// AuthorizationCode runs the browser flow with no browser, which works where the issuer approves at once.
	AuthorizationCode Grant = "authorization_code"
)

// Config says how to sign in to a server. What is left empty is discovered.
type Config struct {
	Grant        Grant  `json:"grant,omitempty"`
	ClientID     string `json:"client_id,omitempty"`
	ClientSecret string `json:"client_secret,omitempty"`
	// PrivateKey is PEM, and signs assertions in place of a secret. KeyID names it to the issuer.
	PrivateKey string `json:"private_key,omitempty"`
	KeyID      string `json:"key_id,omitempty"`
	// ClientMetadataURL is the client's id at issuers that read such documents.
	ClientMetadataURL string `json:"client_metadata_url,omitempty"`
	// Scopes, unless nil, are all that is ever asked for.
	Scopes []string `json:"scopes,omitzero"`
	// Issuer is the only one that the credentials may go to.
	Issuer string `json:"issuer,omitempty"`
	// TokenURL spares client credentials all discovery.
	TokenURL string `json:"token_url,omitempty"`
	// Resource is sent as the resource parameter, whatever the server's metadata says. The metadata may name it too.
	Resource string `json:"resource,omitempty"`
	// OmitResource sends no resource parameter, for issuers that refuse one, as Microsoft Entra does.
	OmitResource bool   `json:"omit_resource,omitempty"`
	RedirectURL  string `json:"redirect_url,omitempty"`
	// Params are added to the request for authorization, or for a token by client credentials.
	Params map[string]string `json:"params,omitempty"`
}

// Demanded reports whether the config insists on a token.
func (c Config) Demanded() bool { return c.Grant != LoginIfAny && c.Grant != Anonymous }

// ownResource returns the resource that the user named, in its own setting or among the params, or "".
func (c Config) ownResource() string { return cmp.Or(c.Params["resource"], c.Resource) }

// Validate reports, as kind config, what would keep any sign-in from working.
func (c Config) Validate() error {
	grants := []string{string(ClientCredentials), string(AuthorizationCode), string(StoredLogin), string(Anonymous)}
	switch {
	case c.Grant != LoginIfAny && !slices.Contains(grants, string(c.Grant)):
		return misconfigured("unknown OAuth grant %q", c.Grant).WithHint(suggest.Hint(string(c.Grant), grants, "grants"))
	case c.Grant == ClientCredentials && c.ClientSecret == "" && c.PrivateKey == "":
		return misconfigured("OAuth client credentials need a client_secret or a private_key").
			WithHint("for the browser flow, run mcpe2e login and remove the oauth setting")
	case c.ClientSecret != "" && c.PrivateKey != "":
		return misconfigured("an OAuth client has a client_secret or a private_key, not both")
	case c.ClientID == "" && c.ClientSecret+c.PrivateKey != "":
		return misconfigured("the OAuth client has no client_id")
	case c.OmitResource && c.ownResource() != "":
		return misconfigured("the OAuth resource cannot be both given and left out")
	case c.TokenURL != "" && c.Grant != ClientCredentials:
		return misconfigured("an OAuth token_url serves client credentials only")
	}
	for _, address := range []string{c.ClientMetadataURL, c.Issuer, c.TokenURL, c.RedirectURL} {
		if _, isWeb := parseWebURL(address); address != "" && !isWeb {
			return misconfigured("%q, in the OAuth settings, is not an http or https URL", address)
		}
	}
	if c.PrivateKey != "" {
		_, _, err := readKey(c.PrivateKey)
		return err
	}
	return nil
}

func parseWebURL(text string) (*url.URL, bool) {
	address, err := url.Parse(text)
	return address, err == nil && address.Hostname() != "" && (address.Scheme == "http" || address.Scheme == "https")
}

func misconfigured(format string, args ...any) *result.Failure {
	return result.Failf(result.KindConfig, format, args...)
}

func refusal(format string, args ...any) *result.Failure {
	return result.Failf(result.KindAuth, format, args...)
}

// quote shortens what a server or an issuer said.
func quote(text string) string { return result.Shorten(text, 300) }
