package wire_test

import (
	"bytes"
	"strings"
	"testing"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/mcp/wire/wiretest"
)

// The proxy's tests cover links over the other transports.
func TestLinkOverWebSocket(t *testing.T) {
	server, received := wiretest.Serve(t, sdkOnSocket("2025-11-25")), make(chan []byte, 1)
	server.URL = strings.Replace(server.URL, "http", "ws", 1)
	link, err := newEndpoint(t, server).OpenLink(func(d wire.Delivery) { received <- d.Data }, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer link.Close()
	if _, err := link.Send([]byte(`{"jsonrpc":"2.0","id":"mine","method":"ping"}`)); err != nil {
		t.Fatal(err)
	}
	if reply := <-received; !bytes.Contains(reply, []byte(`"id":"mine","result"`)) {
		t.Errorf("got %s", reply)
	}
}
