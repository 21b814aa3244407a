package app

import (
	"context"
	"encoding/json"
	"time"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/inspect"
	"mcpe2e/engine/mcp/oauth"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

// probeTimeout bounds an inspection or a tried call, with the start of the server.
const probeTimeout = 2 * time.Minute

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

func (i Inspection) failure() *result.Failure { return i.Failure }
func (c CallResult) failure() *result.Failure { return c.Failure }

// probe talks to a target from this process, and records in the audit trail whether that failed.
func probe[T interface{ failure() *result.Failure }](ctx context.Context, t *Targets, action *auditedAction, talk func(context.Context, wire.Server) T) (outcome T, err error) {
	err = t.audit.attempt(ctx, action, func() (string, error) {
		if outcome, err = talkTo(ctx, t, action.object, talk); outcome.failure() != nil {
			return view.Headline(outcome.failure(), maxLine), err
		}
		return "", err
	})
	return outcome, err
}

// talkTo masks what comes back.
func talkTo[T any](ctx context.Context, t *Targets, name string, talk func(context.Context, wire.Server) T) (outcome T, err error) {
	connection, err := t.open(ctx, t.db, name)
	if err != nil {
		return outcome, err
	}
	server, err := connection.server(name)
	if err != nil {
		return outcome, err
	}
	if err := t.probing.Acquire(ctx, 1); err != nil {
		return outcome, err
	}
	defer t.probing.Release(1)
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	masker := maskerOf(connection.secrets()...)
	server.Keyring = oauth.NewKeyring(masker, host.NewGate(host.SigningIn))
	return result.MaskAll(masker, talk(ctx, server)), nil
}

// Inspect tests the connection and reads the server's lists. It calls no tool.
func (t *Targets) Inspect(ctx context.Context, actor Actor, name string) (Inspection, error) {
	action := &auditedAction{actor: actor, least: Editor, name: "target.inspect", object: name}
	found, err := probe(ctx, t, action, func(ctx context.Context, server wire.Server) Inspection {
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
	return found, exec(ctx, t.db, `UPDATE registry SET offer = ? WHERE kind = ? AND name = ?`, jsonOf(found), t.kind, name)
}

// LastInspection returns what Inspect last found, without connecting.
func (t *Targets) LastInspection(ctx context.Context, actor Actor, name string) (Inspection, error) {
	return read(ctx, t.audit, actor, Viewer, "target.read", func() (Inspection, error) {
		return doc[Inspection](ctx, t.db, notFound(t.kind, name), `SELECT coalesce(offer, '{}') FROM registry WHERE kind = ? AND name = ?`, t.kind, name)
	})
}

// TryCall calls a tool once, on a connection of its own.
func (t *Targets) TryCall(ctx context.Context, actor Actor, target string, call Call) (CallResult, error) {
	return t.try(ctx, actor, target, call, func(ctx context.Context, server wire.Server) CallResult {
		endpoint, err := wire.NewEndpoint(server)
		if err != nil {
			return CallResult{Failure: result.AsFailure(err, result.KindConfig)}
		}
		defer endpoint.Close()
		outcome, _ := call.send(ctx, endpoint.NewClient(wire.Options{}))
		return outcome
	})
}

// try checks a call, and has talk make it.
func (t *Targets) try(ctx context.Context, actor Actor, target string, call Call, talk func(context.Context, wire.Server) CallResult) (CallResult, error) {
	action := &auditedAction{actor: actor, least: Editor, name: "target.call", object: target, detail: call.Tool}
	if err := t.audit.Allow(ctx, actor, action.least, action.name, target); err != nil {
		return CallResult{}, err
	}
	if call.Tool == "" {
		return CallResult{}, invalid("tool", "name the tool to call")
	}
	if len(call.Arguments) > 0 && (!json.Valid(call.Arguments) || !gjson.ParseBytes(call.Arguments).IsObject()) {
		return CallResult{}, invalid("arguments", "the arguments must be a JSON object")
	}
	return probe(ctx, t, action, talk)
}

// send also reports whether the server answered, even if with an error.
func (c Call) send(ctx context.Context, client *wire.Client) (outcome CallResult, answered bool) {
	oneLine := gjson.GetBytes(c.Arguments, "@ugly").Raw
	reply, err := client.CallTool(ctx, &wire.Observer{}, wire.ToolCall{Name: c.Tool, Arguments: []byte(oneLine)})
	outcome = CallResult{Result: reply.Result, Text: reply.Text(), Failure: reply.Error, DurationMs: result.Ms(reply.Duration)}
	if err != nil {
		outcome.Failure = result.AsFailure(err, result.KindProtocol)
	}
	return outcome, err == nil
}
