// Package fuzz lets scripts fuzz a server, and holds what the scripts that the fuzzer writes need.
package fuzz

import (
	"time"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/builtins/mcp"
	"mcpe2e/engine/author/fuzz"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/record"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
)

// Library holds the fuzz module.
var Library = api.Library{
	Title: "Fuzzing",
	Modules: []*api.Module{{
		Name: "fuzz",
		Doc:  "Finds a server's bugs with no script. [Fuzzing](fuzz.md) has the details. The module's functions are used by the scripts that `mcpe2e fuzz --out` writes, and by the standard library.",
		Self: &api.Func{
			Name: "fuzz", Returns: "fuzz_report", Run: run,
			Params: "target, *, allow_writes = False, allow_tools = None, skip_tools = None, args = None, values = None, invariants = None,\n\t" +
				"stranger = None, scratch = None, known = None, max_time = None, max_calls = None, seed = None, check = True",
			Doc: "Fuzzes a client's session, or a server, while no other test runs, and returns a report. A proven finding fails the test and an unproven one is a warning, unless `check = False`. " +
				"`args` sets the values of arguments, by `\"NAME\"` or `\"TOOL.NAME\"`, and `values` lists values to choose from. " +
				"Each of `invariants` is called with the client after every sequence of calls, and must not fail or return False. The other keywords are the flags of `mcpe2e fuzz`.",
			Example: `fuzz(client, max_time = "5s", values = {"query": ["kettle", "mug"]})`,
		},
		Funcs: append([]*api.Func{{
			Name: "check", Params: "client, tool, args, *, for_fault, expect = None", Run: check,
			Doc: "Calls a tool, and fails if the call shows the fault that `for_fault` names: `\"crash\"`, `\"stack_trace\"`, `\"output_schema\"`, `\"accepts_invalid\"` or `\"error_as_success\"`. " +
				"For `\"paging\"` it reads all the pages, which together must contain every text in `expect`. For `\"cancel\"` it starts and cancels the call many times.",
			Example: `fuzz.check(client, "search", {"query": ""}, for_fault = "crash")`,
		}, {
			Name: "marker", Doc: "Returns a random word of lower-case letters.", Example: `title = fuzz.marker()`,
			Run: func(*api.Call) (starlark.Value, error) { return starlark.String(fuzz.NewMarker()), nil },
		}, {
			Name: "worked", Params: "result", Doc: "Returns True if a result is not an error, and its text does not say that the call failed.",
			Example: `assert.true(fuzz.worked(result))`,
			Run:     func(c *api.Call) (starlark.Value, error) { return starlark.Bool(fuzz.Worked(replyOf(c))), nil },
		}, {
			Name: "shown", Params: "result", Doc: "Returns a result's text and all the values of its data as one text, or `\"\"` if the call did not work.",
			Example: `assert.contains(fuzz.shown(result), "Kettle")`,
			Run:     func(c *api.Call) (starlark.Value, error) { return starlark.String(fuzz.Shown(replyOf(c))), nil },
		}, {
			Name: "state", Params: "result, *, about = None, ignore = None", Run: state,
			Doc: "Lists a result's values in a fixed order, without times and bookkeeping such as `updated_at`. " +
				"`about` keeps only the items or lines that contain that text. `ignore` lists more shapes (see `fuzz.values`) to leave out.",
			Example: `before = fuzz.state(result, ignore = ["items[].stock"])`,
		}, {
			Name: "values", Params: "result, shape, *, about = None", Run: values,
			Doc:     "Lists the values at a shape: a path without indexes, or `\"text:WORD\"` for the ids that follow a word in a text. `about` is as for `fuzz.state`.",
			Example: `skus = fuzz.values(result, "items[].sku")`,
		}}, valueFuncs...),
	}},
	Types: []api.TypeDoc{reportType.Describe(), findingType.Describe()},
}

func replyOf(c *api.Call) wire.Reply { return mcp.ReplyOf(c.Arg("result")) }

func state(c *api.Call) (starlark.Value, error) {
	return api.Strings(fuzz.State(replyOf(c), c.Arg("about").Text(), c.Arg("ignore").Texts())), nil
}

func values(c *api.Call) (starlark.Value, error) {
	var documents [][]byte
	for _, value := range fuzz.Values(replyOf(c), c.Arg("shape").Text(), c.Arg("about").Text()) {
		documents = append(documents, []byte(value.Raw))
	}
	return api.ListFromJSON(documents)
}

func check(c *api.Call) (starlark.Value, error) {
	s, connection := c.Scope, mcp.ClientType.Of(c.Arg("client"))
	kind, tool, args, expected := fuzz.Kind(c.Arg("for_fault").Text()), c.Arg("tool").Text(), c.Arg("args").JSON(nil), c.Arg("expect").Texts()
	if args[0] != '{' {
		c.Arg("args").Reject("a dict")
	}
	if s.UnderLoad {
		return nil, s.Refuse("fuzz.check")
	}
	if err := s.Exercise("a call"); err != nil {
		return nil, err
	}
	s.Check()
	s.Latest.Connection = nil
	return nil, sessionOf(s, connection, s.Observer(connection)).Check(s.Ctx, kind, tool, args, expected)
}

// sessionOf returns a session whose calls count for the running test.
func sessionOf(s *runner.Scope, connection *servers.Connection, observer *wire.Observer) *fuzz.Session {
	recorder := s.Recorder
	return &fuzz.Session{Client: connection.Client, Observer: observer, Called: func(tool string, took time.Duration, kind result.Kind) {
		recorder.Called(record.Called{ToolOn: connection, Name: tool, Took: took, Kind: kind, Expected: true})
	}}
}
