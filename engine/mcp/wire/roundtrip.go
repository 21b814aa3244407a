package wire

import (
	"context"
	"io"
	"net/http"
	"sync"

	"golang.org/x/net/http/httpguts"

	"mcpe2e/engine/mcp/wire/http1"
)

// Endpoint gives what the client shares with others of its server.
func (c *Client) Endpoint() *Endpoint { return c.endpoint }

// RoundTrip makes an endpoint that has a URL an http.RoundTripper, with the server's headers, TLS and proxy.
// It sets Accept and Content-Type as MCP demands, and leaves sessions and revisions to the caller. It keeps no cookies.
func (e *Endpoint) RoundTrip(request *http.Request) (*http.Response, error) {
	return e.roundTrip(request, new(sessionCookies))
}

// RoundTrip is the endpoint's RoundTrip, but sends back the cookies that the server set in earlier calls of it.
func (c *Client) RoundTrip(request *http.Request) (*http.Response, error) {
	return c.endpoint.roundTrip(request, &c.rawCookies)
}

func (e *Endpoint) roundTrip(request *http.Request, cookies *sessionCookies) (*http.Response, error) {
	r := webRequest{verb: request.Method, cookies: cookies}
	var err error
	if request.Body != nil {
		defer request.Body.Close()
		if r.body, err = io.ReadAll(request.Body); err != nil {
			return nil, err
		}
	}
	lister := e.NewClient(Options{})
	defer lister.Close()
	if err := lister.checkRaw(request.Context(), nil, r.body); err != nil {
		return nil, err
	}
	if r.route, err = e.web.route(request.URL); err != nil {
		return nil, err
	}
	if r.route.Origin != e.web.home.Origin {
		return nil, violation("%s is not on the server's own origin", request.URL.Redacted())
	}
	for name := range request.Header {
		value := request.Header.Get(name)
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, misconfigured("the header %q cannot be sent", name)
		}
		if name != "Accept" && name != "Content-Type" && name != "User-Agent" {
			r.paramLines = appendHeader(r.paramLines, name, value)
		}
	}
	// The caller's Origin must be the only one, or a test of it would prove nothing.
	if _, given := e.web.given["Origin"]; given && request.Header.Get("Origin") != "" {
		return nil, misconfigured("the server's own Origin header stands in the way of another")
	}
	ctx, cancel := context.WithCancel(request.Context())
	body := &ownedBody{cancel: cancel}
	if body.response, err = e.web.do(ctx, &body.pool, &r); err != nil {
		cancel()
		body.pool.Close()
		return nil, err
	}
	return &http.Response{StatusCode: body.response.Status, Header: cookies.exposedHeader(body.response), Body: body, ContentLength: -1, Request: request}, nil
}

// ownedBody is a response with a connection of its own. As net/http promises, Close may interrupt Read.
type ownedBody struct {
	pool   http1.Pool
	cancel context.CancelFunc

	mu       sync.Mutex
	response *http1.Response
}

func (b *ownedBody) Read(into []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.response == nil {
		return 0, http.ErrBodyReadAfterClose
	}
	return b.response.Read(into)
}

func (b *ownedBody) Close() error {
	b.cancel()
	b.pool.Close()
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.response != nil {
		b.response.Close()
		b.response = nil
	}
	return nil
}
