// Package compat gives the stdlib's compatibility suite what Starlark cannot do by itself.
package compat

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/agents"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/system/host"
)

// Library holds the compat module.
var Library = api.Library{
	Title: "Compatibility runs",
	Modules: []*api.Module{{
		Name: "compat",
		Doc:  "For suites of published servers, and for gateway adapters.",
		Funcs: []*api.Func{{
			Name: "unavailable", Params: "why, *, hint = None, output = None", Run: unavailable,
			Doc:     "Ends the test in a `config` error, since nothing can be learnt of the server. `output` is a list of lines to show.",
			Example: `compat.unavailable("the gateway refuses the token", hint = "make a new one")`,
		}, {
			Name: "clock", Run: clock,
			Doc:     "Returns the milliseconds since mcpe2e started. The difference of two readings is the time between them.",
			Example: `began = compat.clock()`,
		}, {
			Name: "needs", Params: "name, path", Run: needs,
			Doc:     "Skips the test, naming an optional server, where the file at `path` is missing. Under `--require` that is a `config` error.",
			Example: `compat.needs("server-memory", "node_modules/.bin/mcp-server-memory")`,
		}},
	}},
}

func unavailable(c *api.Call) (starlark.Value, error) {
	return nil, &result.Failure{Kind: result.KindConfig, Message: c.Arg("why").Text(), Hint: c.Arg("hint").Text(), Stderr: c.Arg("output").Texts()}
}

var started = time.Now()

func clock(*api.Call) (starlark.Value, error) {
	return starlark.Float(result.Ms(time.Since(started))), nil
}

func needs(c *api.Call) (starlark.Value, error) {
	file, path := c.Scope.File, c.Arg("path").Path()
	if err := file.Gate.Permit(host.ReadFile, path); err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	missing := fmt.Sprintf("%s is not installed: there is no %s", c.Arg("name").Text(), path)
	if agents.OptionsOf(c.Scope).Require {
		return nil, result.Failf(result.KindConfig, "%s", missing).WithHint("without --require the test is skipped")
	}
	return nil, &runner.Skip{Reason: missing}
}
