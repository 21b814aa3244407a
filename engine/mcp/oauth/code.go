package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

const (
	// unvisitedRedirect serves where no browser will go to it.
	unvisitedRedirect = "http://127.0.0.1/callback"
	offlineAccess     = "offline_access"
)

// consent is a request for authorization.
type consent struct{ page, redirect, state string }

// visitor takes a consent to its page, and gives the query that the issuer redirects with.
type visitor func(context.Context, consent) (url.Values, error)

// authorize runs the authorization code flow.
func (s *Source) authorize(ctx context.Context, issuer *authority, from access, redirect string, visit visitor) (_ *access, err error) {
	// Microsoft Entra and Amazon Cognito support S256, but list no methods at all.
	if methods := issuer.CodeChallengeMethodsSupported; methods != nil && !slices.Contains(methods, "S256") {
		return nil, refusal("the issuer %s does not offer PKCE with S256, which MCP demands", quote(issuer.Issuer))
	}
	if err := s.permit(issuer.AuthorizationEndpoint); err != nil {
		return nil, err
	}
	from.Scopes = s.withOfflineAccess(issuer, from.Scopes)
	if from.Client.ID == "" {
		if from.Client, err = s.enrol(ctx, issuer, redirect, from.Scopes); err != nil {
			return nil, err
		}
	}
	verifier, state := oauth2.GenerateVerifier(), rand.Text()
	options := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(verifier)}
	if from.Resource != "" {
		options = append(options, oauth2.SetAuthURLParam("resource", from.Resource))
	}
	for name, values := range s.form(from.Scopes) {
		options = append(options, oauth2.SetAuthURLParam(name, values[0]))
	}
	flow := oauth2.Config{ClientID: from.Client.ID, RedirectURL: redirect, Endpoint: oauth2.Endpoint{AuthURL: issuer.AuthorizationEndpoint}}
	answer, err := visit(ctx, consent{flow.AuthCodeURL(state, options...), redirect, state})
	switch {
	case err != nil:
		return nil, err
	case answer.Get("state") != state:
		return nil, refusal("the issuer's answer has another state than the request had")
	case answer.Get("iss") != issuer.Issuer && (answer.Has("iss") || issuer.AuthorizationResponseIssParameterSupported):
		return nil, refusal("the answer names the issuer %q, not %q", quote(answer.Get("iss")), quote(issuer.Issuer))
	case answer.Get("code") == "":
		problem := strings.TrimSpace(answer.Get("error") + " " + answer.Get("error_description"))
		return nil, refusal("the issuer gave no code: %s", quote(problem)).WithHint(issuerHint(problem))
	}
	return s.redeem(ctx, from, url.Values{
		"grant_type": {string(AuthorizationCode)}, "code": {answer.Get("code")}, "redirect_uri": {redirect}, "code_verifier": {verifier},
	})
}

// withOfflineAccess adds the scope that brings a refresh token, if the issuer knows it and the scopes are ours to choose.
func (s *Source) withOfflineAccess(issuer *authority, scopes []string) []string {
	if s.config.Scopes == nil && slices.Contains(issuer.ScopesSupported, offlineAccess) {
		return union(scopes, []string{offlineAccess})
	}
	return scopes
}

// enrol comes by a client id, in the order that the specification prefers.
// A registration names the scopes, since some issuers grant a client no others.
func (s *Source) enrol(ctx context.Context, issuer *authority, redirect string, scopes []string, moreGrants ...string) (client, error) {
	switch {
	case s.config.ClientID != "":
		return s.ownClient(issuer), nil
	case s.config.ClientMetadataURL != "" && issuer.ClientIDMetadataDocumentSupported:
		return client{ID: s.config.ClientMetadataURL}, nil
	case issuer.RegistrationEndpoint == "":
		return client{}, refusal("the issuer %s does not register clients by itself", quote(issuer.Issuer)).WithHint(registerHint)
	}
	wanted := &oauthex.ClientRegistrationMetadata{
		ClientName: "mcpe2e", ApplicationType: "native", RedirectURIs: []string{redirect}, Scope: strings.Join(scopes, " "),
		GrantTypes: append([]string{string(AuthorizationCode), "refresh_token"}, moreGrants...), ResponseTypes: []string{"code"},
	}
	for _, method := range []string{secretInBody, secretInHeader, "none"} {
		if slices.Contains(issuer.TokenEndpointAuthMethodsSupported, method) {
			wanted.TokenEndpointAuthMethod = method
		}
	}
	registered, err := oauthex.RegisterClient(ctx, issuer.RegistrationEndpoint, wanted, s.client)
	if err != nil {
		return client{}, explain("registering a client at "+quote(issuer.RegistrationEndpoint), err)
	}
	s.keyring.masker.Add(registered.ClientSecret)
	return client{ID: registered.ClientID, Secret: registered.ClientSecret, Method: registered.TokenEndpointAuthMethod}, nil
}

// followRedirects is the visitor that needs nobody. It fails at the first page that a person would have to read.
func (s *Source) followRedirects(ctx context.Context, request consent) (answer url.Values, err error) {
	browser := *s.client
	browser.Jar, _ = cookiejar.New(nil) // It cannot fail.
	browser.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if strings.HasPrefix(next.URL.String(), request.redirect) {
			answer = next.URL.Query()
			return http.ErrUseLastResponse
		}
		return checkRedirect(next, via)
	}
	status, body, err := fetch(ctx, &browser, request.page)
	switch {
	case err != nil:
		return nil, explain("the request for authorization", err)
	case answer == nil:
		return nil, refusal("the issuer wants a person to sign in: it answered with HTTP %d: %s", status, quote(strings.TrimSpace(string(body)))).
			WithHint(cmp.Or(issuerHint(string(body)), "remove the oauth setting, and "+s.server.LoginHint()))
	}
	return answer, nil
}
