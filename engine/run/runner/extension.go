package runner

import (
	"reflect"
	"sync"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
)

// Values holds the state that other packages keep for a run, a file or a test: one value of each type.
// The runner never looks inside them. It is safe for concurrent use.
type Values struct{ byType sync.Map }

// Value returns the *T in v, which starts as a zero T.
func Value[T any](v *Values) *T {
	key := reflect.TypeFor[*T]()
	value, found := v.byType.Load(key)
	if !found {
		value, _ = v.byType.LoadOrStore(key, new(T))
	}
	return value.(*T)
}

func (v *Values) set(pointer any) { v.byType.Store(reflect.TypeOf(pointer), pointer) }

// Model is something that a test can run on besides a server. The runner only puts its label in ids.
type Model interface{ Label() string }

// Variant is a change that a test also runs with, as an experiment. The runner only puts its label in ids.
type Variant interface{ Label() string }

// Planner decides how often a test runs.
type Planner interface {
	// Evaluates returns the kinds of evaluation that a test's function can make.
	Evaluates(fn *starlark.Function) []result.EvaluationKind
	// Plan returns the models that a test runs on, once each, and its number of trials.
	Plan(fn *starlark.Function, options TestOptions) (models []Model, trials int)
	// Variants returns the variants that a test runs with, besides running unchanged.
	Variants(fn *starlark.Function, options TestOptions) []Variant
}

type noModels struct{}

func (noModels) Variants(*starlark.Function, TestOptions) []Variant { return nil }

func (noModels) Plan(_ *starlark.Function, options TestOptions) ([]Model, int) {
	return nil, options.Trials
}

func (noModels) Evaluates(*starlark.Function) []result.EvaluationKind { return nil }
