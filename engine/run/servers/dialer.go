package servers

import (
	"cmp"
	"encoding/json"
	"sync"

	"mcpe2e/engine/mcp/oauth"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

// Most bounds the servers that a run remembers and reports, since a server function
// may return a new one for every connection.
const Most = 256

// Dialer opens the connections of a run. Connections to one server share what has been found out about it.
type Dialer struct {
	Ledger Ledger

	options Options
	keyring *oauth.Keyring
	dice    chaosDice

	mu        sync.Mutex
	endpoints map[string]*wire.Endpoint
}

// NewDialer returns a dialer that signs in under policy, and passes each server that it meets to emit.
func NewDialer(options Options, policy host.Policy, masker *result.Masker, emit func(result.Event)) *Dialer {
	if options.Confinement != nil {
		policy = host.SigningIn // only the confinement's own servers get as far as signing in
	}
	return &Dialer{
		Ledger:  Ledger{emit: emit, entries: map[serverKey]*Entry{}},
		options: options, keyring: oauth.NewKeyring(masker, host.NewGate(policy)), endpoints: map[string]*wire.Endpoint{},
	}
}

// Dial returns a connection for a test, if gate permits one, and a function that closes it and all that it needed.
func (d *Dialer) Dial(server *Server, options wire.Options, gate *host.Gate, testID string) (_ *Connection, release func() error, err error) {
	if err := permit(gate, server); err != nil {
		return nil, nil, err
	}
	config := server.Config
	config.Name, config.Protocol, config.Keyring = server.Label(), cmp.Or(config.Protocol, d.options.Protocol), d.keyring
	config.Guard = d.options.ReadOnly
	if c := d.options.Confinement; c != nil {
		config.Guard, config.Keyring = cmp.Or(c.ReadOnly, config.Guard), cmp.Or(c.Keyring, config.Keyring)
	}
	config, stopProxy, err := d.dice.proxy(testID, config, server.Chaos)
	if err != nil {
		return nil, nil, err
	}
	endpoint, closeEndpoint, err := d.endpoint(config)
	if err != nil {
		stopProxy()
		return nil, nil, err
	}
	connection := &Connection{
		Client: endpoint.NewClient(options), Endpoint: endpoint, Server: server, Label: config.Name,
		ledger: &d.Ledger, notReplaced: len(d.options.Replacements) > 0 && !server.Trusted,
	}
	return connection, func() error {
		defer stopProxy()
		defer closeEndpoint()
		connection.noteTools()
		return connection.Close()
	}, nil
}

func permit(gate *host.Gate, server *Server) error {
	switch {
	case server.BuiltIn, server.Trusted:
		return nil
	case server.Config.IsStdio():
		return gate.Permit(host.RunCommand, server.Config.Target())
	case server.Config.Proxy != "":
		return cmp.Or(gate.Permit(host.Reach, server.Config.Proxy), gate.Permit(host.Reach, server.Config.URL))
	default:
		return gate.Permit(host.Reach, server.Config.URL)
	}
}

func (d *Dialer) endpoint(config wire.Server) (endpoint *wire.Endpoint, release func(), err error) {
	key, err := json.Marshal(config)
	if err != nil {
		return nil, nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if known := d.endpoints[string(key)]; known != nil {
		return known, func() {}, nil
	}
	if endpoint, err = wire.NewEndpoint(config); err != nil {
		return nil, nil, err
	}
	if len(d.endpoints) >= Most {
		return endpoint, endpoint.Close, nil
	}
	d.endpoints[string(key)] = endpoint
	return endpoint, func() {}, nil
}

// Close closes what the connections shared. It must follow the release of every connection.
func (d *Dialer) Close() {
	for _, endpoint := range d.endpoints {
		endpoint.Close()
	}
}
