package wire

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"mcpe2e/engine/mcp/oauth"
	"mcpe2e/engine/mcp/wire/http1"
	"mcpe2e/engine/result"
)

// maxNewTokens bounds how often a request that the server refused unread is sent again with another token.
const maxNewTokens = 3

// Protected gives the server as OAuth sees it.
func (s Server) Protected() (oauth.Server, error) {
	if s.IsStdio() {
		return oauth.Server{}, misconfigured("OAuth is for servers with a URL, and %s is a command", s.Target()).WithHint("pass credentials to a command as environment variables, with env")
	}
	s.Keyring, s.OAuth = nil, oauth.Config{}
	w, err := newWeb(s)
	if err != nil {
		return oauth.Server{}, err
	}
	return w.protected(), nil
}

func (w *web) protected() oauth.Server {
	header := http.Header{"User-Agent": {w.userAgent}}
	for name, value := range w.given {
		header.Set(name, value)
	}
	return oauth.Server{URL: w.home.URL, Header: header, Transport: w}
}

// RoundTrip serves what needs net/http, with the server's TLS and proxy settings.
func (w *web) RoundTrip(request *http.Request) (*http.Response, error) {
	if host := w.given["Host"]; host != "" && http1.Origin(request.URL) == w.home.Origin {
		request = request.Clone(request.Context())
		request.Host = host
	}
	transport := &http.Transport{
		TLSClientConfig: w.tlsFor(request.URL).Clone(), DisableKeepAlives: true,
		Proxy: func(r *http.Request) (*url.URL, error) { return w.proxyFor(r.URL) },
	}
	return transport.RoundTrip(request)
}

// findTokens leaves a server alone that has an Authorization header of its own.
func (w *web) findTokens(server Server) (err error) {
	_, given := w.given["Authorization"]
	switch {
	case server.OAuth.Demanded() && given:
		return misconfigured("a server has oauth or an Authorization header, not both")
	case server.OAuth.Demanded() && server.Keyring == nil:
		return misconfigured("OAuth is not available to this command")
	case !given && server.Keyring != nil:
		w.tokens, err = server.Keyring.Source(w.protected(), server.OAuth)
	}
	return err
}

// do sends a request, with a token if the server takes one. It leaves the route that answered in r.
func (w *web) do(ctx context.Context, pool *http1.Pool, r *webRequest) (*http1.Response, error) {
	if w.tokens == nil {
		return w.follow(ctx, pool, r)
	}
	var err error
	var ready bool
	start, route := time.Now(), r.route
	if r.token, ready = w.tokens.Ready(); !ready {
		if r.token, err = awaitToken(ctx, r.deadline, w.tokens.Token); err != nil {
			return nil, err
		}
	}
	for tries := 0; ; tries++ {
		signingIn := time.Since(start)
		response, err := w.follow(ctx, pool, r)
		if err != nil {
			return nil, err
		}
		response.Waited += signingIn
		if response.Status != http.StatusUnauthorized {
			r.token.Accepted()
		}
		if !isRefusal(response.Status) || r.route.Origin != w.home.Origin || tries == maxNewTokens {
			return response, nil
		}
		next, err := w.replaceToken(ctx, r.deadline, r.token, response.Status, response.Header())
		if next == nil && err == nil {
			return response, nil
		}
		if response.Close(); err != nil {
			return nil, err
		}
		r.token, r.route = next, route
	}
}

func isRefusal(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}

// replaceToken gives nil where no other token is worth trying.
func (w *web) replaceToken(ctx context.Context, deadline time.Time, refused *oauth.Token, status int, header http.Header) (*oauth.Token, error) {
	challenge, mendable := oauth.ReadChallenge(status, header)
	if !mendable {
		return nil, nil
	}
	token, err := awaitToken(ctx, deadline, func(ctx context.Context) (*oauth.Token, error) { return w.tokens.Replace(ctx, refused, challenge) })
	if isKind(err, result.KindAuth) {
		failure := *asFailure(err)
		failure.Code, err = status, &failure
	}
	return token, err
}

func awaitToken(ctx context.Context, deadline time.Time, get func(context.Context) (*oauth.Token, error)) (*oauth.Token, error) {
	if !deadline.IsZero() {
		var stop context.CancelFunc
		ctx, stop = context.WithDeadlineCause(ctx, deadline, result.Failf(result.KindTimeout, "the OAuth issuer gave no token in time"))
		defer stop()
	}
	return get(ctx)
}

// authHint says what to do about a 401 or 403 with this challenge.
func (w *web) authHint(challenge string) string {
	_, given := w.given["Authorization"]
	switch {
	case w.tokens != nil:
		return "the server refused the OAuth token; check its scopes, and that it was issued for this server"
	case !given && strings.HasPrefix(strings.ToLower(challenge), "bearer"):
		return w.protected().LoginHint() + "; or give the server oauth = {...}, or credentials in its headers"
	default:
		return "check the credentials in the server's headers"
	}
}
