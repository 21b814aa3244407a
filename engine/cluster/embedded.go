package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"sync"

	"github.com/nats-io/nats-server/v2/server"

	"mcpe2e/engine/proc"
)

// Embedded is a NATS server inside this process.
type Embedded struct {
	server *server.Server
	folder string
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
	if e.folder, err = os.MkdirTemp("", "mcpe2e-nats-"); err != nil {
		return nil, err
	}
	options.StoreDir = e.folder
	if e.server, err = server.NewServer(options); err != nil {
		return nil, errors.Join(err, os.RemoveAll(e.folder))
	}
	e.server.Start()
	if !e.server.ReadyForConnections(silence) {
		e.Close()
		return nil, errors.New("the embedded NATS server did not start")
	}
	return e, nil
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

// StartLocal starts worker processes of this program on this machine. args gives each one's arguments.
func StartLocal(count int, token string, args func(index int) []string) (stop func(), err error) {
	var workers []*proc.Process
	stop = func() {
		var stopping sync.WaitGroup
		for _, worker := range workers {
			stopping.Go(worker.Stop)
		}
		stopping.Wait()
	}
	for i := range count {
		worker, err := startSelf(proc.Spec{Args: args(i), Env: proc.Environ(true, map[string]string{TokenVariable: token}), Stdout: io.Discard})
		if err != nil {
			stop()
			return nil, err
		}
		workers = append(workers, worker)
	}
	return stop, nil
}
