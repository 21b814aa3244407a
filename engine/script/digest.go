package script

import (
	"fmt"
	"hash/fnv"
	"slices"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"
)

// Digest stands for the value of a global, so that two processes can tell whether theirs agree.
type Digest struct {
	Name string
	Sum  uint64
}

// Digests covers the globals that these frozen functions name, directly or through other functions,
// in an order that the source and those values decide. A value that is neither data nor a function
// counts by its type alone.
func Digests(functions ...*starlark.Function) []Digest {
	type global struct{ file, name string }
	var digests []Digest
	for _, fn := range slices.Clone(functions) { // for what their defaults hold
		sum, held := digest(fn)
		digests, functions = append(digests, Digest{fn.Name(), sum}), append(functions, held...)
	}
	seen := map[global]bool{}
	for ; len(functions) > 0; functions = functions[1:] {
		fn := functions[0]
		values := fn.Globals()
		for _, name := range globalsNamedBy(fn) {
			if id := (global{fn.Position().Filename(), name}); !seen[id] {
				seen[id] = true
				sum, held := digest(values[name])
				digests, functions = append(digests, Digest{name, sum}), append(functions, held...)
			}
		}
	}
	return digests
}

func globalsNamedBy(fn *starlark.Function) (names []string) {
	for _, statement := range bodyOf(fn) {
		syntax.Walk(statement, func(node syntax.Node) bool {
			if ident, ok := node.(*syntax.Ident); ok {
				if binding, _ := ident.Binding.(*resolve.Binding); binding != nil && binding.Scope == resolve.Global {
					names = append(names, ident.Name)
				}
			}
			return true
		})
	}
	return names
}

// digest sums up a value, which is nil for a global that is not yet set, and gives the functions in it.
func digest(value starlark.Value) (sum uint64, functions []*starlark.Function) {
	hash, opened := fnv.New64a(), map[starlark.Value]bool{}
	for pending := []starlark.Value{value}; len(pending) > 0; pending = pending[1:] {
		switch v := pending[0].(type) {
		case nil:
		case starlark.String, starlark.Bytes, starlark.Int, starlark.Float, starlark.Bool:
			_, _ = fmt.Fprintln(hash, v.String())
		case starlark.Tuple:
			_, _ = fmt.Fprintln(hash, v.Type(), len(v))
			pending = append(pending, v...)
		case Struct:
			pending = append(pending, v.Struct)
		case *starlark.List, *starlark.Dict, *starlark.Set, *starlarkstruct.Struct, *starlark.Function:
			var parts []starlark.Value
			if !opened[v] { // it may hold itself
				opened[v], parts = true, partsOf(v)
			}
			if fn, ok := v.(*starlark.Function); ok {
				functions = append(functions, fn)
			}
			_, _ = fmt.Fprintln(hash, v.Type(), len(parts))
			pending = append(pending, parts...)
		default:
			_, _ = fmt.Fprintln(hash, v.Type())
		}
	}
	return hash.Sum64(), functions
}

func partsOf(value starlark.Value) (parts []starlark.Value) {
	switch v := value.(type) {
	case *starlark.Function:
		parts = append(parts, starlark.String(v.Name()))
		for i := range v.NumParams() {
			parts = append(parts, v.ParamDefault(i))
		}
		for i := range v.NumFreeVars() {
			_, captured := v.FreeVar(i)
			parts = append(parts, captured)
		}
	case *starlark.Dict:
		for key, entry := range v.Entries() {
			parts = append(parts, key, entry)
		}
	case *starlarkstruct.Struct:
		for name, field := range v.Entries() {
			parts = append(parts, starlark.String(name), field)
		}
	case starlark.Iterable:
		parts = slices.Collect(starlark.Elements(v))
	}
	return parts
}
