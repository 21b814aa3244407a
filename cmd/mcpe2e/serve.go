package main

import (
	"fmt"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"mcpe2e/engine/run"
	"mcpe2e/engine/web"
	"mcpe2e/engine/web/app"
)

const oidcSecretVariable = "MCPE2E_OIDC_CLIENT_SECRET"

func newServeCommand(program *run.Program) *cobra.Command {
	var server web.Server
	var maxMemory string
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the team's web app and its API",
		Long: `Serves the web app: targets, suites, runs, schedules, roles and an audit trail.
Until an admin exists, each start prints a one-time link that creates one.`,
		Example: `  mcpe2e serve --addr 127.0.0.1:8080
  mcpe2e serve --data /var/lib/mcpe2e --url https://tests.example.com --behind-proxy`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			memory, err := humanize.ParseBytes(maxMemory)
			if server.App.MaxMemory = int64(memory); err != nil || server.App.MaxMemory <= 0 {
				return fmt.Errorf("--max-run-memory: got %q, want a size such as 2GiB", maxMemory)
			}
			server.OIDC.ClientSecret, server.App.NATS = os.Getenv(oidcSecretVariable), server.App.NATS.WithToken(program.Masker)
			return server.Serve(command.Context(), os.Stdout, os.Stderr)
		},
	}
	shared := command.PersistentFlags()
	shared.StringVar(&server.App.Folder, "data", "", "keep the databases in this `FOLDER` (default: $MCPE2E_HOME, else .mcpe2e)")
	shared.StringVar(&server.App.KeyFile, "key-file", "", "keep the key that encrypts credentials in this `FILE` (default: web.key in the data folder)")
	shared.StringVar(&server.App.BaseURL, "url", "", "the `URL` at which users reach the app (default: the address that it listens on)")
	registerNATS(command, &server.App.NATS)
	flags := command.Flags()
	flags.StringVar(&server.Address, "addr", web.DefaultAddress, "listen at this `ADDR`")
	flags.StringVar(&server.TLSCert, "tls-cert", "", "serve HTTPS with the certificates in this PEM `FILE`")
	flags.StringVar(&server.TLSKey, "tls-key", "", "the PEM `FILE` with that certificate's key")
	flags.BoolVar(&server.BehindProxy, "behind-proxy", false, "take a client's address from the end of X-Forwarded-For")
	flags.IntVar(&server.App.MaxJobs, "max-runs", app.DefaultMaxJobs, "execute at most `N` runs at once")
	flags.StringVar(&maxMemory, "max-run-memory", humanize.IBytes(app.DefaultMaxMemory), "stop a run that uses more than this `SIZE` of memory, including the servers that it starts (Linux only)")
	flags.DurationVar(&server.App.MaxTime, "max-run-time", app.DefaultMaxTime, "stop a run that takes longer than this")
	flags.StringVar(&server.OIDC.Issuer, "oidc-issuer", "", "offer sign-in by the OpenID Connect provider at this `URL`")
	flags.StringVar(&server.OIDC.ClientID, "oidc-client-id", "", "the app's `ID` at that provider; its secret is $"+oidcSecretVariable)
	flags.StringVar((*string)(&server.App.NewcomerRole), "oidc-role", "", "give this `ROLE` to anyone who signs in through the provider (default: only users that an admin added can sign in)")
	flags.BoolVar(&server.OIDC.TrustEmail, "oidc-trust-email", false, "treat an email address as verified if the provider does not say whether it is")
	command.AddCommand(upkeepCommands(&server)...)
	return command
}
