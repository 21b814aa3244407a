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
		Long: `Runs the scripts that you name, and every *_test.star in the folders that you name and their subfolders (default: the
current folder). It also runs each *_test.yaml and *_test.json there that has a test_cases key.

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
		typed := typedDependentFlags(command.Flags())
		if err := f.enterProject(command, paths); err != nil {
			return err
		}
		return checkDependentFlags(command.Flags(), typed)
	}
	registerOutput(command, &f.Spec)
	registerCluster(command, &f.Cluster)
	flags := command.Flags()
	flags.IntVarP(&f.Jobs, "jobs", "j", 0, "run at most `N` tests at once (default: the number of cores, and at least 4)")
	registerSeed(command, &f.Seed, "seed the random choices with this `NUMBER`")
	flags.BoolVar(&f.FailFast, "fail-fast", false, "start no more tests after the first failure")
	flags.BoolVar(&debugging, "debug", false, "run one test at a time, and on a failure open a prompt with the test's variables and client")
	flags.BoolVar(&f.Strict, "strict", false, "make warnings fail")
	flags.BoolVar(&f.UpdateSnapshots, "update-snapshots", false, "save the values of assert.snapshot instead of comparing them")
	flags.StringVar(&minPassRate, "min-pass-rate", "", "pass if at least this `SHARE` of all trials and tests passes, such as 70% (default: all must pass)")
	registerMinCoverage(command, &f.Spec)
	flags.IntVar(&f.LoadLimits.MaxVUs, "max-vus", 0, "refuse to run a load test with more than `N` virtual users")
	registerMutation(command, &f.Mutation)
	flags.DurationVar(&f.LoadLimits.MaxDuration, "max-duration", 0, "refuse to run a load test that is longer than this")
	flags.BoolVarP(&watching, "watch", "w", false, "keep running, and rerun the affected scripts when a file is saved")
	flags.StringArrayVar(&folders, "watch-path", nil, "like --watch, and also rerun everything when a file in this `DIR` changes, such as the server's source (repeatable)")
	flags.StringArrayVar(&f.Models, "model", nil, "run the tests that use an agent with the model `PROVIDER/NAME` (repeatable; default: the script's, else $MCPE2E_MODEL)")
	flags.StringArrayVar(&f.Agents.Harnesses, "harness", nil, "run the tests that use an agent with the agent program `KIND[@VERSION][=MODEL]`: claude-code or codex, or acp=COMMAND (repeatable)")
	flags.StringVar(&f.JudgeModel, "judge-model", "", judgeModelHelp+", else the first model)")
	flags.IntVar(&f.Agents.Trials, "trials", 0, "run each test that uses an agent `N` times")
	flags.BoolVar(&f.Agents.Record, "record", false, "record the models' replies for each test, next to its script")
	flags.BoolVar(&f.Agents.Replay, "replay", false, "replay the recorded replies instead of calling a model")
	flags.BoolVar(&f.Agents.Require, "require", false, "report an error instead of skipping a test whose model, harness or optional server is missing")
	flags.Int64Var(&f.Agents.MaxTokens, "max-tokens", 0, "stop calling models after the run has used `N` tokens")
	flags.BoolVar(&f.Agents.Rejudge, "rejudge", false, "replay the recorded conversations, ask the judge again, and store its new verdicts")
	registerModelLimits(command, &f.Agents)
	return command
}

// registerModelLimits adds the flags that every command with a budget for models has.
func registerModelLimits(command *cobra.Command, agents *run.Agents) {
	flags := command.Flags()
	flags.StringArrayVar(&agents.Prices, "price", nil, "report costs with the prices `MODEL=INPUT,OUTPUT[,CACHED[,CACHE_WRITE]]`, each per million tokens (repeatable)")
	flags.Float64Var(&agents.MaxCost, "max-cost", 0, "stop calling models after the run has cost this `AMOUNT`, according to --price")
	flags.IntVar(&agents.MaxRequests, "max-model-requests", 0, "send each provider at most `N` requests at once")
}

const judgeModelHelp = "judge with the model `PROVIDER/NAME` (default: $MCPE2E_JUDGE_MODEL"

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
