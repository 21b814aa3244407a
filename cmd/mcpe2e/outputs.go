package main

import (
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

	"mcpe2e/engine/load/prom"
	"mcpe2e/engine/result"
	"mcpe2e/engine/runner"
)

// outputFlags are those of every command that makes a run.
type outputFlags struct {
	reportFlags
	saving             saveFlags
	events, prometheus string
	quiet              bool
}

func (f *outputFlags) register(command *cobra.Command) {
	f.reportFlags.register(command)
	f.saving.register(command)
	flags := command.Flags()
	flags.StringVar(&f.events, "events", "", "stream the run as JSON lines to this `FILE` (- for standard output)")
	flags.StringVar(&f.prometheus, "prometheus", "", "serve loads' live metrics at http://`ADDR`/metrics")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print nothing on the console")
}

func (f *outputFlags) outputs() []string { return append(slices.Clone(f.paths), f.events) }

// execute makes a run, shows it in every way that was asked for, and gives its exit code.
func (f *outputFlags) execute(ctx context.Context, options runner.Options) error {
	if err := f.saving.describe(ctx, &options); err != nil {
		return err
	}
	saver := f.saving.newSaver(ctx)
	options.Review = saver.trend
	run, err := runner.New(options)
	if err != nil {
		return err
	}
	if err := checkOutputs(f.outputs()); err != nil {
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
	eventsErr := func() error { return nil }
	if f.events != "" {
		file := os.Stdout
		if f.events != standardOutput {
			if file, err = os.Create(f.events); err != nil {
				return fmt.Errorf("--events: %w", err)
			}
			defer file.Close()
		}
		writer := result.NewEventWriter(file)
		listeners, eventsErr = append(listeners, writer.Write), writer.Err
	}
	finish := func(*result.Run) {}
	if !f.quiet {
		console := newConsole(consoleFile(f.outputs()), f.verbose)
		listeners, finish = append(listeners, console.Observe), console.Finish
	}

	document := run.Execute(ctx, listeners...)
	outputErr := errors.Join(eventsErr(), f.write(document))
	finish(document)
	saver.finish(document)
	return conclude(document, outputErr)
}

func serveInBackground(listener net.Listener, handler http.Handler) (stop func()) {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // it ends only by Close
	return func() { _ = server.Close() }
}
