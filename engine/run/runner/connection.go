package runner

import (
	"cmp"
	"encoding/json"
	"sync"
	"sync/atomic"

	"go.starlark.net/starlark"

	"mcpe2e/engine/mcp/oauth"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

// Connection is a client of one server. It connects on first use.
type Connection struct {
	Client *wire.Client
	Server *Server
	Label  string
	// Value stands for the connection in the script.
	Value starlark.Value
	// Standing is nil where the connection has no answers of its own.
	Standing *Standing

	endpoint *wire.Endpoint
	// notReplaced is set where --server was given, and this server is not one of those.
	notReplaced bool
	closed      atomic.Bool
	// entry is its server's page of the ledger, once it has connected.
	entry atomic.Pointer[ledgerEntry]
	// holder is the scope that opened the connection, or the case that has borrowed it since.
	holder *Scope
}

// Session connects if need be, on behalf of the connection's holder.
func (c *Connection) Session() (*wire.Session, error) {
	s := c.holder
	if err := s.Exercise("a call"); err != nil {
		return nil, err
	}
	ctx := s.Ctx
	if s.test.finished.Load() || s.Place == InFixture {
		ctx = s.File.Run.ctx // the holder has ended, and left the connection to the file
	}
	return c.Client.Connect(ctx, s.Observer(c))
}

// Close ends the session. Its owner does so too, at the latest.
func (c *Connection) Close() error {
	c.closed.Store(true)
	return c.Client.Close()
}

func (c *Connection) warnIfNotReplaced(recorder Recorder) {
	if c.notReplaced {
		recorder.Warn(result.Warnf(result.WarnConfig, "connected to %s (%s), which --server did not replace", c.Label, c.Server.Config.Target()))
	}
}

// Client gives the connection that the client parameter stands for.
func (s *Scope) Client() (*Connection, error) {
	s.Actor.clients.usesOwn.Store(true)
	return s.Actor.connect(s)
}

func (s *Scope) connectWith(server *Server, options wire.Options) (*Connection, error) {
	return s.connectAs(server, options, nil)
}

func (s *Scope) connectAs(server *Server, options wire.Options, standing *Standing) (*Connection, error) {
	run, config := s.File.Run, server.Config
	config.Name, config.Protocol = server.Label(), cmp.Or(config.Protocol, run.Servers.Protocol)
	if err := s.permit(server); err != nil {
		return nil, err
	}
	config.Keyring = run.endpoints.keyringOf(run)
	if c := run.Servers.Confinement; c != nil {
		config.Guard, config.Keyring = c.ReadOnly, cmp.Or(c.Keyring, config.Keyring)
	}
	config, err := run.dice.standIn(s, config, server.Chaos)
	if err != nil {
		return nil, err
	}
	endpoint, release, err := run.endpoints.open(config)
	if err != nil {
		return nil, err
	}
	connection := &Connection{
		Client: endpoint.NewClient(s.File.declare(options, standing)), Standing: standing, Server: server, Label: config.Name, endpoint: endpoint, holder: s,
		notReplaced: len(run.Servers.Replacements) > 0 && !server.fromCommandLine,
	}
	connection.Value = run.Language.Client(connection)
	s.Owner.Release(func() error {
		defer release()
		run.ledger.noteTools(connection)
		return connection.Close()
	})
	return connection, nil
}

func (s *Scope) permit(server *Server) error {
	switch {
	case server.BuiltIn, server.fromCommandLine:
		return nil
	case server.Config.IsStdio():
		return s.File.Gate.Permit(host.RunCommand, server.Config.Target())
	case server.Config.Proxy != "":
		return cmp.Or(s.File.Gate.Permit(host.Reach, server.Config.Proxy), s.File.Gate.Permit(host.Reach, server.Config.URL))
	default:
		return s.File.Gate.Permit(host.Reach, server.Config.URL)
	}
}

// open connects to a server, or to what its function returns. owner gets the connection, and
// whatever that function made.
func (s *Scope) open(server *Server, owner *Owner, options wire.Options) (*Connection, error) {
	outer := s.Owner
	s.Owner = owner
	defer func() { s.Owner = outer }()
	resolved, err := s.Resolve(server)
	if err != nil {
		return nil, err
	}
	return s.connectWith(resolved, options)
}

// mostServers bounds the servers that a run remembers and reports, since a server function
// may give a new one for every connection.
const mostServers = 256

// endpoints lets the connections to one server share what has been found out about it.
type endpoints struct {
	mu       sync.Mutex
	byConfig map[string]*wire.Endpoint
	keyring  *oauth.Keyring
}

func (e *endpoints) keyringOf(run *Run) *oauth.Keyring {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.keyring == nil {
		policy := run.Policy
		if run.Servers.Confinement != nil { // whose own servers are the only ones that get this far
			policy = host.SigningIn
		}
		e.keyring = oauth.NewKeyring(run.Masker, host.NewGate(policy))
	}
	return e.keyring
}

func (e *endpoints) open(config wire.Server) (endpoint *wire.Endpoint, release func(), err error) {
	key, err := json.Marshal(config)
	if err != nil {
		return nil, nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if known := e.byConfig[string(key)]; known != nil {
		return known, func() {}, nil
	}
	if endpoint, err = wire.NewEndpoint(config); err != nil {
		return nil, nil, err
	}
	if len(e.byConfig) >= mostServers {
		return endpoint, endpoint.Close, nil
	}
	if e.byConfig == nil {
		e.byConfig = map[string]*wire.Endpoint{}
	}
	e.byConfig[string(key)] = endpoint
	return endpoint, func() {}, nil
}

func (e *endpoints) close() {
	for _, endpoint := range e.byConfig {
		endpoint.Close()
	}
}
