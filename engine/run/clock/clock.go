// Package clock keeps a test's timeout, which can be replaced or paused while the test runs.
package clock

import (
	"context"
	"time"

	"mcpe2e/engine/result"
)

// Clock is a test's timeout. Only the test's own goroutine touches it.
type Clock struct {
	cancel context.CancelCauseFunc
	timer  *time.Timer
	limit  time.Duration
	due    time.Time
}

// Start returns a context that ends with a timeout failure once limit has passed.
func Start(parent context.Context, limit time.Duration) (context.Context, *Clock) {
	ctx, cancel := context.WithCancelCause(parent)
	c := &Clock{cancel: cancel, limit: limit}
	c.startTimer(limit)
	return ctx, c
}

func (c *Clock) startTimer(left time.Duration) {
	limit := c.limit
	c.due = time.Now().Add(left)
	c.timer = time.AfterFunc(left, func() {
		c.cancel(result.Failf(result.KindTimeout, "the test did not end within %s", limit).
			WithHint(`to allow more time, write test(fn, timeout = "10m") or defaults(timeout = "10m")`))
	})
}

// Restart replaces the test's limit, and counts it from now.
func (c *Clock) Restart(limit time.Duration) {
	c.timer.Stop()
	c.limit = limit
	c.startTimer(limit)
}

// Uncounted runs fn with the clock stopped.
func (c *Clock) Uncounted(fn func()) {
	c.timer.Stop()
	defer c.startTimer(time.Until(c.due))
	fn()
}

// Limit returns the whole time that the test may take.
func (c *Clock) Limit() time.Duration { return c.limit }

// Stop ends the context, with no failure.
func (c *Clock) Stop() {
	c.timer.Stop()
	c.cancel(nil)
}
