package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"

	"github.com/spf13/cobra"

	"mcpe2e/engine/load"
	"mcpe2e/engine/run/loads"
)

// runFlags are those of script run.
type runFlags struct {
	scriptFlags
	outputFlags
	watchFlags
	cluster                           clusterFlags
	agents                            agentFlags
	minPassRate                       string
	jobs                              int
	seed                              int64
	failFast, strict, updateSnapshots bool
	limits                            load.Limits
}

func newRunCommand() *cobra.Command {
	var f runFlags
	command := &cobra.Command{
		Use:   "run [PATH...]",
		Short: "Run test scripts",
		Long: `Runs the named scripts, and every *_test.star below the named folders (default: this one).

Exit codes: 0 passed; 1 a test failed; 2 a wrong command line, or a script that does not compile;
3 no verdict (nothing ran, or a test ended in an error and none failed); 130 interrupted.`,
		Example: `  mcpe2e script run
  mcpe2e script run tests --tag smoke --junit results.xml --html report.html
  mcpe2e script run --server https://staging.example.com/mcp
  mcpe2e script run --watch --watch-path src`,
		RunE: func(command *cobra.Command, paths []string) error {
			if f.watching() {
				return f.watch(command, paths)
			}
			if !command.Flags().Changed("seed") {
				f.seed = rand.Int64N(1_000_000_000)
			}
			if !command.Flags().Changed("jobs") {
				f.jobs = defaultJobs()
			}
			return f.run(command.Context(), paths)
		},
	}
	f.scriptFlags.register(command)
	f.outputFlags.register(command)
	f.watchFlags.register(command)
	f.cluster.register(command)
	f.agents.register(command)
	flags := command.Flags()
	flags.IntVarP(&f.jobs, "jobs", "j", 0, "run at most `N` tests at once (default: the number of cores, and at least 4)")
	flags.Int64Var(&f.seed, "seed", 0, "make random choices follow this `NUMBER` (default: a new one, shown in the summary)")
	flags.BoolVar(&f.failFast, "fail-fast", false, "start no test after one has failed")
	flags.BoolVar(&f.strict, "strict", false, "make warnings fail")
	flags.BoolVar(&f.updateSnapshots, "update-snapshots", false, "store the values of assert.snapshot, rather than compare them")
	flags.StringVar(&f.minPassRate, "min-pass-rate", "", "pass if this `SHARE` of all trials and tests does, such as 70%, rather than only if all do")
	flags.IntVar(&f.limits.MaxVUs, "max-vus", 0, "refuse a load of more than `N` users")
	flags.DurationVar(&f.limits.MaxDuration, "max-duration", 0, "refuse a load that is longer than this")
	return command
}

func (f *runFlags) run(ctx context.Context, paths []string) error {
	if f.jobs < 1 || f.limits.MaxVUs < 0 || f.limits.MaxDuration < 0 {
		return errors.New("--jobs, --max-vus and --max-duration must be above zero")
	}
	options, err := f.options(paths)
	if err != nil {
		return err
	}
	options.Header.Seed, options.Header.Strict = f.seed, f.strict
	options.Jobs, options.FailFast, options.UpdateSnapshots = f.jobs, f.failFast, f.updateSnapshots
	if options.MinPassRate, err = parseShare("--min-pass-rate", f.minPassRate); err != nil {
		return err
	}
	if f.saving.agents, err = f.agents.options(); err != nil {
		return err
	}
	workers, stopWorkers, err := f.cluster.start(ctx)
	defer stopWorkers()
	if err != nil {
		return err
	}
	options.Extensions = []any{&f.saving.agents, &loads.Options{Limits: f.limits, Workers: workers}}
	return f.execute(ctx, options)
}

// defaultJobs is never small, since tests mostly wait for their servers.
func defaultJobs() int { return max(4, runtime.NumCPU()) }
