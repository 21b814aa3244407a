package host

import (
	"net"
	"net/http"
	"strings"
	"time"
)

// Listen listens on loopback where the address names only a port.
func Listen(address string) (net.Listener, error) {
	if port := strings.TrimPrefix(address, ":"); !strings.Contains(port, ":") {
		address = net.JoinHostPort("127.0.0.1", port)
	}
	return net.Listen("tcp", address)
}

// ServeInBackground serves HTTP until stop is called.
func ServeInBackground(listener net.Listener, handler http.Handler) (stop func()) {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // it ends only by Close
	return func() { _ = server.Close() }
}
