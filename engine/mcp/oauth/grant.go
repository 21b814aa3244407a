package oauth

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"mcpe2e/engine/result"
)

// client is who we are to an issuer.
type client struct {
	ID     string `json:"id"`
	Secret string `json:"secret,omitempty"`
	// Method is the token_endpoint_auth_method, or empty to try both ways of sending a secret.
	Method string `json:"method,omitempty"`
}

// access is a token, with all that it takes to get the next. It does not change.
type access struct {
	Server       string    `json:"server"`
	Resource     string    `json:"resource"`
	Issuer       string    `json:"issuer"`
	TokenURL     string    `json:"token_url"`
	Client       client    `json:"client"`
	Scopes       []string  `json:"scopes"`
	AccessToken  string    `json:"access_token"`
	RefreshToken string    `json:"refresh_token,omitempty"`
	IssuedAt     time.Time `json:"issued_at"`
	ExpiresAt    time.Time `json:"expires_at,omitzero"`
	// own is set where this process was given the token, rather than found it in a file.
	own bool
}

const (
	secretInHeader = "client_secret_basic"
	secretInBody   = "client_secret_post"
)

// ownClient is the one that the config names, with the method that the issuer takes.
func (s *Source) ownClient(issuer *authority) client {
	own := client{ID: s.config.ClientID, Secret: s.config.ClientSecret}
	for _, method := range []string{secretInBody, secretInHeader} {
		if slices.Contains(issuer.TokenEndpointAuthMethodsSupported, method) {
			own.Method = method
		}
	}
	return own
}

func (c client) style() oauth2.AuthStyle {
	switch {
	case c.Secret == "", c.Method == secretInBody, c.Method == "none":
		return oauth2.AuthStyleInParams
	case c.Method == secretInHeader:
		return oauth2.AuthStyleInHeader
	default:
		return oauth2.AuthStyleAutoDetect
	}
}

// redeem asks the token endpoint for the access that follows from.
func (s *Source) redeem(ctx context.Context, from access, form url.Values) (*access, error) {
	if from.Resource != "" {
		form.Set("resource", from.Resource)
	}
	if s.config.PrivateKey != "" {
		assertion, err := s.assertion(cmp.Or(from.Issuer, from.TokenURL))
		if err != nil {
			return nil, err
		}
		s.keyring.masker.Add(assertion)
		form.Set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
		form.Set("client_assertion", assertion)
	}
	// This config takes any grant_type, and unlike oauth2.Config it can name the resource in a refresh.
	request := clientcredentials.Config{
		ClientID: from.Client.ID, ClientSecret: from.Client.Secret, AuthStyle: from.Client.style(), TokenURL: from.TokenURL, EndpointParams: form,
	}
	asked := time.Now()
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, s.client))
	if err != nil {
		return nil, grantFailure(from.TokenURL, form.Get("grant_type"), err)
	}
	return s.accept(from, token, asked)
}

// grantFailure explains why an endpoint of the issuer did not answer a grant as asked.
func grantFailure(endpoint, grant string, err error) *result.Failure {
	refused, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered {
		return explain("the request for a token", err)
	}
	answer := strings.TrimSpace(string(refused.Body))
	return refusal("%s refused the %s grant with HTTP %d: %s", endpoint, grant, refused.Response.StatusCode, quote(answer)).WithHint(issuerHint(answer))
}

// accept returns the access that follows from, given the issuer's token.
func (s *Source) accept(from access, token *oauth2.Token, issued time.Time) (*access, error) {
	next := from
	next.IssuedAt, next.own = issued, true
	s.keyring.masker.Add(token.AccessToken, token.RefreshToken)
	if token.Type() != "Bearer" || !httpguts.ValidHeaderFieldValue(token.AccessToken) {
		return nil, refusal("%s gave a token that cannot be sent as a bearer token; its type is %q", from.TokenURL, quote(token.Type()))
	}
	next.AccessToken, next.RefreshToken, next.ExpiresAt = token.AccessToken, cmp.Or(token.RefreshToken, from.RefreshToken), token.Expiry
	return &next, nil
}

func (s *Source) refresh(ctx context.Context, old *access) (*access, error) {
	return s.redeem(ctx, *old, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {old.RefreshToken}})
}

// form starts a request for scopes.
func (s *Source) form(scopes []string) url.Values {
	form := url.Values{}
	for name, value := range s.config.Params {
		form.Set(name, value)
	}
	if len(scopes) > 0 {
		form.Set("scope", strings.Join(scopes, " "))
	}
	return form
}

// obtain runs the config's grant. old, which may be nil, is the access so far.
func (s *Source) obtain(ctx context.Context, challenge Challenge, old *access) (*access, error) {
	issuer, err := s.discover(ctx, challenge)
	if err != nil {
		return nil, err
	}
	from := access{Server: s.server.canonical(), Resource: issuer.resource, Issuer: issuer.Issuer, TokenURL: issuer.TokenEndpoint, Scopes: issuer.scopes}
	switch {
	case old == nil:
	case old.Issuer == from.Issuer:
		if old.RefreshToken != "" && !challenge.wantsScope() {
			if next, err := s.refresh(ctx, old); err == nil {
				return next, nil
			}
		}
		// A client that registered itself did so for the old scopes.
		if from.Scopes = union(old.Scopes, from.Scopes); len(from.Scopes) == len(old.Scopes) {
			from.Client = old.Client
		}
	case s.config.ClientID != "":
		return nil, refusal("the server's issuer changed from %s to %s, and the client's credentials belong to the first", old.Issuer, quote(from.Issuer))
	}
	if s.config.Scopes != nil {
		from.Scopes = s.config.Scopes
	}
	if s.config.Grant == AuthorizationCode {
		return s.authorize(ctx, issuer, from, cmp.Or(s.config.RedirectURL, unvisitedRedirect), s.followRedirects)
	}
	from.Client = s.ownClient(issuer)
	return s.redeemCredentials(ctx, from)
}

func (s *Source) redeemCredentials(ctx context.Context, from access) (*access, error) {
	form := s.form(from.Scopes)
	form.Set("grant_type", string(ClientCredentials))
	return s.redeem(ctx, from, form)
}

func union(a, b []string) []string {
	all := slices.Clone(a)
	for _, item := range b {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}

func (a *access) isCurrent() bool { return a.ExpiresAt.IsZero() || time.Now().Before(a.ExpiresAt) }
