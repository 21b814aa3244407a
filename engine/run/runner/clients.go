package runner

import (
	"slices"
	"sync"
	"sync/atomic"

	"mcpe2e/engine/run/servers"
)

// actorClients are the clients that a test or a virtual user has open, which its agents use by default.
type actorClients struct {
	// usesOwn is set once the client parameter has been filled.
	usesOwn atomic.Bool

	mu     sync.Mutex
	opened []*servers.Connection
}

func (c *actorClients) add(connection *servers.Connection) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.opened = append(slices.DeleteFunc(c.opened, (*servers.Connection).Closed), connection)
}

func (c *actorClients) open() []*servers.Connection {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.opened), (*servers.Connection).Closed)
}

// Clients returns the first of the test's clients to each server, else one to its server,
// else those of the top level.
func (s *Scope) Clients() (distinct []*servers.Connection, err error) {
	clients := s.Actor.clients.open()
	if len(clients) == 0 && s.Actor.Server == nil {
		clients = s.File.topLevel.scope.Actor.clients.open()
	}
	if len(clients) == 0 || s.Actor.clients.usesOwn.Load() {
		own, err := s.Client()
		if err != nil {
			return nil, err
		}
		clients = slices.Insert(clients, 0, own)
	}
	for _, client := range clients {
		if !slices.ContainsFunc(distinct, func(known *servers.Connection) bool {
			return known.Label == client.Label && known.Server.Config.Target() == client.Server.Config.Target()
		}) {
			distinct = append(distinct, client)
		}
	}
	return distinct, nil
}

// ClientOf returns an agent's connection to a server: the test's own client where it is the test's server.
func (s *Scope) ClientOf(server *servers.Server) (*servers.Connection, error) {
	if s.Replace(server) == s.Actor.Server {
		return s.Client()
	}
	return s.Open(server, s.Owner, s.UnderLoad)
}

// Client returns the connection that the client parameter stands for.
func (s *Scope) Client() (*servers.Connection, error) {
	s.Actor.clients.usesOwn.Store(true)
	return s.Actor.Connect(s)
}
