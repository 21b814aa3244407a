package load

import (
	"context"
	"math"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"mcpe2e/engine/result"
)

const (
	ms  = time.Millisecond
	sec = time.Second
)

// fakeUser runs a script against no server at all.
type fakeUser struct {
	*Iteration
	ctx    context.Context
	vu     int
	script script
	began  time.Time
	open   *atomic.Int64
}

type script func(u *fakeUser) *result.Failure

func (u *fakeUser) Iterate(it *Iteration) *result.Failure {
	u.Iteration = it
	return u.script(u)
}

func (u *fakeUser) Close() { u.open.Add(-1) }

func (u *fakeUser) now() time.Duration { return time.Since(u.began) }

// call is a call that takes d, unless it is cut off, and then fails with kind, unless that is "".
func (u *fakeUser) call(tool string, d time.Duration, kind result.Kind) *result.Failure {
	began := time.Now()
	var failure *result.Failure
	if !new(alarm).wait(u.ctx, d, nil) {
		failure = result.Stopped(u.ctx)
		kind = failure.Kind
	} else if kind != "" {
		failure = &result.Failure{Kind: kind, Message: "it broke", Position: result.Position{File: "a.star", Line: 4}, Call: &result.Call{Name: tool}}
	}
	u.Call(Call{Tool: tool, Took: time.Since(began), Kind: kind})
	return failure
}

func takes(d time.Duration) script {
	return func(u *fakeUser) *result.Failure { return u.call("echo", d, "") }
}

// failsEvery takes 10ms, and fails each user's nth iteration, 2nth and so on.
func failsEvery(n int64, kind result.Kind) script {
	return func(u *fakeUser) *result.Failure {
		if u.Number%n == n-1 {
			return u.call("echo", 10*ms, kind)
		}
		return u.call("echo", 10*ms, "")
	}
}

// trialRun is a load under a fake clock.
type trialRun struct {
	limits      Limits
	hooks       Hooks
	interruptAt time.Duration
}

func (r trialRun) within(t *testing.T, s script, body func(context.Context, Hooks)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		if r.interruptAt > 0 {
			time.AfterFunc(r.interruptAt, cancel)
		}
		var open atomic.Int64
		began, hooks := time.Now(), r.hooks
		hooks.NewUser = func(ctx context.Context, vu int) User {
			open.Add(1)
			return &fakeUser{ctx: ctx, vu: vu, script: s, began: began, open: &open}
		}
		if hooks.ownCPU == nil {
			hooks.ownCPU = func() time.Duration { return 0 }
		}
		body(ctx, hooks)
		equal(t, "users left open", open.Load(), 0)
	})
}

func withGroup(plan Plan) Plan {
	if plan.Groups == nil {
		plan.Groups = []Group{{Name: "main"}}
	}
	return plan
}

func (r trialRun) load(t *testing.T, plan Plan, s script) (o *Outcome) {
	t.Helper()
	plan, err := withGroup(plan).Resolve(r.limits)
	if err != nil {
		t.Fatal(err)
	}
	r.within(t, s, func(ctx context.Context, hooks Hooks) { o = Run(ctx, plan, hooks) })
	equal(t, "passed", o.Report.Passed, o.Failure() == nil)
	equal(t, "has reasons", len(o.Report.Reasons) > 0, o.Failure() != nil)
	return o
}

func runLoad(t *testing.T, plan Plan, s script) *Outcome {
	t.Helper()
	return trialRun{}.load(t, plan, s)
}

// rules parses "TEXT" or "SCOPE|TEXT".
func rules(texts ...string) (parsed []Rule) {
	for _, text := range texts {
		scope, rest, scoped := strings.Cut(text, "|")
		if !scoped {
			scope, rest = scopeAll, text
		}
		rule, err := ParseRule(scope, rest)
		if err != nil {
			panic(err)
		}
		parsed = append(parsed, rule)
	}
	return parsed
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// near allows one part in a hundred.
func near(t *testing.T, what string, got *float64, want float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s: got none, want %v", what, want)
	} else if math.Abs(*got-want) > want/100 {
		t.Errorf("%s: got %v, want %v", what, *got, want)
	}
}

// failsWith checks a failure's kind, and that its message or hint holds text. A kind of "" wants no failure.
func failsWith(t *testing.T, got *result.Failure, kind result.Kind, text string) {
	t.Helper()
	switch {
	case got == nil && kind == "":
	case got == nil:
		t.Errorf("got no failure, want %s: %s", kind, text)
	case got.Kind != kind || !strings.Contains(got.Message+" | "+got.Hint, text):
		t.Errorf("got %s: %s (%s), want %q: %s", got.Kind, got.Message, got.Hint, kind, text)
	}
}

func failureOf(err error) *result.Failure {
	if err == nil {
		return nil
	}
	return result.AsFailure(err, "not a Failure")
}

func warns(t *testing.T, o *Outcome, texts ...string) {
	t.Helper()
	got := o.Report.Warnings
	if len(got) != len(texts) {
		t.Fatalf("got warnings %v, want %q", got, texts)
	}
	for i, text := range texts {
		if !strings.Contains(got[i].Message, text) {
			t.Errorf("got warning %q, want %q", got[i].Message, text)
		}
	}
}
