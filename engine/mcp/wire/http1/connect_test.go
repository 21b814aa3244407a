package http1

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"
	"time"
)

func TestTheNextRequestUsesWhatConnectOpened(t *testing.T) {
	var opened atomic.Int64
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	address, _ := url.Parse(server.URL)
	route := NewRoute(address, new(tls.Config), nil, "")

	var pool Pool
	defer pool.Close()
	pool.Connect(t.Context(), route, time.Time{})
	pool.Connect(t.Context(), route, time.Time{})
	prepared := pool.idle[0]
	response, err := pool.Do(t.Context(), Request{Method: http.MethodGet, Route: route})
	if err != nil {
		t.Fatal(err)
	}
	defer response.Close()
	if response.conn != prepared || opened.Load() != 1 {
		t.Errorf("%d connections were opened, want one", opened.Load())
	}
}
