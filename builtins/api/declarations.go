package api

import (
	"maps"
	"slices"

	"go.starlark.net/starlark"

	"mcpe2e/engine/script"
)

// Declarations returns the libraries' names and types in the form that scripts are checked against.
func Declarations(libraries []Library) (names, types map[string]*script.Declaration) {
	names, types = map[string]*script.Declaration{}, map[string]*script.Declaration{}
	for _, library := range libraries {
		for _, kind := range library.Types {
			types[kind.Name] = &script.Declaration{Name: kind.Name, Members: map[string]*script.Declaration{}}
		}
	}
	declare := func(into map[string]*script.Declaration, prefix string, funcs []*Func) {
		for _, fn := range funcs {
			name := prefix + fn.Name
			into[fn.Name] = &script.Declaration{Name: name, CheckArguments: newSignature(name, fn.Params).check, Returns: types[fn.Returns]}
		}
	}
	for _, library := range libraries {
		declare(names, "", library.Funcs)
		for _, kind := range library.Types {
			if base := types[kind.Extends]; base != nil {
				maps.Copy(types[kind.Name].Members, base.Members)
			}
			for _, field := range kind.Fields {
				types[kind.Name].Members[field.Name] = nil
			}
			declare(types[kind.Name].Members, kind.Name+".", kind.Methods)
		}
		for _, module := range library.Modules {
			declared := &script.Declaration{Name: module.Name, Members: map[string]*script.Declaration{}}
			for name := range module.Borrowed {
				declared.Members[name] = nil
			}
			declare(declared.Members, module.Name+".", module.Funcs)
			if module.Self != nil {
				declared.CheckArguments = newSignature(module.Name, module.Self.Params).check
			}
			names[module.Name] = declared
		}
	}
	return names, types
}

// check binds placeholders as a real call binds its arguments, so that the two always agree.
func (s *signature) check(positional int, keywords []string) error {
	var kwargs []starlark.Tuple
	for _, keyword := range keywords {
		kwargs = append(kwargs, starlark.Tuple{starlark.String(keyword), starlark.None})
	}
	call := &Call{signature: s, params: s.parsed()}
	return call.bind(slices.Repeat(starlark.Tuple{starlark.None}, positional), kwargs)
}
