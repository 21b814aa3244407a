package loads

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"go.starlark.net/starlark"

	"mcpe2e/engine/load"
	"mcpe2e/engine/load/cluster"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/script"
	"mcpe2e/engine/script/jsonvalue"
	"mcpe2e/engine/system/host"
)

// Share runs a worker's share of a load, in a process of its own: it sets that process's environment.
// What it reports is masked, except for the names that the coordinator judges by and masks itself.
func Share(ctx context.Context, optionsFor SpecReader, readTable TableReader, masker *result.Masker, task cluster.Task, start <-chan struct{}, report func(cluster.Report)) cluster.End {
	u := &unpacker{masker: masker, readTable: readTable}
	defer func() {
		if u.stop != nil {
			u.stop()
		}
	}()
	if err := u.unpack(ctx, optionsFor, task); err != nil {
		return result.MaskAll(masker, cluster.End{Stop: result.AsFailure(err, result.KindWorker)})
	}
	return result.MaskAll(masker, u.runShare(task.Plan, start, report))
}

// SpecReader returns the runner's options for Options.Spec, and a function to call once the share has ended.
type SpecReader func(spec json.RawMessage) (_ runner.Options, stop func(), _ error)

// TableReader returns the rows of a CSV file.
type TableReader func(table *Table, content []byte) ([]starlark.Value, error)

// unpacker turns a payload back into a mix. It stops at its first error.
type unpacker struct {
	payload
	masker    *result.Masker
	readTable TableReader
	remote    *runner.Remote
	tables    [][]starlark.Value
	stop      func()
	err       error
}

func (u *unpacker) fail(err error) { u.err = cmp.Or(u.err, err) }

func (u *unpacker) unpack(ctx context.Context, optionsFor SpecReader, task cluster.Task) error {
	if err := json.Unmarshal(task.Work, &u.payload); err != nil {
		return err
	}
	u.masker.Add(u.Secrets...)
	options, stop, err := optionsFor(u.Spec)
	if err != nil {
		return err
	}
	u.stop = stop
	// The id keeps ctx.unique() unique among workers, and among the probes of a capacity search.
	options.Header.ID = u.RunID + "-" + runner.NewID()[:6]
	run, err := runner.New(options)
	if err != nil {
		return err
	}
	run.Directory.UseNames(u.Names.Map(u.server))
	u.remote, err = run.Remote(ctx, u.Inputs)
	return cmp.Or(err, u.err)
}

func (u *unpacker) function(name global) *starlark.Function {
	fn, err := u.remote.Function(name.File, name.Name)
	u.fail(err)
	return fn
}

// server points the demo server at this machine's executable.
func (u *unpacker) server(server *servers.Server) *servers.Server {
	if server.BuiltIn {
		demo, err := servers.Demo()
		if u.fail(err); err == nil {
			server.Config.Command = demo.Config.Command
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

func (u *unpacker) readTables() {
	for i := range u.Tables {
		rows, err := u.readTable(&u.Tables[i], u.Files[host.Key(u.Tables[i].Path)])
		u.fail(err)
		u.tables = append(u.tables, rows)
	}
}

func (u *unpacker) mix(sent packedMix) (Mix, error) {
	mix := Mix{Rows: u.rows(sent.Rows), Shared: u.value(sent.Shared), Habits: sent.Habits}
	if sent.Server != nil && sent.Server.DefinedBy == nil {
		mix.Server = u.server(sent.Server.Server)
	} else if sent.Server != nil {
		if fn := u.function(*sent.Server.DefinedBy); fn != nil {
			var err error
			mix.Server, err = servers.FromFunction(fn)
			u.fail(err)
		}
	}
	for _, packed := range sent.Scenarios {
		if fn := u.function(packed.Function); fn != nil {
			workflow, err := runner.BindWorkflow(fn)
			u.fail(err)
			mix.Scenarios = append(mix.Scenarios, Scenario{Name: packed.Name, Function: workflow, Rows: u.rows(packed.Rows)})
		}
	}
	if u.err != nil {
		return mix, u.err
	}
	if err := script.Freeze(mix.Held()...); err != nil {
		return mix, err
	}
	return mix, checkGlobals(sent.Globals, mix.globals())
}

// checkGlobals refuses a mix that would do other work here, or check less, than on the coordinator.
func checkGlobals(sent, here []script.Digest) error {
	for i, there := range sent {
		if i >= len(here) || here[i] != there {
			return result.Failf(result.KindScript, "the mix uses the global %s, which has another value on a worker", there.Name).
				WithHint("workers run a script only up to its first side effect, such as a tool call; set the variable before that, to a value that does not depend on the time, or pass it with shared =")
		}
	}
	return nil
}

// maskOwn masks the secrets that this worker has read for itself, and the coordinator cannot know.
func (u *unpacker) maskOwn(text string) string {
	var own result.Masker
	own.Add(slices.DeleteFunc(slices.Clone(u.masker.Secrets()), func(secret string) bool { return slices.Contains(u.Secrets, secret) })...)
	return own.Mask(text)
}

func (u *unpacker) runShare(plan load.Plan, start <-chan struct{}, report func(cluster.Report)) cluster.End {
	var checked bool
	outcome, reached := u.remote.Perform(u.Script, u.Trial, 2*load.LongestLoad, func(s *runner.Scope) error {
		b := newBatch(s)
		u.readTables()
		for _, part := range plan.Parts() {
			sent := u.Mixes[part.Scenario]
			mix, err := u.mix(sent)
			if err != nil {
				return err
			}
			b.loads = append(b.loads, &loadRun{Mix: mix, batch: b, name: sent.Name, plan: part})
		}
		defer func() { checked = b.checked.Load() }()
		return b.runShare(plan, u.maskOwn, start, report)
	})
	return cluster.End{Stop: outcome.Error, Warnings: outcome.Warnings, Output: outcome.Output, Servers: reached, Checked: checked}
}

func (b *batch) runShare(plan load.Plan, maskName func(string) string, start <-chan struct{}, report func(cluster.Report)) error {
	s := b.scope
	hooks, err := b.hooks(s.Owner)
	if err != nil {
		return err
	}
	for i := range hooks {
		hooks[i].Progress = func(result.LoadProgress) { b.garbage.tune() }
		hooks[i].MaskName = maskName
		hooks[i].Send = func(interval *load.Interval) {
			interval.MaskMessages(s.Run.Masker)
			report(cluster.Report{Interval: interval})
		}
	}
	report(cluster.Report{Ready: true})
	select {
	case <-start:
	case <-s.Ctx.Done():
		return result.Stopped(s.Ctx)
	}
	var stop *result.Failure
	if len(plan.Scenarios) > 0 {
		stop = load.RunScenarios(s.Ctx, plan.Scenarios, hooks).Stop
	} else if outcome := load.Run(s.Ctx, plan, hooks[0]); outcome.Report.Stopped != "" {
		stop = outcome.Failure()
	}
	if failure := cmp.Or(stop, b.lateFailure.Load()); failure != nil {
		return failure
	}
	return nil
}
