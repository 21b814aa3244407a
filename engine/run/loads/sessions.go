package loads

import (
	"cmp"
	"math"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"mcpe2e/engine/result"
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

// checkVanish refuses a share of vanishing users that could have no effect.
func (m Mix) checkVanish() error {
	switch {
	case m.Vanish == 0:
		return nil
	case m.Server != nil && m.Server.Function == nil && m.Server.Config.IsStdio():
		return result.Failf(result.KindScript, "vanish is for servers with a URL: over stdio a session ends with its process")
	case m.Sessions > 0 || !m.takesClient():
		return result.Failf(result.KindScript, "vanish needs users with sessions of their own").
			WithHint(`give the function a client parameter, and use sessions = "per_vu" or "per_iteration"`)
	}
	return nil
}

// nextVanishes reports whether the next session to end is one of those that vanish. They are evenly spread.
func (l *loadRun) nextVanishes() bool {
	if l.Vanish == 0 {
		return false
	}
	// Rounding to the nearest keeps the shares of several workers close to the whole.
	before := float64(l.ended.Add(1) - 1)
	return math.Round((before+1)*l.Vanish) > math.Round(before*l.Vanish)
}

// openPool sets up shared sessions before the load's clock starts, so that no user queues
// behind a server that is still starting. It returns the time that each took.
func (l *loadRun) openPool(owner *runner.Owner) ([]time.Duration, error) {
	if l.Sessions < 0 || !l.takesClient() {
		return nil, nil
	}
	s := l.scope
	for i := range max(l.plan.Share.Of(min(int(l.Sessions), l.plan.VUs)), 1) {
		// A server function sees the ctx of the session's first user.
		opener := s.Fork(s.Ctx, runner.InMix)
		opener.Actor = &runner.Actor{Run: s.Run, Name: l.name + " session", Server: l.Server, Shared: l.Shared, VU: l.plan.Share.VU(i), LoadOptions: l.Client, Trial: s.Actor.Trial, Connect: s.Actor.Connect}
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
			start, observer := time.Now(), *s.Observer(connection)
			var waited atomic.Int64
			observer.Waited = func(d time.Duration) { waited.Add(int64(d)) }
			err := connection.Client.Prepare(s.Ctx, &observer)
			times[i] = time.Since(start) - time.Duration(waited.Load())
			errs[i] = cmp.Or(l.reserveFiles(connection.Client.OpenFiles()), err)
		})
	}
	opening.Wait()
	return times, cmp.Or(errs...)
}
