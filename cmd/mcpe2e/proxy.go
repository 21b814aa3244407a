package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"mcpe2e/engine/mcp/chaos"
	"mcpe2e/engine/mcp/proxy"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/system/host"
)

// proxyFlags are those of proxy.
type proxyFlags struct {
	targetFlags
	address, record               string
	inheritEnv                    bool
	latency, drop, cut, malformed string
	plan                          chaos.Plan
}

func newProxyCommand(program *run.Program) *cobra.Command {
	var f proxyFlags
	command := &cobra.Command{
		Use:   "proxy TARGET",
		Short: "Proxy a server over stdio or HTTP, to inject faults or record traffic",
		Long: "Serves any server over stdio, or with --http over Streamable HTTP at /mcp. Messages pass through unchanged,\n" +
			"unless you ask for faults.\n\n" + targetHelp,
		Example: `  mcpe2e proxy --http 8080 --record traffic.jsonl -- node server.js
  mcpe2e proxy https://example.com/mcp -H "Authorization: Bearer $TOKEN"
  mcpe2e proxy demo --http 8080 --latency 50ms..2s --drop 5% --seed 7`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if f.Servers.Protocol != "" {
				return errors.New("--protocol cannot be used with proxy: the client chooses the revision")
			}
			server, err := f.server(program, args)
			if err != nil {
				return err
			}
			server.Config.InheritEnv = server.Config.InheritEnv || f.inheritEnv
			dice, err := f.dice(command.Flags().Changed("seed"))
			if err != nil {
				return err
			}
			return f.run(command.Context(), program, server.Config, dice)
		},
	}
	f.targetFlags.register(command)
	flags := command.Flags()
	_ = flags.MarkHidden("protocol")
	flags.StringVar(&f.address, "http", "", "serve HTTP at this `ADDR`: HOST:PORT, or only a port for the loopback address")
	flags.StringVar(&f.record, "record", "", "write every message to this `FILE`, as JSON lines")
	flags.BoolVar(&f.inheritEnv, "inherit-env", false, "pass all environment variables to the server's process")
	flags.StringVar(&f.latency, "latency", "", "delay each reply by this `TIME`, such as 200ms or 50ms..2s")
	flags.StringVar(&f.drop, "drop", "", "drop this `SHARE` of the replies, such as 5%")
	flags.StringVar(&f.cut, "cut", "", "cut the stream in the middle of this `SHARE` of the replies")
	flags.StringVar(&f.malformed, "malformed", "", "corrupt this `SHARE` of the replies")
	flags.StringSliceVar(&f.plan.Methods, "methods", chaos.DefaultMethods, "inject faults only into the replies to these `METHODS`")
	flags.Int64Var(&f.plan.Seed, "seed", 0, "seed the random faults with this `NUMBER` (default: a new seed, which is printed)")
	return command
}

// dice gives nil where no fault is asked for.
func (f *proxyFlags) dice(seeded bool) (*chaos.Dice, error) {
	if f.latency+f.drop+f.cut+f.malformed == "" {
		return nil, nil
	}
	plan := f.plan
	for _, flag := range []struct {
		name, text string
		into       *float64
	}{{"--drop", f.drop, &plan.Drop}, {"--cut", f.cut, &plan.Cut}, {"--malformed", f.malformed, &plan.Malformed}} {
		if share, err := run.ParseShare(flag.name, flag.text); err != nil {
			return nil, err
		} else if share != nil {
			*flag.into = *share
		}
	}
	if f.latency != "" {
		least, most, isRange := strings.Cut(f.latency, "..")
		var err error
		if plan.MinLatency, err = time.ParseDuration(least); err == nil && isRange {
			plan.MaxLatency, err = time.ParseDuration(most)
		} else {
			plan.MaxLatency = plan.MinLatency
		}
		if err != nil {
			return nil, fmt.Errorf("--latency: got %q, want a time such as 200ms or a range such as 50ms..2s", f.latency)
		}
	}
	if !seeded {
		plan.Seed = run.NewSeed()
		fmt.Fprintf(os.Stderr, "mcpe2e: to repeat these faults, use --seed %d\n", plan.Seed)
	}
	return chaos.New(plan)
}

func (f *proxyFlags) run(ctx context.Context, program *run.Program, server wire.Server, dice *chaos.Dice) (err error) {
	options := proxy.Options{Chaos: dice, Stderr: maskedWriter{os.Stderr, program.Masker}}
	var listener net.Listener
	if f.address != "" {
		if listener, err = host.Listen(f.address); err != nil {
			return fmt.Errorf("--http: %w", err)
		}
		if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
			fmt.Fprintln(os.Stderr, "mcpe2e: whoever can reach this address can use the server, with your credentials")
		}
		options.Failed = program.PrintError
	}
	if f.record != "" {
		file, openErr := createPrivately(f.record)
		if openErr != nil {
			return fmt.Errorf("--record: %w", openErr)
		}
		recorder := proxy.NewRecorder(file, server.Target(), program.Masker)
		options.Observe = recorder.Add
		defer func() {
			if writeErr := errors.Join(recorder.Err(), file.Close()); writeErr != nil {
				err = program.Fail(ctx, fmt.Errorf("--record: %w", writeErr))
			}
		}()
	}
	p, err := proxy.New(server, options)
	if err != nil {
		return err
	}
	defer p.Close()
	if listener != nil {
		fmt.Println(p.Serve(listener, "/mcp"))
		<-ctx.Done()
	} else if err := p.ServeStdio(ctx, os.Stdin, os.Stdout); err != nil {
		return program.Fail(ctx, err)
	}
	return nil
}

// createPrivately gives an empty file that the user alone can read, whoever could read the one that it replaces.
func createPrivately(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if err := os.Chmod(path, 0o600); err != nil {
			return nil, err
		}
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
}

// maskedWriter hides the secrets that lie within one write.
type maskedWriter struct {
	io.Writer
	secrets *result.Masker
}

func (w maskedWriter) Write(text []byte) (int, error) {
	_, err := io.WriteString(w.Writer, w.secrets.Mask(string(text)))
	return len(text), err
}
