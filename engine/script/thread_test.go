package script

import (
	"context"
	"runtime"
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/script/jsonvalue"
)

func call(thread *Thread, fn starlark.Value, args ...starlark.Value) (starlark.Value, error) {
	return thread.Call(fn.(starlark.Callable), args, nil)
}

func TestAnEndedContextStopsALoop(t *testing.T) {
	c, globals := mustRun(t, "def spin():\n    print()\n    while True:\n        pass\n")
	cause := result.Failf(result.KindTimeout, "the test took too long")
	ctx, stop := context.WithCancelCause(t.Context())
	defer stop(nil)
	var thread *Thread
	thread = NewThread(ctx, nil, func(string) {
		check := thread.thread.OnMaxSteps
		thread.thread.OnMaxSteps = func(inner *starlark.Thread) { stop(cause); check(inner) } // Once it is in the loop.
	})
	defer thread.Close()

	_, err := call(thread, globals["spin"])
	if got := c.Explain(err); got.Kind != cause.Kind || got.Message != cause.Message || got.Line != 3 {
		t.Errorf("got %+v, want the cause at line 3", got)
	}
	if _, err := call(thread, starlark.Universe["list"]); err == nil || c.Explain(err).Kind != cause.Kind {
		t.Errorf("a later call gave %v", err)
	}
}

func TestABuiltinsContextErrorBecomesTheCause(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	c := newCompiler(files{"f": "x = 1\nwait()"})
	c.Predeclared["wait"] = builtin("wait", func(*starlark.Thread, starlark.Tuple) (starlark.Value, error) {
		stop()
		return nil, ctx.Err()
	})
	thread := NewThread(ctx, nil, nil)
	defer thread.Close()
	globals, err := mustCompile(t, c, "f").Exec(thread)
	if got := c.Explain(err); got.Kind != result.KindCancelled || got.Line != 2 || !globals.Has("x") {
		t.Errorf("got %+v and %v", got, globals)
	}
}

func TestDepthLimit(t *testing.T) {
	c, globals := mustRun(t, "def down(n):\n    return down(n - 1) if n > 1 else 0\ndef through(again):\n    again(through)\n")
	thread := newThread(t)
	var reenter *starlark.Builtin
	reenter = builtin("again", func(_ *starlark.Thread, args starlark.Tuple) (starlark.Value, error) {
		return call(thread, args[0], reenter)
	})
	for _, tooDeep := range [][2]starlark.Value{
		{globals["down"], starlark.MakeInt(maxFrames + 1)},
		{globals["through"], reenter},
	} {
		_, err := call(thread, tooDeep[0], tooDeep[1])
		if got := c.Explain(err); got == nil || got.Message != errTooManyFrames.Message || got.Line == 0 || len(got.Stack) > mostFrames {
			t.Errorf("%s: got %+v", tooDeep[0], got)
		}
		if _, err := call(thread, globals["down"], starlark.MakeInt(maxFrames)); err != nil {
			t.Errorf("after %s, a call at the limit: %v", tooDeep[0], err)
		}
	}
}

func TestAPanicEndsOnlyItsCall(t *testing.T) {
	c, globals := mustRun(t, "def f(bad):\n    return crash() if bad else 1\n")
	thread := newThread(t)
	_, err := call(thread, globals["f"], starlark.True)
	if got := c.Explain(err); got.Kind != result.KindScript || got.Message != "internal error: boom" || got.Line != 1 {
		t.Errorf("got %+v", got)
	}
	if _, err := call(thread, globals["f"], starlark.False); err != nil {
		t.Error(err)
	}
}

func TestHeapLimit(t *testing.T) {
	c, globals := mustRun(t, `
def hoard():
    xs = []
    for _ in range(500000):  # As good as endless, but safe should the limit fail.
        xs.append("x" * 1000)
def churn():
    for _ in range(100000):
        x = "x" * 1000
`)
	runtime.GC()
	defer func(limit uint64) { heapLimit = limit }(heapLimit)
	heapLimit = sampleHeap() + 16<<20

	thread := newThread(t)
	_, err := call(thread, globals["hoard"])
	if got := c.Explain(err); got == nil || got.Kind != result.KindScript || !strings.Contains(got.Message, "MB of memory") || got.Line < 4 {
		t.Fatalf("got %+v", got)
	}
	processHeap.lastStop = started.Add(-unwindTime)
	if _, err := call(thread, globals["churn"]); err != nil {
		t.Errorf("garbage was blamed on a later call: %v", err)
	}
}

func TestCallAllocatesNothingOfItsOwn(t *testing.T) {
	_, globals := mustRun(t, "def f(): return 1")
	fn, thread, plain := globals["f"].(starlark.Callable), newThread(t), new(starlark.Thread)
	got := testing.AllocsPerRun(1000, func() { _, _ = thread.Call(fn, nil, nil) })
	want := testing.AllocsPerRun(1000, func() { _, _ = starlark.Call(plain, fn, nil, nil) })
	if got != want {
		t.Errorf("got %v allocations, want the interpreter's %v", got, want)
	}
}

func TestCallerSkipsTheStdlib(t *testing.T) {
	c := newCompiler(files{"main.star": "load('lib/a.star', 'f')\nf()", "lib/a.star": "load('@std/inner.star', 'apply')\ndef f(): apply(where)"})
	var file string
	var owner any
	c.Predeclared["where"] = builtin("where", func(thread *starlark.Thread, _ starlark.Tuple) (starlark.Value, error) {
		file, owner = CallerFile(thread), Owner(thread)
		return starlark.None, nil
	})
	thread := NewThread(t.Context(), "me", nil)
	defer thread.Close()
	if _, err := mustCompile(t, c, "main.star").Exec(thread); err != nil {
		t.Fatal(err)
	}
	if file != "lib/a.star" || owner != "me" {
		t.Errorf("got %s, %v", file, owner)
	}
}

func TestTheDeepestJSONCompares(t *testing.T) {
	deep, err := jsonvalue.Decode([]byte(strings.Repeat("[", jsonvalue.MaxDepth) + "1" + strings.Repeat("]", jsonvalue.MaxDepth)))
	if err != nil {
		t.Fatal(err)
	}
	if equal, err := starlark.Equal(deep, deep); !equal || err != nil {
		t.Errorf("got %v, %v", equal, err)
	}
}

// BenchmarkCall shows what the limits cost, against a thread that has none.
func BenchmarkCall(b *testing.B) {
	_, globals := mustRun(b, "def f():\n    n = 0\n    for i in range(100):\n        n += i\n")
	fn := globals["f"].(starlark.Callable)
	b.Run("limited", func(b *testing.B) {
		for thread := newThread(b); b.Loop(); {
			_, _ = thread.Call(fn, nil, nil)
		}
	})
	b.Run("plain", func(b *testing.B) {
		for thread := new(starlark.Thread); b.Loop(); {
			_, _ = starlark.Call(thread, fn, nil, nil)
		}
	})
}
