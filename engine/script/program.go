package script

import (
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Program is a compiled file with its imports. It may be run many times, and at once.
type Program struct {
	Path string

	source      *source
	code        *starlark.Program
	predeclared starlark.StringDict
	// imports is keyed by the path as the file spells it.
	imports map[string]*Program
}

// instance is one run of a file's top level. It stands among the run's predeclared values, under
// a key that no script can spell, where it can be found from any function of the file.
type instance struct {
	starlark.NoneType
	source *source
	// sealed says that the top level has ended and its globals are frozen.
	sealed atomic.Bool
}

const instanceKey = "<instance>"

// instanceOf gives nil for a function that no Program made.
func instanceOf(fn *starlark.Function) *instance {
	found, _ := fn.Module().Predeclared()[instanceKey].(*instance)
	return found
}

// Exec runs the top level, and each import once, on t. It gives the globals, imported names
// included: frozen on success, and as far as they got beside an error.
func (p *Program) Exec(t *Thread) (globals starlark.StringDict, err error) {
	if err := t.enter(); err != nil {
		return nil, err
	}
	defer t.leave(nil, &err)
	return p.exec(&t.thread, map[*Program]starlark.StringDict{})
}

func (p *Program) exec(thread *starlark.Thread, done map[*Program]starlark.StringDict) (starlark.StringDict, error) {
	if globals, ok := done[p]; ok {
		return globals, nil
	}
	outerLoad := thread.Load
	defer func() { thread.Load = outerLoad }()
	thread.Load = func(_ *starlark.Thread, spelt string) (starlark.StringDict, error) {
		return p.imports[spelt].exec(thread, done)
	}

	run := &instance{source: p.source}
	predeclared := starlark.StringDict{instanceKey: run, noValueKey: noValue}
	maps.Copy(predeclared, p.predeclared)
	globals, err := p.code.Init(thread, predeclared)
	if err != nil {
		return globals, err
	}
	if err := Freeze(slices.Collect(maps.Values(globals))...); err != nil {
		return globals, err
	}
	run.sealed.Store(true)
	done[p] = globals
	return globals, nil
}

// MayDefineTests reports whether running the top level could yield a test: the file has a global
// named test_*, or it or an import uses the predeclared `test`.
func (p *Program) MayDefineTests() bool {
	isTest := func(name string) bool { return strings.HasPrefix(name, testPrefix) }
	return slices.ContainsFunc(p.globalNames(), isTest) || p.uses("test")
}

// uses reports whether the file or one of its imports uses a predeclared name.
func (p *Program) uses(predeclared string) (used bool) {
	for _, program := range withImports(p) {
		syntax.Walk(program.source.tree, func(node syntax.Node) bool {
			if name, ok := node.(*syntax.Ident); ok && name.Name == predeclared {
				binding, ok := name.Binding.(*resolve.Binding)
				used = used || ok && binding.Scope == resolve.Predeclared
			}
			return !used
		})
	}
	return used
}

func (p *Program) globals() (all []variable) {
	for _, global := range p.source.tree.Module.(*resolve.Module).Globals {
		all = append(all, global.First)
	}
	return all
}

// global returns the global of a name, which the program must define.
func (p *Program) global(name string) variable {
	all := p.source.tree.Module.(*resolve.Module).Globals
	return all[slices.IndexFunc(all, func(global *resolve.Binding) bool { return global.First.Name == name })].First
}

func (p *Program) globalNames() (names []string) {
	for _, global := range p.globals() {
		names = append(names, global.Name)
	}
	return names
}

// withImports lists the programs and all that they import, each once.
func withImports(programs ...*Program) (all []*Program) {
	seen := map[*Program]bool{}
	for pending := slices.Clone(programs); len(pending) > 0; pending = pending[1:] {
		program := pending[0]
		if seen[program] {
			continue
		}
		seen[program], all = true, append(all, program)
		for n := range program.code.NumLoads() {
			spelt, _ := program.code.Load(n)
			pending = append(pending, program.imports[spelt])
		}
	}
	return all
}
