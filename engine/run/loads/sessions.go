package loads

import (
	"cmp"
	"slices"
	"strconv"
	"sync"
	"time"

	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
)

// Sessions says how a load's users get their connections. A positive value is the number
// that they share. Zero means the default for the server.
type Sessions int

// The modes that have names.
const (
	SessionPerIteration Sessions = -2
	SessionPerUser      Sessions = -1
	SessionShared       Sessions = 1
)

// SessionModes holds the modes by the names that scripts use.
var SessionModes = map[string]Sessions{"per_vu": SessionPerUser, "per_iteration": SessionPerIteration, "shared": SessionShared}

func (s Sessions) String() string {
	for name, mode := range SessionModes {
		if mode == s {
			return name
		}
	}
	return strconv.Itoa(int(s))
}

// orDefault shares one process of a stdio server. A server function is there to give each user its own.
func (s Sessions) orDefault(server *servers.Server) Sessions {
	switch {
	case s != 0:
		return s
	case server != nil && server.Function == nil && server.Config.IsStdio():
		return SessionShared
	default:
		return SessionPerUser
	}
}

// openPool sets up shared sessions before the load's clock starts, so that no user queues
// behind a server that is still starting. It returns the time that each took.
func (l *loadRun) openPool(owner *runner.Owner, users int) ([]time.Duration, error) {
	if l.Sessions < 0 || !slices.ContainsFunc(l.Scenarios, Scenario.takesClient) {
		return nil, nil
	}
	s := l.scope
	for i := range max(l.share.Of(min(int(l.Sessions), users)), 1) {
		// A server function sees the ctx of the session's first user.
		opener := s.Fork(s.Ctx, runner.InMix)
		opener.Actor = &runner.Actor{Run: s.Run, Name: l.name + " session", Server: l.Server, Shared: l.Shared, VU: l.share.VU(i), Trial: s.Actor.Trial, Connect: s.Actor.Connect}
		connection, err := opener.Open(l.Server, owner, true)
		opener.Close()
		if err != nil {
			return nil, err
		}
		l.meter.watch(connection)
		l.pooled = append(l.pooled, connection)
	}
	times, errs := make([]time.Duration, len(l.pooled)), make([]error, len(l.pooled))
	var opening sync.WaitGroup
	for i, connection := range l.pooled {
		opening.Go(func() {
			start := time.Now()
			errs[i] = connection.Client.Prepare(s.Ctx, s.Observer(connection))
			times[i] = time.Since(start)
		})
	}
	opening.Wait()
	return times, cmp.Or(errs...)
}
