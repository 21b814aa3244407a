package app

import (
	"context"
	"encoding/json"
	"time"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/inspect"
	"mcpe2e/engine/mcp/oauth"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

// probeTime bounds an inspection or a tried call, with the start of the server.
const probeTime = 2 * time.Minute

// Inspection is what came of connecting to a target.
type Inspection struct {
	// At is zero for a target that was never inspected.
	At         time.Time `json:"at,omitzero"`
	DurationMs float64   `json:"duration_ms"`
	// Either Offer or Failure is set.
	Offer   *inspect.Offer  `json:"offer,omitempty"`
	Failure *result.Failure `json:"failure,omitempty"`
}

// Call is a tool call to try. It really runs.
type Call struct {
	Tool string `json:"tool"`
	// Arguments is a JSON object, or empty.
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// CallResult is what came of a Call.
type CallResult struct {
	// Result is as the server sent it, Text its text blocks, and Failure set if the call failed in any way.
	Result     json.RawMessage `json:"result,omitempty"`
	Text       string          `json:"text,omitempty"`
	Failure    *result.Failure `json:"failure,omitempty"`
	DurationMs float64         `json:"duration_ms"`
}

// probe talks to a target from this process, and masks what comes back.
func probe[T any](ctx context.Context, a *App, d *deed, talk func(context.Context, wire.Server) T) (outcome T, err error) {
	if err := a.announce(ctx, d); err != nil {
		return outcome, err
	}
	connection, err := targets.open(ctx, a, a.db, d.object)
	if err != nil {
		return outcome, err
	}
	server, err := connection.server(d.object)
	if err != nil {
		return outcome, err
	}
	leave, err := enter(ctx, a.probing)
	if err != nil {
		return outcome, err
	}
	defer leave()
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	masker := maskerOf(connection.secrets()...)
	server.Keyring = oauth.NewKeyring(masker, host.NewGate(host.SigningIn))
	return result.MaskAll(masker, talk(ctx, server)), nil
}

// InspectTarget tests the connection and reads the server's lists. It calls no tool.
func (a *App) InspectTarget(ctx context.Context, actor Actor, name string) (Inspection, error) {
	d := &deed{actor: actor, least: Editor, action: "target.inspect", object: name}
	found, err := probe(ctx, a, d, func(ctx context.Context, server wire.Server) Inspection {
		found, start := Inspection{At: now()}, time.Now()
		if offer, err := inspect.Server(ctx, server); err != nil {
			found.Failure = result.AsFailure(err, result.KindConnect)
		} else {
			found.Offer = &offer
		}
		found.DurationMs = result.Ms(time.Since(start))
		return found
	})
	if err != nil {
		return found, err
	}
	return found, exec(ctx, a.db, `UPDATE registry SET offer = ? WHERE kind = ? AND name = ?`, jsonOf(found), string(targets), name)
}

// LastInspection gives what InspectTarget last found, without connecting.
func (a *App) LastInspection(ctx context.Context, actor Actor, name string) (Inspection, error) {
	return read(ctx, a, actor, Viewer, "target.read", func() (Inspection, error) {
		return doc[Inspection](ctx, a.db, notFound(string(targets), name), `SELECT coalesce(offer, '{}') FROM registry WHERE kind = ? AND name = ?`, string(targets), name)
	})
}

// TryCall calls a tool once, on a connection of its own.
func (a *App) TryCall(ctx context.Context, actor Actor, target string, call Call) (CallResult, error) {
	d := &deed{actor, Editor, "target.call", target, call.Tool}
	if err := a.Allow(ctx, actor, d.least, d.action, target); err != nil {
		return CallResult{}, err
	}
	if call.Tool == "" {
		return CallResult{}, invalid("tool", "name the tool to call")
	}
	if len(call.Arguments) > 0 && (!json.Valid(call.Arguments) || !gjson.ParseBytes(call.Arguments).IsObject()) {
		return CallResult{}, invalid("arguments", "the arguments must be a JSON object")
	}
	return probe(ctx, a, d, func(ctx context.Context, server wire.Server) CallResult {
		endpoint, err := wire.NewEndpoint(server)
		if err != nil {
			return CallResult{Failure: result.AsFailure(err, result.KindConfig)}
		}
		defer endpoint.Close()
		oneLine := gjson.GetBytes(call.Arguments, "@ugly").Raw
		reply, err := endpoint.NewClient(wire.Options{}).CallTool(ctx, &wire.Observer{}, wire.ToolCall{Name: call.Tool, Arguments: []byte(oneLine)})
		outcome := CallResult{Result: reply.Result, Text: reply.Text(), Failure: reply.Error, DurationMs: result.Ms(reply.Duration)}
		if err != nil {
			outcome.Failure = result.AsFailure(err, result.KindProtocol)
		}
		return outcome
	})
}
