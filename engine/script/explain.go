package script

import (
	"errors"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"mcpe2e/engine/result"
)

const (
	mostFrames     = 20
	longestMessage = 4000
)

// Explain turns an error of Exec or Call into a failure of the caller's own, or nil for nil.
// A failure from a builtin keeps its kind and fields; any other error is of kind script.
// One without a position gets that of the innermost frame in a user's file, and its callers.
func (c *Compiler) Explain(err error) *result.Failure {
	if err == nil {
		return nil
	}
	var failure result.Failure
	if known, ok := errors.AsType[*result.Failure](err); ok {
		failure = *known
	} else {
		failure = result.Failure{Kind: result.KindScript, Message: result.Shorten(err.Error(), longestMessage)}
		failure.Findings = []result.Finding{{Problem: err.Error()}}
	}
	if failure.Kind == result.KindScript && failure.Hint == "" {
		failure.Hint = runtimeHint(failure.Message)
	}

	stack := stackOf(err)
	if failure.Identity.Code == nil {
		failure.Identity = c.identify(stack)
	}
	if at := innermostUser(stack); failure.File == "" && at >= 0 {
		failure.Position = c.position(stack[at].Pos)
		stack = stack[:at]
	}
	if failure.Stack == nil {
		failure.Stack = callers(stack, failure.Position)
	}
	return &failure
}

// stackOf gives the innermost stack in a chain of errors that passes through a user's file.
func stackOf(err error) (innermost starlark.CallStack) {
	for ; err != nil; err = errors.Unwrap(err) {
		var stack starlark.CallStack
		switch err := err.(type) { //nolint:errorlint // Each link is looked at in turn.
		case *starlark.EvalError:
			stack = err.CallStack
		case *haltError:
			stack = err.stack
		}
		if innermostUser(stack) >= 0 {
			innermost = stack
		}
	}
	return innermost
}

// innermostUser gives the index of a frame, or -1. Builtins' frames have no line.
func innermostUser(stack starlark.CallStack) int {
	for i, frame := range slices.Backward(stack) {
		if frame.Pos.Line > 0 && !isStd(frame.Pos.Filename()) {
			return i
		}
	}
	return -1
}

// CalledByUser reports whether the running builtin was called straight from a user's script, and not from the standard library.
func CalledByUser(thread *starlark.Thread) bool {
	stack := thread.CallStack()
	return len(stack) > 1 && innermostUser(stack) == len(stack)-2
}

// callers lists the innermost frames of a stack, but for builtins' and a first that repeats shown.
func callers(stack starlark.CallStack, shown result.Position) []result.Frame {
	var frames []result.Frame
	for _, frame := range slices.Backward(stack) {
		file, line := frame.Pos.Filename(), int(frame.Pos.Line)
		if line == 0 || frames == nil && file == shown.File && line == shown.Line {
			continue
		}
		if frames = append(frames, result.Frame{Function: frame.Name, File: file, Line: line}); len(frames) == mostFrames {
			break
		}
	}
	return frames
}

func (c *Compiler) position(pos syntax.Position) result.Position {
	if src, ok := c.sources.Load(pos.Filename()); ok {
		return src.(*source).widen(placeOf(pos))
	}
	return barePosition(pos)
}

func barePosition(pos syntax.Position) result.Position {
	return result.Position{File: pos.Filename(), Line: int(pos.Line), Column: int(pos.Col)}
}

const (
	hintRound   = `Starlark's formats have no width or precision: write "%s" % round(x, 2) or "{}".format(round(x, 2))`
	hintElems   = "a string is not iterable: use text.elems() for its bytes, text.codepoints() for its characters, or text.split()"
	hintConvert = "a string and a number cannot be added: convert one with str(x), int(x) or float(x)"
	hintNone    = "the value is None; look for a d.get(key) or re.search that found nothing, or a function that has no return"
	hintIsError = "a tool's error fails the test by itself; to inspect one, call with check = False and read result.ok"
	hintFrozen  = "global variables are read-only once tests start, and so are the values that load, parallel and fixture use: " +
		"change a copy made with list(x) or dict(x), or keep a virtual user's state in ctx.state"
)

// runtimeHints pairs a part of the interpreter's message with advice. The first match wins.
var runtimeHints = []struct{ part, hint string }{
	{"frozen list", hintFrozen},
	{"frozen hash table", hintFrozen},
	{"during iteration", "a list or dict cannot change during a loop over it, so loop over a copy: for x in list(xs)"},
	{"unknown conversion %", hintRound},
	{"format spec features not supported", hintRound},
	{"string value is not iterable", hintElems},
	{"got string, want iterable", hintElems},
	{"list has no .sort ", "sorted(xs) returns a sorted copy"},
	{"list has no .reverse ", "reversed(xs) returns a reversed copy"},
	{"list has no .copy ", "list(xs) returns a copy"},
	{"dict has no .copy ", "dict(d) returns a copy"},
	{"unhandled index operation result[", `a result's fields are in its .data: result.data["name"]`},
	{"value of type result has no len", "take the length of the result's .data, .text or .content"},
	{"result has no .json;", "result.data is the answer parsed as JSON"},
	{"result has no .isError", hintIsError},
	{"result has no .is_error", hintIsError},
	{"result has no .structured", "result.data is the answer's structuredContent"},
	{"expect_error: got bool", `say which error you expect, with a part of its message: expect_error = "not found"`},
	{"client has no .read_resource", "write client.read(uri)"},
	{"client has no .get_prompt", "write client.prompt(name, args)"},
	{"key 0 not in dict", `this is a dict, not a list, and print(d.keys()) shows its keys; a server on the Python SDK puts a list in .data["result"]`},
	{"list index: got string", `this is a list, not a dict: pick an element first, as in items[0]["name"]`},
	{" out of range [", "the list or text is shorter than that; len(x) returns its length, and the first index is 0"},
	{"time has no .sleep", `write sleep("1s")`},
	{"NoneType has no .", hintNone},
	{"unhandled index operation NoneType[", hintNone},
	{"client has no .call_tool", "write client.call(tool, args)"},
	{"client has no .list_tools", "write client.tools()"},
	{"has no .length ", "write len(x)"},
	{"string has no .contains ", `write "part" in text`},
	{" not in dict", "print(d.keys()) shows the dict's keys; d.get(key) returns None if the key is missing"},
	{"unknown binary op: string + int", hintConvert},
	{"unknown binary op: string + float", hintConvert},
	{"unknown binary op: int + string", hintConvert},
	{"unknown binary op: float + string", hintConvert},
}

func runtimeHint(message string) string {
	for _, habit := range runtimeHints {
		if strings.Contains(message, habit.part) {
			return habit.hint
		}
	}
	if _, rest, ok := strings.Cut(message, "dict has no ."); ok {
		key, _, _ := strings.Cut(rest, " ")
		return `a dict's values are read with brackets: d["` + key + `"]`
	}
	return ""
}
