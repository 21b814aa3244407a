package notify

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	netmail "net/mail"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail"

	"mcpe2e/engine/result"
)

// Mail says how to send email.
type Mail struct {
	// Server is smtp://HOST[:PORT], for STARTTLS, or smtps://HOST[:PORT].
	Server         string
	User, Password string
	From           string
	// To holds addresses, or lists of them with commas between.
	To []string
}

type email struct {
	from, host string
	to         []string
	options    []mail.Option
	// implicitTLS is set where the connection is encrypted from its start.
	implicitTLS *tls.Config
}

// mechanisms are the ways to sign in, in order of preference, over a connection that is encrypted from its start
// or stays on this machine.
var mechanisms = []mail.SMTPAuthType{
	mail.SMTPAuthPlainNoEnc, mail.SMTPAuthLoginNoEnc, mail.SMTPAuthSCRAMSHA256, mail.SMTPAuthSCRAMSHA1, mail.SMTPAuthCramMD5,
}

// Email sends plain text, and only over TLS unless the server is this machine. It has the masker hide the password.
func Email(settings Mail, masker *result.Masker) (Channel, error) {
	server, err := url.Parse(strings.TrimSpace(settings.Server))
	if err != nil || server.Hostname() == "" || server.Scheme != "smtp" && server.Scheme != "smtps" {
		return nil, result.Failf(result.KindConfig, "the mail server must be smtp://HOST[:PORT] or smtps://HOST[:PORT]")
	}
	inAddress, _ := server.User.Password()
	user, password := cmp.Or(settings.User, server.User.Username()), cmp.Or(settings.Password, inAddress)
	masker.Add(password, inAddress)

	e := &email{from: settings.From, host: server.Hostname()}
	if _, err := netmail.ParseAddress(e.from); err != nil {
		return nil, result.Failf(result.KindConfig, "the sender %q is not an email address", e.from)
	}
	for _, list := range settings.To {
		addresses, err := netmail.ParseAddressList(list)
		if err != nil {
			return nil, result.Failf(result.KindConfig, "%q is not an email address", list)
		}
		for _, address := range addresses {
			e.to = append(e.to, address.String())
		}
	}

	// The library's discovery offers no plain password unless it has started TLS itself, so it serves only STARTTLS.
	port, auth := "587", mail.WithOpportunisticSMTPAuth(mechanisms...)
	switch {
	case server.Scheme == "smtps":
		port, e.implicitTLS, e.options = "465", &tls.Config{}, []mail.Option{mail.WithSSL()}
	case e.host == "localhost" || net.ParseIP(e.host).IsLoopback():
		e.options = []mail.Option{mail.WithTLSPolicy(mail.NoTLS)}
	default:
		auth, e.options = mail.WithSMTPAuth(mail.SMTPAuthAutoDiscover), []mail.Option{mail.WithTLSPolicy(mail.TLSMandatory)}
	}
	number, _ := strconv.Atoi(cmp.Or(server.Port(), port)) // NewClient refuses one out of range
	e.options = append(e.options, mail.WithPort(number), mail.WithTimeout(patience))
	if user != "" {
		e.options = append(e.options, auth, mail.WithUsername(user), mail.WithPassword(password))
	}
	if _, err := mail.NewClient(e.host, e.options...); err != nil {
		return nil, result.Failf(result.KindConfig, "the mail server: %v", err)
	}
	return e, nil
}

func (e *email) Send(ctx context.Context, notice *Notice) error {
	if err := e.send(ctx, notice); err != nil {
		return fmt.Errorf("the mail server %s: %w", e.host, err)
	}
	return nil
}

func (e *email) send(ctx context.Context, notice *Notice) error {
	message := mail.NewMsg()
	if err := cmp.Or(message.From(e.from), message.To(e.to...)); err != nil {
		return err
	}
	message.Subject(notice.Title)
	message.SetBodyString(mail.TypeTextPlain, notice.body()+"\n")
	// The library leaves a connection open where the greeting, TLS or sign-in goes wrong.
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	dial := func(_ context.Context, network, address string) (net.Conn, error) {
		connect := new(net.Dialer).DialContext
		if e.implicitTLS != nil {
			connect = (&tls.Dialer{Config: e.implicitTLS}).DialContext
		}
		connection, err := connect(ctx, network, address)
		if err == nil {
			context.AfterFunc(ctx, func() { _ = connection.Close() })
		}
		return connection, err
	}
	sender, err := mail.NewClient(e.host, append(slices.Clip(e.options), mail.WithDialContextFunc(dial))...)
	if err != nil {
		return err
	}
	return sender.DialAndSendWithContext(ctx, message)
}
