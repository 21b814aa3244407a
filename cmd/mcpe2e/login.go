package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"mcpe2e/engine/mcp/inspect"
	"mcpe2e/engine/mcp/oauth"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
)

// secretVariable keeps a client's secret off the command line, where other users could read it.
const secretVariable = "MCPE2E_CLIENT_SECRET"

type loginFlags struct {
	targetFlags
	config    oauth.Config
	noBrowser bool
	device    bool
	wait      time.Duration
}

func newLoginCommand(program *run.Program) *cobra.Command {
	var f loginFlags
	command := &cobra.Command{
		Use:   "login TARGET",
		Short: "Sign in to a server that uses OAuth",
		Long: "Signs in through the browser, or with --device on another machine, and stores the tokens for you alone to read. Every command that reaches the " +
			"same URL then uses and refreshes them. A registered client's secret is read from $" + secretVariable + ".\n\n" +
			"TARGET is a URL, or a name from the server config.",
		Example: `  mcpe2e login https://example.com/mcp
  mcpe2e login shop --scope orders:write
  mcpe2e login shop --device
  mcpe2e login shop --client-id tests --redirect-url http://127.0.0.1:8765/callback`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			server, err := f.server(program, args)
			if err != nil {
				return err
			}
			if err := f.login(command.Context(), program.Masker, server.Config); err != nil {
				return program.Fail(command.Context(), err)
			}
			return nil
		},
	}
	f.register(command)
	flags := command.Flags()
	flags.StringSliceVar(&f.config.Scopes, "scope", nil, "request these `SCOPES` in addition to those that the server names (repeatable)")
	flags.StringVar(&f.config.ClientID, "client-id", "", "use the OAuth client with this `ID` instead of registering one")
	flags.StringVar(&f.config.ClientMetadataURL, "client-metadata-url", "", "use the OAuth client whose metadata document is at this `URL`")
	flags.StringVar(&f.config.RedirectURL, "redirect-url", "", "receive the browser's redirect at this local `URL` (default: a free port)")
	flags.StringVar(&f.config.Issuer, "issuer", "", "accept only the issuer at this `URL`")
	flags.StringVar(&f.config.Resource, "resource", "", "request tokens for the resource with this `URL`, and accept it as the server's name for itself")
	flags.BoolVar(&f.config.OmitResource, "no-resource", false, "leave out the resource parameter, which Microsoft Entra rejects")
	flags.BoolVar(&f.device, "device", false, "use the device flow: print a code to enter in a browser on any machine")
	flags.BoolVar(&f.noBrowser, "no-browser", false, "print the sign-in address without opening a browser")
	flags.DurationVar(&f.wait, "wait", 5*time.Minute, "timeout for signing in")
	command.MarkFlagsMutuallyExclusive("device", "redirect-url")
	return command
}

func (f *loginFlags) login(ctx context.Context, masker *result.Masker, server wire.Server) error {
	protected, err := server.Protected()
	if err != nil {
		return err
	}
	if f.config.ClientID != "" {
		f.config.ClientSecret = os.Getenv(secretVariable)
	}
	timedOut := result.Failf(result.KindTimeout, "nobody signed in within %v", f.wait)
	if !f.device && !f.config.OmitResource {
		// Entra may show its error in the browser, and never redirect.
		timedOut.Hint = "if the browser showed Microsoft Entra's error AADSTS9010010, add --no-resource; on a machine with no browser, try --device"
	}
	waiting, stop := context.WithTimeoutCause(ctx, f.wait, timedOut)
	defer stop()
	var path string
	if f.device {
		path, err = server.Keyring.LoginByDevice(waiting, protected, f.config, showDeviceCode)
	} else {
		path, err = server.Keyring.Login(waiting, protected, f.config, f.show)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Stored the login in %s.\n", path)
	offer, err := inspect.Server(ctx, server)
	if err != nil {
		return err
	}
	_, err = fmt.Printf("Signed in to %q.\n", masker.Mask(offer.Name))
	return err
}

func (f *loginFlags) show(page string) {
	fmt.Fprintf(os.Stderr, "Sign in at:\n\n  %s\n\n", page)
	if !f.noBrowser {
		browser.Stdout, browser.Stderr = io.Discard, io.Discard
		go browser.OpenURL(page) //nolint:errcheck // The address has been printed.
	}
}

func showDeviceCode(page, code string) {
	fmt.Fprintf(os.Stderr, "On any device, open:\n\n  %s\n\nand enter or confirm the code %s\n\n", page, code)
}

func newLogoutCommand(program *run.Program) *cobra.Command {
	var f targetFlags
	command := &cobra.Command{
		Use:   "logout TARGET",
		Short: "Delete the stored login for a server",
		Long:  "Deletes the tokens that login stored. It does not revoke them at the issuer.",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			server, err := f.server(program, args)
			if err != nil {
				return err
			}
			protected, err := server.Config.Protected()
			if err != nil {
				return err
			}
			forgotten, err := oauth.Logout(protected)
			if forgotten {
				fmt.Println("Signed out.")
			} else if err == nil {
				fmt.Println("There was no stored login.")
			}
			return err
		},
	}
	f.serverFlags.register(command)
	return command
}
