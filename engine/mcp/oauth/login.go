package oauth

import (
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"mcpe2e/engine/result"
)

// Login runs the browser flow and stores its tokens, where every later connection to the server finds them.
// The config's scopes are asked for beside those that the server names and those of an earlier login.
// show is given the page that the user must visit. Login returns the path of the file.
func (k *Keyring) Login(ctx context.Context, server Server, config Config, show func(page string)) (string, error) {
	return k.login(ctx, server, config, func(s *Source, issuer *authority, from access) (*access, error) {
		listener, redirect, err := listenForRedirect(config.RedirectURL)
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		return s.authorize(ctx, issuer, from, redirect, func(ctx context.Context, request consent) (url.Values, error) {
			show(printable(request.page))
			return awaitRedirect(ctx, listener, request.state)
		})
	})
}

// login finds the server's issuer, runs a flow there, and stores the outcome.
func (k *Keyring) login(ctx context.Context, server Server, config Config, flow func(*Source, *authority, access) (*access, error)) (string, error) {
	extra := config.Scopes
	config.Grant, config.Scopes = AuthorizationCode, nil
	if err := config.Validate(); err != nil {
		return "", err
	}
	s := k.newSource(server, config)
	challenge, err := s.provoke(ctx)
	if err != nil {
		return "", err
	}
	issuer, err := s.discover(ctx, challenge)
	if err != nil {
		return "", err
	}
	if issuer.guessed && challenge.status != http.StatusUnauthorized {
		return "", refusal("the server does not ask for a sign-in: it answers a request without a token with HTTP %d, and publishes no OAuth metadata", challenge.status)
	}
	from := access{Server: server.canonical(), Resource: issuer.resource, Issuer: issuer.Issuer, TokenURL: issuer.TokenEndpoint, Scopes: union(issuer.scopes, extra)}
	if earlier, _ := s.load(); earlier != nil && earlier.Issuer == from.Issuer {
		from.Scopes = union(earlier.Scopes, from.Scopes)
	}
	login, err := flow(s, issuer, from)
	if err != nil {
		return "", err
	}
	return loginFile(server), s.save(login)
}

// printable escapes what a terminal would obey in a URL that has been permitted.
func printable(address string) string {
	page, _ := url.Parse(address)
	page.RawQuery = page.Query().Encode()
	return page.String()
}

// listenForRedirect takes a free port unless the client is registered with a URL.
func listenForRedirect(registered string) (net.Listener, string, error) {
	address, _ := url.Parse(cmp.Or(registered, "http://127.0.0.1:0")) // It has been validated.
	if address.Scheme != "http" || !isLoopback(address) {
		return nil, "", misconfigured("the redirect URL must be plain http on localhost, such as http://127.0.0.1:8765/callback")
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "80")))
	if err != nil {
		return nil, "", misconfigured("cannot wait for the browser: %v", err)
	}
	return listener, cmp.Or(registered, "http://"+listener.Addr().String()+"/callback"), nil
}

func awaitRedirect(ctx context.Context, listener net.Listener, state string) (url.Values, error) {
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.Error(w, "This is not the sign-in that mcpe2e is waiting for.", http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, "mcpe2e has the answer. Close this tab, and go back to the terminal.\n")
		select {
		case answers <- r.URL.Query():
		default:
		}
	})}
	go server.Serve(listener) //nolint:errcheck // It ends with the shutdown.
	defer func() {
		ctx, stop := context.WithTimeout(context.Background(), time.Second)
		defer stop()
		_ = server.Shutdown(ctx) // The page has been sent by then, or never will be.
	}()
	select {
	case answer := <-answers:
		return answer, nil
	case <-ctx.Done():
		return nil, result.Stopped(ctx)
	}
}
