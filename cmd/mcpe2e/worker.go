package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"mcpe2e/builtins"
	"mcpe2e/builtins/csv"
	"mcpe2e/engine/load"
	"mcpe2e/engine/load/cluster"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/run/loads"
	"mcpe2e/engine/version"
)

// natsFlags say how to reach and join a NATS server.
type natsFlags struct{ cluster.Access }

func (f *natsFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.URL, "nats", "", "use the NATS server at this `URL`, with the token in "+cluster.TokenVariable+" or with --nats-creds")
	flags.StringVar(&f.Credentials, "nats-creds", "", "join NATS with this credentials `FILE`")
	flags.StringVar(&f.CA, "nats-ca", "", "trust the NATS server's certificate by this PEM `FILE`")
	flags.StringVar(&f.ServerName, "nats-server-name", "", "expect this `NAME` in the NATS server's certificate (default: the host of --nats)")
	flags.StringVar(&f.Cert, "nats-cert", "", "present this certificate `FILE` to NATS or, with --listen, to workers")
	flags.StringVar(&f.Key, "nats-key", "", "the key `FILE` of --nats-cert")
}

func (f *natsFlags) access() cluster.Access {
	access := f.Access
	access.Token = os.Getenv(cluster.TokenVariable)
	masker.Add(access.Secrets()...)
	return access
}

func workerCommands() []*cobra.Command {
	var nats natsFlags
	var limits load.Limits
	var name string
	command := &cobra.Command{
		Use:   "worker",
		Short: "Run shares of other machines' loads",
		Long: `Joins a NATS server, and runs a share of one load after another for script run --workers.
It runs whatever scripts it is sent, with this user's rights, so give the token only to people who may do that.`,
		Example: "  " + cluster.TokenVariable + "=... mcpe2e worker --nats nats://coordinator.internal:4222 --max-vus 5000",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if nats.URL == "" {
				return errors.New("--nats URL is required")
			}
			machine, _ := os.Hostname()
			return cluster.Worker{
				Name: cmp.Or(name, machine+"-"+strconv.Itoa(os.Getpid())), Version: version.Current(), Limits: limits,
				Run: cluster.InChild("worker", "share"),
				Log: func(line string) { fmt.Println(time.Now().Format(time.TimeOnly), view.OneLine(masker.Mask(line))) },
			}.Serve(command.Context(), nats.access())
		},
	}
	nats.register(command)
	command.Flags().StringVar(&name, "name", "", "show this `NAME` in reports (default: the host's name and the process id)")
	command.Flags().IntVar(&limits.MaxVUs, "max-vus", 0, "refuse a share of more than `N` users")
	command.Flags().DurationVar(&limits.MaxDuration, "max-duration", 0, "refuse a load that is longer than this")
	command.AddCommand(&cobra.Command{
		Use: "share", Short: "Run one share, for a worker", Hidden: true, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return cluster.ServeTask(command.Context(), os.Stdin, os.Stdout, loads.Share(builtins.Language(), csv.ReadTable, masker))
		},
	})
	return []*cobra.Command{command}
}

// clusterFlags are those of script run that spread its loads over workers.
type clusterFlags struct {
	natsFlags
	workers, local int
	listen         string
	wait           time.Duration
}

// mostWorkers is far past the number at which a coordinator has been measured.
const mostWorkers = 1000

func (f *clusterFlags) register(command *cobra.Command) {
	f.natsFlags.register(command)
	flags := command.Flags()
	flags.IntVar(&f.workers, "workers", 0, "spread each load over `N` workers: local processes, or with --listen or --nats those that join")
	flags.IntVar(&f.local, "local-workers", 0, "with --listen or --nats, start `N` of the workers on this machine")
	flags.StringVar(&f.listen, "listen", "", "let workers join the embedded NATS server at this `ADDR`, such as 0.0.0.0:4222")
	flags.DurationVar(&f.wait, "worker-wait", time.Minute, "give workers this long to join, and to get ready")
}

func (f *clusterFlags) check(access cluster.Access) error {
	switch {
	case f.workers < 1 || f.workers > mostWorkers || f.local < 0 || f.local > f.workers:
		return fmt.Errorf("--workers must be from 1 to %d, and --local-workers no more than that", mostWorkers)
	case f.listen != "" && f.URL != "":
		return errors.New("--listen starts a NATS server, and --nats uses another; give one")
	case f.listen != "" && access.Token == "":
		return fmt.Errorf("--listen needs a token in %s, which workers must have too", cluster.TokenVariable)
	}
	return nil
}

// start brings up what the flags ask for. Its stop must be called even beside an error.
func (f *clusterFlags) start(ctx context.Context) (workers loads.Workers, stop func(), err error) {
	var stops []func()
	stop = func() {
		for i := len(stops) - 1; i >= 0; i-- {
			stops[i]()
		}
	}
	if f.workers == 0 && f.local == 0 && f.listen == "" && f.URL == "" {
		return nil, stop, nil
	}
	access, local := f.access(), f.local
	if err := f.check(access); err != nil {
		return nil, stop, err
	}
	joining := access
	if f.URL == "" {
		if f.listen == "" {
			access.Token, local = rand.Text(), f.workers
		}
		server, err := cluster.Embed(f.listen, access)
		if err != nil {
			return nil, stop, fmt.Errorf("--listen: %w", err)
		}
		stops, access = append(stops, server.Close), server.Access(access.Token)
		// Local workers trust the very certificate, whoever signed it and whatever it names.
		joining = cluster.Access{CA: f.Cert, ServerName: server.CertifiedName}
	}
	coordinator, err := cluster.Coordinate(ctx, access, cluster.CoordinatorOptions{Workers: f.workers, Version: version.Current(), Wait: f.wait})
	if err != nil {
		return nil, stop, failWith(ctx, err)
	}
	stops = append(stops, coordinator.Close)
	if err := coordinator.StartLocal(local, access.Token, append([]string{"worker", "--nats=" + access.URL}, joining.Flags()...)); err != nil {
		return nil, stop, failWith(ctx, err)
	}
	return coordinator.Fleet, stop, nil
}
