package cluster

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"

	"github.com/nats-io/nats-server/v2/server"
)

// Embedded is a NATS server inside this process.
type Embedded struct {
	server *server.Server
	folder string
	// CertifiedName is a name or address that its certificate holds, or "" without TLS.
	CertifiedName string
}

// Embed starts a server at address, or on a free port of loopback. It asks for the token, and
// with a certificate and key it speaks TLS.
func Embed(address string, access Access) (_ *Embedded, err error) {
	host, portText, err := net.SplitHostPort(cmp.Or(address, "127.0.0.1:0"))
	if err != nil {
		return nil, err
	}
	port, err := strconv.Atoi(portText)
	if err != nil {
		return nil, fmt.Errorf("the port %q is not a number", portText)
	}
	options := &server.Options{
		Host: cmp.Or(host, "127.0.0.1"), Port: cmp.Or(port, server.RANDOM_PORT), Authorization: access.Token,
		JetStream: true, NoSigs: true, MaxPayload: 8 << 20,
	}
	if access.Cert != "" {
		if options.TLSConfig, err = server.GenTLSConfig(&server.TLSConfigOpts{CertFile: access.Cert, KeyFile: access.Key}); err != nil {
			return nil, err
		}
	}
	// The server reports a busy port only by never becoming ready.
	probe, err := net.Listen("tcp", net.JoinHostPort(options.Host, portText))
	if err != nil {
		return nil, err
	}
	_ = probe.Close()

	e := &Embedded{}
	if options.TLSConfig != nil {
		if e.CertifiedName = firstName(options.TLSConfig.Certificates[0].Leaf); e.CertifiedName == "" {
			return nil, fmt.Errorf("%s has no subjectAltName, so no worker could trust it", access.Cert)
		}
	}
	if e.folder, err = os.MkdirTemp("", "mcpe2e-nats-"); err != nil {
		return nil, err
	}
	options.StoreDir = e.folder
	if e.server, err = server.NewServer(options); err != nil {
		return nil, errors.Join(err, os.RemoveAll(e.folder))
	}
	e.server.Start()
	if !e.server.ReadyForConnections(Silence) {
		e.Close()
		return nil, errors.New("the embedded NATS server did not start")
	}
	return e, nil
}

func firstName(certificate *x509.Certificate) string {
	switch {
	case len(certificate.DNSNames) > 0:
		return certificate.DNSNames[0]
	case len(certificate.IPAddresses) > 0:
		return certificate.IPAddresses[0].String()
	}
	return ""
}

// Access gives the way in for this process, which needs no network or TLS.
func (e *Embedded) Access(token string) Access {
	return Access{URL: e.server.ClientURL(), Token: token, inProcess: e.server}
}

// Close stops the server, and removes what it stored.
func (e *Embedded) Close() {
	e.server.Shutdown()
	e.server.WaitForShutdown()
	_ = os.RemoveAll(e.folder)
}
