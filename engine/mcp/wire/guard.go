package wire

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

// Guard keeps a client from changing anything on its server, as far as the server's own marks are true.
type Guard struct {
	// Allow names tools that may be called although they are not marked read-only.
	Allow []string `json:"allow,omitempty"`
}

// Allows says whether the tool of this definition may be called. A nil guard allows all.
func (g *Guard) Allows(definition []byte) bool {
	return g == nil || slices.Contains(g.Allow, jsonrpc.String(jsonrpc.Get(definition, "name"))) ||
		string(jsonrpc.Get(jsonrpc.Get(definition, "annotations"), "readOnlyHint")) == "true"
}

// harmless are the methods that a guard lets through unread, beside notifications. A server's own methods could do anything.
var harmless = []string{
	"ping", methodDiscover, "tools/list", "prompts/list", "resources/list", "resources/templates/list", methodRead, methodGetPrompt,
	methodComplete, "resources/subscribe", "resources/unsubscribe", "logging/setLevel", "tasks/get", "tasks/result", "tasks/list",
}

// guarded gives the connection for a message of the caller's choosing, unless the server's guard refuses the message.
// tool is the one that a call names.
func (c *Client) guarded(ctx context.Context, observer *Observer, method, tool string) (*connection, error) {
	guard := c.endpoint.server.Guard
	conn, err := c.connection(ctx, observer)
	switch {
	case err != nil || guard == nil || slices.Contains(harmless, method) || strings.HasPrefix(method, "notifications/"):
		return conn, err
	case method != methodCallTool:
		return nil, result.Failf(result.KindConfig, "this script may only read, so it may not send a %s message", method)
	}
	tools, err := conn.toolsWith(ctx, observer, tool)
	switch {
	case err != nil:
		return nil, unlistable(err, tool)
	case tools.byName[tool] == nil:
		return nil, result.Failf(result.KindConfig, "this script may not call %q, which the server does not list", tool).WithHint(tools.hint(tool))
	case !guard.Allows(tools.byName[tool].Raw):
		return nil, result.Failf(result.KindConfig, "this script may not call %q, which is not marked read-only", tool).WithHint("--allow-tool lets a tool through")
	}
	return conn, nil
}

// soleName gives the name in a request's params, or "" where a server might read another:
// parsers differ on a member that is given twice, and some ignore letter case.
func soleName(params []byte) string {
	names := 0
	for key := range jsonrpc.Members(params) {
		if bytes.EqualFold(key, []byte("name")) {
			names++
		}
	}
	if names != 1 {
		return ""
	}
	return jsonrpc.String(jsonrpc.Get(params, "name"))
}
