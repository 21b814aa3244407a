package mcp

import (
	"context"
	"slices"
	"sync"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/elicit"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
)

// Dialogue answers what servers ask during one call, or during all the calls of an agent's turn.
// The scope's thread must wait while those run: the script's functions are called one at a time, unfrozen.
type Dialogue struct {
	caller *caller
	// planned is set where the dialogue has a plan of its own, rather than those of its connections.
	planned bool

	mu sync.Mutex
	// left is what remains of that plan.
	left     *elicit.Plan
	answered []elicitation
}

type elicitation struct {
	elicit.Question
	elicit.Answer
}

// NewDialogue takes a nil plan to mean that of each connection, if it has one.
func NewDialogue(s *runner.Scope, plan *elicit.Plan) *Dialogue {
	return &Dialogue{caller: &caller{*s}, planned: plan != nil, left: plan}
}

// Context gives the context for one call, read or prompt on a connection. It is safe for concurrent use.
func (d *Dialogue) Context(ctx context.Context, connection *servers.Connection) context.Context {
	answers, standing := &wire.Answers{Exclusive: d.planned}, connection.Standing
	switch {
	case d.planned:
		answers.Elicit = d.following(&d.left)
	case standing != nil && standing.Plan != nil:
		standing.Worked.Store(true)
		answer := d.following(new(standing.Plan))
		answers.Elicit = func(ctx context.Context, question wire.Question) ([]byte, error) {
			standing.Asked.Store(true)
			return answer(ctx, question)
		}
	}
	if standing != nil && standing.Sampling != nil {
		answers.Sample = func(ctx context.Context, question wire.Question) ([]byte, error) {
			d.mu.Lock()
			defer d.mu.Unlock()
			return sample(ctx, d.caller, standing.Sampling, question.Params)
		}
	}
	return wire.WithAnswers(ctx, answers)
}

// following answers by a plan, and keeps what is left of that in its place.
func (d *Dialogue) following(plan **elicit.Plan) wire.Answerer {
	return func(ctx context.Context, asked wire.Question) (_ []byte, err error) {
		d.mu.Lock()
		defer d.mu.Unlock()
		e := elicitation{Question: elicit.Question(asked)}
		e.Answer, *plan, err = (*plan).Answer(e.Question, func(part *elicit.Plan) (*elicit.Plan, error) {
			question, err := e.value()
			if err != nil {
				return nil, err
			}
			function := part.Function.(*starlark.Function)
			returned, err := d.caller.Call(ctx, function, question)
			if err != nil {
				return nil, err
			}
			return decidedPlan(function, returned)
		})
		if err != nil {
			return nil, err
		}
		d.answered = append(d.answered, e)
		return encode(e.Answer), nil
	}
}

// Finish fails where a part of the dialogue's own plan is left unused.
func (d *Dialogue) Finish() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.planned || d.left.Satisfied() {
		return nil
	}
	how := "asked nothing"
	if len(d.answered) > 0 {
		how = "asked nothing after " + d.answered[len(d.answered)-1].String()
	}
	return result.Failf(result.KindAssertion, "the server %s, but the elicit plan still expects %s", how, d.left).
		WithHint("if the server does not always ask, wrap the plan in elicit.optional(plan)")
}

// Elicitations lists the questions so far with their answers, as dicts. The dialogue may be nil.
func (d *Dialogue) Elicitations() (starlark.Value, error) {
	var values []starlark.Value
	if d != nil {
		d.mu.Lock()
		answered := slices.Clone(d.answered)
		d.mu.Unlock()
		for _, e := range answered {
			value, err := e.value()
			if err != nil {
				return nil, err
			}
			values = append(values, value)
		}
	}
	return starlark.NewList(values), nil
}

// value gives the question's params with its mode and key and, once there is one, the answer.
func (e elicitation) value() (starlark.Value, error) {
	params, err := api.FromJSON(e.Params)
	if err != nil {
		return nil, err
	}
	added := starlark.StringDict{"mode": starlark.String(e.Mode()), "key": starlark.None}
	if e.Key != "" {
		added["key"] = starlark.String(e.Key)
	}
	if e.Action != "" {
		added["action"] = starlark.String(e.Action)
		if added["content"], err = api.FromJSON(e.Content); err != nil {
			return nil, err
		}
	}
	return params.(*starlark.Dict).Union(api.Dict(added)), nil
}
