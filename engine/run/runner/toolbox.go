package runner

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
)

// actorClients are the clients that a test or a virtual user has in hand, which its agents use by default.
type actorClients struct {
	// usesOwn is set once the client parameter has been filled.
	usesOwn atomic.Bool

	mu     sync.Mutex
	opened []*Connection
}

func (c *actorClients) add(connection *Connection) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.opened = append(slices.DeleteFunc(c.opened, isClosed), connection)
}

func (c *actorClients) open() []*Connection {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.opened), isClosed)
}

func isClosed(connection *Connection) bool { return connection.closed.Load() }

// defaultClients gives the first of the test's clients to each server, else one to its server,
// else those of the top level.
func (s *Scope) defaultClients() (distinct []*Connection, err error) {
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
		if !slices.ContainsFunc(distinct, func(known *Connection) bool {
			return known.Label == client.Label && known.Server.Config.Target() == client.Server.Config.Target()
		}) {
			distinct = append(distinct, client)
		}
	}
	return distinct, nil
}

// ClientOf gives an agent's connection to a server: the test's own client where it is the test's server.
func (s *Scope) ClientOf(server *Server) (*Connection, error) {
	if s.replace(server) == s.Actor.Server {
		return s.Client()
	}
	return s.open(server, s.Owner, wire.Options{Load: s.UnderLoad})
}

// offer describes a connection to an agent, whose calls then count as the scope's own.
func (s *Scope) offer(connection *Connection, conversation *Conversation) (server agent.Server, err error) {
	client, recorder, catching := connection.Client, s.Recorder, s.Catching
	observer := recorder.Observer(connection)
	session, err := client.Connect(s.Ctx, observer)
	if err != nil {
		return server, err
	}
	server = agent.Server{Label: connection.Label, Instructions: session.Instructions}
	if s.UnderLoad {
		err = client.Prepare(s.Ctx, observer)
		listed, _ := client.ListedTools()
		for _, tool := range listed {
			server.Tools = append(server.Tools, tool.Raw)
		}
	} else {
		server.Tools, err = client.List(s.Ctx, observer, wire.Tools)
	}
	server.Tools = slices.DeleteFunc(slices.Clone(server.Tools), func(tool []byte) bool { return !client.Server().Guard.Allows(tool) })
	server.Call = func(ctx context.Context, tool string, arguments []byte) (wire.Reply, error) {
		reply, err := client.CallTool(conversation.dialogue.Context(ctx, connection), observer, wire.ToolCall{Name: tool, Arguments: arguments})
		called := Called{ToolOn: connection, Name: tool, Took: reply.Duration}
		if err != nil {
			called.Kind = result.AsFailure(err, result.KindProtocol).Kind
			called.Expected = slices.Contains(catching, called.Kind)
		} else if reply.Error != nil {
			called.Kind, called.Expected = reply.Error.Kind, true // the model is told, and may recover
		}
		if err == nil || called.Took > 0 {
			recorder.Called(called)
		}
		return reply, err
	}
	return server, err
}
