package script

import "go.starlark.net/syntax"

// Names gives every variable, keyword and attribute that the program or an import spells.
func (p *Program) Names() map[string]bool {
	names := map[string]bool{}
	for _, program := range withImports(p) {
		syntax.Walk(program.source.tree, func(node syntax.Node) bool {
			if name, ok := node.(*syntax.Ident); ok {
				names[name.Name] = true
			}
			return true
		})
	}
	return names
}
