package http1

import (
	"context"
	"time"
)

// Connect opens a connection for the next request, unless one is idle. If it fails, that request dials again.
func (p *Pool) Connect(ctx context.Context, route *Route, deadline time.Time) {
	p.mu.Lock()
	needed := len(p.idle) == 0 && !p.singleUse
	p.mu.Unlock()
	if !needed {
		return
	}
	c, err := p.dial(ctx, Request{Route: route, Deadline: deadline})
	if err != nil {
		return
	}
	c.response.body.finished, c.response.idleLimit, c.idleSince = true, defaultIdleLimit, time.Now()
	if !p.keep(c) {
		c.discard()
	}
}
