package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"mcpe2e/engine/result"
)

// sessionServer hands out sessions, holds their listening streams, and counts what its clients do.
type sessionServer struct {
	// bySocket makes it know a session only on the socket that opened it, as replicas behind a plain TCP balancer do.
	bySocket bool
	// mostStreams, unless 0, is how many listening streams it gives before it refuses.
	mostStreams int64
	// refusal, unless 0, is the status of every GET. dropsStreams makes it end each stream at once.
	refusal      int
	dropsStreams bool
	handshake    time.Duration

	sockets                         sync.Map
	sessions, streams, ended, calls atomic.Int64
}

func (s *sessionServer) start(t *testing.T) (script string) {
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	return fmt.Sprintf("defaults(server = mcp.server(%q))\ndef hit(client):\n    client.call(\"get\")\n", server.URL)
}

func (s *sessionServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if socket, _ := s.sockets.Load(r.Header.Get("Mcp-Session-Id")); s.bySocket && socket != nil && socket != r.RemoteAddr {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	switch {
	case r.Method == http.MethodPost:
		s.answer(w, r)
	case r.Method == http.MethodDelete:
		s.ended.Add(1)
	case s.refusal != 0:
		w.WriteHeader(s.refusal)
	case s.streams.Add(1) > s.mostStreams && s.mostStreams > 0:
		w.WriteHeader(http.StatusConflict)
	case s.dropsStreams:
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "retry: 1\n\n")
	default:
		w.Header().Set("Content-Type", "text/event-stream")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
}

func (s *sessionServer) answer(w http.ResponseWriter, r *http.Request) {
	var request struct {
		ID     json.RawMessage
		Method string
		Params struct {
			Name string
			Meta struct{ ProgressToken json.RawMessage } `json:"_meta"`
		}
	}
	_ = json.NewDecoder(r.Body).Decode(&request)
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(format string, args ...any) {
		fmt.Fprintf(w, "data: {\"jsonrpc\":\"2.0\","+format+"}\n\n", args...)
		_ = http.NewResponseController(w).Flush()
	}
	switch {
	case request.ID == nil:
		w.WriteHeader(http.StatusAccepted)
	case request.Method == "initialize":
		time.Sleep(s.handshake)
		session := strconv.FormatInt(s.sessions.Add(1), 10)
		s.sockets.Store(session, r.RemoteAddr)
		w.Header().Set("Mcp-Session-Id", session)
		send(`"id":%s,"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}`, request.ID)
	case request.Method == "tools/list":
		send(`"id":%s,"result":{"tools":[{"name":"get","inputSchema":{}},{"name":"slow","inputSchema":{}},{"name":"limited","inputSchema":{}}]}`, request.ID)
	case request.Method != "tools/call":
		w.WriteHeader(http.StatusBadRequest)
	case request.Params.Name == "limited":
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	default:
		s.calls.Add(1)
		if token := request.Params.Meta.ProgressToken; token != nil {
			send(`"method":"notifications/progress","params":{"progressToken":%s,"progress":1}`, token)
		}
		if request.Params.Name == "slow" {
			time.Sleep(time.Second)
		}
		send(`"id":%s,"result":{"content":[]}`, request.ID)
	}
}

// oneLoadTest runs a script that has one test, whose outcome must be a failure of the given kind, or "" for none.
func oneLoadTest(t *testing.T, source string, kind result.Kind) *result.Test {
	t.Helper()
	for _, test := range runLoadScript(t, source) {
		if (test.Error == nil) != (kind == "") || test.Error != nil && test.Error.Kind != kind {
			t.Fatalf("want kind %q, got %s", kind, verdictText(test))
		}
		return test
	}
	t.FailNow()
	return nil
}

// everyUserOnce makes each of a load's users run one iteration.
func everyUserOnce(users int) string {
	return fmt.Sprintf(`rate = 1000, vus = %d, iterations = %[1]d, data = [{"n": 1}] * %[1]d, data_order = "per_vu", mix = lambda client, row: hit(client)`, users)
}

func TestUsersHoldAListeningStream(t *testing.T) {
	t.Parallel()
	var server sessionServer
	oneLoadTest(t, server.start(t)+"load("+everyUserOnce(4)+")", "")
	if sessions, streams := server.sessions.Load(), server.streams.Load(); sessions != 4 || streams != 4 {
		t.Errorf("4 users opened %d sessions and %d streams", sessions, streams)
	}

	replicas := sessionServer{bySocket: true}
	oneLoadTest(t, replicas.start(t)+"load(mix = hit, iterations = 2, listen = False)", "")
	if replicas.streams.Load() > 0 {
		t.Error("a stream was opened despite listen = False")
	}
	oneLoadTest(t, replicas.start(t)+"load(mix = hit, iterations = 2)", result.KindSessionLost)
}

func TestALoadWarnsOfSessionsWithoutAStream(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		server   *sessionServer
		sessions string
		warns    bool
	}{
		"a limit":         {&sessionServer{mostStreams: 1}, "per_iteration", true},
		"not reopened":    {&sessionServer{mostStreams: 1, dropsStreams: true}, "per_vu", true},
		"a gateway fails": {&sessionServer{refusal: http.StatusBadGateway}, "per_vu", true},
		"none on offer":   {&sessionServer{refusal: http.StatusMethodNotAllowed}, "per_vu", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test := oneLoadTest(t, c.server.start(t)+fmt.Sprintf(`load(mix = hit, iterations = 4, think = "500ms", sessions = %q)`, c.sessions), "")
			if strings.Contains(fmt.Sprint(test.Warnings), "without a listening stream") != c.warns {
				t.Errorf("got warnings %v", test.Warnings)
			}
		})
	}
}

func TestALoadThatNeedsTooManyFilesIsRefused(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("there is no limit on open files")
	}
	for _, c := range []struct {
		server  *sessionServer
		load    string
		refusal string
	}{
		{&sessionServer{}, everyUserOnce(100), "about 132 open files, and this process may have 100"},
		{&sessionServer{}, everyUserOnce(40), "listen = False saves"},
		{&sessionServer{}, everyUserOnce(40) + ", listen = False", ""},
		{&sessionServer{refusal: http.StatusMethodNotAllowed}, "mix = hit, rate = 100, vus = 1000, iterations = 2", ""},
	} {
		path := filepath.Join(t.TempDir(), "a_test.star")
		if err := os.WriteFile(path, []byte(c.server.start(t)+"load("+c.load+")"), 0o600); err != nil {
			t.Fatal(err)
		}
		command := exec.Command("sh", "-c", "ulimit -n 100 && exec mcpe2e script run")
		command.Dir = filepath.Dir(path)
		output, err := command.CombinedOutput()
		if refused := c.refusal != ""; refused != (err != nil) || refused != (c.server.calls.Load() == 0) || !strings.Contains(string(output), c.refusal) {
			t.Errorf("%s: want refusal %q, got %v after %d calls:\n%s", c.load, c.refusal, err, c.server.calls.Load(), output)
		}
	}
}

func TestFirstHandshakesAreChargedOnce(t *testing.T) {
	t.Parallel()
	for _, sessions := range []string{`"per_vu"`, "4"} {
		server := sessionServer{handshake: 1500 * time.Millisecond}
		l := oneLoadTest(t, server.start(t)+"load("+everyUserOnce(4)+", sessions = "+sessions+")", "").Loads[0]
		if connect, iteration := *l.Connects.P50Ms, *l.Groups["lambda"].P50Ms; connect < 1500 || connect >= 3000 || iteration >= 1500 {
			t.Errorf("sessions = %s: with handshakes of 1500ms, connecting took %vms and an iteration %vms", sessions, connect, iteration)
		}
	}
}

func TestSomeUsersVanish(t *testing.T) {
	t.Parallel()
	var server sessionServer
	oneLoadTest(t, server.start(t)+`load(mix = hit, vus = 2, iterations = 20, sessions = "per_iteration", vanish = 0.25)`, "")
	if sessions, ended := server.sessions.Load(), server.ended.Load(); sessions != 20 || ended != 15 {
		t.Errorf("%d of %d sessions were ended, want 15 of 20", ended, sessions)
	}
}

func TestARateLimitIsAKindOfItsOwnUnderLoad(t *testing.T) {
	t.Parallel()
	oneLoadTest(t, new(sessionServer).start(t)+`
def limited(client):
    client.call("limited")

def test_it(client):
    assert.fails(lambda: limited(client), kind = "http")
    eager = load(mix = limited, iterations = 3, check = False)
    assert.eq([eager.errors_by_kind, eager.tools["limited"].errors_by_kind], [{"rate_limited": 3}] * 2)
    assert.eq(load(mix = limited, duration = "1500ms", back_off = True, check = False).iterations, 1)
`, "")
}

func TestALoadCanAskForProgressAndTimeTheFirst(t *testing.T) {
	t.Parallel()
	oneLoadTest(t, new(sessionServer).start(t)+`
def counts_progress(client, ctx):
    assert.len(client.call("get").progress, ctx.shared)

load(mix = counts_progress, iterations = 1, shared = 0)
load(mix = counts_progress, iterations = 1, shared = 1, progress = True)

def slow(client):
    client.call("slow")

timed = load(mix = slow, iterations = 1, progress = True, thresholds = {"first_event:slow": ["max < 1ns"]}, check = False)
assert.eq([rule.passed for rule in timed.thresholds], [False])
assert.lt(timed.first_events["slow"].max_ms, timed.tools["slow"].max_ms - 100)
`, "")
}
