package fuzz

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"mcpe2e/engine/mcp/wire"
)

// One cancellation proves little: servers that fail do so when many arrive while calls are finishing.
const (
	cancelledAtOnce = 20
	cancelRounds    = 30
)

const limitedNote = "cancellations were not checked, since that takes bursts of calls and the server limits their rate"

// probeCancelling cancels many calls of the most harmless tool that works.
func (f *fuzzer) probeCancelling() {
	candidates := filter(f.templates, func(r *template) bool { return r.works && r.tool.effect == reads && r.tool.successes > 0 })
	if len(candidates) == 0 || f.over() {
		return
	}
	if f.owner.limited.Load() {
		f.note(limitedNote)
		return
	}
	r := slices.MinFunc(candidates, func(a, b *template) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(min(a.tool.costly, 1), min(b.tool.costly, 1)))
	})
	t := f.newTrial()
	if s := t.make(r, created{}); s != nil {
		f.checked[Cancel] = true
		t.assert(testCase{property: survivesCancelling{s.id}, keepSteps: true})
	}
	if f.finish(t); f.owner.limited.Load() {
		f.checked[Cancel] = false
		f.note(limitedNote)
	}
}

// survivesCancelling requires that the server still answers after the call of a step has been cancelled many times.
type survivesCancelling struct{ step int }

func (c survivesCancelling) violation(t *trial) *violation {
	f, a := t.f, t.answers[c.step]
	if !a.worked() {
		return nil
	}
	b := f.owner.cancelMany(f.ctx, f.parent, a.tool, a.args)
	if b != nil {
		f.restartOrStop(f.owner)
	}
	return b
}

func (c survivesCancelling) write(w *writer) { w.check(c.step, Cancel) }

// cancelMany runs rounds until ctx ends, or the server says that there are too many calls.
// After each it checks that the server answers, for as long as pingCtx allows.
func (s *Session) cancelMany(ctx, pingCtx context.Context, t *tool, args []byte) *violation {
	took := time.Duration(0)
	for round := 0; round < cancelRounds && ctx.Err() == nil; round++ {
		// Most rounds cancel on the first answer. The others do so earlier, for a server that answers them all together.
		wait := time.Hour
		if round%3 == 2 {
			wait = took / 2
		}
		took = s.cancelRound(ctx, t, args, wait)
		if s.limited.Load() {
			return nil
		}
		if failure := s.ping(pingCtx); failure != nil {
			return &violation{
				kind: Cancel, tool: t.name, problem: "makes the server stop answering when many of its calls are cancelled",
				evidence: failure.Message, stderr: failure.Stderr,
			}
		}
	}
	return nil
}

// cancelRound sends calls at once, and cancels them all on the first answer or after wait. It returns how long that took.
func (s *Session) cancelRound(ctx context.Context, t *tool, args []byte, wait time.Duration) time.Duration {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	start := time.Now()
	var calls sync.WaitGroup
	for range cancelledAtOnce {
		calls.Go(func() {
			if newAnswer(s.Client.CallTool(ctx, s.Observer, wire.ToolCall{Name: t.name, Arguments: args, Timeout: s.timeout, SkipOutputSchema: true})).throttled() {
				s.limited.Store(true)
			}
			cancel()
		})
	}
	calls.Wait()
	return time.Since(start)
}
