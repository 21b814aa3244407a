package main

import (
	"fmt"
	"io"
	"maps"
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

// recording passes requests on, and keeps the distinct calls among them.
type recording struct {
	http.Handler
	// stall delays the first call that has an edge value, as a busy machine may.
	stall time.Duration
	mu    sync.Mutex
	calls map[string]bool
}

// runPart matches what differs between runs: a part of each marker, and the ids, which calls that race get in any order.
var runPart = regexp.MustCompile(`fz[a-z]{4}|"memo":\d+`)

func (r *recording) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if params := gjson.GetBytes(body, "params"); err == nil && params.Get("arguments").Exists() {
		call := params.Get("name").Str + " " + runPart.ReplaceAllString(params.Get("arguments").Raw, "")
		r.mu.Lock()
		if r.calls[call] = true; strings.Contains(call, "constructor") {
			time.Sleep(r.stall)
			r.stall = 0
		}
		r.mu.Unlock()
	}
	request.Body = io.NopCloser(strings.NewReader(string(body)))
	r.Handler.ServeHTTP(w, request)
}

// Markers are numbered, so equal sets of calls were made in the same order. The order of arrival would
// not do, since calls race, and neither would their number, since a cancelled call may never arrive.
// The clock is stopped because the fuzzer tries the numbers in an answer as ids, those of a time too.
func TestFuzzRepeatsItsCallsForASeed(t *testing.T) {
	folder := newFuzzFolder(t, nil)
	calls := func(seed string, stall time.Duration) []string {
		server := &recording{Handler: fuzztest.Memos("stopped_clock"), stall: stall, calls: map[string]bool{}}
		folder.serve(server)
		folder.fuzz(0, "--seed", seed)
		server.mu.Lock()
		defer server.mu.Unlock()
		return slices.Sorted(maps.Keys(server.calls))
	}
	once := calls("7", 0)
	if again := calls("7", 2100*time.Millisecond); len(once) < 300 || !slices.Equal(once, again) {
		t.Errorf("one seed made %d distinct calls and then %d; only the second run made %.80q", len(once), len(again),
			slices.DeleteFunc(slices.Clone(again), func(call string) bool { return slices.Contains(once, call) }))
	}
	if slices.Equal(once, calls("8", 0)) {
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

func TestFuzzSendsNoBurstsToAServerThatLimitsItsRate(t *testing.T) {
	var requests atomic.Int64
	memos := fuzztest.Memos("")
	folder := newFuzzFolder(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 15 {
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		memos.ServeHTTP(w, r)
	}))
	output := folder.expect(0, "fuzz", "mine", "--no-save", "--max-calls", "30")
	if !strings.Contains(output, "cancellations were not checked") || requests.Load() > 100 {
		t.Errorf("it sent %d requests:\n%s", requests.Load(), output)
	}
}

func TestFuzzKeepsToItsOwnDataOnARiskyServer(t *testing.T) {
	server := fuzztest.Ledger("")
	folder := newFuzzFolder(t, server)
	output := folder.expect(0, "fuzz", "mine", "--allow-writes", "--strict", "--no-save", "--seed", "1", "--max-time", "5m", "--max-calls", "800",
		"--scratch", folder.path, "--arg", "entry_id=1", "--arg", "path=/home/user/ledger.csv", "--json", "r.json")
	if damage := server.Damage(); damage != "" {
		t.Errorf("it made calls that it must not:\n%s", damage)
	}
	report, _ := os.ReadFile(filepath.Join(folder.path, "r.json"))
	// The user's id is for reading, so the tools that change an entry get the run's own.
	for _, tool := range []string{"settle_entry", "delete_entry", "export_entries", "compress_file", "get_hold"} {
		if status := gjson.GetBytes(report, `tests.#(name=="reached@`+tool+`").status`).Str; status != "passed" {
			t.Errorf("%s was not reached:\n%s", tool, output)
		}
	}
}

func TestFuzzPassesATimeThatAReadSets(t *testing.T) {
	newFuzzFolder(t, fuzztest.Ledger("")).expect(0, "fuzz", "mine", "--allow-tool", "create_entry,delete_entry", "--strict", "--no-save", "--max-time", "5m", "--max-calls", "400")
}

func TestFuzzFindsARefusedCallThatSetsAField(t *testing.T) {
	output := newFuzzFolder(t, fuzztest.Ledger(fuzztest.LedgerFault)).expect(1, "fuzz", "mine", "--allow-tool", "create_entry,update_entry,delete_entry",
		"--no-save", "--seed", "1", "--max-time", "5m", "--max-calls", "1500")
	if !strings.Contains(output, "✗ failed_write@update_entry") {
		t.Errorf("it was not found:\n%s", output)
	}
}
