// Package elicit matches a server's questions to a test's plan of answers.
package elicit

import (
	"slices"
	"strconv"
	"strings"
)

// Kind says what a plan is. Its text is the name of the builtin that makes one.
type Kind string

// The answers, and the ways to combine plans.
const (
	Accept  Kind = "accept"
	Decline Kind = "decline"
	Cancel  Kind = "cancel"
	URL     Kind = "url"
	// Function answers one question or more, each with what a function of the script returns.
	Function Kind = "function"

	Sequence Kind = "sequence"
	OneOf    Kind = "one_of"
	RoundOf  Kind = "round_of"
	Optional Kind = "optional"
)

// Callable is a function of the script. This package only names and compares it.
type Callable interface{ Name() string }

// Plan says which questions a test expects, and how it answers them. It does not change.
type Plan struct {
	Kind Kind
	// Key, if not empty, is the server's key for the question, or the name of a field of its form.
	Key string
	// Values is the JSON object that Accept fills a form with. Unchecked sends it even if it does not fit.
	Values    []byte
	Unchecked bool
	Function  Callable
	Parts     []*Plan
}

// String spells the plan as a script would, without its values.
func (p *Plan) String() string {
	if p.Kind == Function {
		return p.Function.Name()
	}
	var inner []string
	for _, part := range p.Parts {
		inner = append(inner, part.String())
	}
	if p.Key != "" {
		inner = append(inner, "key = "+strconv.Quote(p.Key))
	}
	return string(p.Kind) + "(" + strings.Join(inner, ", ") + ")"
}

// Functions returns the script's functions that the plan holds. The plan may be nil.
func (p *Plan) Functions() (functions []Callable) {
	switch {
	case p == nil:
		return nil
	case p.Kind == Function:
		return []Callable{p.Function}
	}
	for _, part := range p.Parts {
		functions = append(functions, part.Functions()...)
	}
	return functions
}

// Satisfied reports whether the plan may be left with no further question.
func (p *Plan) Satisfied() bool {
	switch p.Kind {
	case Optional:
		return true
	case OneOf:
		return slices.ContainsFunc(p.Parts, (*Plan).Satisfied)
	case Sequence, RoundOf:
		return !slices.ContainsFunc(p.Parts, func(part *Plan) bool { return !part.Satisfied() })
	default:
		return false
	}
}

// move is an answer that may come next, and the plan that is left after it.
type move struct{ answer, rest *Plan }

var finished = &Plan{Kind: Sequence}

func (p *Plan) moves() (moves []move) {
	switch p.Kind {
	case Function:
		return []move{{p, &Plan{Kind: Optional, Parts: []*Plan{p}}}}
	case Optional, OneOf:
		for _, part := range p.Parts {
			moves = append(moves, part.moves()...)
		}
	case Sequence:
		for i, part := range p.Parts {
			for _, m := range part.moves() {
				moves = append(moves, move{m.answer, combine(Sequence, slices.Concat([]*Plan{m.rest}, p.Parts[i+1:]))})
			}
			if !part.Satisfied() {
				break
			}
		}
	case RoundOf:
		for i, part := range p.Parts {
			for _, m := range part.moves() {
				moves = append(moves, move{m.answer, combine(RoundOf, slices.Concat(p.Parts[:i], []*Plan{m.rest}, p.Parts[i+1:]))})
			}
		}
	default:
		return []move{{p, finished}}
	}
	return moves
}

func combine(kind Kind, parts []*Plan) *Plan {
	if kind != OneOf {
		parts = slices.DeleteFunc(parts, func(part *Plan) bool { return part == finished })
	}
	switch len(parts) {
	case 0:
		return finished
	case 1:
		return parts[0]
	}
	return &Plan{Kind: kind, Parts: parts}
}
