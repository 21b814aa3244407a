// Package script compiles and runs Starlark files: it follows imports, freezes what threads share,
// stops runaway scripts, and turns errors into failures with a position and a hint.
// It knows no builtin but range.
package script

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"mcpe2e/engine/result"
	"mcpe2e/engine/script/emit"
	"mcpe2e/engine/text/textfile"
)

const testPrefix = "test_"

// Compiler compiles each file once, so it never sees a later change. It is safe for concurrent use.
type Compiler struct {
	// Predeclared holds the names that every file sees.
	Predeclared starlark.StringDict
	// ReadFile reads a script, given its slash-separated path.
	ReadFile func(path string) ([]byte, error)
	// Stdlib holds NAME.star for each import "@std/NAME.star".
	Stdlib fs.FS

	mu    sync.Mutex
	units map[string]*unit
	// sources maps the path of each compiled file to its *source. Explain reads it without mu.
	sources sync.Map
}

// unit is the outcome of compiling one file: a program, or why there is none.
type unit struct {
	program *Program
	// unread is the error of a file that could not be read, to be reported where it was asked for.
	unread  error
	failure *result.Failure
	// tried lists the paths that the file imports, up to the first that failed.
	tried []string
}

// Compile compiles a file and all that it imports. The path is slash-separated, and is the file's
// name in positions. An error is a *result.Failure.
func (c *Compiler) Compile(path string) (*Program, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	u := c.unit(path, nil)
	if placed, ok := errors.AsType[*result.Failure](u.unread); ok && placed.Line > 0 {
		return nil, placed
	}
	if u.unread != nil {
		failure := unreadable(path, u.unread)
		failure.Position = result.Position{File: path}
		return nil, failure
	}
	if u.failure != nil {
		return nil, u.failure
	}
	return u.program, nil
}

// Inputs lists the file and the imports, but for the stdlib's, that Compile read or tried to.
func (c *Compiler) Inputs(path string) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	inputs := []string{path}
	for i := 0; i < len(inputs); i++ {
		for _, imported := range c.unit(inputs[i], nil).tried {
			if !isStd(imported) && !slices.Contains(inputs, imported) {
				inputs = append(inputs, imported)
			}
		}
	}
	return inputs
}

// unit compiles a file, or recalls it. importers are the files that wait for it, outermost first.
func (c *Compiler) unit(path string, importers []string) *unit {
	if u, ok := c.units[path]; ok {
		return u
	}
	if c.units == nil {
		c.units = map[string]*unit{}
	}
	u := &unit{}
	c.units[path] = u
	var text string
	if text, u.unread = c.read(path); u.unread != nil {
		return u
	}
	program, failure := c.compileText(path, text)
	if failure == nil {
		failure = c.link(u, program, append(importers, path))
	}
	if failure == nil {
		failure = comparedMatcher(program)
	}
	if u.failure = failure; failure == nil {
		u.program = program
		c.sources.Store(path, program.source)
	}
	return u
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (c *Compiler) read(path string) (string, error) {
	var data []byte
	var err error
	if name, ok := strings.CutPrefix(path, stdPrefix); !ok {
		data, err = c.ReadFile(path)
	} else if c.Stdlib != nil {
		data, err = fs.ReadFile(c.Stdlib, name)
	} else {
		err = fs.ErrNotExist
	}
	if err != nil {
		return "", err
	}
	data, err = textfile.Decode(data)
	return lineEnds.Replace(string(data)), err
}

func unreadable(path string, err error) *result.Failure {
	reason := err.Error()
	if errors.Is(err, fs.ErrNotExist) {
		reason = "there is no such file"
	} else if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		reason = pathErr.Err.Error()
	}
	failure := result.Failf(result.KindScript, "cannot read %s: %s", path, reason)
	failure.Hint = result.AsFailure(err, result.KindScript).Hint
	return failure
}

// compileText compiles one file without its imports.
func (c *Compiler) compileText(path, text string) (*Program, *result.Failure) {
	src := &source{path: path, lines: strings.Split(text, "\n"), captioned: strings.HasSuffix(text, emit.CaptionedEnd)}
	ts := scan(text)
	var err error
	if src.tree, err = parse(path, text, ts); err != nil {
		return nil, explainSyntax(src, ts, err)
	}
	if failure := repeatedTest(src); failure != nil {
		return nil, failure
	}
	markLoops(src.tree)
	restore := markMissingValues(src.tree)
	code, err := starlark.FileProgram(src.tree, func(name string) bool { return name == noValueKey || c.Predeclared.Has(name) })
	restore()
	if err != nil {
		known := slices.Concat(c.Predeclared.Keys(), starlark.Universe.Keys())
		return nil, explainResolve(src, ts, err, known)
	}
	return &Program{Path: path, source: src, code: code, predeclared: c.Predeclared, imports: map[string]*Program{}}, nil
}

// repeatedTest finds a test that a later one of the same name would silently replace.
func repeatedTest(src *source) (failure *result.Failure) {
	lines := map[string]int32{}
	define := func(name *syntax.Ident) {
		if first, repeated := lines[name.Name]; repeated && failure == nil {
			failure = src.failf(spanOf(name), "%s is defined twice, first on line %d", name.Name, first).
				WithHint("rename one of them; otherwise the second replaces the first, and the first never runs")
		} else if strings.HasPrefix(name.Name, testPrefix) {
			lines[name.Name] = name.NamePos.Line
		}
	}
	syntax.Walk(src.tree, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.DefStmt:
			define(node.Name)
			return false
		case *syntax.LoadStmt:
			for _, name := range node.To {
				define(name)
			}
		case *syntax.AssignStmt:
			// test_x = wrap(test_x) keeps the test.
			if name, ok := node.LHS.(*syntax.Ident); ok && lines[name.Name] != 0 && mentions(node.RHS, name.Name) == 0 {
				define(name)
			}
		case *syntax.ForStmt, *syntax.WhileStmt:
			if failure == nil {
				failure = testInLoop(src, node)
			}
		}
		return true
	})
	return failure
}

// testInLoop finds a test that each pass of a loop would replace, unless the loop hands it on.
func testInLoop(src *source, loop syntax.Node) (failure *result.Failure) {
	syntax.Walk(loop, func(node syntax.Node) bool {
		def, isDef := node.(*syntax.DefStmt)
		if isDef && failure == nil && strings.HasPrefix(def.Name.Name, testPrefix) && mentions(loop, def.Name.Name) == 1 {
			failure = src.failf(spanOf(def.Name), "%s is defined in a loop, so only the last would run", def.Name.Name).
				WithHint("define it once, with a row parameter: test(fn, cases = [...])")
		}
		return !isDef
	})
	return failure
}

// mentions counts how often a name is spelt within a node.
func mentions(within syntax.Node, name string) (count int) {
	syntax.Walk(within, func(node syntax.Node) bool {
		if isNamed(node, name) {
			count++
		}
		return true
	})
	return count
}
