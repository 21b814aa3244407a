package report_test

import (
	"bytes"
	"flag"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"

	"mcpe2e/engine/report"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got); diff != "" {
		t.Errorf("%s differs (-want +got); -update rewrites it:\n%s", name, diff)
	}
}

// eventsOf gives the events that open a run, those of its results, and those that close its files.
func eventsOf(run *result.Run) (opening, results, closing []result.Event) {
	header := &result.Header{}
	opening = []result.Event{{Type: result.RunStarted, Header: header}}
	for tests := range view.Files(run.Tests) {
		file := &result.Slot{File: len(header.Files)}
		header.Files = append(header.Files, tests[0].File)
		opening = append(opening, result.Event{Type: result.FilePlanned, Slot: file, Planned: len(tests)})
		for i, test := range tests {
			results = append(results, result.Event{Type: result.TestEnded, Slot: &result.Slot{File: file.File, Test: i + 1}, Test: test})
		}
		closing = append(closing, result.Event{Type: result.FileEnded, Slot: file})
	}
	return opening, results, closing
}

func observe(console *report.Console, batches ...[]result.Event) {
	for _, batch := range batches {
		for _, event := range batch {
			console.Observe(event)
		}
	}
}

func onConsole(options report.ConsoleOptions) func(io.Writer, *result.Run) error {
	return func(w io.Writer, run *result.Run) error {
		console := report.NewConsole(w, options)
		opening, results, closing := eventsOf(run)
		observe(console, opening, results, closing)
		console.Finish(run)
		return nil
	}
}

func TestFailureText(t *testing.T) {
	at := func(source string, column, width int) *result.Failure {
		position := result.Position{File: "a_test.star", Line: 104, Column: column, Width: width, Source: source}
		return &result.Failure{Kind: result.KindScript, Message: "undefined: nme", Position: position}
	}
	var texts []string
	for _, failure := range []*result.Failure{
		fullFailure(),
		at("\t\tprint(nme)", 9, 3),
		at(`print("水壶", 名字)`, 13, 2),
		at("print(", 7, 0),
		at("print(nme)", 0, 0),
		at(strings.Repeat("x", 500)+"+nme", 502, 3),
		{Kind: result.KindHTTP, Code: 502, Message: "bad gateway\n<html>\n::error::forged"},
		{Kind: result.KindData, Message: "no such column", Position: result.Position{File: "rows.csv", Line: 1}},
	} {
		text := report.FailureText(failure, false)
		if colored := report.FailureText(failure, true); colored == text || ansi.Strip(colored) != text {
			t.Errorf("colour must be added, and change no text:\n%q", colored)
		}
		texts = append(texts, text)
	}
	golden(t, "failures.txt", strings.Join(texts, "\n"))
}

func TestConsoleIsTheSameInAnyOrderOfArrival(t *testing.T) {
	run := sampleRun()
	options := report.ConsoleOptions{Width: 100}
	want := render(t, onConsole(options), run)
	golden(t, "console.txt", want)

	for _, filesEnd := range []bool{true, false} {
		opening, results, closing := eventsOf(run)
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(results), func(i, j int) { results[i], results[j] = results[j], results[i] })
		var out bytes.Buffer
		console := report.NewConsole(&out, options)
		if observe(console, opening, results); filesEnd {
			observe(console, closing)
		}
		console.Finish(run)
		if diff := cmp.Diff(want, out.String()); diff != "" {
			t.Errorf("files end: %v\n%s", filesEnd, diff)
		}
	}
}

func TestConsolePrintsAsSoonAsOrderAllows(t *testing.T) {
	opening, results, closing := eventsOf(runOf(result.Passed,
		testOf("a.star", "one", nil), testOf("a.star", "two", nil), testOf("a.star", "never", nil), testOf("a.star", "four", nil),
		testOf("b.star", "five", nil)))
	var out bytes.Buffer
	console := report.NewConsole(&out, report.ConsoleOptions{})
	observe(console, opening)
	words := regexp.MustCompile(`(?:✓|\|) (\w+)`)
	for _, step := range []struct {
		event result.Event
		want  string
	}{
		{result.Event{Type: result.Printed, Slot: &result.Slot{File: 1}, Output: []string{"hello"}}, ""},
		{results[1], ""},
		{results[0], "one two"},
		{results[3], ""},
		{results[4], ""},
		{result.Event{Type: result.TestEnded, Slot: &result.Slot{}, Test: testOf("a.star", "top", nil)}, ""},
		{closing[0], "four top hello five"},
	} {
		console.Observe(step.event)
		var got []string
		for _, match := range words.FindAllStringSubmatch(out.String(), -1) {
			got = append(got, match[1])
		}
		if strings.Join(got, " ") != step.want {
			t.Errorf("after %s %v: printed %q, want %q", step.event.Type, step.event.Slot, got, step.want)
		}
		out.Reset()
	}
}

func TestConsoleCountsFailuresPastTheFirstFew(t *testing.T) {
	run := runOf(result.Failed, casesOf(100, 2)...)
	text := render(t, onConsole(report.ConsoleOptions{}), run)
	if shown := strings.Count(text, "row: products.csv:"); shown != 5 {
		t.Errorf("%d failures shown, want 5", shown)
	}
	wantText(t, text, "browse  100 cases: 50 passed, 50 failed (45 failures not shown)", "and 30 more tests")

	text = render(t, onConsole(report.ConsoleOptions{Verbose: true}), run)
	if failures, passes := strings.Count(text, "row: products.csv:"), strings.Count(text, "✓ browse["); failures != 50 || passes != 50 {
		t.Errorf("verbose shows %d failures and %d passes, want 50 of each", failures, passes)
	}
}

func TestConsoleExplainsARunWithNoVerdict(t *testing.T) {
	run := runOf(result.Errored)
	run.Errors, run.Reason = []*result.Failure{fullFailure()}, "a script does not compile"
	wantText(t, render(t, onConsole(report.ConsoleOptions{}), run), "--> lib.star:14", "NO VERDICT  no tests ran", "reason: a script does not compile")
}

func progressAt(second int) result.Event {
	ms := float64(second) * 1000
	return result.Event{Type: result.LoadProgressed, AtMs: 500 + ms, Slot: &result.Slot{Test: 2}, TestID: "a.star::soak", Progress: &result.LoadProgress{
		Shape: result.LoadShape{PlannedMs: 90_000}, Errors: 3, Interval: result.Interval{EndMs: ms, VUs: 50, RPS: 1234, P95Ms: new(12.5)},
	}}
}

func TestPipedLoadProgressComesEveryTenSeconds(t *testing.T) {
	var out bytes.Buffer
	console := report.NewConsole(&out, report.ConsoleOptions{})
	for second := 1; second <= 25; second++ {
		console.Observe(progressAt(second))
	}
	const line = "  load in a.star::soak: 50 users, 1,234 calls/s, p95 12.5ms, 3 errors, "
	if diff := cmp.Diff(line+"1m20s left\n"+line+"1m10s left\n", out.String()); diff != "" {
		t.Error(diff)
	}
}

// screen is a terminal that knows how to erase the last lines.
type screen struct {
	mu     sync.Mutex
	lines  []string
	writes int
}

var erase = regexp.MustCompile("^\r\x1b\\[(\\d*)A\x1b\\[J")

func (s *screen) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writes++
	text := string(data)
	if match := erase.FindStringSubmatch(text); match != nil {
		up, _ := strconv.Atoi(match[1])
		s.lines, text = s.lines[:len(s.lines)-max(up, 1)], text[len(match[0]):]
	}
	s.lines = slices.AppendSeq(s.lines, strings.Lines(text))
	return len(data), nil
}

func (s *screen) after(wait time.Duration) (text string, writes int) {
	time.Sleep(wait)
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.lines, ""), s.writes
}

func TestLiveViewRedrawsAndLeavesOnlyTheResults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run := runOf(result.Passed, casesOf(1000, 2000)...)
		opening, results, _ := eventsOf(run)
		terminal := &screen{}
		console := report.NewConsole(terminal, report.ConsoleOptions{Live: true, Width: 70})
		observe(console, opening, results[2:])
		console.Observe(result.Event{Type: result.TestStarted, Slot: &result.Slot{Test: 1}, TestID: strings.Repeat("水", 60)})

		text, writes := terminal.after(3 * time.Second)
		wantText(t, text, "998/1,000 tests  3s", "running 水")
		if writes != 4 || lipgloss.Width(text) >= 70 {
			t.Errorf("%d writes of width %d; want one for each change of the clock, under 70", writes, lipgloss.Width(text))
		}
		console.Observe(progressAt(30))
		text, _ = terminal.after(time.Second)
		wantText(t, text, "50 users, 1,234 calls/s, p95 12.5ms, 3 errors, 1m left")
		text, _ = terminal.after(time.Minute)
		wantText(t, text, "running 水")

		observe(console, results[:2])
		console.Finish(run)
		text, _ = terminal.after(time.Second)
		if diff := cmp.Diff(render(t, onConsole(report.ConsoleOptions{}), run), text); diff != "" {
			t.Error(diff)
		}
	})
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, result.Shorten(text, 3000))
		}
	}
}
