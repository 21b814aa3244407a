package notify

import (
	"encoding/base64"
	"io"
	"mime/quotedprintable"
	"net"
	"net/http"
	"net/http/httptest"
	"net/mail"
	"net/textproto"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/history/compare"
	"mcpe2e/engine/result"
	"mcpe2e/engine/result/resulttest"
)

func hostileNotice() *Notice {
	run := resulttest.Run("new", "a=F")
	run.Suite, run.Tests[0].Error.Message = "shop\r\nBcc: other@example.com", "<!channel> & café\r\n.\r\nQUIT"
	return Of(run, resulttest.Run("old", "a=P"), compare.DefaultTolerance)
}

func TestSlackGetsAServersTextAsText(t *testing.T) {
	bodies := make(chan []byte, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- body
	}))
	defer server.Close()
	channel, _ := Slack(server.URL, new(result.Masker))
	if err := channel.Send(t.Context(), hostileNotice()); err != nil {
		t.Fatal(err)
	}
	if text := gjson.GetBytes(<-bodies, "text").String(); !strings.Contains(text, "a_test.star::a now fails: &lt;!channel&gt; &amp; café") {
		t.Errorf("got %q", text)
	}
}

func TestAWebhookThatFailsSaysSoWithoutItsAddress(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			http.Redirect(w, r, "/", http.StatusFound)
		}
	}))
	defer server.Close()
	closed := httptest.NewServer(nil)
	closed.Close()
	for _, address := range []string{server.URL, closed.URL} {
		channel, _ := Webhook(address+"/hunter2", new(result.Masker))
		if err := channel.Send(t.Context(), hostileNotice()); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
	}
}

var challenges = map[string][]string{"AUTH LOGIN": {"Username:", "Password:"}, "AUTH CRAM-MD5": {"<1@localhost>"}}

// serveMail takes one connection, and then gives the commands and the message that came over it.
func serveMail(t *testing.T) (address string, received func() (commands, message string)) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return serveMailOn(t, listener, "PLAIN")
}

// serveMailOn is serveMail for a server that offers these mechanisms. It accepts whatever password comes.
func serveMailOn(t *testing.T, listener net.Listener, mechanisms string) (address string, received func() (commands, message string)) {
	t.Cleanup(func() { _ = listener.Close() })
	var commands strings.Builder
	var message []byte
	done := make(chan struct{})
	go func() {
		defer close(done)
		connection, err := listener.Accept()
		if err != nil {
			return
		}
		defer connection.Close()
		client := textproto.NewConn(connection)
		for reply := "220 ready"; client.PrintfLine("%s", reply) == nil; {
			line, err := client.ReadLine()
			if err != nil {
				return
			}
			commands.WriteString(line + "\n")
			switch verb, _, _ := strings.Cut(line, " "); verb {
			case "EHLO":
				reply = "250-localhost\r\n250 AUTH " + mechanisms
			case "AUTH":
				for _, challenge := range challenges[line] {
					_ = client.PrintfLine("334 %s", base64.StdEncoding.EncodeToString([]byte(challenge)))
					answer, _ := client.ReadLine()
					plain, _ := base64.StdEncoding.DecodeString(answer)
					commands.WriteString(string(plain) + "\n")
				}
				reply = "235 welcome"
			case "QUIT":
				reply = "221 bye"
			case "DATA":
				_ = client.PrintfLine("354 go on")
				message, _ = client.ReadDotBytes()
				fallthrough
			default:
				reply = "250 ok"
			}
		}
	}()
	return listener.Addr().String(), func() (string, string) {
		<-done
		return commands.String(), string(message)
	}
}

func TestEmail(t *testing.T) {
	address, received := serveMail(t)
	masker := new(result.Masker)
	channel, err := Email(Mail{Server: "smtp://ci:hunter%402@" + address, From: "ci@example.com", To: []string{"a@example.com, QA <b@example.com>"}}, masker)
	if err == nil {
		err = channel.Send(t.Context(), hostileNotice())
	}
	if err != nil {
		t.Fatal(err)
	}
	commands, raw := received()
	if !strings.Contains(commands, base64.StdEncoding.EncodeToString([]byte("\x00ci\x00hunter@2"))) || strings.Count(commands, "RCPT TO") != 2 {
		t.Errorf("the commands were:\n%s", commands)
	}
	message, err := mail.ReadMessage(strings.NewReader(raw))
	if err != nil {
		t.Fatal(err)
	}
	body, _ := io.ReadAll(quotedprintable.NewReader(message.Body))
	if !strings.HasPrefix(message.Header.Get("Subject"), "mcpe2e: regression in shop") || message.Header.Get("Bcc") != "" ||
		!strings.Contains(string(body), "now fails: <!channel> & café") {
		t.Errorf("the message was:\n%s", raw)
	}
	if got := masker.Mask("hunter@2"); got != result.Masked {
		t.Errorf("the password shows as %q", got)
	}
}

func TestEmailToAnotherMachineDemandsTLS(t *testing.T) {
	address, received := serveMail(t)
	_, port, _ := net.SplitHostPort(address)
	channel, err := Email(Mail{Server: "smtp://mail.example.com:" + port, User: "ci", Password: "hunter2", From: "ci@example.com", To: []string{"a@example.com"}}, new(result.Masker))
	if err != nil {
		t.Fatal(err)
	}
	channel.(*email).host = "127.0.0.1" // which offers no STARTTLS
	err = channel.Send(t.Context(), hostileNotice())
	if commands, _ := received(); err == nil || strings.Contains(commands, "AUTH") {
		t.Errorf("got %v after:\n%s", err, commands)
	}
}
