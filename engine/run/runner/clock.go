package runner

import (
	"context"
	"time"

	"mcpe2e/engine/result"
)

// DefaultTimeout is how long a test may take, loads apart.
const DefaultTimeout = 2 * time.Minute

// clock is a test's timeout. Only the test's own goroutine touches it.
type clock struct {
	cancel context.CancelCauseFunc
	timer  *time.Timer
	limit  time.Duration
	due    time.Time
}

func startClock(parent context.Context, limit time.Duration) (context.Context, *clock) {
	ctx, cancel := context.WithCancelCause(parent)
	c := &clock{cancel: cancel, limit: limit}
	c.startTimer(limit)
	return ctx, c
}

func (c *clock) startTimer(left time.Duration) {
	limit := c.limit
	c.due = time.Now().Add(left)
	c.timer = time.AfterFunc(left, func() {
		c.cancel(result.Failf(result.KindTimeout, "the test did not end within %s", limit).
			WithHint(`a slow test can have longer: test(fn, timeout = "10m") or defaults(timeout = "10m")`))
	})
}

// restart replaces the test's limit, and counts it from now.
func (c *clock) restart(limit time.Duration) {
	c.timer.Stop()
	c.limit = limit
	c.startTimer(limit)
}

// uncounted runs fn with the clock stopped.
func (c *clock) uncounted(fn func()) {
	c.timer.Stop()
	defer c.startTimer(time.Until(c.due))
	fn()
}

func (c *clock) stop() {
	c.timer.Stop()
	c.cancel(nil)
}
