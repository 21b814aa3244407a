package wire

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

// Guard keeps a client from changing anything on its server, as far as the server's own marks are true.
type Guard struct {
	// Allow names tools that may be called although they are not marked read-only.
	Allow []string `json:"allow,omitempty"`
	// Environment names the read-only environment that the guard is for. It is "" for a confinement's.
	Environment string `json:"-"`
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

// The conformance checks send these names to see how a server answers what it does not know.
const (
	unknownMethod = "mcpe2e/no-such-method"
	unknownTool   = "mcpe2e_no_such_name"
)

// Refusal is the error for a message that a guard kept from being sent.
type Refusal struct{ *result.Failure }

// Unwrap returns the failure.
func (r Refusal) Unwrap() error { return r.Failure }

// refuse takes the words that follow "may not".
func (g *Guard) refuse(format string, args ...any) Refusal {
	who := "this script"
	if g.Environment != "" {
		who = "the environment " + g.Environment + " is read-only, so mcpe2e"
	}
	return Refusal{result.Failf(result.KindConfig, "%s may not %s", who, fmt.Sprintf(format, args...))}
}

// CheckLoad refuses a load in a read-only environment. A nil guard allows all.
func (g *Guard) CheckLoad() error {
	if g == nil {
		return nil
	}
	return g.refuse("run a load").WithHint("to skip load tests in this environment, tag them and add skip-tag to the environment's flags")
}

// guarded returns the connection for a message of the caller's choosing, unless the server's guard refuses the message.
// tool is the one that a call names.
func (c *Client) guarded(ctx context.Context, observer *Observer, method, tool string) (*connection, error) {
	if err := c.check(ctx, observer, method, tool); err != nil {
		return nil, err
	}
	return c.connection(ctx, observer)
}

// check is the one place where a guard decides on a message. It connects only if it needs the list of tools.
func (c *Client) check(ctx context.Context, observer *Observer, method, tool string) error {
	guard := c.endpoint.server.Guard
	if guard == nil || slices.Contains(harmless, method) || strings.HasPrefix(method, "notifications/") {
		return nil
	}
	// A project's own scripts are trusted to mean well, unlike confined ones.
	trusted, hint := guard.Environment != "", "if the tool is safe to call, allow it with --allow-tool, or in the file of --confine if there is one"
	if trusted {
		hint = "if the tool is safe to call in this environment, add it to the environment's allow list"
	}
	if method != methodCallTool {
		if trusted && (slices.Contains([]string{"initialize", "subscriptions/listen", unknownMethod}, method) || slices.Contains(guard.Allow, method)) {
			return nil
		}
		return guard.refuse("send a %s message, which could change something", method)
	}
	if trusted && (tool == unknownTool || slices.Contains(guard.Allow, tool)) {
		return nil
	}
	conn, err := c.connection(ctx, observer)
	if err != nil {
		return err
	}
	tools, err := conn.toolsWith(ctx, observer, tool)
	switch {
	case err != nil:
		return unlistable(err, tool)
	case tools.byName[tool] == nil:
		return Refusal{guard.refuse("call %q, which the server does not list", tool).WithHint(tools.hint(tool))}
	case !guard.Allows(tools.byName[tool].Raw):
		return Refusal{guard.refuse("call %q, which is not marked read-only", tool).WithHint(hint)}
	}
	return nil
}

// soleName returns the name in a request's params, or "" where a server might read another.
func soleName(params []byte) string {
	name, _ := soleMember(params, "name")
	return jsonrpc.String(name)
}

// soleMember returns an object's member, or nil. It reports false where servers might disagree on it:
// parsers differ on a member that is given twice, and some ignore letter case.
func soleMember(object []byte, name string) (value []byte, isClear bool) {
	for key, member := range jsonrpc.Members(object) {
		if bytes.EqualFold(key, []byte(name)) {
			if value != nil || string(key) != name {
				return nil, false
			}
			value = member
		}
	}
	return value, true
}
