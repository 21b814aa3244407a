package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"

	"go.starlark.net/starlark"

	"mcpe2e/engine/load"
	"mcpe2e/engine/load/cluster"
	"mcpe2e/engine/result"
	"mcpe2e/engine/script"
	"mcpe2e/engine/script/jsonvalue"
	"mcpe2e/engine/system/host"
)

// Share gives the function that runs a worker's share of a load, in a process of its own: it sets
// that process's environment. What it reports is masked, but for the names
// that the coordinator judges by, and masks itself.
func Share(language Language, masker *result.Masker) func(context.Context, cluster.Task, <-chan struct{}, func(cluster.Report)) cluster.End {
	return func(ctx context.Context, task cluster.Task, start <-chan struct{}, report func(cluster.Report)) cluster.End {
		u, err := unpack(ctx, language, masker, task)
		if err != nil {
			return result.MaskAll(masker, cluster.End{Stop: result.AsFailure(err, result.KindWorker)})
		}
		return result.MaskAll(masker, u.runShare(task.Plan, start, report))
	}
}

// unpacker turns a parcel back into a mix. It stops at its first error.
type unpacker struct {
	parcel
	run *Run
	// modules holds each file whose definitions have been read.
	modules map[string]*module
	tables  [][]starlark.Value
	err     error
}

type module struct {
	file    *File
	globals starlark.StringDict
	// stop is why its top level did not reach its end.
	stop error
}

func (u *unpacker) fail(err error) { u.err = cmp.Or(u.err, err) }

func unpack(ctx context.Context, language Language, masker *result.Masker, task cluster.Task) (_ *unpacker, err error) {
	u := &unpacker{modules: map[string]*module{}}
	if err := json.Unmarshal(task.Work, &u.parcel); err != nil {
		return nil, err
	}
	masker.Add(u.Secrets...)
	for name, value := range u.Variables {
		if err := os.Setenv(name, value); err != nil {
			return nil, err
		}
	}
	// The id keeps ctx.unique() unique among workers, and among the probes of a capacity search.
	header := result.Header{ID: u.RunID + "-" + NewID()[:6], Seed: u.Seed}
	u.run, err = New(Options{
		Language: language, Policy: host.AllowAll, Masker: masker, Header: header, Vars: u.Vars,
		Servers: ServerOptions{Protocol: u.Protocol, Confinement: u.Confinement},
	})
	if err != nil {
		return nil, err
	}
	run := u.run
	run.ctx, run.stream, run.definitionsOnly, run.onWorker = ctx, result.NewStream(header, masker), true, true
	run.compiler.ReadFile = scriptReader(u.gate())
	if u.Confinement == nil {
		var configured []*Server
		for _, packed := range u.Configured {
			configured = append(configured, u.server(packed))
		}
		run.directory.configured = func() ([]*Server, error) { return configured, nil }
	}
	for _, packed := range u.Named {
		run.directory.named[packed.Name] = u.server(packed)
	}
	return u, u.err
}

func (u *unpacker) gate() *host.Gate { return host.NewGate(u.run.Policy).Providing(u.Files) }

func (u *unpacker) newFile(path string, program *script.Program) *File {
	file := newFile(u.run, 0, path, program)
	file.Gate = u.gate()
	return file
}

// function reads the definitions of the file that has it, and no other set-up.
func (u *unpacker) function(name global) *starlark.Function {
	read := u.modules[name.File]
	if read == nil {
		program, err := u.run.compiler.Compile(name.File)
		if err != nil {
			u.fail(err)
			return nil
		}
		read = &module{file: u.newFile(name.File, program)}
		read.globals, read.stop = read.file.evaluate(nil)
		u.modules[name.File] = read
	}
	if fn, defined := read.globals[name.Name].(*starlark.Function); defined {
		return fn
	}
	failure := result.Failf(result.KindScript, "%s does not define %s here", name.File, name.Name)
	if read.stop != nil {
		failure = u.run.compiler.Explain(read.stop)
	}
	if _, left := errors.AsType[*stopped](read.stop); left {
		failure.Message = "workers read a script only up to its first side effect, and " + name.Name + " is defined after this one"
		failure.Hint = "move the def above it, or the set-up into the test function, and hand over its results through shared ="
	}
	u.fail(failure)
	return nil
}

func (u *unpacker) server(packed packedServer) *Server {
	server := &Server{Name: packed.Name, Config: packed.Config, Chaos: packed.Chaos, BuiltIn: packed.BuiltIn, fromCommandLine: packed.Trusted, confined: u.Confinement != nil}
	if packed.BuiltIn {
		demo, err := Demo()
		if u.fail(err); err == nil {
			server.Config.Command = demo.Config.Command
		}
	}
	if packed.Function != nil {
		if fn := u.function(*packed.Function); fn != nil {
			var err error
			server, err = ServerFunction(fn)
			u.fail(err)
		}
	}
	return server
}

func (u *unpacker) value(encoded []byte) starlark.Value {
	value, err := jsonvalue.Decode(encoded)
	u.fail(err)
	return value
}

func (u *unpacker) rows(packed []packedRow) (rows []starlark.Value) {
	for _, row := range packed {
		switch {
		case row.JSON != nil:
			rows = append(rows, u.value(row.JSON))
		case row.Index < len(u.tables[row.Table]):
			rows = append(rows, u.tables[row.Table][row.Index])
		default:
			u.fail(result.Failf(result.KindData, "%s has changed since the script read it", u.Tables[row.Table].Path))
		}
	}
	return rows
}

func (u *unpacker) mix() (Mix, error) {
	for i := range u.Tables {
		rows, err := u.run.Language.ReadTable(&u.Tables[i], u.Files[host.Key(u.Tables[i].Path)])
		u.fail(err)
		u.tables = append(u.tables, rows)
	}
	mix := Mix{Rows: u.rows(u.Rows), Shared: u.value(u.Shared), Sessions: u.Sessions}
	if u.Server != nil {
		mix.Server = u.server(*u.Server)
	}
	for _, packed := range u.Scenarios {
		if fn := u.function(packed.Function); fn != nil {
			workflow, err := BindWorkflow(fn)
			u.fail(err)
			mix.Scenarios = append(mix.Scenarios, Scenario{Name: packed.Name, Function: workflow, Rows: u.rows(packed.Rows)})
		}
	}
	if u.err != nil {
		return mix, u.err
	}
	if err := mix.freeze(); err != nil {
		return mix, err
	}
	return mix, u.checkGlobals(mix.globals())
}

// checkGlobals refuses a mix that would do other work here, or check less, than on the coordinator.
func (u *unpacker) checkGlobals(here []script.Digest) error {
	for i, there := range u.Globals {
		if i >= len(here) || here[i] != there {
			return result.Failf(result.KindScript, "the mix uses the global %s, which has another value on a worker", there.Name).
				WithHint("workers read a script only up to its first side effect; set it above that, and not by the clock, or hand it over through shared =")
		}
	}
	return nil
}

// maskOwn masks the secrets that this worker has read for itself, and the coordinator cannot know.
func (u *unpacker) maskOwn(text string) string {
	var own result.Masker
	own.Add(slices.DeleteFunc(slices.Clone(u.run.Masker.Secrets()), func(secret string) bool { return slices.Contains(u.Secrets, secret) })...)
	return own.Mask(text)
}

func (u *unpacker) runShare(plan load.Plan, start <-chan struct{}, report func(cluster.Report)) (end cluster.End) {
	program, err := u.run.compiler.Compile(u.Script)
	if err != nil {
		return cluster.End{Stop: result.AsFailure(err, result.KindScript)}
	}
	file := u.newFile(u.Script, program)
	e := newExecution(file, file.topLevelTest(), result.Slot{}, nil)
	e.trial = u.Trial
	e.perform(2*load.LongestLoad, &file.owner, e.newActor(), func(s *Scope) error {
		mix, err := u.mix()
		if err != nil {
			return err
		}
		l := &loadRun{Mix: mix, scope: s, name: u.Name, share: plan.Share, meter: serverMeter{file: file}}
		defer func() { end.Checked = l.checked.Load() }()
		return l.runShare(plan, u.maskOwn, start, report)
	})
	e.endOwner(&file.owner)
	for _, read := range u.modules {
		read.file.owner.cleanups = nil // they undo the coordinator's set-up, and run there
		read.file.topLevel.endOwner(&read.file.owner)
	}
	u.run.endpoints.close()
	u.run.ledger.report(u.run.stream)
	outcome := e.record.close()
	end.Stop, end.Warnings, end.Output, end.Servers = e.failure, outcome.Warnings, outcome.Output, u.run.stream.SoFar().Servers
	return end
}

func (l *loadRun) runShare(plan load.Plan, maskName func(string) string, start <-chan struct{}, report func(cluster.Report)) error {
	s := l.scope
	hooks, err := l.hooks(s.Owner, plan.VUs)
	if err != nil {
		return err
	}
	hooks.Progress = func(result.LoadProgress) { l.garbage.tune() }
	hooks.MaskName = maskName
	hooks.Send = func(interval *load.Interval) {
		interval.MaskMessages(s.File.Run.Masker)
		report(cluster.Report{Interval: interval})
	}
	report(cluster.Report{Ready: true})
	select {
	case <-start:
	case <-s.Ctx.Done():
		return result.Stopped(s.Ctx)
	}
	if outcome := load.Run(s.Ctx, plan, hooks); outcome.Report.Stopped != "" {
		return outcome.Failure()
	}
	if failure := l.lateFailure.Load(); failure != nil {
		return failure
	}
	return nil
}
