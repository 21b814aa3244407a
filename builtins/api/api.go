// Package api declares builtins. Each is declared once, with its parameters, a sentence and an
// example; argument binding, the reference page and editor stubs all come from that.
package api

import (
	"maps"
	"slices"

	"go.starlark.net/starlark"

	"mcpe2e/engine/text/suggest"
)

// Func declares a function.
type Func struct {
	Name string
	// Params is written as in a def: "tool, args = {}, *, timeout = None". Defaults are literals.
	Params string
	// Returns names the Type of the result, where it is always of one. Scripts are checked against it.
	Returns string
	Doc     string
	Example string
	Run     func(*Call) (starlark.Value, error)
}

// Module declares functions that share a prefix.
type Module struct {
	Name  string
	Doc   string
	Funcs []*Func
	// Self, where set, makes the module itself callable.
	Self *Func
	// Borrowed are members that a library supplies. Doc describes them.
	Borrowed starlark.StringDict
}

// Library is one section of the reference.
type Library struct {
	Title   string
	Funcs   []*Func
	Modules []*Module
	Types   []TypeDoc
}

// Declare adds the library's names to those that scripts see.
func (l Library) Declare(names starlark.StringDict) {
	for _, fn := range l.Funcs {
		names[fn.Name] = fn.builtin(fn.Name)
	}
	for _, declared := range l.Modules {
		m := &module{name: declared.Name, members: starlark.StringDict{}}
		maps.Copy(m.members, declared.Borrowed)
		for _, fn := range declared.Funcs {
			m.members[fn.Name] = fn.builtin(declared.Name + "." + fn.Name)
		}
		names[declared.Name] = m
		if declared.Self != nil {
			names[declared.Name] = callableModule{m, declared.Self.builtin(declared.Name)}
		}
	}
}

func (f *Func) builtin(name string) *starlark.Builtin {
	signature := newSignature(name, f.Params)
	return starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		return signature.invoke(thread, args, kwargs, f.Run)
	})
}

type module struct {
	name    string
	members starlark.StringDict
}

func (m *module) String() string        { return "<module " + m.name + ">" }
func (m *module) Type() string          { return "module" }
func (m *module) Freeze()               {}
func (m *module) Truth() starlark.Bool  { return true }
func (m *module) Hash() (uint32, error) { return starlark.String(m.name).Hash() }
func (m *module) AttrNames() []string   { return m.members.Keys() }

func (m *module) Attr(name string) (starlark.Value, error) {
	if member, ok := m.members[name]; ok {
		return member, nil
	}
	return nil, noSuchAttr(m.name, name, m.AttrNames())
}

// noSuchAttr lists what there is. The interpreter itself adds a name that is near.
func noSuchAttr(owner, name string, known []string) error {
	message := owner + " has no ." + name
	if suggest.Nearest(name, known) == "" {
		message += "; " + suggest.Hint(name, slices.Sorted(slices.Values(known)), "members")
	}
	return starlark.NoSuchAttrError(message)
}

type callableModule struct {
	*module
	self *starlark.Builtin
}

func (m callableModule) Name() string { return m.name }

func (m callableModule) CallInternal(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	return m.self.CallInternal(thread, args, kwargs)
}
