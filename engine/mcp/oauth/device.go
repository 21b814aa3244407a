package oauth

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"golang.org/x/oauth2"

	"mcpe2e/engine/result"
)

const deviceGrant = "urn:ietf:params:oauth:grant-type:device_code"

// LoginByDevice is Login for a machine with no browser: it runs the device flow of RFC 8628.
// show is given the page that the user must visit, on any device, and the code to enter there.
func (k *Keyring) LoginByDevice(ctx context.Context, server Server, config Config, show func(page, code string)) (string, error) {
	return k.login(ctx, server, config, func(s *Source, issuer *authority, from access) (_ *access, err error) {
		if issuer.DeviceAuthorizationEndpoint == "" {
			return nil, refusal("the issuer %s does not offer the device flow", quote(issuer.Issuer)).
				WithHint("sign in with --no-browser and --redirect-url instead, and forward that URL's port from a machine that has a browser")
		}
		from.Scopes = s.withOfflineAccess(issuer, from.Scopes)
		if from.Client, err = s.enrol(ctx, issuer, unvisitedRedirect, from.Scopes, deviceGrant); err != nil {
			return nil, err
		}
		// Trying both ways of sending a secret would double every poll. This one is OAuth's default.
		from.Client.Method = cmp.Or(from.Client.Method, secretInHeader)
		return s.awaitDevice(ctx, issuer.DeviceAuthorizationEndpoint, from, show)
	})
}

func (s *Source) awaitDevice(ctx context.Context, endpoint string, from access, show func(page, code string)) (*access, error) {
	flow := oauth2.Config{
		ClientID: from.Client.ID, ClientSecret: from.Client.Secret, Scopes: from.Scopes,
		Endpoint: oauth2.Endpoint{DeviceAuthURL: endpoint, TokenURL: from.TokenURL, AuthStyle: from.Client.style()},
	}
	var options []oauth2.AuthCodeOption
	if from.Resource != "" {
		options = append(options, oauth2.SetAuthURLParam("resource", from.Resource))
	}
	// The library's first request neither authenticates the client nor heeds the context.
	first, firstOptions := *s.client, options
	first.Transport = deviceRequest{ctx: ctx, client: from.Client, next: s.client.Transport}
	if from.Client.Secret != "" && from.Client.style() == oauth2.AuthStyleInParams {
		firstOptions = append(firstOptions, oauth2.SetAuthURLParam("client_secret", from.Client.Secret))
	}
	device, err := flow.DeviceAuth(context.WithValue(ctx, oauth2.HTTPClient, &first), firstOptions...)
	if err != nil {
		return nil, deviceFailure(ctx, endpoint, err)
	}
	s.keyring.masker.Add(device.DeviceCode)
	page := cmp.Or(device.VerificationURIComplete, device.VerificationURI)
	if device.DeviceCode == "" || device.UserCode == "" || strings.ContainsFunc(device.UserCode, func(c rune) bool { return !unicode.IsPrint(c) }) {
		return nil, refusal("%s answered with no device code, or no user code that can be shown", quote(endpoint))
	}
	if err := s.permit(page); err != nil {
		return nil, err
	}
	show(printable(page), device.UserCode)
	token, err := flow.DeviceAccessToken(context.WithValue(ctx, oauth2.HTTPClient, s.client), device, options...)
	if err != nil {
		return nil, deviceFailure(ctx, from.TokenURL, err)
	}
	return s.accept(from, token, time.Now())
}

func deviceFailure(ctx context.Context, endpoint string, err error) error {
	switch {
	case ctx.Err() != nil:
		return result.Stopped(ctx)
	case errors.Is(err, context.DeadlineExceeded):
		return refusal("the code expired before anybody signed in")
	default:
		return grantFailure(endpoint, "device", err)
	}
}

// deviceRequest gives a request its context, and the client's secret if that belongs in a header.
type deviceRequest struct {
	ctx    context.Context
	client client
	next   http.RoundTripper
}

func (d deviceRequest) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(d.ctx)
	if d.client.style() == oauth2.AuthStyleInHeader {
		request.SetBasicAuth(url.QueryEscape(d.client.ID), url.QueryEscape(d.client.Secret))
	}
	return d.next.RoundTrip(request)
}
