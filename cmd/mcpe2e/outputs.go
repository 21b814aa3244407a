package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"mcpe2e/engine/history/compare"
	"mcpe2e/engine/load/prom"
	"mcpe2e/engine/report"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
)

// outputFlags are those of every command that makes a run.
type outputFlags struct {
	reportFlags
	saving             saveFlags
	baseline           baselineFlags
	notices            noticeFlags
	events, prometheus string
	quiet              bool
	// A command may set judge, to hold a run to its baseline by other rules, and alsoWrite for outputs of its own.
	judge     func(baseline, run *result.Run) (*result.Comparison, *result.Gate)
	alsoWrite func(*result.Run) error
}

func (f *outputFlags) register(command *cobra.Command) {
	f.reportFlags.register(command)
	f.saving.register(command)
	f.baseline.register(command)
	f.notices.register(command)
	flags := command.Flags()
	flags.StringVar(&f.events, "events", "", "stream the run as JSON lines to this `FILE` (- for standard output)")
	flags.StringVar(&f.prometheus, "prometheus", "", "serve loads' live metrics at http://`ADDR`/metrics")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print nothing on the console")
}

func (f *outputFlags) outputs() []string { return append(slices.Clone(f.paths), f.events) }

// execute makes a run, shows it in every way that was asked for, and gives its exit code.
func (f *outputFlags) execute(ctx context.Context, options runner.Options) error {
	if err := errors.Join(f.notices.prepare(), f.baseline.read(ctx), f.baseline.checkApartFrom(f.outputs()), f.saving.describe(ctx, &options)); err != nil {
		return err
	}
	saver := f.saving.newSaver(ctx)
	options.Review = func(run *result.Run) []result.Event { return f.review(run, saver) }
	options.SomeScripts = f.saving.watched
	run, err := runner.New(options)
	if err != nil {
		return err
	}
	if err := f.check(f.events); err != nil {
		return err
	}
	// A reader that goes away, as head does, must not end the run before its clean-up and reports.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	listeners := []func(result.Event){saver.observe}
	if f.prometheus != "" {
		exporter := prom.NewExporter()
		listener, err := listenLocally(f.prometheus)
		if err != nil {
			return fmt.Errorf("--prometheus: %w", err)
		}
		defer serveInBackground(listener, exporter)()
		listeners = append(listeners, exporter.Observe)
	}
	closeEvents := func() error { return nil }
	if f.events != "" {
		var write func(result.Event)
		if write, closeEvents, err = openEvents(f.events); err != nil {
			return err
		}
		listeners = append(listeners, write)
	}
	var console *report.Console
	if !f.quiet {
		console = newConsole(consoleFile(f.outputs()), f.verbose)
		listeners = append(listeners, console.Observe)
	}

	document := run.Execute(ctx, listeners...)
	f.baseline.withholdLabel(document)
	outputErr := errors.Join(closeEvents(), f.write(document, consoleFile(f.outputs())))
	if f.alsoWrite != nil {
		outputErr = errors.Join(outputErr, f.alsoWrite(document))
	}
	if console != nil {
		console.Finish(document)
		outputErr = errors.Join(outputErr, consoleError(console))
	}
	var previous *result.Run
	if len(f.notices.channels) > 0 {
		previous = saver.previous(document)
	}
	saver.finish(document)
	f.notices.send(ctx, document, previous, &f.baseline)
	return conclude(document, outputErr)
}

// openEvents gives the listener for --events, and a function that ends the stream and says whether it is whole.
func openEvents(path string) (write func(result.Event), end func() error, err error) {
	file := os.Stdout
	if path != standardOutput {
		if file, err = os.Create(path); err != nil {
			return nil, nil, fmt.Errorf("--events: %w", err)
		}
	}
	writer := result.NewEventWriter(file)
	return writer.Write, func() error {
		err := writer.Err()
		if path != standardOutput {
			err = cmp.Or(err, file.Close())
		}
		if err != nil {
			return fmt.Errorf("--events: %w", err)
		}
		return nil
	}, nil
}

// review holds a run to its baseline, and then places it, with that verdict, in its history.
func (f *outputFlags) review(run *result.Run, saver *saver) (events []result.Event) {
	if comparison := f.baseline.compare(run); comparison != nil {
		gate := compare.Gate(comparison, run)
		if f.judge != nil {
			comparison, gate = f.judge(f.baseline.run, run)
		}
		events = []result.Event{{Type: result.Compared, Comparison: comparison}, {Type: result.GateJudged, Gate: gate}}
		run.Regate(gate)
	}
	if trend := saver.trend(run); trend != nil {
		events = append(events, result.Event{Type: result.TrendDrawn, Trend: trend})
	}
	return events
}

func serveInBackground(listener net.Listener, handler http.Handler) (stop func()) {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // it ends only by Close
	return func() { _ = server.Close() }
}
