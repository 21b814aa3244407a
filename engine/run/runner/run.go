// Package runner collects the tests of Starlark scripts, schedules them, and reports each as
// events. Builtins reach the engine through the Scope of the thread that calls them.
package runner

import (
	"context"
	"crypto/rand"
	"io/fs"
	"strings"
	"sync/atomic"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/record"
	"mcpe2e/engine/run/selection"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/script"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/system/tracing"
	"mcpe2e/engine/text/suggest"
)

// Language is supplied by the builtins: the names that scripts see, and the values that stand
// for the runner's own things.
type Language struct {
	Predeclared starlark.StringDict
	Stdlib      fs.FS
	// Declarations describes the predeclared values, for checking scripts without running them.
	Declarations func() script.Declarations
	// Client and Context make the values of the client and ctx parameters.
	Client  func(*servers.Connection) starlark.Value
	Context func(*Actor) starlark.Value
	// Server reads what a server function returned.
	Server func(*Scope, starlark.Value) (*servers.Server, error)
	// Source returns the Starlark source of a script, which may be written in another format.
	Source func(path string, content []byte) ([]byte, error)
}

// Options say how to run.
type Options struct {
	Language Language
	Policy   host.Policy
	Masker   *result.Masker
	Tracer   tracing.Tracer
	// Header names the files, the filters and the seed.
	Header   result.Header
	Jobs     int
	FailFast bool
	// OnlyItsShard is set if the scripts define no test outside the Header's shard, so that none is left out here.
	OnlyItsShard bool
	// SomeScripts is set if the command line was written for more scripts than the Header has.
	SomeScripts bool
	// Vars are the values of --var.
	Vars            map[string]string
	Servers         servers.Options
	UpdateSnapshots bool
	// Extensions are the settings of the packages that build on the runner, such as a *loads.Options.
	// Each package finds its own through Run.Values. One of them may be a Planner.
	Extensions []any
	// Review, where set, is called once all tests have ended, and returns events to add to it.
	Review   func(*result.Run) []result.Event
	Replayer Replayer
}

// Run is one execution of a set of scripts.
type Run struct {
	Options
	Directory *servers.Directory
	Dialer    *servers.Dialer
	Values    Values

	ctx       context.Context
	stream    *result.Stream
	compiler  *script.Compiler
	selector  *selection.Selector
	planner   Planner
	scheduler *scheduler
	fixtures  runFixtures
	// definitionsOnly stops each top level at its first side effect.
	definitionsOnly bool
	// provided, on a worker, holds the files that the coordinator read.
	provided map[string][]byte

	failed atomic.Bool
	// cutShort is set once --fail-fast has kept something from running.
	cutShort      atomic.Bool
	uniqueCount   atomic.Int64
	traceBudget   record.TraceBudget
	variablesRead suggest.Names
	varsAsked     suggest.Names
}

// NewID returns an id for a run.
func NewID() string { return strings.ToLower(rand.Text()[:12]) }

// New checks the options. Its error is a mistake in the command line.
func New(options Options) (_ *Run, err error) {
	r, selected := &Run{Options: options, planner: noModels{}, fixtures: runFixtures{declared: map[string]*runFixture{}}}, options.Header.Selection
	if options.OnlyItsShard {
		selected.Shard = result.Shard{}
	}
	if r.selector, err = selection.New(selected); err != nil {
		return nil, err
	}
	if r.Directory, err = servers.NewDirectory(options.Servers, options.Masker); err != nil {
		return nil, err
	}
	r.Directory.MaskCredentials(options.Vars)
	policy := options.Policy
	if confinement := options.Servers.Confinement; confinement != nil {
		policy = confinement.Policy()
	}
	r.Policy = func(action host.Action, target string) bool {
		allowed := policy(action, target)
		if allowed && action == host.ReadVariable {
			r.variablesRead.Add(target)
		}
		return allowed
	}
	r.Dialer = servers.NewDialer(options.Servers, r.Policy, options.Masker, func(event result.Event) { r.stream.Emit(event) })
	r.compiler = &script.Compiler{Predeclared: options.Language.Predeclared, Stdlib: options.Language.Stdlib, ReadFile: r.readScript}
	for _, extension := range options.Extensions {
		r.Values.set(extension)
		if planner, ok := extension.(Planner); ok {
			r.planner = planner
		}
	}
	return r, nil
}

func (r *Run) newGate() *host.Gate {
	if r.provided != nil {
		return host.NewGate(r.Policy).Providing(r.provided)
	}
	return host.NewGate(r.Policy)
}

func (r *Run) readScript(path string) ([]byte, error) {
	content, err := r.newGate().Read(path)
	if err != nil {
		return content, err
	}
	return r.Language.Source(path, content)
}

// Execute runs the tests, passes each event to the listeners, and returns the run's document.
// When ctx ends the run stops, cleans up, and is reported as interrupted.
func (r *Run) Execute(ctx context.Context, listeners ...func(result.Event)) *result.Run {
	r.ctx, r.stream = ctx, result.NewStream(r.Header, r.Masker, listeners...)
	files, failures := r.compile()
	for _, failure := range failures {
		r.stream.Emit(result.Event{Type: result.CompileFailed, Error: failure})
	}
	if len(failures) > 0 {
		for _, file := range files {
			file.announceEnd()
		}
		return r.stream.End(false)
	}

	for _, problem := range r.lint(files) {
		r.warn(result.Warnf(result.WarnScript, "%s: %s", problem.Position, problem.Message))
	}
	r.scheduler = newScheduler(r.Jobs, len(files))
	for _, file := range files {
		r.scheduler.add(file.index, job{serial: file.program.IsOneLoadTest(), run: file.start})
	}
	r.scheduler.runAll()
	if len(files) > 0 {
		last := files[len(files)-1]
		r.fixtures.end(last)
		last.announceEnd()
	}
	r.Dialer.Close()
	for _, name := range r.Directory.UnusedReplacements() {
		r.warn(result.Warnf(result.WarnConfig, "--server %s=... replaced nothing: no script defines a server of that name", name))
	}
	// Scripts that have not all run, or that define only a shard's tests, prove no name wrong.
	if ctx.Err() == nil && !r.cutShort.Load() && !r.OnlyItsShard && !r.SomeScripts {
		for _, warning := range append(r.selector.UnknownTags(), r.misspeltVars(files)...) {
			r.warn(warning)
		}
	}
	r.Dialer.Ledger.Report()
	if ctx.Err() == nil {
		r.review()
	}
	return r.stream.End(ctx.Err() != nil)
}

func (r *Run) review() {
	if r.Review != nil {
		for _, event := range r.Review(r.stream.SoFar()) {
			r.stream.Emit(event)
		}
	}
	// A gate lets failures through, and cannot vouch for the tests that one of them kept from running.
	if r.cutShort.Load() && len(r.stream.SoFar().Gates) > 0 {
		r.stream.Emit(result.Event{Type: result.GateJudged, Gate: &result.Gate{Name: "fail-fast", Message: "a failure stopped the run before every test had run"}})
	}
}

// compile returns every file, and the failures of those that do not compile.
func (r *Run) compile() (files []*File, failures []*result.Failure) {
	for index, path := range r.Header.Files {
		program, err := r.compiler.Compile(path)
		if err != nil {
			failures = append(failures, result.AsFailure(err, result.KindScript))
		}
		files = append(files, newFile(r, index, path, program))
	}
	return files, distinctByPosition(failures)
}

// distinctByPosition keeps one report of a mistake in a library that several files import.
func distinctByPosition(failures []*result.Failure) (kept []*result.Failure) {
	seen := map[[2]string]bool{}
	for _, failure := range failures {
		if key := [2]string{failure.String(), failure.Message}; !seen[key] {
			seen[key] = true
			kept = append(kept, failure)
		}
	}
	return kept
}

func (r *Run) warn(warning result.Warning) {
	r.stream.Emit(result.Event{Type: result.Warned, Warning: &warning})
}

// Halted returns the reason why no further test should start, or "".
func (r *Run) Halted() string {
	switch {
	case r.ctx.Err() != nil:
		return "not run: the run was interrupted"
	case r.FailFast && r.failed.Load():
		r.cutShort.Store(true)
		return "not run: --fail-fast stopped the run"
	default:
		return ""
	}
}

// report emits a test that has ended.
func (r *Run) report(slot result.Slot, test *result.Test) {
	if test.Quarantine == "" && (test.Status == result.Failed || test.Status == result.Errored) {
		r.failed.Store(true)
	}
	r.stream.Emit(result.Event{Type: result.TestEnded, Slot: &slot, Test: test})
}
