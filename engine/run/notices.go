package run

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"mcpe2e/engine/history/notify"
	"mcpe2e/engine/result"
)

// Notices say whom to tell of a regression or a recovery. An address of the form env:NAME is read from that variable.
type Notices struct{ Webhooks, Slack, Emails []string }

// openChannels checks the settings before any work is done, since a notice is rare and a mistake would show late.
func (p *Pipeline) openChannels() (err error) {
	p.channels, err = p.Output.Notices.Open(p.Masker)
	return err
}

// Open returns a channel for each address, and has the masker hide the addresses that are secret.
func (n Notices) Open(masker *result.Masker) (channels []notify.Channel, err error) {
	for _, kind := range []struct {
		flag      string
		addresses []string
		open      func(string, *result.Masker) (notify.Channel, error)
	}{{"--notify-webhook", n.Webhooks, notify.Webhook}, {"--notify-slack", n.Slack, notify.Slack}} {
		for _, address := range kind.addresses {
			if variable, indirect := strings.CutPrefix(address, "env:"); indirect {
				if address = os.Getenv(variable); address == "" {
					return nil, fmt.Errorf("%s: the variable %s is not set", kind.flag, variable)
				}
			}
			channel, err := kind.open(address, masker)
			if err != nil {
				return nil, fmt.Errorf("%s: %w, or env:NAME", kind.flag, err)
			}
			channels = append(channels, channel)
		}
	}
	if len(n.Emails) == 0 {
		return channels, nil
	}
	channel, err := notify.Email(notify.Mail{
		Server: os.Getenv("MCPE2E_SMTP_URL"), User: os.Getenv("MCPE2E_SMTP_USER"), Password: os.Getenv("MCPE2E_SMTP_PASSWORD"),
		From: os.Getenv("MCPE2E_SMTP_FROM"), To: n.Emails,
	}, masker)
	if err != nil {
		return nil, result.Failf(result.KindConfig, "--notify-email: %v", err).WithHint("MCPE2E_SMTP_URL names the mail server, and MCPE2E_SMTP_FROM the sender")
	}
	return append(channels, channel), nil
}

// notify delivers the notice that a run calls for, if any. One that is lost is a warning, and no part of the verdict.
func (p *Pipeline) notify(ctx context.Context, run, previous *result.Run) {
	if len(p.channels) == 0 {
		return
	}
	if notice := notify.Of(run, cmp.Or(previous, p.baseline), p.Output.Baseline.Tolerance); notice != nil {
		if err := notify.Send(ctx, result.MaskAll(p.Masker, notice), p.channels); err != nil {
			p.PrintError(fmt.Errorf("warning: a notice was not delivered: %w", err))
		}
	}
}
