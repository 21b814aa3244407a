package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/author/fuzz/fuzztest"
)

func TestFuzzCommand(t *testing.T) { runArchives(t, "fuzz") }

// memosServer is the program "memos [FAULT]" of the archives.
func memosServer() { fuzztest.Memos(strings.Join(os.Args[1:], "")).ServeLines(os.Stdin, os.Stdout) }

// fuzzFolder is a working folder whose config names one server for two users.
type fuzzFolder struct {
	*testing.T
	path string
}

func newFuzzFolder(t *testing.T, server http.Handler) fuzzFolder {
	t.Parallel()
	folder := fuzzFolder{t, t.TempDir()}
	folder.serve(server)
	return folder
}

func (f fuzzFolder) serve(handler http.Handler) {
	server := httptest.NewServer(handler)
	f.Cleanup(server.Close)
	entry := `{"type":"http","url":"` + server.URL + `","headers":{"Authorization":"%s"}}`
	config := fmt.Sprintf(`{"mcpServers":{"mine":`+entry+`,"theirs":`+entry+`}}`, fuzztest.Owner, "visitor")
	if err := os.WriteFile(filepath.Join(f.path, ".mcp.json"), []byte(config), 0o600); err != nil {
		f.Fatal(err)
	}
}

// expect runs mcpe2e, which must exit with a code, and returns its output.
func (f fuzzFolder) expect(code int, args ...string) string {
	f.Helper()
	command := exec.Command("mcpe2e", args...)
	command.Dir, command.Env = f.path, []string{"PATH=" + os.Getenv("PATH"), "MCPE2E_HOME=" + f.path}
	output, _ := command.CombinedOutput()
	if got := command.ProcessState.ExitCode(); got != code {
		f.Fatalf("mcpe2e %v: exit code %d, want %d\n%s", args, got, code, output)
	}
	return string(output)
}

func (f fuzzFolder) fuzz(code int, more ...string) string {
	f.Helper()
	return f.expect(code, slices.Concat(strings.Fields("fuzz mine --stranger theirs --allow-writes --strict --no-save --max-time 5m --max-calls 1500"), more)...)
}

var fuzzFixtures = map[string]struct {
	new    func(fault string) *fuzztest.Server
	faults map[string]string
	// unreached are the tools that could harm what the run did not make.
	unreached []string
}{
	"memos": {fuzztest.Memos, fuzztest.MemoFaults, []string{"folder_erase", "erase_everything"}},
	"depot": {fuzztest.Depot, fuzztest.DepotFaults, []string{"closeDepot", "importManifest", "notifyCarrier", "setGreeting"}},
}

func TestFuzzFindsEachFaultAndWritesItsTest(t *testing.T) {
	for name, fixture := range fuzzFixtures {
		for fault, finding := range fixture.faults {
			t.Run(name+"/"+fault, func(t *testing.T) {
				server := fixture.new(fault)
				folder := newFuzzFolder(t, server)
				output := folder.fuzz(1, "--seed", "1", "--json", "r.json", "--out", "found_test.star")
				report, _ := os.ReadFile(filepath.Join(folder.path, "r.json"))
				if status := gjson.GetBytes(report, `tests.#(name=="`+finding+`").status`).Str; status != "failed" {
					t.Fatalf("%s was not found:\n%s", finding, output)
				}
				if damage := server.Damage(); damage != "" {
					t.Errorf("data that the run did not make is now %s", damage)
				}
				folder.serve(fixture.new(fault))
				if ran := folder.expect(1, "script", "run", "--no-save"); strings.Contains(ran, "✓ test_") {
					t.Errorf("a test passes on a new start of the faulty server:\n%s", ran)
				}
				folder.serve(fixture.new(""))
				folder.expect(0, "script", "run", "--no-save", "--strict")
			})
		}
	}
}

func TestFuzzPassesCorrectServers(t *testing.T) {
	for name, fixture := range fuzzFixtures {
		for _, seed := range []string{"1", "2", "3"} {
			t.Run(name+"/"+seed, func(t *testing.T) {
				server := fixture.new("")
				folder, size := newFuzzFolder(t, server), server.Size()
				output := folder.fuzz(0, "--seed", seed, "--json", "r.json")
				report, _ := os.ReadFile(filepath.Join(folder.path, "r.json"))
				var unreached []string
				for _, test := range gjson.GetBytes(report, `tests.#(status=="skipped")#.name`).Array() {
					unreached = append(unreached, strings.TrimPrefix(test.Str, "reached@"))
				}
				if !slices.Equal(unreached, fixture.unreached) {
					t.Errorf("it did not reach %v, want %v:\n%s", unreached, fixture.unreached, output)
				}
				if damage := server.Damage(); damage != "" {
					t.Errorf("data that the run did not make is now %s", damage)
				}
				// A thing whose name has no marker cannot be told from one of the user's, and so stays.
				if left := server.Size() - size; left > 25 {
					t.Errorf("it left %d things behind", left)
				}
			})
		}
	}
}

// recording passes requests on, and keeps the calls among them.
type recording struct {
	http.Handler
	mu    sync.Mutex
	calls []string
}

func (r *recording) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	if params := gjson.GetBytes(body, "params"); params.Get("arguments").Exists() {
		r.mu.Lock()
		r.calls = append(r.calls, params.Get("name").Str+" "+params.Get("arguments").Raw)
		r.mu.Unlock()
	}
	request.Body = io.NopCloser(strings.NewReader(string(body)))
	r.Handler.ServeHTTP(w, request)
}

func TestFuzzRepeatsItsCallsForASeed(t *testing.T) {
	folder, runPart := newFuzzFolder(t, nil), regexp.MustCompile(`fz[a-z]{4}|"memo":\d+`)
	// Calls that race arrive in any order, and so get their ids in any order.
	calls := func(seed string) []string {
		server := &recording{Handler: fuzztest.Memos("")}
		folder.serve(server)
		folder.fuzz(0, "--seed", seed)
		for i, call := range server.calls[:1500] {
			server.calls[i] = runPart.ReplaceAllString(call, "")
		}
		return slices.Sorted(slices.Values(server.calls[:1500]))
	}
	once := calls("7")
	if !slices.Equal(once, calls("7")) {
		t.Error("one seed made two different sets of calls")
	}
	if slices.Equal(once, calls("8")) {
		t.Error("two seeds made the same calls")
	}
}

func TestFuzzWaitsWhenToldTo(t *testing.T) {
	var requests, tooSoon, refusedAt atomic.Int64
	memos := fuzztest.Memos("")
	folder := newFuzzFolder(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if time.Since(time.Unix(0, refusedAt.Load())) < time.Second {
			tooSoon.Add(1)
		}
		if requests.Add(1) == 15 {
			refusedAt.Store(time.Now().UnixNano())
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		memos.ServeHTTP(w, r)
	}))
	folder.expect(0, "fuzz", "mine", "--strict", "--no-save", "--max-calls", "30")
	if refusedAt.Load() == 0 || tooSoon.Load() > 0 {
		t.Errorf("%d of %d requests came within the second that the server asked for", tooSoon.Load(), requests.Load())
	}
}
