package wire

import (
	"context"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/system/proc"
)

// Prepare does all that a first call would otherwise wait for: it connects, and lists the tools.
func (c *Client) Prepare(ctx context.Context, observer *Observer) error {
	conn, err := c.connection(ctx, observer)
	if err != nil {
		return err
	}
	if conn.toolCache().current.Load() == nil && jsonrpc.Get(conn.session.Load().Capabilities, "tools") != nil {
		_, _ = conn.relist(ctx, observer, nil, "") // a call lists again, and then reports what is wrong
	}
	return nil
}

// Stderr gives the last lines that the server's latest process wrote there. For a server that
// is reached by a URL, that is the background process, if any, that answers at its port.
func (c *Client) Stderr() []string {
	if conn := c.ready.Load(); conn != nil {
		if pipes, isStdio := conn.transport.(*stdioTransport); isStdio {
			return pipes.process.Stderr()
		}
	}
	return proc.StderrAt(c.endpoint.server.URL)
}

// LatestSession returns the session of the latest handshake, even after Close, or nil. It does not ask the server.
func (c *Client) LatestSession() *Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.latest == nil {
		return nil
	}
	return c.latest.session.Load()
}

// ListedTool returns a tool of the latest listing, or nil, without asking the server.
func (c *Client) ListedTool(name string) *Tool {
	if conn := c.ready.Load(); conn != nil {
		if listed := conn.toolCache().current.Load(); listed != nil && listed.byName[name] != nil {
			return &listed.byName[name].Tool
		}
	}
	return nil
}

// ListedTools gives the tools of the latest listing, without asking the server. ok is false where there was none.
func (c *Client) ListedTools() (tools []Tool, ok bool) {
	conn := c.ready.Load()
	if conn == nil {
		return nil, false
	}
	listed := conn.toolCache().current.Load()
	if listed == nil {
		return nil, false
	}
	for _, name := range listed.names {
		tools = append(tools, listed.byName[name].Tool)
	}
	return tools, true
}
