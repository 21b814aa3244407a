// Package repl is the Starlark prompt, which the repl command opens on a server and --debug at a failure.
package repl

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"go.starlark.net/starlark"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/script"
	"mcpe2e/engine/system/interrupt"
	"mcpe2e/engine/text/textfile"
)

// lastValueName is the variable that holds the value shown last.
const lastValueName = "_"

// Options are what a prompt takes from the program.
type Options struct {
	Masker *result.Masker
	// Help returns the reference of a builtin, such as "assert.eq" or "client.call", or "" for an unknown name.
	Help func(name string) string
}

// prompt runs inputs in a session, and shows what comes of them.
type prompt struct {
	Options
	*printer
	session *runner.Session
}

func newPrompt(options Options, out *printer, session *runner.Session) *prompt {
	p := &prompt{Options: options, printer: out, session: session}
	p.define("help", starlark.NewBuiltin("help", p.help))
	return p
}

func (p *prompt) define(name string, value starlark.Value) {
	p.session.Interpreter.Variables[name] = value
}

// Run connects to server, which may be nil, and runs what the user types until they leave. Without a terminal it
// runs standard input as one script. It returns the failure of the connection, of that script or of a clean-up.
func Run(ctx context.Context, run *runner.Run, server *servers.Server, options Options) (err error) {
	// A reader that goes away, as head does, must stop the input, but not its clean-ups.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	out := &printer{masker: options.Masker, fail: stop}
	// Any input may come to use these, and a server must be told at the handshake.
	mentions := map[string]bool{"elicit": true, "wait_for": true}
	p := newPrompt(options, out, run.Interact(ctx, server, mentions, out.event))
	p.define(script.ContextParam, p.session.Context())
	defer func() {
		if failure := p.end(); err == nil && failure != nil {
			err = failure
		} else {
			p.failure(failure)
		}
		if err == nil {
			err = context.Cause(working)
		}
	}()

	greeting, err := p.connect(ctx)
	if err != nil {
		return err
	}
	if !hasTerminal() {
		return p.runInput(working)
	}
	p.note(greeting + " Tab completes, help() explains, and Ctrl-D exits.")
	p.converse(ctx, ">>> ", "exit", "quit")
	if ctx.Err() != nil {
		return result.Stopped(ctx)
	}
	return nil
}

// connect defines client if there is a server, and returns a sentence about it.
func (p *prompt) connect(ctx context.Context) (greeting string, err error) {
	failure := p.do(ctx, func(s *runner.Scope, _ *script.Thread) error {
		if s.Actor.Server == nil {
			greeting = `There is no client yet: client = mcp.connect("TARGET") makes one.`
			return nil
		}
		connection, err := s.Client()
		if err != nil {
			return err
		}
		session, err := s.Handshake(connection)
		if err != nil {
			return err
		}
		p.define(script.ClientParam, connection.Value)
		name := view.Brief(strings.TrimSpace(session.Name+" "+session.Version), 100)
		greeting = "client is connected to " + name + " (" + session.Transport + ", " + session.Protocol + ")."
		return nil
	})
	if failure != nil {
		return "", failure
	}
	return greeting, nil
}

// runInput runs all of standard input, up to its first failure.
func (p *prompt) runInput(ctx context.Context) error {
	text, err := interrupt.ReadStdin(ctx)
	if err == nil {
		text, err = textfile.Decode(text)
	}
	if err != nil {
		return result.Failf(result.KindData, "cannot read standard input: %v", err)
	}
	if failure := p.evaluate(ctx, string(text)); failure != nil {
		return failure
	}
	return nil
}

// converse runs inputs until the user types one of the commands, which it returns. It returns "" for Ctrl-D, or when ctx ends.
func (p *prompt) converse(ctx context.Context, label string, commands ...string) string {
	editor := openEditor(p.Masker, p.warn, func(head string) (string, []string) { return p.complete(ctx, head) })
	defer editor.close()
	for {
		text, err := editor.read(ctx, label)
		if err != nil {
			p.print("") // the cursor is still behind the prompt
			if !errors.Is(err, io.EOF) && ctx.Err() == nil {
				p.warn("cannot read the terminal: " + err.Error())
			}
			return ""
		}
		for _, command := range commands {
			if strings.TrimSuffix(strings.TrimSpace(text), "()") == command && !p.session.Interpreter.Variables.Has(command) {
				return command
			}
		}
		statement, release := interrupt.Divert(ctx)
		failure := p.evaluate(statement, text)
		if failure != nil && statement.Err() != nil {
			p.note(" interrupted") // follows the terminal's own ^C, where it shows one
		} else {
			p.failure(failure)
		}
		release()
		// The input is saved after it has run, since it may have called mask().
		editor.save()
	}
}

func (p *prompt) evaluate(ctx context.Context, text string) *result.Failure {
	var last starlark.Value
	failure := p.do(ctx, func(_ *runner.Scope, thread *script.Thread) error {
		return p.session.Interpreter.Run(thread, text, func(value starlark.Value) {
			if value != starlark.None {
				last = value
				p.print(describe(value))
			}
		})
	})
	if last != nil {
		p.define(lastValueName, last)
	}
	return failure
}

func (p *prompt) do(ctx context.Context, fn func(*runner.Scope, *script.Thread) error) *result.Failure {
	return p.outcome(p.session.Do(ctx, p.print, fn))
}

func (p *prompt) end() *result.Failure { return p.outcome(p.session.End(p.print)) }
