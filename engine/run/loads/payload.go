package loads

import (
	"cmp"
	"encoding/json"
	"path/filepath"

	"go.starlark.net/starlark"

	"mcpe2e/engine/load"
	"mcpe2e/engine/load/cluster"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/script"
	"mcpe2e/engine/script/jsonvalue"
	"mcpe2e/engine/text/data"
)

// payload is a load's work as it is sent to workers. It holds source and data, and no running state.
type payload struct {
	RunID, Script string
	Spec          json.RawMessage
	Trial         int
	runner.Inputs
	// Secrets are all that the run masks.
	Secrets []string

	Names servers.Names

	Tables []Table
	// Mixes has one for each scenario that runs at this time.
	Mixes []packedMix
}

type packedMix struct {
	Name      string
	Scenarios []packedScenario
	Rows      []packedRow
	Server    *packedServer
	Shared    json.RawMessage
	Habits    Habits
	// Globals are those that the mix uses, which a worker must find the same.
	Globals []script.Digest
}

// global names a function by the file that defines it at its top level.
type global struct{ File, Name string }

type packedScenario struct {
	Name     string
	Function global
	Rows     []packedRow
}

type packedServer struct {
	*servers.Server
	DefinedBy *global
}

// Table says how a CSV file was read.
type Table struct {
	Path    string
	Options data.Options
}

// TableRow is a row that a worker can read again for itself, with the conversions that go with it.
type TableRow interface {
	// Origin returns the same pointer for every row of a table.
	Origin() (table *Table, index int)
}

// packedRow is JSON, or else row Index of one of the payload's tables.
type packedRow struct {
	JSON         json.RawMessage `json:",omitempty"`
	Table, Index int             `json:",omitempty"`
}

// Workers runs loads elsewhere. The fleet passes work to Share on each worker, and calls ended with each one's result.
type Workers func(work json.RawMessage, ended func(cluster.End)) load.Fleet

// packer stops at its first error.
type packer struct {
	payload
	confined bool
	tables   map[*Table]int
	err      error
}

func (p *packer) fail(err error) { p.err = cmp.Or(p.err, err) }

// pack encodes the loads for workers. If one cannot be sent, the error says what to change.
func (b *batch) pack() (json.RawMessage, error) {
	s, run := b.scope, b.scope.Run
	p := &packer{confined: run.Servers.Confinement != nil, tables: map[*Table]int{}, payload: payload{
		RunID: s.Actor.Unique(), Script: s.File.Path, Spec: optionsOf(s).Spec, Trial: s.Actor.Trial,
		Inputs: s.File.Inputs(), Secrets: run.Masker.Secrets(),
	}}
	for _, l := range b.loads {
		p.Mixes = append(p.Mixes, p.mix(l))
	}
	p.Names = run.Directory.Names().Map(p.server)
	if p.err != nil {
		return nil, p.err
	}
	return json.Marshal(p.payload)
}

func (p *packer) mix(l *loadRun) packedMix {
	mix := packedMix{Name: l.name, Habits: l.Habits, Globals: l.globals()}
	for _, scenario := range l.Scenarios {
		mix.Scenarios = append(mix.Scenarios, packedScenario{scenario.Name, p.function(scenario.Function.Function), p.rows(scenario.Rows)})
	}
	mix.Rows, mix.Shared = p.rows(l.Rows), p.value("shared", l.Shared)
	if l.Server != nil {
		p.fail(l.Server.Err)
		mix.Server = &packedServer{Server: p.server(l.Server)}
		if l.Server.Function != nil {
			mix.Server.DefinedBy = new(p.function(l.Server.Function.Function))
		}
	}
	return mix
}

func (m Mix) globals() []script.Digest {
	var functions []*starlark.Function
	for _, scenario := range m.Scenarios {
		functions = append(functions, scenario.Function.Function)
	}
	if m.Server != nil && m.Server.Function != nil {
		functions = append(functions, m.Server.Function.Function)
	}
	return script.Digests(functions...)
}

func (p *packer) function(fn *starlark.Function) global {
	if script.Reaches("agent", fn) || script.Reaches("judge", fn) {
		p.fail(script.FailAt(fn, result.KindScript, "%s uses a model, which workers cannot", fn.Name()).WithHint("run this load without --workers"))
	}
	globals := fn.Globals()
	for _, name := range append([]string{fn.Name()}, globals.Keys()...) {
		if globals[name] == starlark.Value(fn) && fn.NumFreeVars() == 0 {
			return global{File: fn.Position().Filename(), Name: name}
		}
	}
	p.fail(script.FailAt(fn, result.KindScript, "%s cannot travel to workers, because it is not a top-level function", fn.Name()).
		WithHint("define it with def outside any other function, and pass it values with shared = or data ="))
	return global{}
}

func (p *packer) rows(rows []starlark.Value) []packedRow {
	packed := make([]packedRow, len(rows))
	for i, row := range rows {
		fromTable, ok := row.(TableRow)
		if !ok {
			packed[i].JSON = p.value("data", row)
			continue
		}
		table, index := fromTable.Origin()
		if _, known := p.tables[table]; !known {
			p.tables[table], p.Tables = len(p.Tables), append(p.Tables, *table)
		}
		packed[i] = packedRow{Table: p.tables[table], Index: index}
	}
	return packed
}

// value refuses what would arrive as something else, as a tuple or a struct would.
func (p *packer) value(keyword string, value starlark.Value) json.RawMessage {
	encoded, err := jsonvalue.Append(nil, value)
	same := false
	if err == nil {
		if arrived, err := jsonvalue.Decode(encoded); err == nil {
			same, _ = starlark.Equal(value, arrived)
		}
	}
	if !same {
		p.fail(result.Failf(result.KindScript, "%s cannot travel to workers, because it is not plain JSON data", keyword).
			WithHint("use only dicts with string keys, lists, strings, numbers, True, False and None; dict(row) copies a CSV row"))
	}
	return encoded
}

// server returns a copy whose folder does not depend on the working directory.
func (p *packer) server(server *servers.Server) *servers.Server {
	packed := *server
	if cwd := packed.Config.Cwd; cwd != "" && !p.confined {
		packed.Config.Cwd, _ = filepath.Abs(cwd)
	}
	return &packed
}

// distribute makes the loads run on the run's workers, and adds their warnings and output to the test's record.
func (b *batch) distribute() (load.Fleet, error) {
	work, err := b.pack()
	if err != nil {
		return nil, err
	}
	record := b.scope.Test().Recorder()
	return optionsOf(b.scope).Workers(work, func(end cluster.End) {
		for _, warning := range end.Warnings {
			record.Warn(warning)
		}
		for _, line := range end.Output {
			record.Print(line)
		}
		for _, server := range end.Servers {
			if entry := b.scope.Run.Dialer.Ledger.Adopt(server); entry != nil {
				b.servers.Store(entry, true)
			}
		}
		b.checked.CompareAndSwap(false, end.Checked)
		// Shares leave the verdict to the coordinator, so one that fails has failed in a clean-up.
		if stop := end.Stop; stop != nil && stop.Kind.Status() == result.Failed && stop.Kind != result.KindScript {
			b.lateFailure.CompareAndSwap(nil, stop)
		}
	}), nil
}
