package app

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"strings"

	"mcpe2e/engine/history/notify"
	"mcpe2e/engine/result"
	"mcpe2e/engine/web/app/fault"
)

// ChannelKinds are the ways to deliver a notice.
var ChannelKinds = []string{"slack", "webhook", "email"}

// Channel is somewhere to send notices.
type Channel struct {
	Name string `json:"name,omitempty"`
	// Kind is one of ChannelKinds.
	Kind string `json:"kind"`
	// URL is that of Slack or a webhook. It reads as "", and saving "" keeps it.
	URL string `json:"url,omitempty"`
	// The rest is for email. Server is smtp://HOST[:PORT] or smtps://HOST[:PORT].
	Server string `json:"server,omitempty"`
	User   string `json:"user,omitempty"`
	// Password reads as "". Saving "" keeps it as long as Server stays the same.
	Password string   `json:"password,omitempty"`
	From     string   `json:"from,omitempty"`
	To       []string `json:"to,omitempty"`
}

// Channels manages the registered channels, and sends notices to them.
type Channels struct{ registry[Channel, Channel] }

func (c Channel) sender() (notify.Channel, error) {
	masker := new(result.Masker)
	switch c.Kind {
	case "slack":
		return notify.Slack(c.URL, masker)
	case "webhook":
		return notify.Webhook(c.URL, masker)
	case "email":
		return notify.Email(notify.Mail{Server: c.Server, User: c.User, Password: c.Password, From: c.From, To: c.To}, masker)
	}
	return nil, fmt.Errorf("a channel's kind is one of %s", strings.Join(ChannelKinds, ", "))
}

// Save registers a channel, or replaces the one of that name.
func (c *Channels) Save(ctx context.Context, actor Actor, in Channel) (Channel, error) {
	action := &auditedAction{actor: actor, least: Admin, name: "channel.save", object: in.Name}
	return write(ctx, c.audit, action, func(tx *sql.Tx) (Channel, error) {
		if err := checkName(in.Name); err != nil {
			return Channel{}, err
		}
		was, old, err := c.earlier(ctx, tx, in.Name)
		if err != nil {
			return Channel{}, err
		}
		if in.URL = cmp.Or(strings.TrimSpace(in.URL), old.URL); in.Server == old.Server {
			in.Password = cmp.Or(in.Password, old.Password)
		}
		if in.User != "" {
			if err := checkSecretKept(actor, "password", old.Password, in.Password, "enter the password again, or clear the user: a stored one is not sent to another server or port"); err != nil {
				return Channel{}, err
			}
		}
		if strings.Contains(in.Server, "@") {
			return Channel{}, invalid("server", "give the user and the password in their own fields")
		}
		if _, err := in.sender(); err != nil {
			return Channel{}, invalid("", "%s", maskerOf(in.URL, in.Password).Mask(err.Error()))
		}
		shown := in
		shown.URL, shown.Password = "", ""
		action.detail, action.changes = jsonOf(shown), changesOf(was, shown)
		action.changedSecret("url", old.URL, in.URL)
		action.changedSecret("password", old.Password, in.Password)
		return shown, c.put(ctx, tx, in.Name, shown, in)
	})
}

// Test sends a notice that says it is a test.
func (c *Channels) Test(ctx context.Context, actor Actor, name string) error {
	return c.audit.attempt(ctx, &auditedAction{actor: actor, least: Admin, name: "channel.test", object: name}, func() (string, error) {
		return "", c.deliver(ctx, name, &notify.Notice{
			Format: result.Format, Event: "test", Title: "mcpe2e: a test of the channel " + name, Regressions: []string{},
			Run: result.RunRef{ID: "none", StartedAt: now()},
		})
	})
}

func (c *Channels) deliver(ctx context.Context, name string, notice *notify.Notice) error {
	channel, err := c.open(ctx, c.db, name)
	if err != nil {
		return err
	}
	sender, err := channel.sender()
	if err != nil {
		return err
	}
	if err := notify.Send(ctx, notice, []notify.Channel{sender}); err != nil {
		return fault.Upstream.Errorf("%s: %v", name, err)
	}
	return nil
}
