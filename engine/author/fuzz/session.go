package fuzz

import (
	"cmp"
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"mcpe2e/engine/mcp/crash"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

// Session is a connection on which the fuzzer calls tools.
type Session struct {
	Client   *wire.Client
	Observer *wire.Observer
	// Called, unless nil, is told of each call, from any goroutine. kind is "" for one that succeeded.
	Called func(tool string, took time.Duration, kind result.Kind)

	// timeout is 0 for the server's own.
	timeout time.Duration
	// pace is the pause before each call, in nanoseconds, since the server last asked for fewer.
	pace atomic.Int64
	// limited is set once the server has said that there are too many calls.
	limited atomic.Bool
}

// fitTimeout keeps one hang from using up a run, unless the user has set a timeout.
func (s *Session) fitTimeout(maxTime time.Duration) {
	const shortest, longest = 5 * time.Second, 30 * time.Second
	s.timeout = cmp.Or(s.Client.Server().Timeout, min(max(maxTime/6, shortest), longest))
}

// call calls a tool. While the server says that there are too many calls, it waits and tries again.
func (s *Session) call(ctx context.Context, t *tool, args []byte) *answer {
	const mostTries, firstWait = 6, 250 * time.Millisecond
	for try := 0; ; try++ {
		if pace := s.pace.Load(); pace > 0 {
			sleep(ctx, time.Duration(pace))
			s.pace.CompareAndSwap(pace, pace*49/50)
		}
		reply, err := s.Client.CallTool(ctx, s.Observer, wire.ToolCall{Name: t.name, Arguments: args, Timeout: s.timeout, SkipOutputSchema: true})
		a := newAnswer(reply, err)
		a.tool, a.args, a.abandoned = t, args, err != nil && ctx.Err() != nil
		a.crashed = err != nil && s.Client.Crashed()
		if s.Called != nil && !a.abandoned {
			s.Called(t.name, reply.Duration, cmp.Or(a.failure, reply.Error, &result.Failure{}).Kind)
		}
		if crash.IsMasked(a.refusal) {
			a.log = s.latestLog(ctx)
		}
		if !a.throttled() || a.abandoned {
			return a
		}
		if s.limited.Store(true); try == mostTries {
			a.abandoned = true
			return a
		}
		s.pace.Store(int64(min(max(2*time.Duration(s.pace.Load()), firstWait/10), time.Second)))
		sleep(ctx, max(cmp.Or(a.failure, &result.Failure{}).RetryAfter, firstWait<<try))
	}
}

// latestLog returns the end of the server's stderr, if it has one. The SDK logs an exception before it
// answers, but another goroutine reads that pipe, and needs a moment.
func (s *Session) latestLog(ctx context.Context) []string {
	if s.Client.Stderr() != nil {
		sleep(ctx, 10*time.Millisecond)
	}
	return s.Client.Stderr()
}

var throttledText = lazy.Regexp(`(?i)too many requests|rate[ -_]?limit(?:ed| exceeded| reached)`)

func (a *answer) throttled() bool {
	if a.failure != nil {
		return a.failure.Code == http.StatusTooManyRequests || a.failure.Code == http.StatusServiceUnavailable && a.failure.RetryAfter > 0
	}
	return a.refusal != "" && mentions(a.refusal, "many", "limit") && throttledText().MatchString(head(a.refusal))
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// ping returns why the server does not answer a request for its tools, or nil if it does.
// Over HTTP it asks several times, since a server may have dropped one connection or session only.
func (s *Session) ping(ctx context.Context) *result.Failure {
	const tries, pause = 3, 200 * time.Millisecond
	for try := 1; ; try++ {
		_, err := s.Client.Request(ctx, s.Observer, "tools/list", nil, s.timeout)
		if err == nil {
			return nil
		}
		failure := result.AsFailure(err, result.KindConnect)
		if stopped := ctx.Err() != nil; stopped || failure.Code == http.StatusTooManyRequests {
			return nil //nolint:nilerr // Neither shows that the server is down.
		}
		if try == tries || failure.Kind == result.KindTimeout || s.restartable() {
			return failure
		}
		sleep(ctx, pause)
	}
}

func (s *Session) restartable() bool { return s.Client.Server().IsStdio() }

// restart starts a new process, and reports whether it answers.
func (s *Session) restart(ctx context.Context) bool {
	s.Client.Disconnect()
	_, err := s.Client.Connect(ctx, s.Observer)
	return err == nil
}
