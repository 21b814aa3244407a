// Package flow gives scripts the means to define tests and to steer them.
package flow

import (
	"go.starlark.net/starlark"

	"mcpe2e/builtins/agent"
	"mcpe2e/builtins/api"
	"mcpe2e/builtins/mcp"
	"mcpe2e/engine/run/runner"
)

// Tests is the library that defines tests.
var Tests = api.Library{
	Title: "Tests",
	Funcs: []*api.Func{{
		Name: "test", Run: register,
		Params: "fn, *, name = None, cases = None, key = None, " + sharedParams + ", fresh = False,\n\tskip = None, quarantine = None, retries = None, trials = None, pass_rate = None",
		Doc: "Registers any function as a test, or sets the options of a `test_*` function. The test is parametrized by `cases` (dicts or CSV rows, named by their `key` column): it runs once for each case, " +
			"and once for each server or model if you give a list of them. Cases share connections unless `fresh = True`. A `serial` test runs alone. " +
			"`skip` is a reason to skip the test. `quarantine` is a reason to run it without letting it fail the run. A test that passes on one of its `retries` is reported as flaky. " +
			"With `trials` it runs that many times, and passes if at least the fraction `pass_rate` of them (0 to 1, default 1) pass. " +
			"A test with an agent also runs with each of `variants`, from `agent.variant`.",
		Example: `test(browse, cases = csv.read("products.csv"), key = "sku", tags = ["smoke"])`,
	}, {
		Name: "defaults", Params: "*, " + sharedParams,
		Doc:     "Sets default options for every test in the file. Its tags are added to each test's own tags.",
		Example: `defaults(server = mcp.demo(), timeout = "30s")`,
		Run:     func(c *api.Call) (starlark.Value, error) { return nil, c.Scope.SetDefaults(sharedOptions(c)) },
	}},
	Types: []api.TypeDoc{ContextType.Describe()},
}

// sharedParams are those of both test() and defaults().
const sharedParams = "server = None, model = None, tags = None, timeout = None, serial = None, variants = None"

func sharedOptions(c *api.Call) runner.TestOptions {
	options := runner.TestOptions{Servers: mcp.ServersOf(c.Arg("server")), Models: agent.ModelsOf(c.Arg("model")), Tags: c.Arg("tags").Texts(), Timeout: c.Arg("timeout").Timeout()}
	options.Variants = agent.VariantsOf(c.Arg("variants"))
	if serial := c.Arg("serial"); serial.Given() {
		options.Serial = new(serial.Bool())
	}
	return options
}

func register(c *api.Call) (starlark.Value, error) {
	options := sharedOptions(c)
	options.Name, options.Fresh = c.Arg("name").Text(), c.Arg("fresh").Bool()
	options.Cases, options.KeyColumn = c.Arg("cases").Rows(), c.Arg("key").Text()
	options.Quarantine, options.Trials = c.Arg("quarantine").Text(), c.Arg("trials").Count()
	if options.Retries = c.Arg("retries").Int(); options.Retries < 0 || options.Retries > runner.MostRepeats || options.Trials > runner.MostRepeats {
		return nil, c.Errorf("retries and trials must be from 0 to %d", runner.MostRepeats)
	}
	if options.Retries > 0 && options.Trials > 1 {
		return nil, c.Errorf("trials are never retried, since that would raise the pass rate; give one or the other")
	}
	if rate := c.Arg("pass_rate"); rate.Given() {
		if options.PassRate = new(rate.Float()); *options.PassRate < 0 || *options.PassRate > 1 {
			rate.Reject("a number from 0 to 1")
		}
	}
	switch skip := c.Arg("skip"); skip.Value {
	case nil, starlark.False:
	case starlark.True:
		options.Skip = "skip = True"
	default:
		options.Skip = skip.Text()
	}
	// The outermost frame is the test file's, even where a library calls test().
	line := c.Thread.CallFrame(c.Thread.CallStackDepth() - 1).Pos.Line
	return nil, c.Scope.Register(c.Arg("fn").Function(), options, int(line))
}
