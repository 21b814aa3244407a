package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	fuzzing "mcpe2e/builtins/fuzz"
	"mcpe2e/builtins/mcp"
	"mcpe2e/engine/author/fuzz"
	"mcpe2e/engine/author/generate"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
)

type fuzzFlags struct {
	draftingFlags
	allowWrites        bool
	skip, given, known []string
	stranger, scratch  string
	maxTime            time.Duration
	maxCalls           int
}

func newFuzzCommand(program *run.Program) *cobra.Command {
	f := fuzzFlags{draftingFlags: draftingFlags{program: program}}
	command := &cobra.Command{
		Use:   "fuzz TARGET",
		Short: "Find a server's bugs with generated calls, without a script or a model",
		Long: `Calls a server's tools in sequences, with values from their schemas and from earlier answers, and reports crashes, lost
writes, leaks, and tools that do not behave as they declare. Each finding is reproduced, reduced to the fewest calls,
and reported as a test named KIND@TOOL. Only tools that are marked read-only are called, unless you allow more.
The fuzzer changes and deletes only what it created itself.

Exit codes: 0 no fault was proven; 1 a fault was found; 2 a wrong command line; 3 no call succeeded.

` + targetHelp,
		Example: `  mcpe2e fuzz demo --max-time 10s
  mcpe2e fuzz owner --allow-writes --stranger other --out found_test.star
  mcpe2e fuzz --allow-writes --scratch /tmp/files -- node server.js /tmp/files`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return f.run(command.Context(), args) },
	}
	f.targetFlags.register(command)
	registerOutput(command, &f.Spec)
	flags := command.Flags()
	flags.BoolVar(&f.allowWrites, "allow-writes", false, "also call the tools that are not marked read-only")
	flags.StringSliceVar(&f.allow, "allow-tool", nil, "also call these `TOOLS`, which are not marked read-only (repeatable)")
	flags.StringSliceVar(&f.skip, "skip-tool", nil, "never call these `TOOLS` (repeatable)")
	flags.StringArrayVar(&f.given, "arg", nil, "set an argument, as `[TOOL.]NAME=VALUE`; repeat a name to give several values to choose from (repeatable)")
	flags.StringVar(&f.stranger, "stranger", "", "check that this `TARGET`, the same server with another user's credentials, cannot access what the run creates")
	flags.StringVar(&f.scratch, "scratch", "", "make up paths inside this `DIR` for path arguments; without it, tools that need a path are skipped")
	flags.DurationVar(&f.maxTime, "max-time", fuzz.DefaultMaxTime, "time limit for the whole run, including the time to reduce findings")
	flags.IntVar(&f.maxCalls, "max-calls", 0, "start no new sequence after `N` calls")
	flags.StringSliceVar(&f.known, "known", nil, "expect these `FINDINGS`, each a KIND or a KIND@TOOL (repeatable)")
	flags.StringVarP(&f.out, "out", "o", "", "write a test for each finding to this new `FILE`")
	flags.BoolVar(&f.Strict, "strict", false, "also fail on unproven findings, which are based on wording or a guess")
	registerSeed(command, &f.Seed, "seed the random calls with this `NUMBER`")
	// A finding's test is gone once its fault is fixed.
	f.Output.Baseline.Tolerance.Removed = true
	flags.Lookup("allow-removed").DefValue = "true"
	return command
}

func (f *fuzzFlags) run(ctx context.Context, args []string) error {
	options, err := f.options()
	if err != nil {
		return err
	}
	server, err := f.server(f.program, args)
	if err != nil {
		return err
	}
	var stranger *servers.Server
	if f.stranger != "" {
		// The owner's headers and variables are its identity, so the stranger gets none of them.
		other := targetFlags{serverFlags: serverFlags{Spec: f.Spec}, timeout: f.timeout}
		if stranger, err = other.server(f.program, []string{f.stranger}); err != nil {
			return fmt.Errorf("--stranger: %w", err)
		}
		if f.stranger == args[0] && len(f.headers)+len(f.env) == 0 {
			return errors.New("--stranger must be another user than TARGET: name a second entry of the server config")
		}
		options["stranger"] = mcp.ServerType.New(stranger)
	}
	settings := api.Struct(starlark.StringDict{"server": mcp.ServerType.New(server), "options": api.Dict(options)})
	settings.Freeze()

	report := new(fuzz.Report)
	f.nameForHistory(server)
	f.Script, f.Agents.None = "@std/fuzz.star", true
	return (&run.Pipeline{
		Program: f.program, Spec: f.Spec,
		Prepare: func(options *runner.Options) error {
			options.Language.Predeclared["command_line"] = settings
			options.Extensions = append(options.Extensions, &fuzzing.ReportReceiver{Receive: func(made *fuzz.Report) { report = made }})
			return nil
		},
		AlsoWrite: func(_, _ *result.Run) error { return f.writeFindings(report.Findings, server, stranger) },
	}).Execute(ctx)
}

// options checks the flags, and returns them as the keywords of fuzz().
func (f *fuzzFlags) options() (starlark.StringDict, error) {
	if f.maxTime <= 0 || f.maxCalls < 0 {
		return nil, errors.New("--max-time and --max-calls must be above zero")
	}
	lists := map[string][]string{}
	for _, pair := range f.given {
		name, value, found := strings.Cut(pair, "=")
		if name = strings.TrimSpace(name); !found || name == "" {
			return nil, errors.New("--arg: want NAME=VALUE")
		}
		lists[name] = append(lists[name], value)
	}
	values := starlark.StringDict{}
	for name, list := range lists {
		values[name] = api.Strings(list)
	}
	options := starlark.StringDict{
		"allow_writes": starlark.Bool(f.allowWrites), "allow_tools": api.Strings(f.allow), "skip_tools": api.Strings(f.skip),
		"known": api.Strings(f.known), "values": api.Dict(values), "max_time": starlark.String(f.maxTime.String()),
	}
	if f.maxCalls > 0 {
		options["max_calls"] = starlark.MakeInt(f.maxCalls)
	}
	if f.scratch != "" {
		folder, err := filepath.Abs(f.scratch)
		if info, statErr := os.Stat(folder); err != nil || statErr != nil || !info.IsDir() {
			return nil, fmt.Errorf("--scratch: %s is not a folder", f.scratch)
		}
		options["scratch"] = starlark.String(folder)
	}
	if f.out != "" {
		return options, checkNew(f.out)
	}
	return options, nil
}

// writeFindings writes the script of --out, unless nothing was found.
func (f *fuzzFlags) writeFindings(findings []*fuzz.Finding, server, stranger *servers.Server) error {
	if f.out == "" || len(findings) == 0 {
		return nil
	}
	place := f.place(filepath.Dir(f.out), f.program.Masker)
	origin, other := generate.OriginOf(server, place), generate.Origin{}
	if stranger != nil {
		place.Headers, place.Env = nil, nil
		other = generate.OriginOf(stranger, place)
		origin.Variables = append(origin.Variables, other.Variables...)
	}
	return f.writeScript(&generate.Script{
		Title:    "Faults that mcpe2e fuzz found. Each test fails until its fault is fixed.",
		Defaults: []string{"serial = True"}, Body: fuzz.Script(findings, other.Expression),
	}, origin)
}
