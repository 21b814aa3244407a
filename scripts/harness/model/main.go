// Command model is a scripted model for real agents to talk to. It speaks the streaming APIs of
// Anthropic, OpenAI and Google on a port of loopback, and obeys the latest order in a request:
//
//	ORDER call TOOL ARGS   calls the tool, offered or not, and answers "Found " and its result
//	ORDER recall           answers with all the orders so far
//	ORDER break            answers with status 400
package main

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

type tool struct{ namespace, name string }

// request is what the script needs of any API's request.
type request struct {
	tools  []tool
	orders []string
	// result is that of a call made since the latest order.
	result string
	// callsByScript is set where tools are reached through JavaScript, as with Codex's own models.
	callsByScript bool
}

// reply is a text, a call or a script.
type reply struct {
	text      string
	tool      tool
	arguments string
	script    string
}

// dialect is one provider's API.
type dialect struct {
	read  func(gjson.Result) request
	write func(io.Writer, reply)
}

var order = regexp.MustCompile(`ORDER (.*)`)

func (r *request) hear(text string) {
	if found := order.FindStringSubmatch(text); found != nil {
		r.orders, r.result = append(r.orders, found[1]), ""
	}
}

func (r *request) obey() (_ reply, ok bool) {
	if len(r.orders) == 0 {
		return reply{text: "No order."}, true
	}
	words := strings.SplitN(r.orders[len(r.orders)-1], " ", 3)
	switch {
	case r.result != "":
		return reply{text: "Found " + r.result}, true
	case r.callsByScript && words[0] == "call" && len(words) == 3:
		return reply{script: fmt.Sprintf("text(await (tools.mcp__mcpe2e__%s ?? tools.%[1]s)(%s))", words[1], words[2])}, true
	case words[0] == "call" && len(words) == 3:
		var offered tool
		for _, t := range r.tools {
			if t.name == words[1] || strings.HasSuffix(t.name, "mcpe2e__"+words[1]) || strings.HasSuffix(t.name, "mcpe2e_"+words[1]) {
				offered = t
			}
		}
		return reply{tool: cmp.Or(offered, tool{name: words[1]}), arguments: words[2]}, true
	case words[0] == "recall":
		return reply{text: strings.Join(r.orders, "\n")}, true
	default:
		return reply{}, false
	}
}

func (d dialect) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	asked := d.read(gjson.ParseBytes(body))
	answer, ok := asked.obey()
	if !ok {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		_, _ = fmt.Fprint(w, `{"type":"error","error":{"code":400,"type":"invalid_request_error","message":"the model is broken"}}`)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	d.write(w, answer)
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: model PORT")
	}
	http.Handle("POST /v1/messages", dialect{readMessages, writeMessages})
	http.Handle("POST /v1/responses", dialect{readResponses, writeResponses})
	http.Handle("POST /v1beta/models/", dialect{readGemini, writeGemini})
	server := &http.Server{Addr: "127.0.0.1:" + os.Args[1], ReadHeaderTimeout: time.Minute}
	log.Fatal(server.ListenAndServe())
}
