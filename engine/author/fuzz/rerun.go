package fuzz

import (
	"context"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
)

// The scripts that a run writes call the functions of this file, so that they judge an answer exactly as the run did.

// Worked reports whether a reply is a success, and does not say in its text that the call failed.
func Worked(reply wire.Reply) bool { return newAnswer(reply, nil).worked() }

// Shown returns all the text and all the values of a reply, or "" if the call did not work.
func Shown(reply wire.Reply) string { return newAnswer(reply, nil).shown() }

// State lists what a reply says is stored, in a fixed order and without clocks or bookkeeping.
// about, unless "", keeps only the items that hold it. ignored lists further shapes to leave out.
func State(reply wire.Reply, about string, ignored []string) (lines []string) {
	for _, f := range newAnswer(reply, nil).state(about, ignored) {
		lines = append(lines, f.String())
	}
	return lines
}

// Values lists the values at a shape in a reply, such as "notes[].id". about, unless "", keeps only those of the items that hold it.
func Values(reply wire.Reply, shape, about string) (values []gjson.Result) {
	for _, leaf := range newAnswer(reply, nil).pick(shape, about) {
		values = append(values, leaf.Value)
	}
	return values
}

// Check calls a tool, and returns a failure if that shows a fault of one kind.
// For Paging, expected lists texts that the pages must hold.
func (s *Session) Check(ctx context.Context, kind Kind, name string, args []byte, expected []string) error {
	listed, err := s.Client.Tool(ctx, s.Observer, name)
	if err != nil {
		return err
	}
	t := newTool(listed.Raw)
	t.assignRoles(t.nouns)
	var b *violation
	switch a := s.call(ctx, t, args); {
	case a.abandoned && ctx.Err() != nil:
		return result.Stopped(ctx)
	case kind == Paging && pagerOf(t) == nil:
		return result.Failf(result.KindScript, "%s has no argument for a cursor, an offset or a page", name)
	case (kind == Paging || kind == Cancel) && !a.worked():
		return result.Failf(result.KindToolError, "%s", a.refusal)
	case kind == Paging:
		b = pagerOf(t).check(ctx, s, args, expected)
	case kind == Cancel:
		s.fitTimeout(0)
		b = s.cancelMany(ctx, ctx, t, args)
	case !isAnswerKind(kind):
		return result.Failf(result.KindScript, "one call cannot show a fault of the kind %q", kind)
	default:
		if b = checkAnswer(kind, a); b == nil && a.failure != nil {
			return a.failure
		}
	}
	if b == nil {
		return nil
	}
	return &result.Failure{Kind: result.KindAssertion, Message: name + " " + b.problem, Got: b.evidence, Hint: hints[kind], Stderr: b.stderr}
}

func isAnswerKind(kind Kind) bool {
	for _, c := range answerChecks {
		if c.kind == kind {
			return true
		}
	}
	return false
}
