package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"mcpe2e/engine/report"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/run/watch"
)

func newRunCommand(program *run.Program) *cobra.Command {
	var f scriptFlags
	var minPassRate string
	var watching, debugging bool
	var folders []string
	command := &cobra.Command{
		Use:   "run [PATH...]",
		Short: "Run test scripts",
		Long: `Runs the named scripts, and every *_test.star below the named folders (default: this one).
It also takes each *_test.yaml and *_test.json there that holds test_cases.

Exit codes: 0 passed; 1 a test failed; 2 a wrong command line, or a script that does not compile;
3 no verdict (nothing ran, or a test ended in an error and none failed); 130 interrupted.`,
		Example: `  mcpe2e script run
  mcpe2e script run tests --tag smoke --junit results.xml --html report.html
  mcpe2e script run --server https://staging.example.com/mcp
  mcpe2e script run --watch --watch-path src`,
		RunE: func(command *cobra.Command, paths []string) (err error) {
			f.MinPassRate, err = run.ParseShare("--min-pass-rate", minPassRate)
			if err = cmp.Or(checkJobs(command, f.Jobs), f.fill(paths), err); err != nil {
				return err
			}
			pipeline := &run.Pipeline{Program: program, Spec: f.Spec}
			switch {
			case debugging && watching:
				return errors.New("--debug cannot be used in watch mode")
			case debugging:
				return debugRun(command.Context(), pipeline)
			case !watching:
				return pipeline.Execute(command.Context())
			}
			f.Preview(program)
			return cmp.Or[error](watch.Run(command.Context(), watch.Options{
				Spec: f.Spec, Folders: folders, Say: func(line string) { fmt.Fprintln(program.Stdout, line) },
				NewDisplay: func() watch.Display { return report.NewConsoleOn(program.Stdout, f.Output.Verbose) },
			}), exitCode(result.ExitInterrupted))
		},
	}
	f.register(command)
	command.PersistentPreRunE = func(command *cobra.Command, paths []string) error {
		// Only a typed --watch-path starts watch mode. That of a project file must not keep a run in CI from ending.
		if len(folders) > 0 {
			_ = command.Flags().Set("watch", "true") // the flag is a bool
		}
		return f.enterProject(command, paths)
	}
	registerOutput(command, &f.Spec)
	registerCluster(command, &f.Cluster)
	flags := command.Flags()
	flags.IntVarP(&f.Jobs, "jobs", "j", 0, "run at most `N` tests at once (default: the number of cores, and at least 4)")
	registerSeed(command, &f.Seed, "make random choices follow this `NUMBER`")
	flags.BoolVar(&f.FailFast, "fail-fast", false, "start no test after one has failed")
	flags.BoolVar(&debugging, "debug", false, "run one test at a time, and open a prompt with its variables and client where it fails")
	flags.BoolVar(&f.Strict, "strict", false, "make warnings fail")
	flags.BoolVar(&f.UpdateSnapshots, "update-snapshots", false, "store the values of assert.snapshot, rather than compare them")
	flags.StringVar(&minPassRate, "min-pass-rate", "", "pass if this `SHARE` of all trials and tests does, such as 70%, rather than only if all do")
	registerMinCoverage(command, &f.Spec)
	flags.IntVar(&f.LoadLimits.MaxVUs, "max-vus", 0, "refuse a load of more than `N` users")
	registerMutation(command, &f.Mutation)
	flags.DurationVar(&f.LoadLimits.MaxDuration, "max-duration", 0, "refuse a load that is longer than this")
	flags.BoolVarP(&watching, "watch", "w", false, "stay, and rerun the scripts that a saved file concerns")
	flags.StringArrayVar(&folders, "watch-path", nil, "watch, and rerun everything on a change below this `DIR`, such as the server's source (repeatable)")
	flags.StringArrayVar(&f.Models, "model", nil, "run the tests that use an agent on this `PROVIDER/NAME` (repeatable; default: the script's, else $MCPE2E_MODEL)")
	flags.StringArrayVar(&f.Agents.Harnesses, "harness", nil, "run the tests that use an agent on this `KIND[@VERSION][=MODEL]`: claude-code or codex, or acp=COMMAND (repeatable)")
	flags.StringVar(&f.JudgeModel, "judge-model", "", judgeModelHelp+", else the first model)")
	flags.IntVar(&f.Agents.Trials, "trials", 0, "run each test that uses an agent `N` times")
	flags.BoolVar(&f.Agents.Record, "record", false, "store the models' side of each test beside its script")
	flags.BoolVar(&f.Agents.Replay, "replay", false, "take the models' side from the recordings, and reach no model")
	flags.BoolVar(&f.Agents.Require, "require", false, "make an error of a test that would be skipped for want of a model, a harness or an optional server")
	flags.Int64Var(&f.Agents.MaxTokens, "max-tokens", 0, "ask no model anything more once the run has used `N` tokens")
	flags.BoolVar(&f.Agents.Rejudge, "rejudge", false, "replay the recorded conversations, ask the judge again, and store its new verdicts")
	registerModelLimits(command, &f.Agents)
	return command
}

// registerModelLimits adds the flags that every command with a budget for models has.
func registerModelLimits(command *cobra.Command, agents *run.Agents) {
	flags := command.Flags()
	flags.StringArrayVar(&agents.Prices, "price", nil, "report costs at this `MODEL=INPUT,OUTPUT[,CACHED[,CACHE_WRITE]]`, each for a million tokens (repeatable)")
	flags.Float64Var(&agents.MaxCost, "max-cost", 0, "ask no model anything more once the run has cost this `AMOUNT`, at the prices of --price")
	flags.IntVar(&agents.MaxRequests, "max-model-requests", 0, "send each provider at most `N` requests at once")
}

const judgeModelHelp = "judge with this `PROVIDER/NAME` (default: $MCPE2E_JUDGE_MODEL"

// checkJobs refuses --jobs 0, which a Spec would take for the default.
func checkJobs(command *cobra.Command, jobs int) error {
	if jobs < 1 && command.Flags().Changed("jobs") {
		return errors.New("--jobs must be above zero")
	}
	return nil
}

func newChildCommand(program *run.Program) *cobra.Command {
	return &cobra.Command{
		Use: run.ChildCommand, Short: "Execute one run, for watch mode or the web app", Hidden: true, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return program.ServeRun(command.Context()) },
	}
}
