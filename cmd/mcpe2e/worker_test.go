package main

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/rogpeppe/go-internal/testscript"

	"mcpe2e/engine/mcp/wire/wiretest"
)

// natsServer is a broker in a process of its own: nats-server PORT FOLDER [TOKEN].
func natsServer() {
	port, _ := strconv.Atoi(os.Args[1])
	broker, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: port, JetStream: true, StoreDir: os.Args[2], Authorization: append(os.Args, "")[3]})
	if err != nil {
		panic(err)
	}
	broker.Start()
	broker.ReadyForConnections(time.Minute)
	if err := os.WriteFile(os.Args[2]+".ready", []byte("ready"), 0o666); err != nil {
		panic(err)
	}
	broker.WaitForShutdown()
}

// callLog is what a server has been sent.
type callLog struct {
	mu    sync.Mutex
	texts map[string]int
	calls int
	last  time.Time
}

func (l *callLog) answer(message *wiretest.Message) {
	var params struct{ Arguments struct{ Text string } }
	_ = json.Unmarshal(message.Params, &params)
	l.mu.Lock()
	l.texts[params.Arguments.Text]++
	l.calls, l.last = l.calls+1, time.Now()
	l.mu.Unlock()
	message.Answer()
}

func (l *callLog) read() (calls, distinct int, quietFor time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.calls, len(l.texts), time.Since(l.last)
}

// TestWorkers gives each archive a server at $URL, a free $PORT, and these commands:
//
//	counted   sets $CALLS and $DISTINCT to the calls, and different texts, that the server got since the last time
//	quiet     waits until the server has had no call for two seconds
func TestWorkers(t *testing.T) {
	logOf := func(ts *testscript.TestScript) *callLog { return ts.Value("log").(*callLog) }
	runArchives(t, "workers", func(params *testscript.Params) {
		setup := params.Setup
		params.Setup = func(env *testscript.Env) error {
			log := &callLog{texts: map[string]int{}}
			env.Values["log"] = log
			env.Setenv("URL", wiretest.Serve(t, wiretest.Behaviour{On: map[string]func(*wiretest.Message){"tools/call": log.answer}}.Handler()).URL)
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				return err
			}
			defer listener.Close()
			env.Setenv("PORT", fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
			return setup(env)
		}
		params.Condition = func(string) (bool, error) { // [netns]
			return exec.Command("unshare", "--net", "ip", "link", "add", "name", "near", "type", "veth", "peer", "name", "far").Run() == nil, nil
		}
		params.Cmds["counted"] = func(ts *testscript.TestScript, _ bool, _ []string) {
			log := logOf(ts)
			calls, distinct, _ := log.read()
			ts.Setenv("CALLS", strconv.Itoa(calls))
			ts.Setenv("DISTINCT", strconv.Itoa(distinct))
			log.mu.Lock()
			defer log.mu.Unlock()
			log.calls, log.texts = 0, map[string]int{}
		}
		params.Cmds["quiet"] = func(ts *testscript.TestScript, _ bool, _ []string) {
			for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
				if _, _, quietFor := logOf(ts).read(); quietFor > 2*time.Second {
					return
				}
			}
			ts.Fatalf("the load went on")
		}
	})
}
