package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"mcpe2e/engine/mcp/wire/http1"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

const (
	maxRedirects     = 10
	maxDocumentBytes = 1 << 20
)

// gated lets through only the requests that permit does.
type gated struct{ *Source }

func (g gated) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := g.permit(request.URL.String()); err != nil {
		return nil, err
	}
	if sameOrigin(request.URL, g.server.URL) {
		request = request.Clone(request.Context())
		for name, values := range g.server.Header {
			if request.Header[name] == nil {
				request.Header[name] = values
			}
		}
	}
	return g.server.Transport.RoundTrip(request)
}

// permit allows plain HTTP only on this machine, beside a server that uses it too, or where the user named it.
func (s *Source) permit(target string) error {
	address, isWeb := parseWebURL(target)
	if !isWeb {
		return refusal("OAuth leads to %q, which is not an http or https URL", quote(target))
	}
	allowed := address.Scheme == "https" || s.server.URL.Scheme == "http" || isLoopback(address) && isLoopback(s.server.URL)
	for _, named := range []string{s.config.Issuer, s.config.TokenURL, s.storedTokenURL} {
		if other, isWeb := parseWebURL(named); isWeb && sameOrigin(address, other) {
			allowed = true
		}
	}
	if !allowed {
		return refusal("OAuth leads from an https server to %s, which would give up TLS", http1.Origin(address)).
			WithHint("if that is intended, set it as the OAuth issuer")
	}
	return s.keyring.gate.Permit(host.Reach, target)
}

func isLoopback(address *url.URL) bool {
	return address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
}

func sameOrigin(a, b *url.URL) bool { return http1.Origin(a) == http1.Origin(b) }

// checkRedirect keeps every POST, and so every credential, on its origin.
func checkRedirect(next *http.Request, via []*http.Request) error {
	switch {
	case len(via) >= maxRedirects:
		return refusal("%s redirects more than %d times", via[0].URL.Redacted(), maxRedirects)
	case via[0].Method != http.MethodGet && !sameOrigin(next.URL, via[0].URL):
		return refusal("%s redirects to %s, and credentials do not follow to another origin", via[0].URL.Redacted(), http1.Origin(next.URL))
	}
	return nil
}

// explain keeps the failures of the gate and of checkRedirect, and says what was being done at any other.
func explain(doing string, err error) *result.Failure {
	if failure, explained := errors.AsType[*result.Failure](err); explained {
		return failure
	}
	return refusal("%s failed: %s", doing, quote(err.Error()))
}

// firstDocument reads the first of the URLs that serves JSON. It gives nil where none does.
func firstDocument[T any](ctx context.Context, client *http.Client, addresses ...string) (*T, error) {
	for _, address := range addresses {
		status, body, err := fetch(ctx, client, address)
		if err != nil {
			return nil, explain("OAuth discovery", err)
		}
		if status >= http.StatusInternalServerError {
			return nil, refusal("OAuth discovery failed: %s gave HTTP %d: %s", address, status, quote(string(body)))
		}
		if status != http.StatusOK || !strings.HasPrefix(strings.TrimSpace(string(body)), "{") {
			continue
		}
		document := new(T)
		if err := json.Unmarshal(body, document); err != nil {
			return nil, explain("reading "+address, err)
		}
		return document, nil
	}
	return nil, nil
}

func fetch(ctx context.Context, client *http.Client, address string) (status int, body []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Accept", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	if !strings.Contains(response.Header.Get("Content-Type"), "event-stream") { // Some servers open one at any path.
		body, err = io.ReadAll(io.LimitReader(response.Body, maxDocumentBytes))
	}
	return response.StatusCode, body, err
}
