package script

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"mcpe2e/engine/result"
)

// showName is the global that receives the value of each expression statement. No script can spell it.
const showName = "<show>"

// Interpreter runs the inputs of a prompt, each with the variables that the earlier ones left.
type Interpreter struct {
	// Variables holds the builtins too.
	Variables starlark.StringDict

	compiler *Compiler
	folder   string
	inputs   int
}

// NewInterpreter returns an interpreter whose inputs resolve paths against folder.
func (c *Compiler) NewInterpreter(folder string) *Interpreter {
	return &Interpreter{Variables: maps.Clone(c.Predeclared), compiler: c, folder: folder}
}

// Empty returns a program that has no statements.
func (c *Compiler) Empty(path string) *Program {
	program, _ := c.compileText(path, "") // nothing in it can be wrong
	return program
}

// Forget makes the compiler read each file again, so that an import sees an edit.
func (c *Compiler) Forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.units = map[string]*unit{}
}

// Run runs text on t, and passes show the value of each expression that stands alone at its top level.
// Assignments made before an error are kept. The compiler's Explain positions the error.
func (in *Interpreter) Run(t *Thread, text string, show func(starlark.Value)) (err error) {
	in.inputs++
	text = lineEnds.Replace(text)
	src := &source{path: path.Join(in.folder, fmt.Sprintf("<input %d>", in.inputs)), lines: strings.Split(text, "\n")}
	ts := scan(text)
	if src.tree, err = parse(src.path, text, ts); err != nil {
		return explainSyntax(src, ts, err)
	}
	program := &Program{Path: src.path, source: src, imports: map[string]*Program{}}
	if failure := in.compiler.linkInput(program); failure != nil {
		return failure
	}
	markLoops(src.tree)
	// The positions are indexed first, so that messages quote the expressions without the calls around them.
	src.indexOnce.Do(src.index)
	showExpressions(src.tree)

	if err := t.enter(); err != nil {
		return err
	}
	defer t.leave(nil, &err)
	imported := map[*Program]starlark.StringDict{}
	t.thread.Load = func(thread *starlark.Thread, spelt string) (starlark.StringDict, error) {
		return program.imports[spelt].exec(thread, imported)
	}
	in.Variables[showName] = starlark.NewBuiltin(showName, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
		show(args[0])
		return starlark.None, nil
	})
	defer delete(in.Variables, showName)
	err = starlark.ExecREPLChunk(src.tree, &t.thread, in.Variables)
	if _, unresolved := errors.AsType[resolve.ErrorList](err); unresolved {
		return explainResolve(src, ts, err, in.Names())
	}
	return err
}

// Names returns every name that an input can use, in order.
func (in *Interpreter) Names() []string {
	names := slices.Concat(in.Variables.Keys(), starlark.Universe.Keys())
	slices.Sort(names)
	return slices.Compact(names)
}

// linkInput compiles the imports of an input, and keeps its text for messages.
func (c *Compiler) linkInput(program *Program) *result.Failure {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sources.Store(program.Path, program.source)
	return c.link(&unit{}, program, []string{program.Path})
}

func showExpressions(tree *syntax.File) {
	for _, statement := range tree.Stmts {
		if alone, ok := statement.(*syntax.ExprStmt); ok {
			start, end := alone.Span()
			alone.X = &syntax.CallExpr{Fn: &syntax.Ident{NamePos: start, Name: showName}, Lparen: start, Args: []syntax.Expr{alone.X}, Rparen: end}
		}
	}
}

// Unfinished reports whether the lines typed so far need more: a bracket or a triple quote is open,
// the last line ends in a backslash, or a block has not been closed by an empty line.
func Unfinished(lines []string) bool {
	ts := scan(strings.Join(lines, "\n"))
	last := ts.get(len(ts.list) - 1)
	if len(ts.unclosed) > 0 && !isOpenString(last, 1) || last.text == `\` || isOpenString(last, 3) {
		return true
	}
	isBlock := slices.Contains([]string{"def", "if", "for", "while"}, ts.get(0).text)
	return isBlock && strings.TrimSpace(lines[len(lines)-1]) != ""
}

// isOpenString reports whether t is a string that opens with this many quotes and never ends.
func isOpenString(t token, quotes int) bool {
	if t.kind != tokenString {
		return false
	}
	text := strings.TrimLeft(t.text, "rb")
	isTriple := strings.HasPrefix(text, strings.Repeat(text[:1], 3))
	return isTriple == (quotes == 3) && quotedSize(text+"  ") > len(text)
}

// Strings returns the string literals of text as they are spelt, with their quotes.
func Strings(text string) (literals []string) {
	for _, t := range scan(text).list {
		if t.kind == tokenString {
			literals = append(literals, t.text)
		}
	}
	return literals
}
