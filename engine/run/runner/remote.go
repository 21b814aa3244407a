package runner

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"

	"go.starlark.net/starlark"
)

// Inputs are the files and variables that a script has read, from which a worker can read it again.
type Inputs struct {
	Files     map[string][]byte
	Variables map[string]string
}

// Inputs returns what the script has read so far.
func (f *File) Inputs() Inputs {
	found, gate := Inputs{Files: map[string][]byte{}, Variables: map[string]string{}}, f.Run.newGate()
	read, written := f.Gate.Touched()
	for _, path := range slices.Concat(f.Run.compiler.Inputs(f.Path), read, written) {
		if content, err := gate.Read(path); err == nil { // the script may have looked for one that is not there
			found.Files[host.Key(path)] = content
		}
	}
	for _, name := range f.Run.variablesRead.Sorted() {
		if value, set := os.LookupEnv(name); set {
			found.Variables[name] = value
		}
	}
	return found
}

// Remote runs functions of a test that another process has begun. It reads scripts only for their definitions.
type Remote struct {
	run     *Run
	modules map[string]*module
}

// module is a file whose definitions have been read.
type module struct {
	file    *File
	globals starlark.StringDict
	// stop is why its top level did not reach its end.
	stop error
}

// Remote takes the place of Execute, in a process of its own: it sets that process's environment.
func (r *Run) Remote(ctx context.Context, inputs Inputs) (*Remote, error) {
	for name, value := range inputs.Variables {
		if err := os.Setenv(name, value); err != nil {
			return nil, err
		}
	}
	r.ctx, r.stream, r.definitionsOnly, r.provided = ctx, result.NewStream(r.Header, r.Masker), true, inputs.Files
	return &Remote{run: r, modules: map[string]*module{}}, nil
}

// Function returns a function that a file defines before its first side effect.
func (r *Remote) Function(path, name string) (*starlark.Function, error) {
	read := r.modules[path]
	if read == nil {
		program, err := r.run.compiler.Compile(path)
		if err != nil {
			return nil, err
		}
		read = &module{file: newFile(r.run, 0, path, program)}
		read.globals, read.stop = read.file.evaluate(nil)
		r.modules[path] = read
	}
	if fn, defined := read.globals[name].(*starlark.Function); defined {
		return fn, nil
	}
	failure := result.Failf(result.KindScript, "%s does not define %s here", path, name)
	if read.stop != nil {
		failure = r.run.compiler.Explain(read.stop)
	}
	if _, left := errors.AsType[*stopped](read.stop); left {
		failure.Message = "workers read a script only up to its first side effect, and " + name + " is defined after this one"
		failure.Hint = "move the def above this line, or move the set-up into the test function and pass its results with shared ="
	}
	return nil, failure
}

// Perform runs body as a trial of a test in the script at path, and then ends the run.
// It returns the trial's failure, warnings and output, and the servers that it reached.
func (r *Remote) Perform(path string, trial int, timeout time.Duration, body func(*Scope) error) (result.Outcome, []result.Server) {
	program, err := r.run.compiler.Compile(path)
	if err != nil {
		return result.Outcome{Error: result.AsFailure(err, result.KindScript)}, nil
	}
	file := newFile(r.run, 0, path, program)
	e := newExecution(file, file.topLevelTest(), result.Slot{}, nil)
	e.trial = trial
	e.perform(timeout, &file.owner, e.newActor(), body)
	e.endOwner(&file.owner)
	for _, read := range r.modules {
		read.file.owner.cleanups = nil // they undo the coordinator's set-up, and run there
		read.file.topLevel.endOwner(&read.file.owner)
	}
	r.run.Dialer.Close()
	r.run.Dialer.Ledger.Report()
	outcome := e.record.Close()
	outcome.Error = e.failure
	return outcome, r.run.stream.SoFar().Servers
}
