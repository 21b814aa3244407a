package app

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"mcpe2e/engine/history/store"
	"mcpe2e/engine/result"
)

func runOf(id, suite, target string, at time.Time, status result.Status, tests int) *result.Run {
	run := &result.Run{Format: result.Format, Header: result.Header{ID: id, Suite: suite, Target: target, StartedAt: at}}
	for i := range tests {
		run.Tests = append(run.Tests, &result.Test{ID: fmt.Sprint("a_test.star::test_", i), File: "a_test.star", Outcome: result.Outcome{Status: status}})
	}
	run.Judge()
	run.Status, run.Servers = status, []result.Server{{Name: target}}
	return run
}

func forgetRuns(a *App) {
	must(a.history.DB.Exec(`DELETE FROM runs`))
	clear(a.Readiness.ledger.runs)
}

func TestReadinessIsNeverFalselyReady(t *testing.T) {
	a := openForTest(t)
	// A history is oldest first, and each run is its suite, its status, and a tag if it was filtered.
	for history, want := range map[string]Answer{
		"":                                    Unknown,
		"a passed":                            Ready,
		"a failed, a passed":                  Ready,
		"a passed, b failed":                  NotReady,
		"a passed, a error":                   Unknown,
		"a passed, a interrupted":             Unknown,
		"a interrupted, b failed":             NotReady,
		"a passed x":                          Unknown,
		"a failed, a passed x":                NotReady,
		"a passed, a failed x":                NotReady,
		"a passed, a error x":                 Unknown,
		"a passed, a failed x, a error x":     NotReady,
		"a passed, a failed x, a passed y":    NotReady,
		"a passed, a failed x, a passed x":    Ready,
		"a failed x, a passed":                Ready,
		"a passed, b passed x":                Unknown,
		"a passed, a failed x, a interrupted": NotReady,
		"a failed, a error":                   NotReady,
		"a failed, a interrupted, a passed":   Ready,
		"a error, a passed":                   Ready,
	} {
		forgetRuns(a)
		for i, text := range strings.FieldsFunc(history, func(r rune) bool { return r == ',' }) {
			words := strings.Fields(text)
			run := runOf(newID(), words[0], "shop", now().Add(time.Duration(i+1)*time.Minute), result.Status(words[1]), 1)
			run.Selection.Tags = words[2:]
			must(0, a.history.Save(t.Context(), run))
		}
		if got := must(a.Readiness.List(t.Context(), Operator))[0]; got.Answer != want {
			t.Errorf("%s: got %s (%s), want %s", history, got.Answer, got.Reason, want)
		}
	}
	for reason, spoil := range map[string]func(*result.Run){
		"since the target's address": func(run *result.Run) { run.StartedAt = now().Add(-time.Hour) },
		"without reaching":           func(run *result.Run) { run.Servers = nil },
		"only by its gate":           func(run *result.Run) { run.Summary.Count(result.Failed) },
	} {
		forgetRuns(a)
		run := runOf(newID(), "a", "shop", now(), result.Passed, 1)
		spoil(run)
		must(0, a.history.Save(t.Context(), run))
		if got := must(a.Readiness.List(t.Context(), Operator))[0]; got.Answer != Unknown || !strings.Contains(got.Reason, reason) {
			t.Errorf("got %s (%s), want unknown (%s)", got.Answer, got.Reason, reason)
		}
	}
}

// BenchmarkTenThousandRuns times what pages read: 10,000 runs of 20 tests, of 10 suites on 10 targets, each with its job and audit entry.
func BenchmarkTenThousandRuns(b *testing.B) {
	a, ctx := openForTest(b), b.Context()
	for i := range 10 {
		must(a.Targets.Save(ctx, Operator, Target{Name: fmt.Sprint("t", i), Connection: Connection{Address: Address{Demo: true}}}))
	}
	tx := must(a.db.Begin())
	for i := range 10_000 {
		run := runOf(fmt.Sprint("run", i), fmt.Sprint("s", i%10), fmt.Sprint("t", i/10%10), now().Add(time.Duration(i)*time.Second), result.Passed, 20)
		must(0, a.history.Save(ctx, run))
		must(0, putJob(ctx, tx, Job{ID: run.ID, State: Ended, Request: RunRequest{Suite: run.Suite, Target: run.Target}}))
		must(0, record(ctx, tx, &auditedAction{actor: Operator, name: "run.start", object: run.ID}, Done))
	}
	must(0, tx.Commit())
	for name, read := range map[string]func(){
		"readiness":    func() { must(a.Readiness.List(ctx, Operator)) },
		"first runs":   func() { must(a.Runs.List(ctx, Operator, RunFilter{})) },
		"last runs":    func() { must(a.Runs.List(ctx, Operator, RunFilter{Page: Page{Offset: 9950}})) },
		"rare runs":    func() { must(a.Runs.List(ctx, Operator, RunFilter{Suite: "s1", Label: "none", Status: result.Passed})) },
		"queue":        func() { must(a.Queue.List(ctx, Operator)) },
		"run":          func() { must(a.Runs.Get(ctx, Operator, "run5000")) },
		"comparison":   func() { must(a.Runs.Compare(ctx, Operator, "run5000", "")) },
		"audit search": func() { must(a.Audit.Search(ctx, Operator, AuditFilter{Text: "nowhere"})) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				read()
			}
		})
	}
}

func TestAFilteredPassOfAnOldVersionHidesNoFailure(t *testing.T) {
	a, ctx := openForTest(t), t.Context()
	must(a.Suites.Save(ctx, Operator, SuiteInput{Name: "smoke", Base: 1, Files: passing}))
	for i, step := range []struct {
		version int
		tags    []string
		status  result.Status
		want    Answer
	}{{2, nil, result.Passed, Ready}, {2, []string{"x"}, result.Failed, NotReady}, {1, []string{"x"}, result.Passed, NotReady}, {2, []string{"x"}, result.Passed, Ready}} {
		run := runOf(newID(), "smoke", "shop", now().Add(time.Duration(i+1)*time.Minute), step.status, 1)
		run.Selection.Tags = step.tags
		must(0, a.history.Save(ctx, run))
		must(0, putJob(ctx, a.db, Job{ID: run.ID, State: Ended, Request: RunRequest{Suite: "smoke", Version: step.version}}))
		if got := must(a.Readiness.List(ctx, Operator))[0]; got.Answer != step.want {
			t.Errorf("after run %d: got %s (%s), want %s", i, got.Answer, got.Reason, step.want)
		}
	}
}

func TestPruningForgetsNoFailingSuite(t *testing.T) {
	a, ctx := openForTest(t), t.Context()
	must(0, a.history.Save(ctx, runOf("failing", "a", "shop", now().Add(time.Minute), result.Failed, 1)))
	must(0, a.history.Save(ctx, runOf("older", "b", "shop", now().Add(2*time.Minute), result.Passed, 1)))
	must(0, a.history.Save(ctx, runOf("newer", "b", "shop", now().Add(3*time.Minute), result.Passed, 1)))
	if expired := must(a.history.Expired(ctx, store.Retention{Newest: 1})); !slices.Equal(expired, []string{"older"}) {
		t.Errorf("it would remove %q", expired)
	}
}
