package wire_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"mcpe2e/engine/mcp/oauth"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/mcp/wire/wiretest"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

func answerWith(m *wiretest.Message, text string) {
	m.Finish(m.Envelope(fmt.Sprintf(`"result":{"content":[{"type":"text","text":%q}]}`, text)))
}

// cookieMirror sets cookies with its reply to initialize, and answers each call with its Cookie headers.
func cookieMirror(set ...string) handlers {
	return handlers{
		"initialize": func(m *wiretest.Message) {
			m.W.Header()["Set-Cookie"] = set
			m.Answer()
		},
		"tools/call": func(m *wiretest.Message) { answerWith(m, "["+strings.Join(m.R.Header.Values("Cookie"), "|")+"]") },
	}
}

func wantCookies(t *testing.T, server wire.Server, want string) {
	t.Helper()
	if got := string(mustCall(t, newClient(t, server), nil, echoHi).Result); !strings.Contains(got, "["+want+"]") {
		t.Errorf("got %s, want the cookies [%s]", got, want)
	}
}

func TestWhichCookiesGoBack(t *testing.T) {
	for name, c := range map[string]struct {
		set     []string
		headers map[string]string
		want    string
	}{
		"none":           {},
		"several":        {set: []string{"a=1; Path=/; HttpOnly", "b=2"}, want: "a=1; b=2"},
		"deleted":        {set: []string{"a=1", "b=2", "a=; Max-Age=0"}, want: "b=2"},
		"another path":   {set: []string{"a=1; Path=/admin"}},
		"another domain": {set: []string{"a=1; Domain=shop.test"}},
		"the given host": {set: []string{"a=1; Domain=shop.test"}, headers: map[string]string{"Host": "shop.test"}, want: "a=1"},
		"too large":      {set: []string{"a=" + strings.Repeat("x", 5000), "no value", "b=2"}, want: "b=2"},
		"only the given": {headers: map[string]string{"cookie": "a=mine"}, want: "a=mine"},
		"with the given": {set: []string{"a=1", "b=2"}, headers: map[string]string{"cookie": "a=mine;c=3"}, want: "a=mine; c=3; b=2"},
	} {
		t.Run(name, func(t *testing.T) {
			server := serve(t, cookieMirror(c.set...))
			server.Headers = c.headers
			wantCookies(t, server, c.want)
		})
	}
}

// Cookies know no ports, so a jar alone would send these on.
func TestCookiesDoNotFollowARedirectToAnotherOrigin(t *testing.T) {
	elsewhere := serve(t, cookieMirror())
	on := cookieMirror("a=1")
	on["tools/call"] = func(m *wiretest.Message) { http.Redirect(m.W, m.R, elsewhere.URL, http.StatusTemporaryRedirect) }
	server := serve(t, on)
	server.Headers = map[string]string{"Cookie": "b=mine"}
	wantCookies(t, server, "")
}

func TestALateProbeDoesNotMoveTheSession(t *testing.T) {
	t.Parallel()
	initialized, probed := make(chan struct{}), make(chan struct{})
	on := cookieMirror()
	on["server/discover"] = func(m *wiretest.Message) {
		<-initialized
		m.W.Header().Set("Set-Cookie", "node=b")
		m.Respond(http.StatusBadRequest, "text/plain", "no session")
		_ = http.NewResponseController(m.W).Flush()
		close(probed)
	}
	on["initialize"] = func(m *wiretest.Message) {
		m.W.Header().Set("Set-Cookie", "node=a")
		m.W.Header().Set("Mcp-Session-Id", "1")
		m.Answer()
	}
	on["notifications/initialized"] = func(m *wiretest.Message) {
		close(initialized)
		<-probed
		m.W.WriteHeader(http.StatusAccepted)
	}
	wantCookies(t, serve(t, on), "node=a")
}

func TestCookiesThatChangeWithEveryResponseDoNotFillTheMasker(t *testing.T) {
	var count atomic.Int64
	server := serve(t, handlers{"tools/call": func(m *wiretest.Message) {
		m.W.Header().Add("Set-Cookie", fmt.Sprintf("node=value-%05d", count.Add(1)))
		m.W.Header().Add("Set-Cookie", "old=deleted; Expires=Thu, 01 Jan 1970 00:00:01 GMT")
		if count.Load() == 1500 {
			answerWith(m, m.R.Header.Get("Cookie"))
		} else {
			m.Answer()
		}
	}})
	masker := &result.Masker{}
	server.Keyring = oauth.NewKeyring(masker, host.NewGate(host.AllowAll))
	client := newEndpoint(t, server).NewClient(wire.Options{Load: true})
	var last wire.Reply
	for range 1500 {
		last = mustCall(t, client, nil, echoHi)
	}
	if got := masker.Mask("value-00001 deleted " + string(last.Result)); !strings.HasPrefix(got, "*** deleted") || !strings.Contains(got, "node=***") {
		t.Errorf("masked: %s", got)
	}
	if got := len(masker.Secrets()); got != 1001 {
		t.Errorf("%d values are masked, want the first 1,000 and the one that was repeated", got)
	}
}
