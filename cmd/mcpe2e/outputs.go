package main

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpe2e/engine/history/compare"
	"mcpe2e/engine/report"
	"mcpe2e/engine/run"
)

// registerOutput adds the flags of every command that makes a run.
func registerOutput(command *cobra.Command, spec *run.Spec) {
	registerVerdict(command, &spec.Output)
	flags := command.Flags()
	flags.BoolVar(&spec.Output.NoSave, "no-save", false, "do not save this run in the history")
	flags.StringVar(&spec.Label, "label", "", "label the run with this `NAME`, such as main; the label refers to the latest run that has it")
	flags.StringVar(&spec.Output.Suite, "suite", "", "save the run in the history under this suite `NAME` (default: its paths)")
	flags.StringVar(&spec.Output.Target, "target-name", "", "save the tested target in the history under this `NAME`, such as staging")
	flags.StringVar(&spec.Output.Events, "events", "", "stream the run as JSON lines to this `FILE` (- for standard output)")
	flags.StringVar(&spec.Output.Samples, "samples", "", "stream every call of the loads as JSON lines to this `FILE` (- for standard output)")
	flags.StringVar(&spec.Output.Prometheus, "prometheus", "", "serve loads' live metrics at http://`ADDR`/metrics")
	flags.StringVar(&spec.OTLP, "otlp", "", "export OpenTelemetry spans to the collector at this `URL`, and send the trace context to servers")
}

// registerVerdict adds the flags of every command that judges and shows a run, new or saved.
func registerVerdict(command *cobra.Command, output *run.Output) {
	registerReports(command, &output.Reports)
	registerTolerance(command, &output.Baseline.Tolerance)
	flags := command.Flags()
	flags.Var(optional(&output.Baseline.Name, func(name string) (string, error) { return name, nil }), "baseline", "fail only on regressions since this `RUN`: an id, a label, last, or a JSON report")
	flags.StringArrayVar(&output.Notices.Webhooks, "notify-webhook", nil, "post JSON to this `URL`, or env:NAME, on a regression or recovery (repeatable)")
	flags.StringArrayVar(&output.Notices.Slack, "notify-slack", nil, "post to this Slack webhook `URL`, or env:NAME, on a regression or recovery (repeatable)")
	flags.StringArrayVar(&output.Notices.Emails, "notify-email", nil, "email this `ADDRESS` through $MCPE2E_SMTP_URL on a regression or recovery (repeatable)")
	flags.BoolVarP(&output.Quiet, "quiet", "q", false, "print nothing on the console")
}

func registerReports(command *cobra.Command, reports *run.Reports) {
	flags := command.Flags()
	reports.Formats = map[string]*string{}
	for _, format := range report.Formats {
		reports.Formats[format.Name] = flags.String(format.Name, "", "write "+format.Description+" to this `FILE` (- for standard output)")
	}
	flags.BoolVar(&reports.GitHub, "github", false, "annotate failures for GitHub Actions, and add to the job's summary")
	flags.BoolVarP(&reports.Verbose, "verbose", "v", false, verboseHelp)
}

func registerTolerance(command *cobra.Command, tolerance *compare.Tolerance) {
	*tolerance = compare.DefaultTolerance
	flags := command.Flags()
	flags.Var(riseFlag{&tolerance.Warn}, "latency-warn", "warn if a tool is this much slower than in the baseline; off disables the warning")
	flags.Var(riseFlag{&tolerance.Fail}, "latency-fail", "fail if a tool is this much slower than in the baseline; off disables the check")
	flags.BoolVar(&tolerance.Removed, "allow-removed", false, "do not fail if a test of the baseline has been removed")
	flags.DurationVar(&tolerance.Floor, "latency-floor", tolerance.Floor, "ignore a rise in latency that is smaller than this")
	for _, name := range []string{"latency-fail", "latency-floor"} {
		flag := flags.Lookup(name)
		flag.Value = latencyLimitFlag{flag.Value, tolerance}
	}
}

// latencyLimitFlag is a limit that, once given, applies to small rises outside loads as well.
type latencyLimitFlag struct {
	pflag.Value
	tolerance *compare.Tolerance
}

func (f latencyLimitFlag) Set(text string) error {
	f.tolerance.CallFloor = 0
	return f.Value.Set(text)
}

type riseFlag struct{ *compare.Rise }

func (riseFlag) Type() string { return "PERCENT" }

// optionalFlag leaves a pointer nil unless the flag is given, so that an empty or zero value differs from none.
type optionalFlag[T any] struct {
	into  **T
	parse func(string) (T, error)
}

func optional[T any](into **T, parse func(string) (T, error)) optionalFlag[T] {
	return optionalFlag[T]{into, parse}
}

func registerSeed(command *cobra.Command, into **int64, usage string) {
	seed := optional(into, func(text string) (int64, error) { return strconv.ParseInt(text, 0, 64) })
	command.Flags().VarPF(seed, "seed", "", usage+" (default: a new one, shown in the summary)").DefValue = "0"
}

func (optionalFlag[T]) Type() string { return fmt.Sprintf("%T", *new(T)) }

func (f optionalFlag[T]) Set(text string) error {
	value, err := f.parse(text)
	*f.into = &value
	return err
}

func (f optionalFlag[T]) String() string {
	if *f.into == nil {
		return ""
	}
	return fmt.Sprint(**f.into)
}

const verboseHelp = "show every case on a line of its own, and all the calls of a failed test"
