package wire

import (
	"maps"
	"net/url"
	"strings"

	"mcpe2e/engine/mcp/oauth"
	"mcpe2e/engine/mcp/serverconfig"
)

// AsStranger returns the settings of a client that has no credentials or, unless wrong is empty, that has this wrong one.
// It reports whether the endpoint has any. Where it has a token, other credentials stay, since they may be for a gateway.
// The endpoint must have a URL.
func (e *Endpoint) AsStranger(wrong string) (stranger Server, hadCredentials bool) {
	stranger = e.server
	address, _ := url.Parse(stranger.URL) // The server has been validated.
	address.User = nil
	stranger.URL, stranger.OAuth, stranger.Headers = address.String(), oauth.Config{Grant: oauth.Anonymous}, maps.Clone(e.web.given)

	var keys []string
	for name := range stranger.Headers {
		if serverconfig.NamesCredential(name) && !strings.EqualFold(name, "Proxy-Authorization") {
			keys = append(keys, name)
		}
	}
	_, hasToken := stranger.Headers["Authorization"]
	if hasToken = hasToken || e.web.tokens != nil; hasToken || len(keys) == 0 {
		keys = []string{"Authorization"}
	} else {
		hadCredentials = true
	}
	for _, name := range keys {
		switch {
		case wrong == "":
			delete(stranger.Headers, name)
		case name == "Authorization":
			stranger.Headers[name] = "Bearer " + wrong
		default:
			stranger.Headers[name] = wrong
		}
	}
	return stranger, hadCredentials || hasToken
}
