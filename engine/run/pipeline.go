package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"mcpe2e/engine/history/notify"
	"mcpe2e/engine/history/store"
	"mcpe2e/engine/load/prom"
	"mcpe2e/engine/report"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/loads"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/system/host"
)

// Pipeline executes, gates, saves and reports one run.
type Pipeline struct {
	*Program
	Spec
	// Prepare, where set, adjusts the runner's options for a built-in script. It is called after the Spec has been checked.
	Prepare func(*runner.Options) error
	// Compare, where set, holds the run to its baseline by other rules.
	Compare func(baseline, run *result.Run) (*result.Comparison, *result.Gate)
	// AlsoWrite, where set, writes further outputs. Its baseline may be nil.
	AlsoWrite func(baseline, run *result.Run) error
	// Debugger, where set, gets each failure. Tests then run one at a time, so that none times out or prints meanwhile.
	Debugger *runner.Debugger

	baseline *result.Run
	channels []notify.Channel
	stops    []func()
}

// Execute makes the run. It returns an ExitCode, or else a mistake in the Spec, in which case no test has run.
func (p *Pipeline) Execute(ctx context.Context) error {
	if err := p.Load(p.Program); err != nil {
		return err
	}
	options, err := p.Options(p.Program)
	if err != nil {
		return err
	}
	if err = store.CheckLabel(p.Label); err != nil {
		err = fmt.Errorf("--label: %w", err)
	}
	if err = errors.Join(p.openChannels(), p.readBaseline(ctx), err); err == nil && p.Prepare != nil {
		err = p.Prepare(&options.Options)
	}
	if err != nil {
		return err
	}
	if options.Loads.Spec, err = p.forWorkers(options.Header.Seed); err != nil {
		return err
	}
	stopTracing, err := p.startTracing(&options.Options, p.OTLP)
	if err != nil {
		return err
	}
	defer stopTracing()
	defer p.stop()
	if options.Loads.Workers, err = p.startWorkers(ctx); err != nil {
		return err
	}
	if p.Debugger != nil {
		options.Jobs, options.Extensions = 1, append(options.Extensions, p.Debugger)
	}
	describe(ctx, &options)
	saver := NewSaver(ctx, nil)
	if !p.Output.NoSave {
		saver.folder = host.StateDir()
	}
	prepared := options.Review
	options.Review = func(run *result.Run) []result.Event {
		events := p.gate(run)
		if prepared != nil {
			events = append(events, prepared(run)...)
		}
		if trend := saver.trend(run); trend != nil {
			events = append(events, result.Event{Type: result.TrendDrawn, Trend: trend})
		}
		return events
	}
	p.mutate(&options.Options)
	tests, err := runner.New(options.Options)
	if err != nil {
		return err
	}
	if err := cmp.Or(p.Output.Check(p.Output.Events, p.Output.Samples), checkSamples(p.Output.Samples)); err != nil {
		return err
	}
	return p.runAndReport(ctx, tests, options.Loads, saver)
}

// stop ends the servers and workers that the run has started, last first.
func (p *Pipeline) stop() {
	for _, stop := range slices.Backward(p.stops) {
		stop()
	}
}

func (p *Pipeline) runAndReport(ctx context.Context, tests *runner.Run, loadOptions *loads.Options, saver *Saver) error {
	// A reader that goes away, as head does, must not end the run before its clean-up and reports.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	output, listeners := p.Output, []func(result.Event){saver.Observe}
	if output.Prometheus != "" {
		exporter := prom.NewExporter()
		listener, err := host.Listen(output.Prometheus)
		if err != nil {
			return fmt.Errorf("--prometheus: %w", err)
		}
		defer host.ServeInBackground(listener, exporter)()
		listeners = append(listeners, exporter.Observe)
	}
	closeEvents := func() error { return nil }
	if output.Events != "" {
		out, end, err := openStream("--events", output.Events, p.Stdout)
		if err != nil {
			return err
		}
		writer := result.NewEventWriter(out)
		listeners, closeEvents = append(listeners, writer.Write), func() error { return end(writer.Err()) }
	}
	closeSamples := func() error { return nil }
	if output.Samples != "" {
		out, end, err := openStream("--samples", output.Samples, p.Stdout)
		if err != nil {
			return err
		}
		flush := func(context.Context) error { return nil }
		if file, ok := out.(*os.File); ok { // A slow file must not hold up a load's readings.
			stream := NewStream(file)
			out, flush = stream, stream.Flush
		}
		loadOptions.Samples = loads.NewSampleWriter(out, p.Masker)
		closeSamples = func() error { return end(cmp.Or(loadOptions.Samples.Err(), flush(ctx))) }
	}
	var console *report.Console
	if !output.Quiet {
		console = report.NewConsoleOn(p.Console(output.Files()), output.Verbose)
		if p.Debugger != nil {
			console.DisableLive()
		}
		listeners = append(listeners, console.Observe)
	}

	run := tests.Execute(ctx, listeners...)
	p.withholdLabel(run)
	outputErr := errors.Join(closeEvents(), output.Write(run, p.Stdout, p.Console(output.Files())), closeSamples())
	if p.AlsoWrite != nil {
		outputErr = errors.Join(outputErr, p.AlsoWrite(p.baseline, run))
	}
	if console != nil {
		console.Finish(run)
		outputErr = errors.Join(outputErr, ConsoleError(console))
	}
	var previous *result.Run
	if len(p.channels) > 0 {
		previous = saver.previous(run)
	}
	p.save(saver, run)
	p.notify(ctx, run, previous)
	return p.finish(ctx, run, outputErr)
}

// openStream opens the file of a flag that is written while the run goes on. Its end function
// takes the writer's error, closes the file, and returns an error if the stream is incomplete.
func openStream(flag, path string, stdout io.Writer) (out io.Writer, end func(error) error, err error) {
	named := func(err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", flag, err)
		}
		return nil
	}
	if path == StandardOutput {
		return stdout, named, nil
	}
	file, err := os.Create(path)
	return file, func(err error) error { return named(cmp.Or(err, file.Close())) }, named(err)
}
