package builtins

import (
	"fmt"
	"strings"

	"mcpe2e/builtins/api"
)

// Help returns the reference of a function, a method, a module or a type as plain text, or "" for an unknown name.
// A function is named as in "assert.eq", and a method by its type, as in "client.call".
func Help(name string) string {
	var sections []string
	functions := func(prefix string, funcs []*api.Func) (signatures string) {
		for _, fn := range funcs {
			signature := fmt.Sprintf("%s%s(%s)", prefix, fn.Name, api.ShownParams(fn.Params))
			if signatures += "\n  " + signature; prefix+fn.Name == name {
				sections = append(sections, signature+"\n"+fn.Doc+"\n  "+strings.ReplaceAll(fn.Example, "\n", "\n  "))
			}
		}
		return signatures
	}
	for _, library := range libraries {
		functions("", library.Funcs)
		for _, module := range library.Modules {
			if signatures := functions(module.Name+".", module.Funcs); module.Name == name {
				for _, borrowed := range module.Borrowed.Keys() {
					signatures += "\n  " + module.Name + "." + borrowed
				}
				sections = append(sections, module.Doc+signatures)
			}
		}
		for _, kind := range library.Types {
			if signatures := functions(kind.Name+".", kind.Methods); kind.Name == name {
				fields := ""
				for _, field := range kind.Fields {
					fields += "\n  " + kind.Name + "." + field.Name + ": " + field.Doc
				}
				sections = append(sections, kind.Doc+fields+signatures)
			}
		}
	}
	return strings.Join(sections, "\n\n")
}
