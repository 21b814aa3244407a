package wire

import "mcpe2e/engine/result"

// Crashed reports whether the server's latest process has failed by itself.
func (c *Client) Crashed() bool {
	conn := c.ready.Load()
	if conn == nil {
		return false
	}
	pipes, isStdio := conn.transport.(*stdioTransport)
	return isStdio && pipes.process.Crashed()
}

// UnreportedCrash returns a failure, once, if the process has crashed and no call has failed for that.
// It returns nil for a client of a load, where only calls are counted.
func (c *Client) UnreportedCrash() error {
	conn := c.ready.Load()
	if c.load || !c.Crashed() || !isClosed(conn.over) || conn.ended.Kind != result.KindServerExited || conn.spent.Swap(true) {
		return nil
	}
	failure := result.Failf(result.KindServerExited, "after its last answer, %s", conn.ended.Message).
		WithHint("an earlier call may have started work that failed later")
	failure.Stderr = c.Stderr()
	return failure
}
