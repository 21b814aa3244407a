package builtins

import (
	"maps"
	"slices"
	"testing"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
)

func TestDeclarationsMatchWhatScriptsSee(t *testing.T) {
	names, types := api.Declarations(libraries)
	for name, fn := range declaredFuncs() {
		if fn.Returns != "" && types[fn.Returns] == nil {
			t.Errorf("%s returns %q, which no library declares", name, fn.Returns)
		}
	}
	for name, value := range Language().Predeclared {
		declared := names[name]
		if declared == nil {
			continue
		}
		if _, callable := value.(starlark.Callable); callable != (declared.CheckArguments != nil) {
			t.Errorf("%s: callable is %t, but it is declared otherwise", name, callable)
		}
		if module, ok := value.(starlark.HasAttrs); ok {
			if members := slices.Sorted(maps.Keys(declared.Members)); !slices.Equal(members, module.AttrNames()) {
				t.Errorf("%s is declared with %v, but has %v", name, members, module.AttrNames())
			}
		}
	}
}
