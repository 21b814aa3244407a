package elicit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

// mostReadings bounds the ways of going on that an ambiguous plan keeps open.
const mostReadings = 64

// Question is an elicitation.
type Question wire.Question

// Mode is "form" or "url".
func (q Question) Mode() string { return cmp.Or(jsonrpc.String(jsonrpc.Get(q.Params, "mode")), "form") }

func (q Question) form() form { return jsonrpc.Get(q.Params, "requestedSchema") }

func (q Question) String() string {
	text := fmt.Sprintf("%q", result.Shorten(jsonrpc.String(jsonrpc.Get(q.Params, "message")), 300))
	if q.Key != "" {
		text += fmt.Sprintf(" (key %q)", result.Shorten(q.Key, 100))
	}
	return text
}

// Answer is the result of an elicitation.
type Answer struct {
	Action  string          `json:"action"`
	Content json.RawMessage `json:"content,omitempty"`
}

// Decide gives the plan that a Function returns for a question.
type Decide func(function *Plan) (*Plan, error)

// Answer answers a question, and gives the plan that is left.
func (p *Plan) Answer(q Question, decide Decide) (Answer, *Plan, error) {
	if err := q.check(); err != nil {
		return Answer{}, p, err
	}
	moves := p.moves()
	if len(moves) == 0 {
		return Answer{}, p, result.Failf(result.KindAssertion, "the server asked %s, but the elicit plan has no answer left", q).
			WithHint("to answer several questions, use elicit.sequence(...)")
	}
	var fitting []fit
	var misfits []string
	for _, m := range moves {
		if f, err := m.fit(q); err == nil {
			fitting = append(fitting, f)
		} else if misfit := fmt.Sprintf("%s: %v", m.answer, err); !slices.Contains(misfits, misfit) {
			misfits = append(misfits, misfit)
		}
	}
	if len(fitting) == 0 {
		return Answer{}, p, result.Failf(result.KindAssertion, "the server asked %s, and the elicit plan does not fit: %s", q, strings.Join(misfits, "; "))
	}
	best := slices.MaxFunc(fitting, func(a, b fit) int { return cmp.Compare(a.closeness, b.closeness) })
	// Any move that would have answered the same may be the one that the plan meant.
	var readings []*Plan
	for _, f := range fitting {
		if f.closeness == best.closeness && f.answer.Function == best.answer.Function && len(readings) < mostReadings &&
			f.given.Action == best.given.Action && bytes.Equal(f.given.Content, best.given.Content) {
			readings = append(readings, f.rest)
		}
	}
	if best.answer.Kind != Function {
		return best.given, combine(OneOf, readings), nil
	}
	decided, err := decide(best.answer)
	if err != nil {
		return Answer{}, p, err
	}
	given, left, err := decided.Answer(q, decide)
	if err == nil && !left.Satisfied() {
		return Answer{}, p, result.Failf(result.KindScript, "%s returned %s, but a function gives one answer to each question", best.answer, decided)
	}
	return given, combine(OneOf, readings), err
}

// check fails a question that cannot be understood.
func (q Question) check() error {
	var lack string
	switch mode := q.Mode(); {
	case !jsonrpc.IsString(jsonrpc.Get(q.Params, "message")):
		lack = "message"
	case mode == "form" && !jsonrpc.IsObject(q.form()):
		lack = "requestedSchema"
	case mode == "url" && !jsonrpc.IsString(jsonrpc.Get(q.Params, "url")):
		lack = "url"
	case mode != "form" && mode != "url":
		lack = "known mode"
	default:
		return nil
	}
	return result.Failf(result.KindProtocol, "the server's elicitation has no %s: %s", lack, result.Shorten(q.Params, 300))
}

// fit is a move that can answer a question.
type fit struct {
	move
	given Answer
	// closeness is higher the more surely the move was meant for the question.
	closeness int
}

func (m move) fit(q Question) (f fit, err error) {
	f, plan := fit{move: m}, m.answer
	switch {
	case plan.Key == "":
	case plan.Key == q.Key:
		f.closeness = 3
	case slices.Contains(q.form().fields(), plan.Key):
		f.closeness = 2
	case q.Key != "":
		return f, errors.New("it is for another key")
	case plan.Kind == Accept || plan.Kind == URL:
		f.closeness = 1 // There is no key to go by, but these fit fewer questions than a refusal does.
	default:
		f.closeness = -1
	}
	switch isURL := q.Mode() == "url"; {
	case plan.Kind == Accept && isURL:
		err = errors.New("the question is a URL to visit, which elicit.url() answers")
	case plan.Kind == URL && !isURL:
		err = errors.New("the question is a form, which elicit.accept(values) answers")
	case plan.Kind == Accept:
		f.given.Action = string(Accept)
		f.given.Content, err = q.form().fill(plan.Values, !plan.Unchecked)
	case plan.Kind == URL:
		f.given.Action = string(Accept)
	default:
		f.given.Action = string(plan.Kind)
	}
	return f, err
}
