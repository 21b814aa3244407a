// Package system gives scripts the machine: settings, files, commands and HTTP, each through the host gate.
package system

import (
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

// Settings is the library of variables and secrets.
var Settings = api.Library{
	Title: "Settings and secrets",
	Funcs: []*api.Func{{
		Name: "env", Params: "name, default = None", Run: env,
		Doc: "Returns the value of an environment variable. If it is not set and there is no default, that is a `config` error.", Example: `url = env("SHOP_URL", "http://localhost:8080/mcp")`,
	}, {
		Name: "var", Params: "name, default = None", Run: variable,
		Doc: "Returns the value that `--var NAME=VALUE` set, as a string. If it is not set and there is no default, that is a `config` error.", Example: `users = int(var("users", 10))`,
	}, {
		Name: "secret", Params: "name", Run: secret,
		Doc: "Returns the value of an environment variable, and masks it in all output. If it is not set or is empty, that is a `config` error.", Example: `token = secret("SHOP_TOKEN")`,
	}, {
		Name: "mask", Params: "text", Run: mask,
		Doc: "Masks the text in all output from now on, including the trace of the running test, and returns the text.", Example: `token = mask(client.call("login").data["token"])`,
	}},
}

func env(c *api.Call) (starlark.Value, error) {
	name := c.Arg("name").Text()
	value, set, err := c.Scope.File.Gate.Variable(name)
	if set || err != nil {
		c.Scope.Secrets().Variable(name, value)
		return starlark.String(value), err
	}
	return orDefault(c, unsetVariable(name))
}

func unsetVariable(name string) *result.Failure {
	return result.Failf(result.KindConfig, "the environment variable %s is not set", name).WithHint("export it, or put it in a file for --env-file")
}

func orDefault(c *api.Call, unset *result.Failure) (starlark.Value, error) {
	if !c.Passed("default") {
		return nil, unset
	}
	return c.Arg("default").Value, nil
}

func variable(c *api.Call) (starlark.Value, error) {
	name, run := c.Arg("name").Text(), c.Scope.Run
	if value, set := run.Var(name); set {
		c.Scope.Secrets().Variable("--var "+name, value)
		return starlark.String(value), nil
	}
	hint := "run with --var " + name + "=VALUE"
	if nearest := suggest.Nearest(name, slices.Collect(maps.Keys(run.Vars))); nearest != "" {
		hint += "; the command line has " + nearest
	}
	return orDefault(c, result.Failf(result.KindConfig, "the variable %s is not set", name).WithHint(hint))
}

func secret(c *api.Call) (starlark.Value, error) {
	name := c.Arg("name").Text()
	value, set, err := c.Scope.File.Gate.Variable(name)
	switch {
	case err != nil:
		return nil, err
	case !set:
		return nil, unsetVariable(name)
	case strings.TrimSpace(value) == "":
		return nil, result.Failf(result.KindConfig, "the secret %s is empty", name).WithHint("in CI, a secret is empty if the job is not allowed to read it")
	}
	c.Scope.Run.Masker.Add(value)
	c.Scope.Secrets().Variable(name, value)
	return starlark.String(value), nil
}

func mask(c *api.Call) (starlark.Value, error) {
	text := c.Arg("text")
	c.Scope.Run.Masker.Add(text.Word())
	c.Scope.Secrets().Masked(text.Word())
	return text.Value, nil
}
