// Package proxy serves any MCP server over stdio or Streamable HTTP. Messages pass as they are, in both
// directions, unless a chaos plan spoils a reply.
package proxy

import (
	"crypto/rand"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"mcpe2e/engine/mcp/chaos"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
)

// MaxProcesses bounds the sessions with a stdio server, each of which is a process.
const MaxProcesses = 256

// Options say what a proxy does beside passing messages on. The zero value is ready.
type Options struct {
	Chaos *chaos.Dice
	// Observe sees each message, unmasked, before its receiver does. Calls come one at a time.
	Observe func(Entry)
	// Stderr gets what the server's processes write there. It must be safe for concurrent use.
	Stderr io.Writer
	// Failed hears why a session with the server could not start, or ended without being asked to.
	Failed func(error)
}

// Proxy stands for one server. Each session of a client gets its own session, or process, of that server.
type Proxy struct {
	options  Options
	endpoint *wire.Endpoint
	front    *front

	observing sync.Mutex

	mu       sync.Mutex
	sessions map[*session]bool
	opened   int
	servers  []*http.Server
	closed   bool
}

// New checks the server's settings. Nothing starts until a client comes.
func New(server wire.Server, options Options) (*Proxy, error) {
	endpoint, err := wire.NewEndpoint(server)
	if err != nil {
		return nil, err
	}
	p := &Proxy{options: options, endpoint: endpoint, sessions: map[*session]bool{}}
	p.front = &front{proxy: p, byID: map[string]*webSession{}}
	return p, nil
}

// Serve answers Streamable HTTP at a path, in the background, until Close. It gives the URL.
func (p *Proxy) Serve(listener net.Listener, path string) string {
	routes := http.NewServeMux()
	routes.Handle(path, p.front)
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.servers = append(p.servers, server)
	go func() { _ = server.Serve(listener) }() // it ends only by Close
	return "http://" + listener.Addr().String() + path
}

// ListenPrivately serves on a free port of loopback, at a path that other users of the machine cannot guess.
func (p *Proxy) ListenPrivately() (url string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", result.Failf(result.KindSpawn, "the proxy cannot listen: %v", err)
	}
	return p.Serve(listener, "/"+rand.Text()+"/mcp"), nil
}

// Close stops serving, ends every session and process, and waits for that. Observe is not called afterwards.
func (p *Proxy) Close() {
	p.mu.Lock()
	p.closed = true
	for _, server := range p.servers {
		_ = server.Close() // Its error is the listener's, which is of no more use.
	}
	var closing sync.WaitGroup
	for s := range p.sessions {
		closing.Go(s.close)
	}
	p.mu.Unlock()
	closing.Wait()
	p.endpoint.Close()
	p.observing.Lock()
	defer p.observing.Unlock()
	p.options.Observe = nil
}

func (p *Proxy) observe(entry Entry) {
	p.observing.Lock()
	defer p.observing.Unlock()
	if p.options.Observe != nil {
		entry.Time = time.Now()
		p.options.Observe(entry)
	}
}

func (p *Proxy) fail(err error) {
	if p.options.Failed != nil {
		p.options.Failed(err)
	}
}
