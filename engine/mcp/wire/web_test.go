package wire_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/mcp/wire/wiretest"
	"mcpe2e/engine/result"
)

func startTLS(t *testing.T, clients tls.ClientAuthType) (wire.Server, wire.TLS) {
	server := httptest.NewUnstartedServer(wiretest.Behaviour{}.Handler())
	server.TLS, server.Config.ErrorLog = &tls.Config{ClientAuth: clients}, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	key, _ := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return wire.Server{URL: server.URL}, wire.TLS{CA: certificate, Cert: certificate, Key: pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})}
}

func TestTLS(t *testing.T) {
	server, all := startTLS(t, tls.RequireAnyClientCert)
	for mention, options := range map[string]wire.TLS{
		"unknown authority":    {},
		"other.test":           {CA: all.CA, ServerName: "other.test"},
		"certificate required": {CA: all.CA},
	} {
		server.TLS = options
		wantFailure(t, callError(t, newClient(t, server), echoHi), result.KindConnect, mention)
	}
	for _, server.TLS = range []wire.TLS{all, {Insecure: true, Cert: all.Cert, Key: all.Key}} {
		mustCall(t, newClient(t, server), nil, echoHi)
	}
}

func TestProxy(t *testing.T) {
	var forwarded, tunnelled atomic.Int64
	proxy := wiretest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") != "Basic dTpw":
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method != http.MethodConnect && r.URL.IsAbs():
			forwarded.Add(1)
			wiretest.Behaviour{}.Handler().ServeHTTP(w, r)
		default:
			tunnelled.Add(1)
			far, err := net.Dial("tcp", r.Host)
			if err != nil {
				return
			}
			near, _, _ := http.NewResponseController(w).Hijack()
			_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
			go func() { _, _ = io.Copy(near, far) }()
			_, _ = io.Copy(far, near)
			_, _ = far.Close(), near.Close()
		}
	}))
	secure, options := startTLS(t, tls.NoClientCert)
	secure.TLS, secure.Proxy = options, proxy.URL
	wantFailure(t, callError(t, newClient(t, secure), echoHi), result.KindConnect, "407")
	for _, server := range []wire.Server{secure, serve(t, nil)} {
		server.Proxy = strings.Replace(proxy.URL, "//", "//u:p@", 1)
		mustCall(t, newClient(t, server), nil, echoHi)
	}
	if forwarded.Load() == 0 || tunnelled.Load() == 0 {
		t.Errorf("the proxy forwarded %d and tunnelled %d", forwarded.Load(), tunnelled.Load())
	}
}

func TestHeadersStayOnTheirOrigin(t *testing.T) {
	secrets := func(r *http.Request) string { return r.Header.Get("Authorization") + r.Header.Get("X-Key") }
	elsewhere := serve(t, handlers{"*": func(m *wiretest.Message) {
		if leaked := secrets(m.R); leaked != "" {
			t.Errorf("another origin got %q", leaked)
		}
		m.Answer()
	}})
	home := wiretest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if got := secrets(r); got != "Basic dTpwk" {
			t.Errorf("the server itself got %q", got)
		}
		http.Redirect(w, r, elsewhere.URL, http.StatusPermanentRedirect)
	}))
	home.URL, home.Headers = strings.Replace(home.URL, "//", "//u:p@", 1), map[string]string{"x-key": "k"}
	mustCall(t, newClient(t, home), nil, echoHi)
}

func TestConnectionsAreKeptAndAnIdleCloseIsNoFailure(t *testing.T) {
	var dialled atomic.Int64
	server := httptest.NewUnstartedServer(wiretest.Behaviour{On: handlers{"tools/call": func(m *wiretest.Message) { m.Send(m.Reply) }}}.Handler())
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			dialled.Add(1)
		}
	}
	server.Start()
	t.Cleanup(server.Close)
	client := newEndpoint(t, wire.Server{URL: server.URL}).NewClient(wire.Options{Load: true})
	for range 100 {
		mustCall(t, client, nil, echoHi)
	}
	if dialled.Load() > 20 {
		t.Errorf("100 streamed replies took %d connections", dialled.Load())
	}
	server.CloseClientConnections()
	time.Sleep(time.Millisecond) // The connection must have idled.
	mustCall(t, client, nil, echoHi)
}

// A request that crosses the server's closing of an idle connection fails, so none may be sent near that moment.
func TestAConnectionIsRetiredBeforeItsKeepAliveTimeout(t *testing.T) {
	var latest atomic.Value
	handler := wiretest.Behaviour{}.Handler()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			latest.Store(r.RemoteAddr)
		}
		w.Header().Set("Keep-Alive", "max=100, timeout=1")
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	client := newEndpoint(t, wire.Server{URL: server.URL}).NewClient(wire.Options{Load: true})
	mustCall(t, client, nil, echoHi)
	before := latest.Load()
	time.Sleep(500 * time.Millisecond)
	mustCall(t, client, nil, echoHi)
	if latest.Load() == before {
		t.Error("the connection was used again after half of the server's timeout")
	}
}

func TestNoBusyLoopWhileTheServerIsDown(t *testing.T) {
	server := httptest.NewServer(wiretest.Behaviour{}.Handler())
	endpoint := newEndpoint(t, wire.Server{URL: server.URL})
	connected := endpoint.NewClient(wire.Options{Load: true})
	mustCall(t, connected, nil, echoHi)
	server.Close()
	for _, client := range []*wire.Client{connected, endpoint.NewClient(wire.Options{Load: true})} {
		wantFailure(t, callError(t, client, echoHi), result.KindConnect, "cannot connect")
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		for tries := 0; ctx.Err() == nil; tries++ {
			if _, err := client.CallTool(ctx, nil, echoHi); err == nil || tries > 10 {
				t.Fatalf("try %d: %v", tries, err)
			}
		}
		cancel()
	}
}
