package runner

import (
	"sync"

	"mcpe2e/engine/run/servers"
)

// pool holds the connections that the cases of one test share on one server. A case holds one
// only while it has a job slot, so there are at most --jobs of them.
type pool struct {
	server *servers.Server

	mu        sync.Mutex
	idle      []*ownedConnection
	remaining int
}

// ownedConnection is a connection with what its server function made, which lasts as long.
type ownedConnection struct {
	*servers.Connection
	owner Owner
}

// expect counts a case that will take a lease. It is called before any runs.
func (p *pool) expect() { p.remaining++ }

// lease is one test's use of a connection.
type lease struct {
	// pool is nil where the connection is to be a fresh one.
	pool *pool
	// owner is the test's own. It holds a connection that no other case may use.
	owner *Owner

	mu         sync.Mutex
	connection *servers.Connection
	borrowed   *ownedConnection
}

func (l *lease) connect(s *Scope) (_ *servers.Connection, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	server := s.Actor.Server
	switch {
	case l.connection != nil:
	case l.pool == nil || s.Actor.Row == nil || server == nil || server.DependsOnRow():
		l.connection, err = s.Open(server, l.owner, false)
	default:
		var reused bool
		if l.borrowed, reused = pop(&l.pool.mu, &l.pool.idle); reused {
			l.borrowed.Client.ForgetNotifications()
			l.borrowed.Holder = s
		} else {
			l.borrowed = &ownedConnection{}
			l.borrowed.Connection, err = s.Open(server, &l.borrowed.owner, false)
		}
		l.connection = l.borrowed.Connection
	}
	return l.connection, err
}

// release ends the lease, and returns the owners of the connections that must now close: one
// that the script closed itself, and all of them after the last case.
func (l *lease) release() (closing []*Owner) {
	if l.pool == nil {
		return nil
	}
	p := l.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case l.borrowed == nil:
	case l.borrowed.Connection == nil || l.borrowed.Closed():
		closing = append(closing, &l.borrowed.owner)
	default:
		p.idle = append(p.idle, l.borrowed)
	}
	if p.remaining--; p.remaining == 0 {
		for _, idle := range p.idle {
			closing = append(closing, &idle.owner)
		}
		p.idle = nil
	}
	return closing
}
