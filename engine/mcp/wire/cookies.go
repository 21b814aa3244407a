package wire

import (
	"bytes"
	"cmp"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mcpe2e/engine/mcp/serverconfig"
	"mcpe2e/engine/mcp/wire/http1"
)

const (
	// maxCookieBytes is the size past which browsers drop a cookie too.
	maxCookieBytes = 4096
	// Some balancers set a new value in every response, and a masker never forgets. So after maxMaskedCookies values
	// from one server, a session remembers its latest maxWatchedCookies, and masks one only if the server repeats it.
	maxMaskedCookies  = 1000
	maxWatchedCookies = 16
)

// sessionCookies holds the cookies of one session. The zero value is ready, and costs a request one atomic load
// until the server sets a cookie.
type sessionCookies struct {
	jar atomic.Pointer[cookieJar]
	// pinned is set once the session has an id. A late response to an earlier request, such as the probe for the
	// server's revision, may come from another replica, whose cookie would lead away from the session.
	pinned atomic.Bool
}

type cookieJar struct {
	web     *web
	cookies *cookiejar.Jar

	mu      sync.Mutex
	watched []string
}

// keep stores the cookies that the response to r sets, if it comes from the server's own origin.
func (s *sessionCookies) keep(w *web, r *webRequest, response *http1.Response) {
	if s.jar.Load() == nil {
		cookies, _ := cookiejar.New(nil) // It cannot fail.
		s.jar.CompareAndSwap(nil, &cookieJar{web: w, cookies: cookies})
	}
	jar := s.jar.Load()
	for _, line := range response.Header().Values("Set-Cookie") {
		cookie, err := http.ParseSetCookie(line)
		if err != nil || len(cookie.Name)+len(cookie.Value) > maxCookieBytes {
			continue
		}
		// A deletion holds a placeholder, such as "deleted", that must not be masked.
		if cookie.MaxAge > 0 || cookie.MaxAge == 0 && (cookie.Expires.IsZero() || cookie.Expires.After(time.Now())) {
			jar.protect(cookie.Value)
		}
		if r.route.Origin == w.home.Origin && (r.session != nil || !s.pinned.Load()) {
			jar.cookies.SetCookies(w.cookieURL(r.route), []*http.Cookie{cookie})
		}
	}
}

// header returns the Cookie header for a request to the server's own origin, or "".
// A cookie in the user's own header is sent in place of the server's of the same name.
func (s *sessionCookies) header(w *web, to *http1.Route) string {
	jar := s.jar.Load()
	if jar == nil {
		return w.givenCookies
	}
	var pairs []string
	for pair := range strings.SplitSeq(w.givenCookies, ";") {
		if pair = strings.TrimSpace(pair); pair != "" {
			pairs = append(pairs, pair)
		}
	}
	given := len(pairs)
	for _, cookie := range jar.cookies.Cookies(w.cookieURL(to)) {
		if !slices.ContainsFunc(pairs[:given], func(pair string) bool { return strings.HasPrefix(pair, cookie.Name+"=") }) {
			pairs = append(pairs, cookie.String())
		}
	}
	return strings.Join(pairs, "; ")
}

// cookieURL returns the route's URL as the server sees it, which is with the user's Host header if there is one.
func (w *web) cookieURL(route *http1.Route) *url.URL {
	address := *route.URL
	address.Host = cmp.Or(w.given["Host"], address.Host)
	return &address
}

// protect masks a cookie's value, or watches for it if the server has set too many.
func (j *cookieJar) protect(value string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if value == "" || slices.Contains(j.watched, value) {
		return
	}
	if j.watched = append(j.watched, value); len(j.watched) > maxWatchedCookies {
		j.watched = j.watched[1:]
	}
	if j.web.cookiesSeen.Add(1) <= maxMaskedCookies {
		j.mask(value)
	}
}

func (j *cookieJar) mask(value string) { j.web.keyring.Mask(serverconfig.CookieSecrets(value)...) }

// maskRepeated masks the session's latest cookies that appear in something that the server sent.
func (s *sessionCookies) maskRepeated(text []byte) {
	jar := s.jar.Load()
	if jar == nil || jar.web.cookiesSeen.Load() <= maxMaskedCookies {
		return
	}
	jar.mu.Lock()
	defer jar.mu.Unlock()
	for _, value := range jar.watched {
		if bytes.Contains(text, []byte(value)) {
			jar.mask(value)
		}
	}
}

// exposedHeader returns a response's headers for use outside this package, where its cookies must be masked.
func (s *sessionCookies) exposedHeader(response *http1.Response) http.Header {
	header := response.Header()
	s.maskRepeated([]byte(strings.Join(header.Values("Set-Cookie"), "\n")))
	return header
}
