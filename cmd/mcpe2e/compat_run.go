package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpe2e/engine/compat"
	"mcpe2e/engine/compat/matrix"
	"mcpe2e/engine/compat/registry"
	"mcpe2e/engine/mcp/serverconfig"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/run/testfiles"
)

// compatFlags are those of compat run.
type compatFlags struct {
	run.Spec
	matrices                        matrixFlags
	plan                            compat.Options
	tiers, names, gateways, budgets []string
	shard, scan, maxRegressions     string
	// retries is -1 where the registry's number applies.
	retries int
	check   bool
}

func newCompatRunCommand(program *run.Program) *cobra.Command {
	var f compatFlags
	command := &cobra.Command{
		Use: "run REGISTRY", Short: "Install, start, list and call each server of a registry", Args: cobra.ExactArgs(1),
		Long: `Tries each server, version and transport of a registry in a sandbox: directly, and through each gateway.
The exit codes are those of script run. With --baseline, only a core server's regression fails the run, or those of too many.`,
		Example: `  mcpe2e compat run registry.yaml --tier core
  mcpe2e compat run registry.yaml --baseline main --matrix matrix.json --matrix matrix.html
  mcpe2e compat run registry.yaml --gateway contextforge-1.0=http://localhost:4444`,
		RunE: func(command *cobra.Command, args []string) error {
			if !command.Flags().Changed("jobs") {
				f.Jobs = runtime.NumCPU()
			}
			if !command.Flags().Changed("retries") {
				f.retries = -1
			} else if f.retries < 0 || f.retries > registry.MostRetries {
				return fmt.Errorf("--retries: want a number from 0 to %d", registry.MostRetries)
			}
			return f.run(command.Context(), program, args[0])
		},
	}
	registerOutput(command, &f.Spec)
	f.matrices.register(command)
	flags := command.Flags()
	flags.Lookup("latency-floor").Usage = "ignore a rise in a phase that is smaller than this, or than half a second"
	flags.Lookup("latency-warn").Usage = "warn of a phase that is this much slower than in the baseline, or off"
	flags.Lookup("latency-fail").Usage = "count a phase that is this much slower as a regression, or off"
	_ = flags.MarkHidden("allow-removed") // A server that left the registry is never a regression.
	flags.StringSliceVar(&f.tiers, "tier", nil, "take only servers of these `TIERS`: core, popular, community")
	flags.StringSliceVar(&f.names, "only", nil, "take only the servers of these `NAMES`")
	flags.StringVar(&f.shard, "shard", "", "take part `I/N` of the servers, such as 2/4")
	flags.BoolVar(&f.plan.Latest, "latest", false, "try each package's newest version, in place of the pinned ones")
	flags.StringArrayVar(&f.gateways, "gateway", nil, "also try each server through the running gateway `NAME=URL` (repeatable)")
	flags.StringVar(&f.plan.Adapter, "adapter", "", "register servers in gateways with this Starlark `FILE` (default: for ContextForge)")
	flags.StringArrayVar(&f.budgets, "budget", nil, "allow this `NAME=TIME` for start, registration, discovery or call (repeatable)")
	flags.StringVar(&f.maxRegressions, "max-regressions", "5%", "with --baseline, let this `SHARE` of the servers regress, if none is core")
	flags.IntVar(&f.retries, "retries", 0, "try a server that fails up to `N` more times, unless its entry has a number (default: the registry's retries)")
	flags.BoolVar(&f.check, "check", false, "also run mcpe2e check on each server, and add its findings and verdicts on clients to the matrix")
	flags.StringVar(&f.scan, "scan", "", "start only the packages in whose folder this `COMMAND` passes, such as 'npm audit'")
	flags.BoolVar(&f.plan.Require, "require", false, "make an error of a server that would be skipped or lacks a secret, unless its entry says skip")
	flags.BoolVar(&f.plan.NoSandbox, "no-sandbox", false, "run the servers and their setup with all your rights")
	flags.StringVar(&f.plan.Cache, "cache", "", "keep packages in this `FOLDER` (default: .mcpe2e/packages)")
	flags.StringVar(&f.plan.Logs, "logs", "", "keep each server's input and output in this `FOLDER` (default: .mcpe2e/compat-logs)")
	flags.IntVarP(&f.Jobs, "jobs", "j", 0, "try at most `N` servers at once (default: the number of cores)")
	return command
}

func (f *compatFlags) run(ctx context.Context, program *run.Program, path string) error {
	from, err := readRegistry(path)
	if err != nil {
		return err
	}
	allowed, err := run.ParseShare("--max-regressions", cmp.Or(f.maxRegressions, "0"))
	if err != nil {
		return err
	}
	if f.Shard, err = parseShard(f.shard); err != nil {
		return err
	}
	if err := compat.CheckSelection(from, f.tiers, f.names); err != nil {
		return err
	}
	servers := compat.Select(from.Servers, f.tiers, f.names, f.Shard)
	// Installing can take long, so all that can be refused is refused first.
	if err := cmp.Or(f.readBudgets(from.Budgets), f.readGateways(), f.readPlan(path), f.matrices.check(f.Output.Files())); err != nil {
		return err
	}
	if f.retries >= 0 {
		from.Retries = f.retries
	}
	f.Script, f.Agents.None, f.Seed = compat.Script, true, new(int64)
	f.Output.Suite = cmp.Or(f.Output.Suite, strings.TrimSpace("compat "+testfiles.Relative(path)+" "+strings.Join(slices.Concat(f.tiers, f.names), ",")))
	return f.execute(ctx, program, from, servers, *allowed)
}

func (f *compatFlags) execute(ctx context.Context, program *run.Program, from *registry.Registry, servers []*registry.Server, allowed float64) error {
	pipeline, tolerance := run.Pipeline{Program: program, Spec: f.Spec}, f.Output.Baseline.Tolerance
	var plan *compat.Plan
	var maintainers matrix.Maintainers
	pipeline.Prepare = func(options *runner.Options) (err error) {
		program.Masker.Add(compat.Secrets(servers)...)
		if baseline := pipeline.BaselineRun(); baseline != nil {
			f.plan.Limits, f.plan.TriedDespite = matrix.Limits(baseline, tolerance), matrix.TriedDespite(baseline)
			if maintainers, err = openMaintainers(program, servers); err != nil {
				return err
			}
		}
		if err := f.plan.CheckSandbox(servers); err != nil {
			return program.Fail(ctx, err)
		}
		plan, options.OnlyItsShard = compat.Prepare(ctx, from, servers, f.plan), true
		options.Language.Stdlib, err = plan.Library(options.Language.Stdlib)
		return err
	}
	pipeline.Compare = func(baseline, run *result.Run) (*result.Comparison, *result.Gate) {
		return matrix.Judge(baseline, run, from, tolerance, allowed)
	}
	var drawn *matrix.Matrix
	pipeline.AlsoWrite = func(baseline, run *result.Run) error {
		drawn = matrix.Draw(run, from)
		drawn.Metadata.Sandbox = !f.plan.NoSandbox
		if baseline != nil {
			drawn.HoldTo(baseline, tolerance)
		}
		if err := maintainers.Notify(ctx, drawn, program.Masker); err != nil {
			program.PrintError(fmt.Errorf("warning: %w", err))
		}
		return errors.Join(f.addChecks(ctx, program, plan, drawn), f.matrices.write(drawn, program.Masker))
	}
	err := pipeline.Execute(ctx)
	if drawn != nil && !f.Output.Quiet {
		fmt.Fprintln(program.Console(f.Output.Files()), drawn.Summary)
	}
	return err
}

func openMaintainers(program *run.Program, servers []*registry.Server) (matrix.Maintainers, error) {
	maintainers, unset, err := matrix.OpenMaintainers(servers, program.Masker)
	for _, variable := range unset {
		program.Note(fmt.Sprintf("%s is not set, so the maintainers' channels that need it get no notice", variable))
	}
	return maintainers, err
}

func (f *compatFlags) addChecks(ctx context.Context, program *run.Program, plan *compat.Plan, drawn *matrix.Matrix) error {
	if !f.check || drawn.Metadata.RunStatus == result.Interrupted {
		return nil
	}
	if !f.Output.Quiet {
		program.Note("running check on the servers that started")
	}
	checks, err := plan.Check(ctx, program, f.Jobs, drawn.Started)
	drawn.AddChecks(checks)
	return err
}

func (f *compatFlags) readBudgets(budgets registry.Budgets) error {
	for _, pair := range f.budgets {
		name, duration, _ := strings.Cut(pair, "=")
		if err := budgets.Set(name, duration); err != nil {
			return fmt.Errorf("--budget: %w", err)
		}
	}
	return nil
}

func (f *compatFlags) readGateways() error {
	for _, pair := range f.gateways {
		name, target, _ := strings.Cut(pair, "=")
		if address, err := url.Parse(target); err != nil || !registry.Name.MatchString(name) || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
			return errors.New("--gateway: want NAME=URL, such as contextforge-1.0=http://localhost:4444")
		}
		if slices.ContainsFunc(f.plan.Gateways, func(other compat.Gateway) bool { return other.Name == name }) {
			return fmt.Errorf("--gateway names %s twice", name)
		}
		f.plan.Gateways = append(f.plan.Gateways, compat.Gateway{Name: name, URL: target})
	}
	if f.plan.Adapter != "" && len(f.gateways) == 0 {
		return errors.New("--adapter has no --gateway to register servers in")
	}
	return nil
}

// readPlan fills in the rest of the plan's options.
func (f *compatFlags) readPlan(path string) (err error) {
	if f.Jobs < 1 {
		return errors.New("--jobs must be above zero")
	}
	if f.check && len(f.matrices.paths) == 0 {
		return errors.New("--check adds its findings to the matrix, so it needs --matrix FILE")
	}
	plan := &f.plan
	if f.scan != "" {
		if plan.Scanner, err = serverconfig.SplitCommand(f.scan); err != nil {
			return fmt.Errorf("--scan: %w", err)
		}
		plan.Scanner[0] = servers.CommandIn(".", plan.Scanner[0])
	}
	plan.Installing = func(name, version string) {
		if !f.Output.Quiet {
			fmt.Fprintln(os.Stderr, "installing", view.OneLine(name), version)
		}
	}
	return plan.Resolve(path)
}
