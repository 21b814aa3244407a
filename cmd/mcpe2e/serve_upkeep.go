package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"mcpe2e/engine/web"
	"mcpe2e/engine/web/app"
)

// upkeepCommands work on the web app's data, whether or not it is being served.
func upkeepCommands(server *web.Server) []*cobra.Command {
	var forget bool
	rotate := &cobra.Command{
		Use:   "rotate-key",
		Short: "Encrypt the web app's credentials under a new key",
		Long:  "Replaces the key. Earlier backups still need the old one, so copy the key file first.",
		Args:  cobra.NoArgs,
		RunE:  withApp(server, func(ctx context.Context, a *app.App, _ []string) error { return rotateKey(ctx, a, forget) }),
	}
	rotate.Flags().BoolVar(&forget, "forget", false, "first delete the credentials whose key is lost")
	return []*cobra.Command{rotate, {
		Use:   "backup FOLDER",
		Short: "Back up the web app's data and the history to a new folder",
		Long:  "The backup does not contain the encryption key. To restore it, run serve with --data for the folder and --key-file for the key.",
		Args:  cobra.ExactArgs(1),
		RunE: withApp(server, func(ctx context.Context, a *app.App, args []string) error {
			if err := a.Backup(ctx, args[0]); err != nil {
				return err
			}
			fmt.Printf("Backed up to %s. Its credentials need the key in %s: keep a copy of that elsewhere.\n", args[0], a.Options().KeyFile)
			return nil
		}),
	}, {
		Use:   "recover-admin EMAIL",
		Short: "Make an account an admin, and print a one-time link that sets its password",
		Args:  cobra.ExactArgs(1),
		RunE: withApp(server, func(ctx context.Context, a *app.App, args []string) error {
			link, err := a.Accounts.RecoverAdmin(ctx, args[0])
			if err == nil {
				fmt.Println(link.URL)
			}
			return err
		}),
	}}
}

func withApp(server *web.Server, work func(context.Context, *app.App, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		a, err := server.OpenExisting(command.Context())
		if err != nil {
			return err
		}
		defer a.Close()
		return work(command.Context(), a, args)
	}
}

func rotateKey(ctx context.Context, a *app.App, forget bool) error {
	if forget {
		owners, err := a.Keys.ForgetCredentials(ctx)
		if err != nil {
			return err
		}
		for _, owner := range owners {
			fmt.Printf("The %s must be saved again, with its credentials.\n", owner)
		}
	}
	if err := a.Keys.Rotate(ctx, app.Operator); err != nil {
		return err
	}
	fmt.Println("The new key is in", a.Options().KeyFile)
	return nil
}
