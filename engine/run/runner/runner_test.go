package runner_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
)

func TestTheReportKeepsTheOrderOfTheFilesWhicheverTestEndsFirst(t *testing.T) {
	last := make(chan struct{})
	h := harness{Options: runner.Options{Jobs: 4}, builtins: map[string]builtin{
		"wait":    func(*runner.Scope, starlark.Tuple) (starlark.Value, error) { <-last; return nil, nil },
		"release": func(*runner.Scope, starlark.Tuple) (starlark.Value, error) { close(last); return nil, nil },
	}}
	run := h.run(t.Context(), t, `
-- b_test.star --
def test_z(): wait(); check(True)
def each(row): check(row["key"] == "x")
test(each, cases = [{"key": "y"}, {"key": "x"}])
-- a_test.star --
def test_skipped(): skip()
def test_last(): check(True); release()
`)
	want(t, verdicts(run), "b_test.star::test_z passed", "b_test.star::each[y] failed", "b_test.star::each[x] passed",
		"a_test.star::test_skipped skipped", "a_test.star::test_last passed")
}

func TestCleanupsRunLastFirstAfterAFailureAndATimeout(t *testing.T) {
	var h harness
	run := h.run(t.Context(), t, `
-- a_test.star --
cleanup(lambda: note("file"))
def test_fails():
    cleanup(lambda: note("first"))
    cleanup(lambda: note("second"))
    check(False)
def hangs():
    hang()
test(hangs, timeout_ns = 1000000)
def test_cleanup_fails():
    cleanup(lambda: check(False))
    check(True)
`)
	want(t, h.notes, "second", "first", "file")
	want(t, []string{string(run.Tests[1].Error.Kind), run.Tests[2].Error.Message}, "timeout", "clean-up failed: the check failed")
}

func TestRetriesAndTrials(t *testing.T) {
	var h harness
	run := h.run(t.Context(), t, `
-- a_test.star --
def flaky(): check(note("flaky") == 2)
test(flaky, retries = 3)
def fails_then_skips():
    check(note("skips") > 1)
    skip()
test(fails_then_skips, retries = 1)
def once_in_three(): check(note("trial") != 2)
test(once_in_three, trials = 3)
`)
	want(t, verdicts(run), "a_test.star::flaky passed", "a_test.star::fails_then_skips failed", "a_test.star::once_in_three failed")
	want(t, h.notes, "flaky", "flaky", "skips", "skips", "trial", "trial", "trial")
	if !run.Tests[0].Flaky {
		t.Error("a test that passed on a retry is not marked flaky")
	}
}

func TestFailFastSkipsWhatHasNotStarted(t *testing.T) {
	h := harness{Options: runner.Options{FailFast: true}}
	run := h.run(t.Context(), t, "-- a_test.star --\ndef test_a(): check(False)\ndef test_b(): check(True)\n")
	want(t, verdicts(run), "a_test.star::test_a failed", "a_test.star::test_b skipped")
}

func TestAnInterruptedRunCleansUpAndDoesNotPass(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	h := harness{builtins: map[string]builtin{"interrupt": func(*runner.Scope, starlark.Tuple) (starlark.Value, error) { interrupt(); return nil, nil }}}
	run := h.run(ctx, t, `
-- a_test.star --
def test_a():
    cleanup(lambda: note("cleaned"))
    interrupt()
    hang()
def test_b(): check(True)
`)
	want(t, verdicts(run), "a_test.star::test_a error", "a_test.star::test_b skipped")
	want(t, h.notes, "cleaned")
}

func TestAFileThatDoesNotCompileKeepsEveryFileFromRunning(t *testing.T) {
	var h harness
	run := h.run(t.Context(), t, "-- a_test.star --\nnote('ran')\n-- b_test.star --\ndef (\n")
	if want(t, h.notes); run.Status == result.Passed {
		t.Error("the run passed")
	}
}

func TestShardsDivideTheTests(t *testing.T) {
	var all []string
	for index := 1; index <= 3; index++ {
		var h harness
		h.Header.Selection.Shard = result.Shard{Index: index, Count: 3}
		h.run(t.Context(), t, `
-- a_test.star --
def each(row): check(note(row["key"]))
test(each, cases = [{"key": key} for key in "abcdefghijkl".elems()])
`)
		if len(h.notes) == 12 {
			t.Errorf("shard %d ran every test", index)
		}
		all = append(all, h.notes...)
	}
	want(t, slices.Sorted(slices.Values(all)), strings.Split("abcdefghijkl", "")...)
}

func TestTestsRunTogetherUnlessOneMustRunAlone(t *testing.T) {
	var running atomic.Int64
	var meeting sync.WaitGroup
	meeting.Add(3)
	othersRunning := func() starlark.Value { return starlark.MakeInt64(running.Load()) }
	h := harness{Options: runner.Options{Jobs: 3}, builtins: map[string]builtin{
		// meet returns only once three tests are inside it.
		"meet": func(*runner.Scope, starlark.Tuple) (starlark.Value, error) {
			running.Add(1)
			defer running.Add(-1)
			meeting.Done()
			meeting.Wait()
			return nil, nil
		},
		"running": func(*runner.Scope, starlark.Tuple) (starlark.Value, error) { return othersRunning(), nil },
		"running_when_alone": func(s *runner.Scope, _ starlark.Tuple) (count starlark.Value, _ error) {
			s.Test().Alone(func() { count = othersRunning() })
			return count, nil
		},
	}}
	run := h.run(t.Context(), t, `
-- a_test.star --
def test_a(): meet(); check(running_when_alone() == 0)
def test_b(): meet(); check(running_when_alone() == 0)
def test_c(): meet(); check(True)
def serial(): check(running() == 0)
test(serial, serial = True)
`)
	if run.Summary.Passed != 4 {
		t.Errorf("got %q", verdicts(run))
	}
}

type model string

func (m model) Label() string { return string(m) }

// twoModels is an extension that runs every test on two models.
type twoModels struct{ seen []string }

func (*twoModels) Evaluates(*starlark.Function) []result.EvaluationKind { return nil }

func (*twoModels) Plan(*starlark.Function, runner.TestOptions) ([]runner.Model, int) {
	return []runner.Model{model("good"), model("bad")}, 0
}

func TestAnExtensionPlansTestsKeepsItsStateAndHasASayInTheVerdict(t *testing.T) {
	extension := new(twoModels)
	h := harness{Options: runner.Options{Extensions: []any{extension}}, builtins: map[string]builtin{
		"ask": func(s *runner.Scope, _ starlark.Tuple) (starlark.Value, error) {
			_, own := s.Test().Models()
			state := runner.Value[twoModels](&s.Run.Values)
			state.seen = append(state.seen, own.Label())
			s.Test().BeforeVerdict(func(*result.Failure) error {
				if own == model("bad") {
					return errors.New("no")
				}
				return nil
			})
			asked := runner.Value[int](s.Test().Values())
			*asked++
			return starlark.MakeInt(*asked), nil
		},
	}}
	run := h.run(t.Context(), t, "-- a_test.star --\ndef test_a(): check(ask() == 1)\n")
	want(t, verdicts(run), "a_test.star::test_a~good passed", "a_test.star::test_a~bad error")
	want(t, extension.seen, "good", "bad")
}

func (*twoModels) Variants(*starlark.Function, runner.TestOptions) []runner.Variant { return nil }
