// Package httpclient makes HTTP clients for requests that must reach only the address that was given.
package httpclient

import "net/http"

// NoRedirects returns a client that returns a redirect as the response. A nil transport means the default one.
func NoRedirects(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}
