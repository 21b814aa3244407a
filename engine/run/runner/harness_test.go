package runner_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"go.starlark.net/starlark"
	"golang.org/x/tools/txtar"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/system/host"
)

// harness runs scripts in this process. Its language has only the few builtins that the runner itself needs,
// so these tests also show that the runner works without servers, loads or agents.
type harness struct {
	runner.Options
	// builtins are added to the language.
	builtins map[string]builtin

	mu    sync.Mutex
	notes []string
}

type builtin func(s *runner.Scope, args starlark.Tuple) (starlark.Value, error)

// run writes the files of a txtar archive to a new folder, and runs them in their order.
func (h *harness) run(ctx context.Context, t *testing.T, archive string) *result.Run {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, file := range txtar.Parse([]byte(archive)).Files {
		if err := os.WriteFile(file.Name, file.Data, 0o600); err != nil {
			t.Fatal(err)
		}
		h.Header.Files = append(h.Header.Files, file.Name)
	}
	h.Policy, h.Masker = host.AllowAll, new(result.Masker)
	h.Language = runner.Language{Predeclared: h.declare(), Source: func(_ string, content []byte) ([]byte, error) { return content, nil }}
	run, err := runner.New(h.Options)
	if err != nil {
		t.Fatal(err)
	}
	return run.Execute(ctx)
}

func (h *harness) declare() starlark.StringDict {
	names := starlark.StringDict{"test": starlark.NewBuiltin("test", register)}
	add := func(name string, fn builtin) {
		names[name] = starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
			value, err := fn(runner.ScopeOf(thread), args)
			if value == nil {
				value = starlark.None
			}
			return value, err
		})
	}
	// note records its argument, and returns how often that has been recorded.
	add("note", func(_ *runner.Scope, args starlark.Tuple) (starlark.Value, error) {
		text, _ := starlark.AsString(args[0])
		h.mu.Lock()
		defer h.mu.Unlock()
		h.notes = append(h.notes, text)
		return starlark.MakeInt(len(slices.DeleteFunc(slices.Clone(h.notes), func(other string) bool { return other != text }))), nil
	})
	add("check", func(s *runner.Scope, args starlark.Tuple) (starlark.Value, error) {
		if s.Check(); !args[0].Truth() {
			return nil, result.Failf(result.KindAssertion, "the check failed")
		}
		return nil, nil
	})
	add("cleanup", func(s *runner.Scope, args starlark.Tuple) (starlark.Value, error) {
		s.Owner.Cleanup(args[0].(starlark.Callable))
		return nil, nil
	})
	add("skip", func(*runner.Scope, starlark.Tuple) (starlark.Value, error) {
		return nil, &runner.Skip{Reason: "not today"}
	})
	add("hang", func(s *runner.Scope, _ starlark.Tuple) (starlark.Value, error) {
		<-s.Ctx.Done()
		return nil, result.Stopped(s.Ctx)
	})
	for name, fn := range h.builtins {
		add(name, fn)
	}
	return names
}

func register(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var (
		fn      *starlark.Function
		options runner.TestOptions
		cases   *starlark.List
		serial  bool
		nanos   int64
	)
	err := starlark.UnpackArgs("test", args, kwargs, "fn", &fn, "cases?", &cases, "retries?", &options.Retries, "trials?", &options.Trials, "serial?", &serial, "timeout_ns?", &nanos)
	if err != nil {
		return nil, err
	}
	if cases != nil {
		options.Cases = slices.Collect(cases.Elements())
	}
	options.Serial, options.Timeout = &serial, time.Duration(nanos)
	return starlark.None, runner.ScopeOf(thread).Register(fn, options, int(thread.CallFrame(1).Pos.Line))
}

// verdicts returns "ID STATUS" for each test, in the order of the report.
func verdicts(run *result.Run) (lines []string) {
	for _, test := range run.Tests {
		lines = append(lines, fmt.Sprint(test.ID, " ", test.Status))
	}
	return lines
}

func want(t *testing.T, got []string, wanted ...string) {
	t.Helper()
	if !slices.Equal(got, wanted) {
		t.Errorf("got  %q\nwant %q", got, wanted)
	}
}
