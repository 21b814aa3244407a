package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mcpe2e/engine/history/notify"
	"mcpe2e/engine/result"
)

// noticeFlags say whom to tell of a regression or a recovery.
type noticeFlags struct {
	webhooks, slack, emails []string
	channels                []notify.Channel
}

func (f *noticeFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.webhooks, "notify-webhook", nil, "post JSON to this `URL`, or env:NAME, on a regression or recovery (repeatable)")
	flags.StringArrayVar(&f.slack, "notify-slack", nil, "likewise to this Slack webhook `URL`, or env:NAME (repeatable)")
	flags.StringArrayVar(&f.emails, "notify-email", nil, "likewise mail this `ADDRESS`, through $MCPE2E_SMTP_URL (repeatable)")
}

// prepare checks the settings before any work is done, since a notice is rare and a mistake would show late.
func (f *noticeFlags) prepare() error {
	for _, kind := range []struct {
		flag      string
		addresses []string
		open      func(string, *result.Masker) (notify.Channel, error)
	}{{"--notify-webhook", f.webhooks, notify.Webhook}, {"--notify-slack", f.slack, notify.Slack}} {
		for _, address := range kind.addresses {
			if variable, indirect := strings.CutPrefix(address, "env:"); indirect {
				if address = os.Getenv(variable); address == "" {
					return fmt.Errorf("%s: the variable %s is not set", kind.flag, variable)
				}
			}
			channel, err := kind.open(address, masker)
			if err != nil {
				return fmt.Errorf("%s: %w, or env:NAME", kind.flag, err)
			}
			f.channels = append(f.channels, channel)
		}
	}
	if len(f.emails) == 0 {
		return nil
	}
	channel, err := notify.Email(notify.Mail{
		Server: os.Getenv("MCPE2E_SMTP_URL"), User: os.Getenv("MCPE2E_SMTP_USER"), Password: os.Getenv("MCPE2E_SMTP_PASSWORD"),
		From: os.Getenv("MCPE2E_SMTP_FROM"), To: f.emails,
	}, masker)
	if err != nil {
		return result.Failf(result.KindConfig, "--notify-email: %v", err).WithHint("MCPE2E_SMTP_URL names the mail server, and MCPE2E_SMTP_FROM the sender")
	}
	f.channels = append(f.channels, channel)
	return nil
}

// send delivers the notice that a run calls for, if any. One that is lost is a warning, and no part of the verdict.
func (f *noticeFlags) send(ctx context.Context, run, previous *result.Run, baseline *baselineFlags) {
	if len(f.channels) == 0 {
		return
	}
	if notice := notify.Of(run, cmp.Or(previous, baseline.run), baseline.tolerance); notice != nil {
		if err := notify.Send(ctx, result.MaskAll(masker, notice), f.channels); err != nil {
			printError(fmt.Errorf("warning: a notice was not delivered: %w", err))
		}
	}
}
