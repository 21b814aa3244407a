// Package runner collects the tests of Starlark scripts, schedules them, and reports each as
// events. Builtins reach the engine through the Scope of the thread that calls them.
package runner

import (
	"context"
	"crypto/rand"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"go.starlark.net/starlark"

	"mcpe2e/engine/load"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/testfiles"
	"mcpe2e/engine/script"
	"mcpe2e/engine/system/host"
)

// Language is what the builtins bring: the names that scripts see, and the values that stand
// for the runner's own things.
type Language struct {
	Predeclared starlark.StringDict
	Stdlib      fs.FS
	// Client and Context make the values of the client and ctx parameters.
	Client  func(*Connection) starlark.Value
	Context func(*Actor) starlark.Value
	// Server reads what a server function returned.
	Server func(*Scope, starlark.Value) (*Server, error)
	// ReadTable gives the rows of a CSV file.
	ReadTable func(table *Table, content []byte) ([]starlark.Value, error)
}

// Options say how to run.
type Options struct {
	Language Language
	Policy   host.Policy
	Masker   *result.Masker
	// Header names the files, the filters and the seed.
	Header   result.Header
	Jobs     int
	FailFast bool
	// OnlyItsShard says that the scripts define no test outside the Header's shard, so that none is left out here.
	OnlyItsShard bool
	// SomeScripts says that the command line was written for more scripts than the Header has.
	SomeScripts bool
	// Vars are the values of --var.
	Vars            map[string]string
	Servers         ServerOptions
	UpdateSnapshots bool
	LoadLimits      load.Limits
	Agents          AgentOptions
	// Workers, where set, run every load.
	Workers Workers
	// MinPassRate, from 0 to 1, makes the run's pass rate its gate.
	MinPassRate *float64
	// Review, where set, sees a run whose tests have all ended, and gives events to add to it.
	Review func(*result.Run) []result.Event
}

// Run is one execution of a set of scripts.
type Run struct {
	Options
	ctx       context.Context
	stream    *result.Stream
	compiler  *script.Compiler
	selector  *selector
	directory *Directory
	endpoints endpoints
	dice      chaosDice
	ledger    ledger
	scheduler *scheduler
	// definitionsOnly stops each top level at its first side effect.
	definitionsOnly bool
	onWorker        bool

	failed atomic.Bool
	// cutShort is set once --fail-fast has kept something from running.
	cutShort      atomic.Bool
	uniqueCount   atomic.Int64
	traceBudget   traceBudget
	agents        runAgents
	variablesRead *variablesRead
	varsAsked     nameSet
}

// NewID gives an id for a run.
func NewID() string { return strings.ToLower(rand.Text()[:12]) }

// New checks the options. Its error is a mistake in the command line.
func New(options Options) (*Run, error) {
	selection := options.Header.Selection
	if options.OnlyItsShard {
		selection.Shard = result.Shard{}
	}
	selector, err := newSelector(selection)
	if err != nil {
		return nil, err
	}
	if confinement := options.Servers.Confinement; confinement != nil {
		options.Policy = confinement.Policy()
	}
	read := new(variablesRead)
	options.Policy = read.watch(options.Policy)
	directory, err := NewDirectory(options.Servers, options.Masker)
	if err != nil {
		return nil, err
	}
	return &Run{
		Options: options, selector: selector, directory: directory, variablesRead: read,
		compiler: &script.Compiler{
			Predeclared: options.Language.Predeclared,
			Stdlib:      options.Language.Stdlib,
			ReadFile:    scriptReader(host.NewGate(options.Policy)),
		},
	}, nil
}

// Execute runs the tests, hands each event to the listeners, and gives the run's document.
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

	for _, problem := range lint(files) {
		r.warn(result.Warnf(result.WarnScript, "%s: %s", problem.Position, problem.Message))
	}
	r.scheduler = newScheduler(r.Jobs, len(files))
	for _, file := range files {
		r.scheduler.add(file.index, job{run: file.start})
	}
	r.scheduler.runAll()
	r.endpoints.close()
	for _, name := range r.directory.unusedReplacements() {
		r.warn(result.Warnf(result.WarnConfig, "--server %s=... replaced nothing: no script defines a server of that name", name))
	}
	// Scripts that have not all run, or that define only a shard's tests, prove no name wrong.
	if ctx.Err() == nil && !r.cutShort.Load() && !r.OnlyItsShard && !r.SomeScripts {
		for _, warning := range append(r.selector.unknownTags(), r.misspeltVars(files)...) {
			r.warn(warning)
		}
	}
	r.ledger.report(r.stream)
	if ctx.Err() == nil {
		r.review()
	}
	return r.stream.End(ctx.Err() != nil)
}

func (r *Run) review() {
	if r.MinPassRate != nil {
		if gate := r.stream.SoFar().PassRateGate(*r.MinPassRate); gate != nil {
			r.stream.Emit(result.Event{Type: result.GateJudged, Gate: gate})
		}
	}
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

// compile gives every file, and the failures of those that do not compile.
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

func lint(files []*File) []*result.Failure {
	var problems []*result.Failure
	for _, file := range files {
		if file.program != nil {
			problems = append(problems, file.program.Lint(func(name string) bool { return testfiles.IsTestFile(path.Base(file.Path)) && !anyQuotes(files, name) })...)
		}
	}
	return distinctByPosition(problems)
}

// anyQuotes says whether a script has text as a string, as it has a name that it imports or gives to var().
func anyQuotes(files []*File, text string) bool {
	return slices.ContainsFunc(files, func(file *File) bool { return file.program != nil && file.program.Quotes(text) })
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

// halted says why no further test should start, or "".
func (r *Run) halted() string {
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
