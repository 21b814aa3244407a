package load

import (
	"context"
	"testing"

	"mcpe2e/engine/result"
)

// idleUser records what a short script would, and takes no time.
type idleUser struct{}

func (idleUser) Close() {}

func (idleUser) Iterate(it *Iteration) *result.Failure {
	it.Step("one")
	it.Call(Call{Tool: "echo", Took: ms})
	return nil
}

func idleLoad(tb testing.TB, plan Plan) {
	plan, err := withGroup(plan).Resolve(Limits{})
	if err != nil {
		tb.Fatal(err)
	}
	o := Run(tb.Context(), plan, Hooks{NewUser: func(context.Context, int) User { return idleUser{} }})
	if o.Report.Count != plan.Iterations {
		tb.Fatalf("got %d calls, want %d", o.Report.Count, plan.Iterations)
	}
}

func TestIterationsDoNotAllocate(t *testing.T) {
	const iterations = 100_000
	for _, plan := range []Plan{{VUs: 8, Iterations: iterations}, {VUs: 8, Iterations: iterations, Rate: MostRate}} {
		// What a load allocates once, and once an interval, is far below this.
		if each := testing.AllocsPerRun(1, func() { idleLoad(t, plan) }) / iterations; each > 0.1 {
			t.Errorf("at rate %v: %v allocations an iteration, want none", plan.Rate, each)
		}
	}
}

func BenchmarkIteration(b *testing.B) {
	b.ReportAllocs()
	idleLoad(b, Plan{VUs: 64, Iterations: int64(b.N)})
}
