// Package http1 is an HTTP/1.1 client that works on the caller's goroutine and allocates nothing for a request
// on a kept connection. net/http costs over twice as much, which would make a load generator its own limit.
package http1

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/proxy"
)

var defaultPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

// Route is a URL and the way to it.
type Route struct {
	URL *url.URL
	// Origin is the scheme, host and port in a form that can be compared.
	Origin string

	tls   *tls.Config
	proxy *url.URL
	// opening is a request's head from after the method to the end of the headers that the route decides.
	opening string
}

// NewRoute prepares requests to an http or https URL. via may be nil, and host empty for the URL's own.
func NewRoute(to *url.URL, config *tls.Config, via *url.URL, host string) *Route {
	r := &Route{URL: to, Origin: Origin(to), tls: config.Clone(), proxy: via}
	r.tls.ServerName = cmp.Or(config.ServerName, ascii(to.Hostname()))
	host = cmp.Or(host, ascii(to.Host))
	target, credentials := strings.ReplaceAll(to.RequestURI(), " ", "%20"), ""
	if r.forwarded() {
		target, credentials = "http://"+ascii(to.Host)+target, proxyCredentials(via)
	}
	r.opening = " " + target + " HTTP/1.1\r\nHost: " + host + "\r\n" + credentials
	return r
}

// Origin gives a URL's scheme, host and port in a form that can be compared.
func Origin(of *url.URL) string { return of.Scheme + "://" + address(of) }

// BasicAuth is the value of an authorization header for a URL's user and password.
func BasicAuth(user *url.Userinfo) string {
	password, _ := user.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
}

func address(of *url.URL) string {
	return net.JoinHostPort(ascii(strings.ToLower(of.Hostname())), cmp.Or(of.Port(), defaultPorts[of.Scheme]))
}

func ascii(host string) string {
	encoded, _ := idna.ToASCII(host) // What it cannot encode fails to resolve.
	return encoded
}

func proxyCredentials(via *url.URL) string {
	if via.User == nil {
		return ""
	}
	return "Proxy-Authorization: " + BasicAuth(via.User) + "\r\n"
}

// forwarded reports whether a proxy reads the requests, instead of carrying a tunnel.
func (r *Route) forwarded() bool {
	return r.proxy != nil && r.URL.Scheme == "http" && strings.HasPrefix(r.proxy.Scheme, "http")
}

// dial gives the stream to speak HTTP on, and the socket beneath it.
func (r *Route) dial(ctx context.Context) (stream, socket net.Conn, err error) {
	socket, err = new(net.Dialer).DialContext(ctx, "tcp", address(cmp.Or(r.proxy, r.URL)))
	if err != nil {
		if r.proxy != nil {
			err = fmt.Errorf("proxy: %w", err)
		}
		return nil, nil, err
	}
	opened := socket
	stop := context.AfterFunc(ctx, func() { _ = opened.Close() })
	stream, err = r.negotiate(ctx, direct(socket))
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		_ = socket.Close()
	}
	return stream, socket, err
}

func (r *Route) negotiate(ctx context.Context, stream net.Conn) (net.Conn, error) {
	if r.proxy != nil && r.proxy.Scheme == "https" {
		stream = tls.Client(stream, &tls.Config{
			ServerName: r.proxy.Hostname(), RootCAs: r.tls.RootCAs, InsecureSkipVerify: r.tls.InsecureSkipVerify,
		})
	}
	if r.proxy != nil && !r.forwarded() {
		if err := r.tunnel(stream); err != nil {
			return nil, fmt.Errorf("proxy %s: %w", r.proxy.Host, err)
		}
	}
	if r.URL.Scheme != "https" {
		return stream, nil
	}
	secured := tls.Client(stream, r.tls)
	return secured, secured.HandshakeContext(ctx)
}

// dialed hands the SOCKS client a connection that is open already.
type dialed struct{ net.Conn }

func (d dialed) Dial(_, _ string) (net.Conn, error) { return d.Conn, nil }

func (r *Route) tunnel(stream net.Conn) error {
	to := address(r.URL)
	if !strings.HasPrefix(r.proxy.Scheme, "http") {
		socks, err := proxy.FromURL(r.proxy, dialed{stream})
		if err == nil {
			_, err = socks.Dial("tcp", to)
		}
		return err
	}
	if _, err := fmt.Fprintf(stream, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n%s\r\n", to, proxyCredentials(r.proxy)); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(stream), &http.Request{Method: http.MethodConnect}) //nolint:bodyclose // The body is the tunnel.
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("it refused the tunnel with HTTP %s", response.Status)
	}
	return err
}
