// Command stub is the MCP server of the benchmarks. It does as little as it can, so that clients are what is measured.
//
// Given a file's name, it serves HTTP and HTTPS on loopback, writes its certificate there and prints both URLs.
// Otherwise it serves stdio. Either way it ends with its input.
package main

import (
	"bufio"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"time"

	"mcpe2e/engine/mcp/wire/jsonrpc"
)

const (
	delay    = 50 * time.Millisecond
	greeting = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"stub","version":"1"}}`
	input    = `"inputSchema":{"type":"object","properties":{"message":{"type":"string"}}}`
	tools    = `{"tools":[{"name":"echo",` + input + `},{"name":"slow",` + input + `},{"name":"typed",` + input + `,"outputSchema":` +
		`{"type":"object","required":["message","price","tags"],"additionalProperties":false,"properties":` +
		`{"message":{"type":"string"},"price":{"type":"number","minimum":0},"tags":{"type":"array","items":{"type":"string"}}}}}]}`
)

// delays holds the time that each call of the slow tool really took.
var delays struct {
	sync.Mutex
	all []time.Duration
}

func main() {
	if len(os.Args) == 1 {
		serveStdio()
		return
	}
	mux := http.NewServeMux()
	mux.Handle("POST /json", replyAs("application/json", "", ""))
	mux.Handle("POST /events", replyAs("text/event-stream", "event: message\ndata: ", "\n\n"))
	mux.Handle("POST /listening", replyAs("application/json", "", ""))
	mux.HandleFunc("GET /listening", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	mux.HandleFunc("GET /delays", func(w http.ResponseWriter, _ *http.Request) {
		delays.Lock()
		defer delays.Unlock()
		_ = json.NewEncoder(w).Encode(delays.all)
	})
	plain, secure := httptest.NewServer(mux), httptest.NewUnstartedServer(mux)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0) // wrk hangs up in mid-handshake.
	secure.StartTLS()
	if err := os.WriteFile(os.Args[1], pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600); err != nil {
		log.Fatal(err)
	}
	fmt.Println(plain.URL, secure.URL)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func replyAs(contentType, before, after string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		message, _ := io.ReadAll(r.Body)
		reply := appendReply(append(make([]byte, 0, 256), before...), message)
		if len(reply) == len(before) {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		w.Header().Set("Content-Type", contentType)
		if before != "" {
			w.Header().Set("Transfer-Encoding", "chunked")
		}
		_, _ = w.Write(append(reply, after...))
	}
}

func serveStdio() {
	in, out := bufio.NewReaderSize(os.Stdin, 64<<10), bufio.NewWriterSize(os.Stdout, 64<<10)
	for {
		line, err := in.ReadSlice('\n')
		if err != nil {
			return
		}
		if reply := appendReply(out.AvailableBuffer(), line); len(reply) > 0 {
			_, _ = out.Write(append(reply, '\n'))
		}
		if in.Buffered() == 0 {
			_ = out.Flush()
		}
	}
}

// appendReply appends nothing for a notification.
func appendReply(to, message []byte) []byte {
	request, _ := jsonrpc.Split(message)
	if request.ID == nil {
		return to
	}
	to = append(append(to, `{"jsonrpc":"2.0","id":`...), request.ID...)
	switch string(request.Method) {
	case `"initialize"`:
		return append(to, `,"result":`+greeting+`}`...)
	case `"tools/list"`:
		return append(to, `,"result":`+tools+`}`...)
	case `"tools/call"`:
		return appendToolResult(to, request.Params)
	}
	return append(to, `,"error":{"code":-32601,"message":"Method not found"}}`...)
}

func appendToolResult(to, params []byte) []byte {
	text := jsonrpc.Get(jsonrpc.Get(params, "arguments"), "message")
	to = append(append(append(to, `,"result":{"content":[{"type":"text","text":`...), text...), "}]"...)
	switch string(jsonrpc.Get(params, "name")) {
	case `"typed"`:
		to = append(append(append(to, `,"structuredContent":{"message":`...), text...), `,"price":34.5,"tags":["kitchen","blue"]}`...)
	case `"slow"`:
		start := time.Now()
		time.Sleep(delay)
		delays.Lock()
		defer delays.Unlock()
		delays.all = append(delays.all, time.Since(start))
	}
	return append(to, "}}"...)
}
