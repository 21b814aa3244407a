package system

import (
	"context"
	"io"
	"net"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/builtins/mcp"
	"mcpe2e/engine/mcp/serverconfig"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/system/proc"
)

// mostOutputBytes bounds what a command or an HTTP reply may give a script.
const mostOutputBytes = 64 << 20

const commandParams = "env = None, inherit_env = True, cwd = None"

// Commands is the library of processes and plain HTTP.
var Commands = api.Library{
	Title: "Commands and HTTP",
	Funcs: []*api.Func{{
		Name: "exec", Params: "argv, check = True, *, stdin = None, " + commandParams, Run: execute,
		Doc:     "Runs a command in the script's folder, with no shell, and returns a struct of `code`, `stdout` and `stderr`. An exit code other than 0 fails the test, unless `check = False`, in which case the struct counts as false.",
		Example: `assert.contains(exec(["git", "log", "-1"]).stdout, "Add notes")`,
	}, {
		Name: "spawn", Returns: "process", Params: `argv, *, ready = None, timeout = "60s", ` + commandParams, Run: spawn,
		Doc: "Starts a background process, such as the HTTP server under test, which stops when the test or file ends. " +
			"It waits up to `timeout` for the URL `ready` to answer with a status below 500, or with 501.",
		Example: `spawn(["node", "server.js"], env = {"PORT": port}, ready = "http://127.0.0.1:%d/mcp" % port)`,
	}, {
		Name: "free_port", Run: freePort,
		Doc: "Returns a free TCP port on 127.0.0.1.", Example: `port = free_port()`,
	}},
	Modules: []*api.Module{httpModule},
	Types:   []api.TypeDoc{processType.Describe(), responseType.Describe()},
}

// commandOf reads the arguments that exec and spawn share, and asks whether the command may run.
func commandOf(c *api.Call, what string) (proc.Spec, error) {
	words, extra := mcp.Command(c.Arg("argv"), false), c.Arg("env").WordMap()
	spec := proc.Spec{Command: servers.CommandIn(c.Folder(), words[0]), Args: words[1:], Env: proc.Environ(c.Arg("inherit_env").Bool(), extra), Dir: c.Folder()}
	if cwd := c.Arg("cwd"); cwd.Given() {
		spec.Dir = cwd.Path()
	}
	c.Scope.Run.Masker.Add(serverconfig.Credentials(extra, nil, words, "")...)
	if err := c.Scope.SideEffect(what); err != nil {
		return spec, err
	}
	return spec, c.Scope.File.Gate.Permit(host.RunCommand, strings.Join(words, " "))
}

// boundedText keeps a command's output, and stops the command where there is too much.
type boundedText struct {
	text strings.Builder
	stop context.CancelCauseFunc
}

func (b *boundedText) Write(chunk []byte) (int, error) {
	if b.text.Len()+len(chunk) > mostOutputBytes {
		b.stop(result.Failf(result.KindTooLarge, "the command wrote more than %d MB", mostOutputBytes>>20))
		return len(chunk), nil
	}
	return b.text.Write(chunk)
}

func execute(c *api.Call) (starlark.Value, error) {
	input, check := c.Arg("stdin").Text(), c.Arg("check").Bool()
	spec, err := commandOf(c, "exec()")
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(c.Scope.Ctx)
	defer stop(nil)
	stdout, stderr := &boundedText{stop: stop}, &boundedText{stop: stop}
	spec.Stdin, spec.Stdout, spec.Stderr = input != "", stdout, stderr
	process, err := proc.Start(spec)
	if err != nil {
		return nil, err
	}
	defer process.Stop()
	if spec.Stdin {
		go func() {
			_, _ = io.WriteString(process.Stdin, input) // a command need not read its input
			_ = process.Stdin.Close()
		}()
	}
	select {
	case <-process.Done():
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return nil, result.Stopped(ctx)
	}
	if check && process.ExitCode() != 0 {
		failure := result.Failf(result.KindAssertion, "%s %s", spec.Command, process.ExitText())
		failure.Stderr, failure.Got = process.Stderr(), stdout.text.String()
		failure.Findings = append(failure.AllFindings(), result.Finding{Problem: "the command wrote to stderr", Got: strings.Join(failure.Stderr, "\n")})
		c.Scope.Latest.Connection = nil
		return nil, failure
	}
	ended := api.Struct(starlark.StringDict{
		"code": starlark.MakeInt(process.ExitCode()), "stdout": starlark.String(stdout.text.String()), "stderr": starlark.String(stderr.text.String()),
	})
	if process.ExitCode() != 0 {
		return ended.Failed(c.Scope.Checks), nil
	}
	return ended, nil
}

// portsGiven keeps two tests from being given one port before either has bound it.
var portsGiven sync.Map

func freePort(c *api.Call) (starlark.Value, error) {
	if err := c.Scope.RefuseIfConfined("look for a port"); err != nil {
		return nil, err
	}
	const tries = 100
	var port int
	for range tries {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, result.AsFailure(err, result.KindConfig)
		}
		port = listener.Addr().(*net.TCPAddr).Port
		_ = listener.Close()
		if _, given := portsGiven.LoadOrStore(port, true); !given {
			break
		}
	}
	return starlark.MakeInt(port), nil
}
