package notify

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"mcpe2e/engine/result"
)

func TestEmailSignsInAsTheServerOffers(t *testing.T) {
	authority := httptest.NewTLSServer(nil) // It lends its certificate.
	defer authority.Close()
	for offered, want := range map[string]string{"LOGIN PLAIN": "AUTH PLAIN ", "XOAUTH2 LOGIN": "AUTH LOGIN\nci\nhunter2\n", "CRAM-MD5": "AUTH CRAM-MD5\nci "} {
		for _, scheme := range []string{"smtp", "smtps"} {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			if scheme == "smtps" {
				listener = tls.NewListener(listener, authority.TLS)
			}
			address, received := serveMailOn(t, listener, offered)
			channel, err := Email(Mail{Server: scheme + "://ci:hunter2@" + address, From: "ci@example.com", To: []string{"a@example.com"}}, new(result.Masker))
			if err != nil {
				t.Fatal(err)
			}
			if config := channel.(*email).implicitTLS; config != nil {
				config.RootCAs = authority.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
			}
			err = channel.Send(t.Context(), hostileNotice())
			if commands, message := received(); err != nil || !strings.Contains(commands, want) || message == "" {
				t.Errorf("%s with %s: got %v after:\n%s", scheme, offered, err, commands)
			}
		}
	}
}
