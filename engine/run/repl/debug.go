package repl

import (
	"context"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/script"
	"mcpe2e/engine/script/jsonvalue"
	"mcpe2e/engine/text/suggest"
)

// NewDebugger returns a debugger that opens the prompt at each failure. It calls stopRun if the user quits there.
func NewDebugger(ctx context.Context, options Options, stopRun func()) (*runner.Debugger, error) {
	if !hasTerminal() {
		return nil, result.Failf(result.KindConfig, "--debug needs a terminal, but standard input or output is not one").
			WithHint("leave --debug out here; -v shows all the calls of a failed test")
	}
	return &runner.Debugger{Pause: func(at runner.Breakpoint) {
		p := newPrompt(options, &printer{masker: options.Masker, fail: func(error) { stopRun() }}, at.Session)
		p.note("\nStopped in " + view.OneLine(p.Masker.Mask(at.TestID)))
		for _, failure := range at.Failures {
			p.failure(failure)
		}
		p.enter(ctx, at)
		p.note("The test stays failed. Type continue or press Ctrl-D to go on with the run, or type quit to end it.")
		command := p.converse(ctx, "(debug) ", "continue", "exit", "quit")
		p.failure(p.end())
		if command == "exit" || command == "quit" {
			stopRun()
		}
	}}, nil
}

// enter defines the variables of a failed test, and lists them. An inner call's hide those of its callers.
func (p *prompt) enter(ctx context.Context, at runner.Breakpoint) {
	variables := p.session.Interpreter.Variables
	p.define("locals", localsBuiltin(at.Frames))
	p.define(script.ContextParam, p.session.Context())
	if reply, err := jsonvalue.Decode(at.Reply); err == nil {
		p.define(lastValueName, reply)
	}
	for _, frame := range at.Frames {
		maps.Copy(variables, frame.Function.Globals())
	}
	for _, frame := range at.Frames {
		maps.Copy(variables, frame.Locals)
		if len(frame.Locals) > 0 {
			p.note("Variables of " + frame.Function.Name() + ": " + strings.Join(frame.Locals.Keys(), ", "))
		}
	}
	p.failure(p.do(ctx, func(s *runner.Scope, _ *script.Thread) error {
		if !variables.Has(script.RowParam) && s.Actor.Row != nil {
			p.define(script.RowParam, s.Actor.Row)
		}
		// A server function could start something that the test never did.
		if server := s.Actor.Server; variables.Has(script.ClientParam) || server == nil || server.Function != nil {
			return nil
		}
		connection, err := s.Client()
		if err == nil {
			p.define(script.ClientParam, connection.Value)
		}
		return err
	}))
}

// localsBuiltin returns locals(function = None), which reaches a variable that an inner call hides.
func localsBuiltin(frames []script.Frame) *starlark.Builtin {
	return starlark.NewBuiltin("locals", func(_ *starlark.Thread, fn *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		var name string
		if err := starlark.UnpackArgs(fn.Name(), args, kwargs, "function?", &name); err != nil {
			return nil, err
		}
		var names []string
		for _, frame := range slices.Backward(frames) {
			if names = append(names, frame.Function.Name()); name != "" && name != frame.Function.Name() {
				continue
			}
			locals := new(starlark.Dict)
			for _, variable := range frame.Locals.Keys() {
				_ = locals.SetKey(starlark.String(variable), frame.Locals[variable]) // a string key and a new dict cannot fail
			}
			return locals, nil
		}
		return nil, result.Failf(result.KindScript, "locals: %s was not running when the test failed", name).WithHint(suggest.Hint(name, names, "functions"))
	})
}
