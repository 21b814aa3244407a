package wiretest

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"

	"mcpe2e/engine/result"
)

const jsonType = "application/json"

func responds(name string, verdict Verdict, method string, status int, contentType, body string) Fault {
	return on(name, verdict, method, func(m *Message) {
		m.Respond(status, contentType, strings.ReplaceAll(body, "$ID", string(m.ID)))
	})
}

func streams(name string, verdict Verdict, text string) Fault {
	return on(name, verdict, call, func(m *Message) {
		m.Stream(strings.NewReplacer("$REPLY", m.Reply, "$ID", string(m.ID)).Replace(text))
	})
}

// hangsUp writes text in place of an HTTP response, and closes the connection.
func hangsUp(name string, verdict Verdict, text string) Fault {
	return on(name, verdict, call, func(m *Message) {
		if socket, _, err := http.NewResponseController(m.W).Hijack(); err == nil {
			_, _ = io.WriteString(socket, strings.ReplaceAll(text, "$REPLY", m.Reply))
			_ = socket.Close()
		}
	})
}

func gzipped(padding int) func(*Message) {
	return func(m *Message) {
		m.W.Header().Set("Content-Type", jsonType)
		m.W.Header().Set("Content-Encoding", "gzip")
		zipper := gzip.NewWriter(m.W)
		_, _ = io.WriteString(zipper, m.Reply+strings.Repeat(" ", padding))
		_ = zipper.Close()
	}
}

func withSession(m *Message) {
	m.W.Header().Set("Mcp-Session-Id", "s1")
	m.Answer()
}

func httpFaults() []Fault {
	const rpcError = `{"jsonrpc":"2.0","id":$ID,"error":{"code":-32603,"message":"database down"}}`
	marked := `{"resultType":"complete","tools":[{"name":"echo","inputSchema":{"type":"object","properties":{"text":{"type":"number","x-mcp-header":"Text"}}}}]}`
	return []Fault{
		on("ornate-events", passes, call, func(m *Message) {
			m.Stream("\uFEFF: hello\r\n\r\nid: 1\r\nretry: 500\r\ndata:\r\n\r\nevent: ping\rdata: 1\r\r")
			m.Stream("data: " + strings.ReplaceAll(indent(m.Reply), "\n", "\r\ndata: ") + "\r\n\r\n")
		}),
		on("stream-left-open", passes, "*", func(m *Message) {
			if m.Reply == "" {
				m.Answer()
				return
			}
			m.Send(m.Reply)
			m.Hang()
		}),
		streams("stream-ends-early", breaks("ended without"), ": bye\n\n"),
		streams("event-unfinished", warns("blank line"), "data: $REPLY\n"),
		streams("event-misnamed", warns("result"), "event: result\ndata: $REPLY\n\n"),
		streams("event-too-long", fails(result.KindTooLarge, "10000"), strings.Repeat("data: xxxxxxxxxx\n", 2000)).limited(),
		streams("resumed", passes, "id: $ID\nretry: 10\ndata:\n\n").also(http.MethodGet, func(m *Message) {
			if m.ID = []byte(m.R.Header.Get("Last-Event-ID")); len(m.ID) == 0 {
				m.W.WriteHeader(http.StatusMethodNotAllowed)
				return
			}
			m.Send(m.Envelope(`"result":{` + hi + `}`))
		}),
		streams("not-resumable", breaks("405"), "id: 1\ndata:\n\n"),
		on("get-never-starts", passes, http.MethodGet, (*Message).Hang),
		on("gzipped", passes, call, gzipped(0)),
		on("gzip-bomb", fails(result.KindTooLarge, "10000"), call, gzipped(1<<20)).limited(),
		on("trailing-slash", passes, "*", func(m *Message) {
			if strings.HasSuffix(m.R.URL.Path, "/") {
				m.Answer()
				return
			}
			http.Redirect(m.W, m.R, m.R.URL.Path+"/", http.StatusTemporaryRedirect)
		}),
		on("redirect-loop", fails(result.KindHTTP, "redirects"), call, func(m *Message) {
			http.Redirect(m.W, m.R, m.R.URL.Path, http.StatusTemporaryRedirect)
		}),
		on("json-as-text", warns("text/plain"), call, func(m *Message) { m.Respond(http.StatusOK, "text/plain", m.Reply) }),
		responds("ok-for-notification", warns("202"), "notifications/initialized", http.StatusOK, jsonType, "null"),
		responds("discover-crashes", passes, "server/discover", http.StatusInternalServerError, "text/plain", "KeyError"),
		responds("accepted-only", breaks("202"), call, http.StatusAccepted, jsonType, ""),
		responds("other-json", breaks("healthy"), call, http.StatusOK, jsonType, `{"status":"healthy"}`),
		responds("login-page", breaks("text/html"), "*", http.StatusOK, "text/html", "<html>Please sign in</html>"),
		responds("wrong-path", fails(result.KindHTTP, "Cannot POST"), "*", http.StatusNotFound, "text/plain", "Cannot POST /mcp"),
		responds("unauthorized", fails(result.KindAuth, "token expired"), "*", http.StatusUnauthorized, "text/plain", "token expired"),
		responds("overloaded", fails(result.KindHTTP, "no healthy upstream"), call, http.StatusServiceUnavailable, "text/plain", "no healthy upstream"),
		responds("rpc-error-in-500", fails(result.KindHTTP, "database down"), call, http.StatusInternalServerError, jsonType, rpcError),
		responds("rpc-error-in-400", fails(result.KindRPCError, "database down"), call, http.StatusBadRequest, jsonType, rpcError),
		responds("forgets-session", fails(result.KindSessionLost, "404"), call, http.StatusNotFound, "text/plain", "").also("initialize", withSession),
		responds("forgets-session-with-400", fails(result.KindSessionLost, "400"), call, http.StatusBadRequest, jsonType,
			`{"jsonrpc":"2.0","error":{"code":-32000,"message":"No valid session ID provided"}}`).also("initialize", withSession),
		hangsUp("hangs-up", fails(result.KindConnect, "without answering"), ""),
		hangsUp("body-cut-short", fails(result.KindConnect, "middle"), "HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n$REPLY"),
		hangsUp("not-http", breaks("SSH"), "SSH-2.0-OpenSSH_9.6\r\n"),
		hangsUp("http-1.0", passes, "HTTP/1.0 200 OK\nContent-Type: Application/JSON; charset=utf-8\n\n$REPLY"),
		hangsUp("early-hints", passes, fmt.Sprintf("HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nSet-Cookie: %s\r\nContent-Type: %s\r\n\r\n$REPLY", strings.Repeat("x", 9000), jsonType)),
		gives("invalid-mark", breaks("x-mcp-header"), list, marked).at(Modern),
	}
}

func sseFaults() []Fault {
	return []Fault{
		on("foreign-endpoint", breaks("origin"), http.MethodGet, func(m *Message) {
			m.Stream("event: endpoint\ndata: https://" + m.R.Host + "/messages\n\n")
		}),
	}
}
