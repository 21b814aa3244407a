//go:build integration

package integration

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/web/app"
)

// mailHost is the address that the script isolated adds.
const mailHost = "192.0.2.1"

func TestNoticesGoThroughMailpitOverTLS(t *testing.T) {
	folder := t.TempDir()
	certificate, key := filepath.Join(folder, "cert.pem"), filepath.Join(folder, "key.pem")
	output(t, "openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=mail", "-addext", "subjectAltName=IP:"+mailHost, "-out", certificate, "-keyout", key)
	_, distrustful := serve(t)
	t.Setenv("SSL_CERT_FILE", certificate)

	for scheme, requireTLS := range map[string]string{"smtp": "--smtp-require-starttls", "smtps": "--smtp-require-tls"} {
		t.Run(scheme, func(t *testing.T) {
			mailpit := start(t, filepath.Join(installed, "conda/bin/mailpit"), "--disable-version-check", "--smtp-disable-rdns", "--database=mail.db",
				"--listen=127.0.0.1:0", "--smtp="+mailHost+":0", requireTLS, "--smtp-tls-cert", certificate, "--smtp-tls-key", key,
				"--smtp-auth-file", write(t, "users", "tests:a-mail-password\n"))
			inbox := "http://" + addressOf(t, mailpit, "127.0.0.1") + "/api/v1"
			read := func(path string) gjson.Result {
				_, body := readAll(http.Get(inbox + path))
				return gjson.Parse(body)
			}
			channel := app.Channel{
				Kind: "email", Server: scheme + "://" + addressOf(t, mailpit, mailHost), User: "tests", Password: "a-wrong-password",
				From: "mcpe2e@example.com", To: []string{"Zoë <qa@example.com>"},
			}
			server, admin := serve(t)
			admin.Want(200, "PUT /channels/mail", channel)
			if refusal := admin.Want(502, "POST /channels/mail/test", nil).Body; !strings.Contains(refusal, "535") {
				t.Errorf("with a wrong password, got %s", refusal)
			}

			// The notices wait while the password is wrong, and then arrive in order.
			saveScript(admin, 0, "def test_name():\n    assert.eq('Müller', 'Möller')\n")
			admin.Want(200, "PUT /schedules/nightly", app.Schedule{Cron: "@yearly", Run: app.RunRequest{Suite: "smoke", Target: "shop"}, Channels: []string{"mail"}})
			failed := admin.Finish(admin.Want(202, "POST /schedules/nightly/runs", nil).Get("id").Str).Get("id").Str
			saveScript(admin, 1, "def test_name(client):\n    assert.eq(client.call('echo', {'message': 'hi'}).text, 'hi')\n")
			admin.Finish(admin.Want(202, "POST /schedules/nightly/runs", nil).Get("id").Str)
			channel.Password = "a-mail-password"
			admin.Want(200, "PUT /channels/mail", channel)
			await(t, "two messages", func() bool { return read("/messages").Get("total").Int() >= 2 })
			messages := read("/messages").Get("messages")
			if got, want := messages.Get("#.Subject").Raw, `["mcpe2e: recovery in smoke on shop","mcpe2e: regression in smoke on shop"]`; got != want {
				t.Fatalf("got, newest first, %s, want %s", got, want)
			}
			first := read("/message/" + messages.Get("1.ID").Str)
			if text := first.Get("Text").Str; !strings.Contains(text, "Müller") || !strings.Contains(text, server.URL+"/runs/"+failed) || first.Get("To.0.Name").Str != "Zoë" {
				t.Errorf("got %s", first.Raw)
			}

			distrustful.Want(200, "PUT /channels/mail", channel)
			if refusal := distrustful.Want(502, "POST /channels/mail/test", nil).Body; !strings.Contains(refusal, "certificate") {
				t.Errorf("with an unknown certificate, got %s", refusal)
			}
		})
	}
}
