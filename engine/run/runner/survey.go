package runner

import (
	"context"
	"errors"
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
)

// Survey is what reading scripts for their definitions alone has found.
type Survey struct {
	// Tests are the selected tests, with no outcome.
	Tests []*result.Test
	// Problems would stop a script from compiling, or a test from running or checking.
	Problems []*result.Failure
	// Stops say where a top level was left before its end, so that later tests are known only by name.
	Stops []*result.Failure
}

// Survey compiles each script and runs its top level up to the first side effect.
func (r *Run) Survey(ctx context.Context) Survey {
	r.ctx, r.stream, r.definitionsOnly = ctx, result.NewStream(r.Header, r.Masker), true
	defer r.Dialer.Close()
	files, failures := r.compile()
	survey := Survey{Problems: append(failures, r.lint(files)...)}
	for _, file := range files {
		if file.program != nil {
			file.survey(&survey)
		}
	}
	// A mistake that a top level reached has been reported already.
	reached := map[[2]string]bool{}
	key := func(problem *result.Failure) [2]string {
		subject, _, _ := strings.Cut(problem.Message, " ")
		return [2]string{problem.Position.String(), subject}
	}
	for _, problem := range survey.Problems {
		reached[key(problem)] = true
	}
	for _, problem := range r.Language.Declarations().Check(programsOf(files)) {
		if !reached[key(problem)] {
			survey.Problems = append(survey.Problems, problem)
		}
	}
	return result.MaskAll(r.Masker, survey)
}

func (f *File) survey(found *Survey) {
	globals, err := f.evaluate(nil)
	top := f.topLevel
	// Clean-ups undo side effects, and there were none.
	f.owner.cleanups = nil
	top.endOwner(&f.owner)

	// A plain script that was stopped has its calls and checks still to come.
	isTest := f.exercised.Load() || !top.record.Idle() || err != nil && !f.program.MayDefineTests()
	if test := f.topLevelTest(); isTest && f.Run.selector.Selects(test) {
		found.Tests = append(found.Tests, test)
	}
	_, left := errors.AsType[*stopped](err)
	switch {
	case left || top.skipped != nil:
		found.Stops = append(found.Stops, top.scope.Explain(err))
	case top.failure != nil && top.failure.Kind == result.KindConfig:
		// A variable that only the real run will have is no mistake in the script.
		found.Stops = append(found.Stops, top.failure)
	case top.failure != nil:
		found.Problems = append(found.Problems, top.failure)
		return
	}
	tests, _ := f.plan(globals)
	for _, test := range tests {
		// After a stop, the test() call that would give it cases may simply not have been reached.
		if problem := test.definition.err; problem != nil && err == nil {
			found.Problems = append(found.Problems, result.AsFailure(problem, result.KindScript))
		}
		found.Tests = append(found.Tests, test.describe())
	}
	if err != nil {
		f.surveyUnreached(found, globals)
	}
}

// surveyUnreached adds the tests that the source shows past the point where the top level stopped.
func (f *File) surveyUnreached(found *Survey, globals starlark.StringDict) {
	reached := map[string]bool{}
	for _, d := range f.definitions(globals) {
		reached[d.Name] = true
	}
	for _, written := range f.program.WrittenTests() {
		test := &result.Test{ID: f.Path + "::" + written.Name, Name: written.Name, File: f.Path, Line: written.Line, Tags: f.defaults.Tags}
		if !reached[written.Name] && f.Run.selector.Selects(test) {
			found.Tests = append(found.Tests, test)
		}
		if written.Problem != nil {
			found.Problems = append(found.Problems, written.Problem)
		}
	}
}
