package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"mcpe2e/engine/load"
	"mcpe2e/engine/load/cluster"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/run"
	"mcpe2e/engine/version"
)

// registerNATS adds the flags that say how to reach and join a NATS server.
func registerNATS(command *cobra.Command, f *cluster.Access) {
	flags := command.Flags()
	flags.StringVar(&f.URL, "nats", "", "use the NATS server at this `URL`, with the token in "+cluster.TokenVariable+" or with --nats-creds")
	flags.StringVar(&f.Credentials, "nats-creds", "", "join NATS with this credentials `FILE`")
	flags.StringVar(&f.CA, "nats-ca", "", "trust the NATS server's certificate by this PEM `FILE`")
	flags.StringVar(&f.ServerName, "nats-server-name", "", "expect this `NAME` in the NATS server's certificate (default: the host in --nats)")
	flags.StringVar(&f.Cert, "nats-cert", "", "present this certificate `FILE` to NATS or, with --listen, to workers")
	flags.StringVar(&f.Key, "nats-key", "", "the key `FILE` of --nats-cert")
}

func workerCommands(program *run.Program) []*cobra.Command {
	var nats cluster.Access
	var limits load.Limits
	var name string
	command := &cobra.Command{
		Use:   "worker",
		Short: "Run part of a load test for another machine",
		Long: `Joins a NATS server, and runs its share of each load test that script run --workers sends.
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
				Run: run.ShareInChild,
				Log: func(line string) {
					fmt.Fprintln(program.Stdout, time.Now().Format(time.TimeOnly), view.OneLine(program.Masker.Mask(line)))
				},
			}.Serve(command.Context(), nats.WithToken(program.Masker))
		},
	}
	registerNATS(command, &nats)
	command.Flags().StringVar(&name, "name", "", "show this `NAME` in reports (default: the host's name and the process id)")
	command.Flags().IntVar(&limits.MaxVUs, "max-vus", 0, "refuse a share of more than `N` virtual users")
	command.Flags().DurationVar(&limits.MaxDuration, "max-duration", 0, "refuse to run a load test that is longer than this")
	command.AddCommand(&cobra.Command{
		Use: "share", Short: "Run one share, for a worker", Hidden: true, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return program.ServeShare(command.Context())
		},
	})
	return []*cobra.Command{command}
}

// registerCluster adds the flags of script run that spread its loads over workers.
func registerCluster(command *cobra.Command, f *run.Cluster) {
	registerNATS(command, &f.Access)
	flags := command.Flags()
	flags.IntVar(&f.Workers, "workers", 0, "spread each load over `N` workers: local processes, or with --listen or --nats those that join")
	flags.IntVar(&f.Local, "local-workers", 0, "with --listen or --nats, start `N` of the workers on this machine")
	flags.StringVar(&f.Listen, "listen", "", "let workers join the embedded NATS server at this `ADDR`, such as 0.0.0.0:4222")
	flags.DurationVar(&f.Wait, "worker-wait", run.DefaultWorkerWait, "timeout for workers to join, and to get ready")
}
