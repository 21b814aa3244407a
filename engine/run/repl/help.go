package repl

import (
	"cmp"
	"strings"

	"go.starlark.net/starlark"
)

const introduction = `Type Starlark, as in a test. A block ends at an empty line, and _ is the value shown last.
  client.tools()               the server's tools
  client.call("TOOL", {...})   Tab completes the names of tools and of their arguments
  load("lib.star", "name")     imports from your own file
  help(client), help(assert)   what a value, a module or a function offers
Up, Down and Ctrl-R recall lines. Ctrl-C discards a line, or stops one that is running.`

// help prints the reference of a builtin or of a value's type, or the docstring of a script's function.
func (p *prompt) help(_ *starlark.Thread, fn *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var subject starlark.Value
	if err := starlark.UnpackPositionalArgs(fn.Name(), args, kwargs, 0, &subject); err != nil {
		return nil, err
	}
	text := introduction
	if subject != nil {
		text = cmp.Or(p.reference(subject), "There is no help for this "+subject.Type()+". dir(value) lists its attributes.")
	}
	p.print(text)
	return starlark.None, nil
}

func (p *prompt) reference(subject starlark.Value) string {
	switch subject := subject.(type) {
	case starlark.String:
		return p.Help(string(subject))
	case *starlark.Function:
		return subject.Doc()
	case *starlark.Builtin:
		if receiver := subject.Receiver(); receiver != nil {
			return p.Help(receiver.Type() + "." + subject.Name())
		}
		return p.Help(subject.Name())
	}
	if subject.Type() == "module" {
		return p.Help(strings.TrimSuffix(strings.TrimPrefix(subject.String(), "<module "), ">"))
	}
	return p.Help(subject.Type())
}
