package wire

import (
	"context"
	"crypto/tls"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpproxy"

	"mcpe2e/engine/mcp/oauth"
	"mcpe2e/engine/mcp/wire/http1"
	"mcpe2e/engine/result"
)

const (
	mediaJSON   = "application/json"
	mediaEvents = "text/event-stream"

	maxRedirects = 10
	// The body of an error response is read only this far and this long: it may never end.
	errorBodyBytes = 64 << 10
	errorBodyWait  = time.Second
)

// web is how an endpoint is reached over HTTP.
type web struct {
	home     *http1.Route
	tls      *tls.Config
	proxyFor func(*url.URL) (*url.URL, error)
	// given holds the user's headers by their canonical names, and givenLines the same as they are sent.
	given      map[string]string
	givenLines []byte
	// givenCookies is the user's Cookie header, which is joined with a session's cookies and so is not in givenLines.
	givenCookies string
	userAgent    string
	// keyring masks the values of cookies, and cookiesSeen counts them.
	keyring     *oauth.Keyring
	cookiesSeen atomic.Int64
	// tokens is nil where none are sent.
	tokens *oauth.Source
	// socket is set where messages travel by WebSocket, and so without headers.
	socket bool
}

func newWeb(server Server) (*web, error) {
	address, _ := url.Parse(server.URL) // The server has been validated.
	w := &web{proxyFor: httpproxy.FromEnvironment().ProxyFunc(), given: map[string]string{}, userAgent: "mcpe2e/" + ClientVersion}
	w.socket, address.Scheme = server.isSocket(), strings.Replace(address.Scheme, "ws", "http", 1)
	w.tls, _ = server.TLS.config()
	if server.Proxy != "" {
		w.proxyFor = func(*url.URL) (*url.URL, error) { return url.Parse(server.Proxy) }
	}
	if address.User != nil {
		w.given["Authorization"] = http1.BasicAuth(address.User)
	}
	for _, name := range slices.Sorted(maps.Keys(server.Headers)) {
		w.given[http.CanonicalHeaderKey(name)] = strings.TrimSpace(server.Headers[name])
	}
	for _, name := range slices.Sorted(maps.Keys(w.given)) {
		if name != "Host" && name != "Cookie" {
			w.givenLines = appendHeader(w.givenLines, name, w.given[name])
		}
	}
	w.givenCookies, w.keyring = w.given["Cookie"], server.Keyring
	var err error
	if w.home, err = w.route(address); err != nil {
		return nil, err
	}
	return w, w.findTokens(server)
}

// route leads to a URL. Another origin gets neither the client certificate nor the names meant for ours.
func (w *web) route(to *url.URL) (*http1.Route, error) {
	via, err := w.proxyFor(to)
	if err != nil {
		return nil, misconfigured("the proxy settings of the environment are unusable: %v", err)
	}
	if w.home == nil || http1.Origin(to) == w.home.Origin {
		return http1.NewRoute(to, w.tls, via, w.given["Host"]), nil
	}
	return http1.NewRoute(to, w.tlsFor(to), via, ""), nil
}

func (w *web) tlsFor(to *url.URL) *tls.Config {
	if http1.Origin(to) == w.home.Origin {
		return w.tls
	}
	return &tls.Config{RootCAs: w.tls.RootCAs, InsecureSkipVerify: w.tls.InsecureSkipVerify}
}

// webRequest is an HTTP request in MCP's terms. Empty fields send no header.
type webRequest struct {
	verb     string
	route    *http1.Route
	body     []byte
	deadline time.Time
	session  *webSession
	cookies  *sessionCookies
	token    *oauth.Token
	// method and name are mirrored in headers if modern is set.
	revision, method, name string
	modern                 bool
	paramLines             []byte
	lastEventID            string
	acceptsGzip            bool
	// scratch is a buffer to reuse, if not nil.
	scratch *[]byte
}

// webSession is a session id and the origin that gave it.
type webSession struct{ id, origin string }

func (w *web) appendHeaders(lines []byte, r *webRequest) []byte {
	atHome := r.route.Origin == w.home.Origin
	if atHome {
		lines = append(lines, w.givenLines...)
		if cookies := r.cookies.header(w, r.route); cookies != "" {
			lines = appendHeader(lines, "Cookie", cookies)
		}
	}
	add := func(name, value string) {
		if _, given := w.given[name]; value != "" && (!given || !atHome) {
			lines = appendHeader(lines, name, value)
		}
	}
	if r.token != nil && atHome {
		add("Authorization", r.token.Header)
	}
	add("User-Agent", w.userAgent)
	if r.verb == http.MethodGet {
		add("Accept", mediaEvents)
	} else {
		add("Accept", mediaJSON+", "+mediaEvents)
	}
	if r.acceptsGzip {
		add("Accept-Encoding", "gzip")
	}
	if r.verb == http.MethodPost {
		add("Content-Type", mediaJSON)
	}
	if r.session != nil && (atHome || r.session.origin == r.route.Origin) {
		add("Mcp-Session-Id", r.session.id)
	}
	add("Mcp-Protocol-Version", headerSafe(r.revision))
	add("Last-Event-Id", r.lastEventID)
	if r.modern {
		add("Mcp-Method", headerSafe(r.method))
		add("Mcp-Name", headerSafe(r.name))
	}
	return append(lines, r.paramLines...)
}

// follow sends a request, following redirects.
func (w *web) follow(ctx context.Context, pool *http1.Pool, r *webRequest) (*http1.Response, error) {
	scratch := r.scratch
	if scratch == nil {
		scratch = new([]byte)
	}
	for redirects := 0; ; redirects++ {
		*scratch = w.appendHeaders((*scratch)[:0], r)
		response, err := pool.Do(ctx, http1.Request{
			Method: r.verb, Route: r.route, Header: *scratch, Body: r.body, Deadline: r.deadline,
			Repeatable: r.verb != http.MethodPost || isRepeatable(r.method),
		})
		if err != nil {
			return nil, r.failure(err)
		}
		if response.SetsCookie {
			r.cookies.keep(w, r, response)
		}
		switch response.Status {
		case http.StatusMovedPermanently, http.StatusFound, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		default:
			return response, nil
		}
		status, location := response.Status, response.Get("Location")
		response.Close()
		to, err := r.route.URL.Parse(location)
		var problem string
		switch {
		case err != nil || location == "" || !isURL(to.String(), "http", "https"):
			problem = "is no HTTP URL"
		case r.route.URL.Scheme == "https" && to.Scheme == "http":
			problem = "would give up TLS"
		case redirects == maxRedirects:
			problem = fmt.Sprintf("comes after %d other redirects", maxRedirects)
		default:
			if r.route, err = w.route(to); err != nil {
				return nil, err
			}
			continue
		}
		return nil, &result.Failure{Kind: result.KindHTTP, Code: status, Message: fmt.Sprintf("HTTP %d redirects to %q, which %s", status, quote([]byte(location)), problem)}
	}
}

// isRepeatable reports whether a method may be sent again without harm.
func isRepeatable(method string) bool {
	return method == methodDiscover || method == methodInitialize || method == methodInitialized || strings.HasSuffix(method, "/list")
}
