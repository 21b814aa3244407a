package wiretest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"mcpe2e/engine/result"
)

func indent(text string) string {
	var indented bytes.Buffer
	_ = json.Indent(&indented, []byte(text), "", " ") // The text is the server's own.
	return indented.String()
}

func exit(lastWords string) func(*Message) {
	return func(*Message) {
		fmt.Fprintln(os.Stderr, lastWords)
		os.Exit(1)
	}
}

func precededBy(name string, verdict Verdict, text string) Fault {
	return on(name, verdict, call, func(m *Message) {
		m.Send(text)
		m.Answer()
	})
}

func stdioFaults() []Fault {
	ignore := func(*Message) {}
	return []Fault{
		precededBy("banner", warns("server ready"), "server ready"),
		precededBy("json-log", warns("handling"), `{"level":"info","id":4,"method":"GET","msg":"handling"}`),
		precededBy("logs-the-request", warns("received"), `received {"jsonrpc":"2.0","id":4,"method":"tools/call"}`),
		on("logs-a-slow-request", warns("stdout"), call, func(m *Message) {
			m.Send(indent(m.Envelope(`"method":"tools/call"`)))
			time.Sleep(1200 * time.Millisecond)
			m.Answer()
		}),
		rewrites("python-repr", breaks("not valid JSON"), func(m *Message) string { return strings.ReplaceAll(m.Reply, `"`, "'") }),
		precededBy("stray-reply", warns("matches no request"), `{"jsonrpc":"2.0","id":"other","result":{}}`),
		precededBy("blank-lines", passes, "\n\r\n"),
		rewrites("carriage-returns", passes, func(m *Message) string { return m.Reply + "\r" }),
		rewrites("byte-order-mark", warns("byte order mark"), func(m *Message) string { return "\uFEFF" + m.Reply }),
		rewrites("pretty-printed", breaks("result"), func(m *Message) string { return indent(m.Reply) }),
		rewrites("glued-to-a-log", breaks("working"), func(m *Message) string { return "working..." + m.Reply }),
		on("no-newline", breaks("newline"), call, func(m *Message) { fmt.Print(m.Reply) }),
		on("answers-twice", warns("twice"), list, func(m *Message) {
			m.Answer()
			m.Answer()
		}),
		on("answers-notifications", warns("notification"), "notifications/initialized", func(m *Message) {
			m.Finish(`{"jsonrpc":"2.0","id":null,"error":{"code":-32601,"message":"Method not found"}}`)
		}),
		on("chatty-stderr", passes, call, func(m *Message) {
			fmt.Fprint(os.Stderr, strings.Repeat("debug\n", 20_000))
			m.Answer()
		}),
		on("exits-at-start", fails(result.KindServerExited, "DATABASE_URL"), "*", exit("fatal: DATABASE_URL is not set")),
		on("exits-on-discover", passes, "server/discover", exit("expected initialize")),
		on("exits-mid-call", fails(result.KindServerExited, "panic: oh no"), call, exit("panic: oh no")),
		on("ignores-discover", passes, "server/discover", ignore),
		on("slow-to-start", passes, "server/discover", func(m *Message) {
			time.Sleep(2200 * time.Millisecond)
			m.Answer()
		}).at(Modern),
		on("refuses-initialize-before-it-answers-discover", passes, "server/discover", func(m *Message) {
			time.AfterFunc(2200*time.Millisecond, m.Answer)
		}).at(Modern),
		on("closes-stdout", fails(result.KindServerExited, "closed its stdout"), call, func(*Message) { _ = os.Stdout.Close() }),
		on("stops-reading", fails(result.KindTimeout, "echo"), list, func(m *Message) {
			m.Answer()
			time.Sleep(time.Minute)
		}).impatient(),
	}
}
