package runner

import (
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/script"
)

// Resolve returns the server that a connection from this scope goes to: what --server put in
// place of the test's own, and what a server function returns.
func (s *Scope) Resolve(server *servers.Server) (*servers.Server, error) {
	if server = s.Replace(server); server == nil {
		return nil, s.NoServer()
	}
	if server.Function == nil {
		return server, server.Err
	}
	if s.Actor.Row == nil && server.Function.Needs(script.RowParam) {
		return nil, script.FailAt(server.Function.Function, result.KindScript, "the server function %s takes a row, but there is none here", server.Name)
	}
	outer := s.inServerFunction
	s.inServerFunction = true
	returned, err := s.callBound(server.Function)
	s.inServerFunction = outer
	if err != nil {
		return nil, err
	}
	resolved, err := s.Run.Language.Server(s, returned)
	if err != nil {
		return nil, script.FailAt(server.Function.Function, result.AsFailure(err, result.KindScript).Kind, "what %s returned is no server: %v", server.Name, err)
	}
	if resolved.Function != nil {
		return nil, script.FailAt(server.Function.Function, result.KindScript, "%s returned a function, not a server", server.Name)
	}
	return resolved, resolved.Err
}

// Replace follows --server wherever the script names the test's server again, as in load(server = shop).
func (s *Scope) Replace(server *servers.Server) *servers.Server {
	if !s.Run.Directory.Replacing() {
		return server
	}
	for _, declared := range [][]*servers.Server{s.test.declared.Servers, s.File.defaults.Servers} {
		for _, own := range declared {
			if own == server {
				return s.test.scope.Actor.Server
			}
		}
	}
	return server
}

// NoServer returns the error for a scope that needs a server and has none.
func (s *Scope) NoServer() error {
	if s.Lifetime() == PerRun {
		return result.Failf(result.KindScript, "a fixture of the run serves every file, so it has no test's server").WithHint("name the server: mcp.connect(shop)")
	}
	if s.test.topLevel && len(s.Run.Directory.ForTests(s.File.defaults.Servers)) > 1 {
		return result.Failf(result.KindScript, "the top level runs once, so it cannot use the file's several servers").
			WithHint("move this code into a test_ function, which runs once for each of them")
	}
	return result.Failf(result.KindConfig, "the test has no server").
		WithHint(`name one with defaults(server = mcp.server("...")) in the script, with server: in mcpe2e.yaml, or with --server TARGET`)
}

// Open connects to a server, or to what its function returns. owner gets the connection, and
// whatever that function made.
func (s *Scope) Open(server *servers.Server, owner *Owner, forLoad bool) (*servers.Connection, error) {
	outer := s.Owner
	s.Owner = owner
	defer func() { s.Owner = outer }()
	resolved, err := s.Resolve(server)
	if err != nil {
		return nil, err
	}
	return s.dial(resolved, forLoad, nil)
}

// Connect is mcp.connect(): it opens a connection with standing answers, which may be nil.
func (s *Scope) Connect(server *servers.Server, standing *servers.Standing) (*servers.Connection, error) {
	connection, err := s.dial(server, s.UnderLoad, standing)
	if err != nil {
		return nil, err
	}
	s.Actor.clients.add(connection)
	// Filters may leave out the tests that would use a plan of the whole file.
	if standing != nil && s.Owner != &s.File.owner {
		s.Owner.Release(connection.CheckAsked)
	}
	return connection, nil
}

func (s *Scope) dial(server *servers.Server, forLoad bool, standing *servers.Standing) (*servers.Connection, error) {
	connection, release, err := s.Run.Dialer.Dial(server, s.File.declare(wire.Options{Load: forLoad, LoadOptions: s.Actor.LoadOptions}, standing), s.File.Gate, s.test.ID())
	if err != nil {
		return nil, err
	}
	s.Owner.Release(release)
	s.Owner.watch(connection.Client)
	connection.Standing, connection.Holder = standing, s
	connection.Value = s.Run.Language.Client(connection)
	return connection, nil
}

// Handshake implements servers.Holder.
func (s *Scope) Handshake(connection *servers.Connection) (*wire.Session, error) {
	if err := s.Exercise("a call"); err != nil {
		return nil, err
	}
	ctx := s.Ctx
	if s.test.finished.Load() || s.Place == InFixture {
		ctx = s.Run.ctx // the scope has ended, and left the connection to the file
	}
	return connection.Client.Connect(ctx, s.Observer(connection))
}

// declare adds what a connection from this file tells its server that it can do. A server must know at the
// handshake, before any call shows its plan, and may offer other tools once it does. So elicitation is declared
// by the scripts that mention it, and by no others.
func (f *File) declare(options wire.Options, standing *servers.Standing) wire.Options {
	names := f.names()
	options.Elicitation = names["elicit"]
	options.ListChanges = !options.Load && (names["wait_for"] || names["notifications"])
	if standing != nil {
		options.Elicitation = standing.Plan != nil || options.Elicitation && !standing.NoElicitation
		options.Sampling, options.Roots = standing.Sampling != nil, standing.Roots
	}
	return options
}
