package servers

import (
	"sync/atomic"

	"mcpe2e/engine/mcp/elicit"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"

	"go.starlark.net/starlark"
)

// Connection is a client of one server. It connects on first use.
type Connection struct {
	Client   *wire.Client
	Endpoint *wire.Endpoint
	Server   *Server
	Label    string
	// Value stands for the connection in the script.
	Value starlark.Value
	// Standing is nil if the connection has no answers of its own.
	Standing *Standing
	// Holder is the scope that opened the connection, or the case that has borrowed it since.
	Holder Holder

	// notReplaced is set if --server was given, and this server is not one of those.
	notReplaced bool
	closed      atomic.Bool
	ledger      *Ledger
	entry       atomic.Pointer[Entry]
}

// Holder makes a connection's handshake when a script reads one of its fields, for which Starlark provides no thread.
type Holder interface {
	Handshake(*Connection) (*wire.Session, error)
}

// Standing is how a connection answers its server in every call. The zero value has no answers.
type Standing struct {
	// Plan starts afresh in each call that has none of its own.
	Plan *elicit.Plan
	// NoElicitation keeps the connection from declaring that capability.
	NoElicitation bool
	Sampling      starlark.Callable
	// Roots is nil where the capability is not declared.
	Roots []wire.Root

	// Worked is set by a call, read or prompt that could have used the plan, and Asked by one that did.
	Worked, Asked atomic.Bool
}

// Held returns the Starlark values that the connection keeps.
func (c *Connection) Held() []starlark.Value {
	if c.Standing == nil {
		return nil
	}
	return append(PlanFunctions(c.Standing.Plan), c.Standing.Sampling)
}

// Close ends the session. Its owner does so too, at the latest.
func (c *Connection) Close() error {
	c.closed.Store(true)
	return c.Client.Close()
}

// Closed reports whether Close has been called.
func (c *Connection) Closed() bool { return c.closed.Load() }

// WarnOfSettings warns of what is ignored in the server's config file, and if the connection goes to a server
// that --server was probably meant to replace.
func (c *Connection) WarnOfSettings(warn func(result.Warning)) {
	for _, warning := range c.Server.Warnings {
		warn(result.Warnf(result.WarnConfig, "%s", warning))
	}
	if c.notReplaced {
		warn(result.Warnf(result.WarnConfig, "connected to %s (%s), which --server did not replace", c.Label, c.Server.Config.Target()))
	}
}

// Entry returns the ledger's entry for the connection's server, or nil before it has connected.
func (c *Connection) Entry() *Entry { return c.entry.Load() }

// CheckAsked returns a failure if the connection has a plan that expects a question, and no call brought one.
func (c *Connection) CheckAsked() error {
	plan := c.Standing.Plan
	if plan == nil || plan.Kind == elicit.Function || plan.Satisfied() || !c.Standing.Worked.Load() || c.Standing.Asked.Load() {
		return nil
	}
	return result.Failf(result.KindAssertion, "%s never asked what the client's elicit plan answers: %s", c.Label, plan).
		WithHint("elicit.optional(plan) allows for that")
}

// PlanFunctions returns the script's functions in a plan, which may be nil.
func PlanFunctions(plan *elicit.Plan) (functions []starlark.Value) {
	for _, function := range plan.Functions() {
		functions = append(functions, function.(*starlark.Function))
	}
	return functions
}
