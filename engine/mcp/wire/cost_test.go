package wire_test

import (
	"bufio"
	"bytes"
	"net"
	"runtime"
	"strconv"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/mcp/wire/wiretest"
)

// serveStub serves the echo call without allocating, so that what is counted is the client's.
func serveStub(t testing.TB, events bool) wire.Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			socket, err := listener.Accept()
			if err != nil {
				return
			}
			go answerStub(socket, events)
		}
	}()
	return wire.Server{URL: "http://" + listener.Addr().String()}
}

var stubResults = map[string]string{
	`"initialize"`: `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"stub","version":"1"}}`,
	`"tools/list"`: `{"tools":[` + wiretest.EchoTool + `]}`,
	`"tools/call"`: `{"content":[{"type":"text","text":"hi"}]}`,
}

func answerStub(socket net.Conn, events bool) {
	defer socket.Close()
	input := bufio.NewReader(socket)
	var reply, response []byte
	for length := 0; ; {
		line, err := input.ReadSlice('\n')
		if err != nil {
			return
		}
		if digits, found := bytes.CutPrefix(line, []byte("Content-Length: ")); found {
			length, _ = strconv.Atoi(string(bytes.TrimSpace(digits)))
		}
		if len(line) > 2 {
			continue
		}
		body, _ := input.Peek(length)
		outcome := stubResults[string(jsonrpc.Get(body, "method"))]
		reply = append(append(reply[:0], `{"jsonrpc":"2.0","id":`...), jsonrpc.Get(body, "id")...)
		reply = append(append(append(reply, `,"result":`...), outcome...), '}')
		switch {
		case length == 0, outcome == "" && jsonrpc.Get(body, "id") != nil:
			response = append(response[:0], "HTTP/1.1 405 Method Not Allowed\r\nContent-Length: 0\r\n\r\n"...)
		case outcome == "":
			response = append(response[:0], "HTTP/1.1 202 Accepted\r\nContent-Length: 0\r\n\r\n"...)
		case events:
			response = append(response[:0], "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"...)
			response = append(strconv.AppendInt(response, int64(len(reply)+8), 16), "\r\ndata: "...)
			response = append(append(response, reply...), "\n\n\r\n0\r\n\r\n"...)
		default:
			response = append(response[:0], "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: "...)
			response = append(append(strconv.AppendInt(response, int64(len(reply)), 10), "\r\n\r\n"...), reply...)
		}
		_, _ = input.Discard(length)
		length = 0
		_, _ = socket.Write(response)
	}
}

func cheapServers(t testing.TB) map[string]wire.Server {
	return map[string]wire.Server{"json": serveStub(t, false), "events": serveStub(t, true), "stdio": wiretest.Named("stdio/correct").Start(t)}
}

func TestACallAllocatesOnlyItsReply(t *testing.T) {
	if raceDetector {
		t.Skip("the race detector empties pools at random")
	}
	for name, server := range cheapServers(t) {
		client, ctx := newEndpoint(t, server).NewClient(wire.Options{Load: true}), t.Context()
		allocations := testing.AllocsPerRun(500, func() {
			if _, err := client.CallTool(ctx, nil, echoHi); err != nil {
				t.Fatal(err)
			}
		})
		if allocations > 1 {
			t.Errorf("%s: %v allocations a call, want 1", name, allocations)
		}
	}
}

func TestAnIdleClientIsSmall(t *testing.T) {
	const clients, stubBytes, budget = 200, 5000, 5000
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	endpoint := newEndpoint(t, serveStub(t, true))
	before := heap()
	for range clients {
		mustCall(t, endpoint.NewClient(wire.Options{Load: true}), nil, echoHi)
	}
	if each := (heap()-before)/clients - stubBytes; each > budget {
		t.Errorf("an idle client holds %d bytes, want at most %d", each, budget)
	}
}

// BenchmarkCall times 64 users, with the server's work included. Compare the two clients within one run.
func BenchmarkCall(b *testing.B) {
	const users = 64
	run := func(name string, newUser func() func() error) {
		b.Run(name, func(b *testing.B) {
			calls := make([]func() error, users)
			for i := range calls {
				calls[i] = newUser()
			}
			b.ReportAllocs()
			b.ResetTimer()
			var running sync.WaitGroup
			for i, call := range calls {
				running.Go(func() {
					for n := i; n < b.N; n += users {
						if err := call(); err != nil {
							b.Error(err)
							return
						}
					}
				})
			}
			running.Wait()
			b.StopTimer()
		})
	}
	for name, server := range cheapServers(b) {
		endpoint, transport := newEndpoint(b, server), wiretest.HTTP
		if server.IsStdio() {
			transport = wiretest.Stdio
		}
		var ours *wire.Client
		run(name+"/ours", func() func() error {
			if ours == nil || !server.IsStdio() {
				ours = endpoint.NewClient(wire.Options{Load: true})
			}
			client, ctx := ours, b.Context()
			return func() error {
				_, err := client.CallTool(ctx, nil, echoHi)
				return err
			}
		})
		var theirs *mcp.ClientSession
		run(name+"/sdk", func() func() error {
			if theirs == nil || !server.IsStdio() {
				theirs = connectSDK(b, server, transport)
			}
			session, ctx := theirs, b.Context()
			return func() error {
				_, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "echo", Arguments: map[string]string{"text": "hi"}})
				return err
			}
		})
	}
}
