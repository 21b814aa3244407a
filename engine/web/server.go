package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/web/app"
)

// DefaultAddress is the usual Server.Address.
const DefaultAddress = "127.0.0.1:8080"

// Server holds the settings of mcpe2e serve.
type Server struct {
	Options
	App     app.Options
	Address string
	// TLSCert and TLSKey are PEM files, or "" for plain HTTP.
	TLSCert, TLSKey string
}

func (s *Server) check() (err error) {
	s.App.SingleSignOn = s.OIDC.Issuer != ""
	switch {
	case s.App.MaxJobs < 1 || s.App.MaxTime <= 0:
		return errors.New("--max-runs and --max-run-time must be above zero")
	case s.App.SingleSignOn != (s.OIDC.ClientID != ""):
		return errors.New("--oidc-issuer and --oidc-client-id go together")
	case s.App.NewcomerRole != app.Nobody && !slices.Contains(app.Roles, s.App.NewcomerRole):
		return fmt.Errorf("--oidc-role: got %q, want viewer, editor or admin", s.App.NewcomerRole)
	case (s.TLSCert == "") != (s.TLSKey == ""):
		return errors.New("--tls-cert and --tls-key go together")
	}
	// Runs start in folders of their own.
	for _, path := range []*string{&s.App.NATS.Credentials, &s.App.NATS.CA, &s.App.NATS.Cert, &s.App.NATS.Key} {
		if *path != "" && err == nil {
			*path, err = filepath.Abs(*path)
		}
	}
	return err
}

// open opens the app. ownURL is its URL unless the options name another.
func (s *Server) open(ctx context.Context, ownURL string) (*app.App, error) {
	options := s.App
	options.BaseURL = cmp.Or(strings.TrimSuffix(options.BaseURL, "/"), ownURL)
	if u, err := url.Parse(options.BaseURL); err != nil || u.Host == "" || !slices.Contains([]string{"http://" + u.Host, "https://" + u.Host}, options.BaseURL) {
		return nil, fmt.Errorf("--url: got %q, want one with no path, such as https://tests.example.com", options.BaseURL)
	}
	options.Folder = s.folder()
	return app.Open(ctx, options)
}

func (s *Server) folder() string { return cmp.Or(s.App.Folder, host.StateDir()) }

// OpenExisting opens the app's data without serving it. It refuses a folder with no data, where a backup would be an empty success.
func (s *Server) OpenExisting(ctx context.Context) (*app.App, error) {
	if _, err := os.Stat(filepath.Join(s.folder(), app.DatabaseName)); err != nil {
		return nil, result.Failf(result.KindConfig, "%s holds no data of the web app", s.folder()).WithHint("give the --data that mcpe2e serve has")
	}
	return s.open(ctx, "http://"+DefaultAddress)
}

func (s *Server) listen(stderr io.Writer) (listener net.Listener, ownURL string, err error) {
	if listener, err = host.Listen(s.Address); err != nil {
		return nil, "", fmt.Errorf("--addr: %w", err)
	}
	address := listener.Addr().(*net.TCPAddr)
	hostPort := address.String()
	if address.IP.IsUnspecified() {
		hostPort = fmt.Sprintf("localhost:%d", address.Port)
	}
	if s.TLSCert == "" {
		if !address.IP.IsLoopback() && !strings.HasPrefix(s.App.BaseURL, "https:") {
			fmt.Fprintln(stderr, "mcpe2e: warning: passwords will cross the network in the clear; use --tls-cert, or a proxy and --url https://...")
		}
		return listener, "http://" + hostPort, nil
	}
	certificate, err := tls.LoadX509KeyPair(s.TLSCert, s.TLSKey)
	if err != nil {
		return nil, "", errors.Join(fmt.Errorf("--tls-cert: %w", err), listener.Close())
	}
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}}), "https://" + hostPort, nil
}

// Serve runs the app and its queue until ctx ends. It prints its URL, and the first admin's link, to stdout.
func (s *Server) Serve(ctx context.Context, stdout, stderr io.Writer) error {
	if err := s.check(); err != nil {
		return err
	}
	listener, ownURL, err := s.listen(stderr)
	if err != nil {
		return err
	}
	defer listener.Close()
	a, err := s.open(ctx, ownURL)
	if err != nil {
		return err
	}
	defer a.Close()
	handler, err := Handler(a, s.Options)
	if err != nil {
		return err
	}
	stopJobs, err := a.Start(ctx)
	if err != nil {
		return err
	}
	defer stopJobs()
	if err := greet(ctx, a, stdout); err != nil {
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

func greet(ctx context.Context, a *app.App, stdout io.Writer) error {
	needed, err := a.Accounts.NeedsAdmin(ctx)
	if err != nil {
		return err
	}
	if needed {
		link, err := a.Accounts.FirstAdminLink(ctx)
		if err != nil {
			return err
		}
		fmt.Fprintln(stdout, "Open this link, once, to become the first admin:", link.URL)
	}
	fmt.Fprintln(stdout, "Serving at", a.Options().BaseURL)
	return nil
}
