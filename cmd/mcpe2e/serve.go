package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/web"
	"mcpe2e/engine/web/app"
)

const oidcSecretVariable = "MCPE2E_OIDC_CLIENT_SECRET"

// serveFlags are those of serve.
type serveFlags struct {
	app                app.Options
	web                web.Options
	address, maxMemory string
	certFile, keyFile  string
}

func webCommands(program *run.Program) []*cobra.Command {
	var f serveFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the team's web app and its API",
		Long: `Serves the web app: targets, suites, runs, schedules, roles and an audit trail.
Until there is an admin, each start prints a one-time link that makes one.`,
		Example: `  mcpe2e serve --addr 127.0.0.1:8080
  mcpe2e serve --data /var/lib/mcpe2e --url https://tests.example.com --behind-proxy`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return f.serve(command.Context(), program.Masker) },
	}
	shared := command.PersistentFlags()
	shared.StringVar(&f.app.Folder, "data", "", "keep the databases in this `FOLDER` (default: $MCPE2E_HOME, else .mcpe2e)")
	shared.StringVar(&f.app.KeyFile, "key-file", "", "keep the key that encrypts credentials in this `FILE` (default: web.key in the data folder)")
	shared.StringVar(&f.app.BaseURL, "url", "", "users reach the app at this `URL` (default: its address)")
	registerNATS(command, &f.app.NATS)
	flags := command.Flags()
	flags.StringVar(&f.address, "addr", defaultServeAddress, "listen at this `ADDR`")
	flags.StringVar(&f.certFile, "tls-cert", "", "serve HTTPS with the certificates in this PEM `FILE`")
	flags.StringVar(&f.keyFile, "tls-key", "", "the PEM `FILE` with that certificate's key")
	flags.BoolVar(&f.web.BehindProxy, "behind-proxy", false, "take a client's address from the end of X-Forwarded-For")
	flags.IntVar(&f.app.MaxJobs, "max-runs", app.DefaultMaxJobs, "have at most `N` runs going at once")
	flags.StringVar(&f.maxMemory, "max-run-memory", humanize.IBytes(app.DefaultMaxMemory), "end a run that takes more than this `SIZE`, with the servers it starts (Linux only)")
	flags.DurationVar(&f.app.MaxTime, "max-run-time", app.DefaultMaxTime, "end a run that takes longer than this")
	flags.StringVar(&f.web.OIDC.Issuer, "oidc-issuer", "", "offer sign-in by the OpenID Connect provider at this `URL`")
	flags.StringVar(&f.web.OIDC.ClientID, "oidc-client-id", "", "the app's `ID` at that provider; its secret is $"+oidcSecretVariable)
	flags.StringVar((*string)(&f.app.NewcomerRole), "oidc-role", "", "give this `ROLE` to anyone whom the provider vouches for (default: only users that an admin added)")
	flags.BoolVar(&f.web.OIDC.TrustEmail, "oidc-trust-email", false, "take an address as verified where the provider does not say")
	command.AddCommand(f.upkeepCommands()...)
	return []*cobra.Command{command}
}

const defaultServeAddress = "127.0.0.1:8080"

func (f *serveFlags) check(masker *result.Masker) error {
	memory, err := humanize.ParseBytes(f.maxMemory)
	f.app.MaxMemory, f.app.SingleSignOn = int64(memory), f.web.OIDC.Issuer != ""
	f.web.OIDC.ClientSecret = os.Getenv(oidcSecretVariable)
	switch {
	case err != nil || f.app.MaxMemory <= 0:
		return fmt.Errorf("--max-run-memory: got %q, want a size such as 2GiB", f.maxMemory)
	case f.app.MaxJobs < 1 || f.app.MaxTime <= 0:
		return errors.New("--max-runs and --max-run-time must be above zero")
	case f.app.SingleSignOn != (f.web.OIDC.ClientID != ""):
		return errors.New("--oidc-issuer and --oidc-client-id go together")
	case f.app.NewcomerRole != app.Nobody && !slices.Contains(app.Roles, f.app.NewcomerRole):
		return fmt.Errorf("--oidc-role: got %q, want viewer, editor or admin", f.app.NewcomerRole)
	case (f.certFile == "") != (f.keyFile == ""):
		return errors.New("--tls-cert and --tls-key go together")
	}
	f.app.NATS = f.app.NATS.WithToken(masker)
	// Runs start in folders of their own.
	for _, path := range []*string{&f.app.NATS.Credentials, &f.app.NATS.CA, &f.app.NATS.Cert, &f.app.NATS.Key} {
		if *path != "" && err == nil {
			*path, err = filepath.Abs(*path)
		}
	}
	return err
}

// open takes the URL that the app has without --url.
func (f *serveFlags) open(ctx context.Context, ownURL string) (*app.App, error) {
	options := f.app
	if options.BaseURL = strings.TrimSuffix(options.BaseURL, "/"); options.BaseURL == "" {
		options.BaseURL = ownURL
	}
	if u, err := url.Parse(options.BaseURL); err != nil || u.Host == "" || !slices.Contains([]string{"http://" + u.Host, "https://" + u.Host}, options.BaseURL) {
		return nil, fmt.Errorf("--url: got %q, want one with no path, such as https://tests.example.com", options.BaseURL)
	}
	options.Folder = f.folder()
	return app.Open(ctx, options)
}

func (f *serveFlags) folder() string {
	if f.app.Folder == "" {
		return host.StateDir()
	}
	return f.app.Folder
}

func (f *serveFlags) listen() (listener net.Listener, ownURL string, err error) {
	if listener, err = host.Listen(f.address); err != nil {
		return nil, "", fmt.Errorf("--addr: %w", err)
	}
	address := listener.Addr().(*net.TCPAddr)
	hostPort := address.String()
	if address.IP.IsUnspecified() {
		hostPort = fmt.Sprintf("localhost:%d", address.Port)
	}
	if f.certFile == "" {
		if !address.IP.IsLoopback() && !strings.HasPrefix(f.app.BaseURL, "https:") {
			fmt.Fprintln(os.Stderr, "mcpe2e: warning: passwords will cross the network in the clear; use --tls-cert, or a proxy and --url https://...")
		}
		return listener, "http://" + hostPort, nil
	}
	certificate, err := tls.LoadX509KeyPair(f.certFile, f.keyFile)
	if err != nil {
		return nil, "", errors.Join(fmt.Errorf("--tls-cert: %w", err), listener.Close())
	}
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}}), "https://" + hostPort, nil
}

func (f *serveFlags) serve(ctx context.Context, masker *result.Masker) error {
	if err := f.check(masker); err != nil {
		return err
	}
	listener, ownURL, err := f.listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	a, err := f.open(ctx, ownURL)
	if err != nil {
		return err
	}
	defer a.Close()
	handler, err := web.Handler(a, f.web)
	if err != nil {
		return err
	}
	stopJobs, err := a.Start(ctx)
	if err != nil {
		return err
	}
	defer stopJobs()
	if err := greet(ctx, a); err != nil {
		return err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	_ = server.Shutdown(grace) // a watcher of a queued run would wait for ever
	return server.Close()
}

func greet(ctx context.Context, a *app.App) error {
	needed, err := a.Accounts.NeedsAdmin(ctx)
	if err != nil {
		return err
	}
	if needed {
		link, err := a.Accounts.FirstAdminLink(ctx)
		if err != nil {
			return err
		}
		fmt.Println("Open this link, once, to become the first admin:", link.URL)
	}
	fmt.Println("Serving at", a.Options().BaseURL)
	return nil
}
