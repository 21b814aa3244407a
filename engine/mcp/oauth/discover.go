package oauth

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"mcpe2e/engine/mcp/wire/http1"
	"mcpe2e/engine/result"
)

// Challenge is what a server says when it refuses a request. The zero value is none.
type Challenge struct {
	status                   int
	metadata, scope, problem string
}

// ReadChallenge reports false for a response that another token would not mend.
func ReadChallenge(status int, header http.Header) (Challenge, bool) {
	c := Challenge{status: status}
	offered, _ := oauthex.ParseWWWAuthenticate(header.Values("WWW-Authenticate")) // Without it the well-known paths remain.
	for _, offer := range offered {
		if offer.Scheme == "bearer" {
			c.metadata, c.scope, c.problem = offer.Params["resource_metadata"], offer.Params["scope"], offer.Params["error"]
		}
	}
	return c, status == http.StatusUnauthorized || c.wantsScope()
}

func (c Challenge) wantsScope() bool {
	return c.status == http.StatusForbidden && c.problem == "insufficient_scope"
}

// provoke asks the server for a challenge, with a request that does nothing.
func (s *Source) provoke(ctx context.Context) (Challenge, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.server.canonical(), strings.NewReader(`{"jsonrpc":"2.0","id":0,"method":"ping"}`))
	if err != nil {
		return Challenge{}, explain("OAuth discovery", err)
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	response, err := s.client.Do(request)
	if failure, explained := errors.AsType[*result.Failure](err); explained {
		return Challenge{}, failure
	} else if err != nil {
		return Challenge{}, result.Failf(result.KindConnect, "cannot connect to %s: %v", http1.Origin(s.server.URL), errors.Unwrap(err))
	}
	defer response.Body.Close()
	challenge, _ := ReadChallenge(response.StatusCode, response.Header)
	return challenge, nil
}

// issuerMetadata adds what the SDK's type lacks.
type issuerMetadata struct {
	oauthex.AuthServerMeta
	DeviceAuthorizationEndpoint string `json:"device_authorization_endpoint"`
}

// authority is the issuer of a server's tokens, and what the server wants them to say.
type authority struct {
	issuerMetadata
	// resource is "" where that parameter is to be left out.
	resource string
	scopes   []string
	// guessed is set where nothing was published, and the endpoints are the defaults of revision 2025-03-26.
	guessed bool
}

func (s *Source) discover(ctx context.Context, challenge Challenge) (*authority, error) {
	found := &authority{resource: s.resource(s.server.canonical()), scopes: strings.Fields(challenge.scope)}
	if s.config.TokenURL != "" {
		found.Issuer, found.TokenEndpoint = s.config.Issuer, s.config.TokenURL
		return found, nil
	}
	protected, err := firstDocument[oauthex.ProtectedResourceMetadata](ctx, s.client, s.server.metadataAddresses(challenge)...)
	if err != nil {
		return nil, err
	}
	// In revision 2025-03-26 a server is its own issuer.
	issuer := cmp.Or(s.config.Issuer, s.server.origin())
	if protected != nil {
		if issuer, err = s.chooseIssuer(protected); err != nil {
			return nil, err
		}
		if found.resource = s.resource(protected.Resource); len(found.scopes) == 0 {
			found.scopes = protected.ScopesSupported
		}
	}
	return found, s.describeIssuer(ctx, found, issuer, protected == nil)
}

// resource returns the value of the resource parameter, or "" for none. The user's setting comes before the server's own name.
func (s *Source) resource(serversOwn string) string {
	if s.config.OmitResource {
		return ""
	}
	return cmp.Or(s.config.ownResource(), serversOwn)
}

func (s Server) origin() string { return s.URL.Scheme + "://" + s.URL.Host }

// metadataAddresses returns the addresses at which a server's resource metadata may be, in the order in which to try them.
func (s Server) metadataAddresses(challenge Challenge) []string {
	root := s.origin() + "/.well-known/oauth-protected-resource"
	addresses := []string{root + strings.TrimSuffix(s.URL.EscapedPath(), "/"), root}
	if challenge.metadata != "" {
		addresses = slices.Insert(addresses, 0, challenge.metadata)
	}
	return slices.Compact(addresses)
}

func (s *Source) chooseIssuer(protected *oauthex.ProtectedResourceMetadata) (string, error) {
	// The comparison keeps a server from getting tokens for another's resource, which means nothing where none is sent.
	if !s.fits(protected.Resource) && !s.config.OmitResource {
		return "", refusal("the server's OAuth metadata is for the resource %q, not for %s", quote(protected.Resource), s.server.canonical()).
			WithHint("if the server is known by that name, set that name as the OAuth resource")
	}
	for _, issuer := range protected.AuthorizationServers {
		if s.config.Issuer == "" || sameIssuer(issuer, s.config.Issuer) {
			return issuer, nil
		}
	}
	if s.config.Issuer != "" {
		return "", refusal("the server's issuers are %s, not %s", quote(strings.Join(protected.AuthorizationServers, ", ")), s.config.Issuer)
	}
	return "", refusal("the server's OAuth metadata names no authorization server")
}

// fits reports whether a resource is the one that the user named, or the server lies at or below it.
func (s *Source) fits(resource string) bool {
	if resource != "" && resource == s.config.ownResource() {
		return true
	}
	address, isWeb := parseWebURL(resource)
	return isWeb && sameOrigin(address, s.server.URL) && strings.HasPrefix(s.server.URL.Path+"/", strings.TrimSuffix(address.Path, "/")+"/")
}

func sameIssuer(a, b string) bool { return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/") }

// describes reports whether the metadata is that of the issuer. At its addresses for several tenants, such as
// /organizations/v2.0, Microsoft Entra writes {tenantid} in place of the path's first segment.
func (m *issuerMetadata) describes(issuer *url.URL) bool {
	tenant, _, _ := strings.Cut(strings.TrimPrefix(issuer.EscapedPath(), "/"), "/")
	return sameIssuer(strings.Replace(m.Issuer, "/{tenantid}/", "/"+tenant+"/", 1), issuer.String())
}

// issuerWellKnown returns the addresses at which an issuer's metadata may be, in the order in which to try them.
func issuerWellKnown(issuer *url.URL) []string {
	origin, path := issuer.Scheme+"://"+issuer.Host, strings.TrimSuffix(issuer.EscapedPath(), "/")
	return slices.Compact([]string{
		origin + "/.well-known/oauth-authorization-server" + path,
		origin + "/.well-known/openid-configuration" + path,
		origin + path + "/.well-known/openid-configuration",
	})
}

func (s *Source) describeIssuer(ctx context.Context, found *authority, issuer string, mayGuess bool) error {
	address, isWeb := parseWebURL(issuer)
	if !isWeb {
		return refusal("the server's issuer %q is not an http or https URL", quote(issuer))
	}
	metadata, err := firstDocument[issuerMetadata](ctx, s.client, issuerWellKnown(address)...)
	switch {
	case err != nil:
		return err
	case metadata == nil && mayGuess:
		base := strings.TrimSuffix(issuer, "/")
		found.guessed, metadata = true, &issuerMetadata{AuthServerMeta: oauthex.AuthServerMeta{
			Issuer: issuer, AuthorizationEndpoint: base + "/authorize", TokenEndpoint: base + "/token", RegistrationEndpoint: base + "/register",
		}}
	case metadata == nil:
		return refusal("the issuer %s publishes no OAuth metadata", quote(issuer)).WithHint("with client credentials, set token_url so that no metadata is needed")
	case !metadata.describes(address):
		return refusal("the metadata of the issuer %s is that of %q", quote(issuer), quote(metadata.Issuer))
	}
	found.issuerMetadata = *metadata
	return nil
}
