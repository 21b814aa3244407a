package report_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mcpe2e/engine/report"
	"mcpe2e/engine/result"
)

var fileFormats = map[string]func(io.Writer, *result.Run) error{
	"JSON": report.JSON, "JUnit": report.JUnit, "Markdown": report.Markdown, "HTML": report.HTML, "CSV": report.SeriesCSV,
	"badge": report.Badge, "badge JSON": report.BadgeJSON, "annotations": annotations,
}

func TestJSONIsWhatEncodingTheWholeRunGives(t *testing.T) {
	empty := runOf(result.Errored)
	empty.Tests = []*result.Test{}
	for _, run := range []*result.Run{sampleRun(), empty, hostileRun(hostileTexts[0]), hostileRun(hostileTexts[1])} {
		var want bytes.Buffer
		encoder := json.NewEncoder(&want)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(run); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want.String(), render(t, report.JSON, run)); diff != "" {
			t.Error(diff)
		}
	}
}

type fullDisk struct{}

var errFullDisk = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFullDisk }

func TestAFailedWriteIsReported(t *testing.T) {
	for name, format := range fileFormats {
		if err := format(fullDisk{}, sampleRun()); !errors.Is(err, errFullDisk) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestALoadWithNoSamplesRenders(t *testing.T) {
	test := testOf("a.star", "idle", nil)
	test.Loads = []*result.Load{{
		Series: []result.Interval{{}}, Distribution: []result.Bucket{{}}, Capacity: &result.Capacity{Probes: []result.Probe{{}}},
	}}
	for name, format := range fileFormats {
		if text := render(t, format, runOf(result.Failed, test)); strings.Contains(text, "NaN") || strings.Contains(text, "Inf") {
			t.Errorf("%s shows a figure that is no number", name)
		}
	}
}

func TestALimitOfTheGeneratorIsNotBlamedOnTheServer(t *testing.T) {
	load := sampleCapacity()
	load.Capacity.BreakingRate, load.Capacity.LimitedBy = nil, result.LimitedByGenerator
	load.Capacity.Probes[1].LimitedBy = result.LimitedByGenerator
	test := testOf("a.star", "search", nil)
	test.Loads = []*result.Load{load}
	for _, format := range []func(io.Writer, *result.Run) error{onConsole(report.ConsoleOptions{}), report.Markdown, report.HTML} {
		wantText(t, render(t, format, runOf(result.Passed, test)), "! 400/s", "the server may take more, since the search was limited by the load generator")
	}
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitDocument struct {
	junitCounts
	Suites []struct {
		Cases []struct {
			Failure []string `xml:"failure"`
			Error   []string `xml:"error"`
			Output  string   `xml:"system-out"`
		} `xml:"testcase"`
	} `xml:"testsuite"`
}

func TestJUnitIsGreenOnlyForAPass(t *testing.T) {
	pass, skip := testOf("a.star", "pass", nil), testOf("a.star", "skip", nil)
	skip.Status = result.Skipped
	uncompiled := runOf(result.Errored)
	uncompiled.Errors = []*result.Failure{fullFailure(), fullFailure()}
	for name, each := range map[string]struct {
		run  *result.Run
		want junitCounts
	}{
		"passed":                {runOf(result.Passed, pass, skip), junitCounts{2, 0, 0}},
		"failures and an error": {sampleRun(), junitCounts{1206, 3, 1}},
		"compile errors":        {uncompiled, junitCounts{2, 0, 2}},
		"nothing ran":           {runOf(result.Errored), junitCounts{1, 0, 1}},
		"all skipped":           {runOf(result.Errored, skip), junitCounts{2, 0, 1}},
		"interrupted":           {runOf(result.Interrupted, pass), junitCounts{2, 0, 1}},
		"failed by --strict":    {runOf(result.Failed, pass), junitCounts{2, 1, 0}},
	} {
		var document junitDocument
		if err := xml.Unmarshal([]byte(render(t, report.JUnit, each.run)), &document); err != nil {
			t.Fatal(err)
		}
		var found junitCounts
		for _, suite := range document.Suites {
			for _, test := range suite.Cases {
				found = junitCounts{found.Tests + 1, found.Failures + len(test.Failure), found.Errors + len(test.Error)}
			}
		}
		if found != each.want || document.junitCounts != each.want {
			t.Errorf("%s: elements %+v, totals %+v, want %+v", name, found, document.junitCounts, each.want)
		}
	}
}

func TestMarkdown(t *testing.T) {
	golden(t, "summary.md", render(t, report.Markdown, sampleRun()))
}

func TestMarkdownFitsInAComment(t *testing.T) {
	for _, text := range []string{strings.Repeat("\x00", 5000), strings.Repeat("`<", 20), "short"} {
		run := hostileRun(text)
		model := *run.Tests[0]
		for i := range 1000 {
			test := model
			test.Name, test.Warnings = fmt.Sprint(i), []result.Warning{{Message: fmt.Sprint(i, text)}}
			run.Tests = append(run.Tests, &test)
		}
		output := render(t, report.Markdown, run)
		if len(output) >= 60_000 || strings.Count(output, "<details>") != strings.Count(output, "</details>") {
			t.Errorf("%d bytes, or a block that was cut open", len(output))
		}
		wantText(t, output, "<details>", "_Left out: ")
	}
}

func TestSeriesCSV(t *testing.T) {
	test := testOf("a.star", "soak", nil)
	test.Loads = []*result.Load{
		{Name: "-1, fast", Series: []result.Interval{{EndMs: 1000, DurationMs: 1000, Warmup: true}}},
		{Shape: result.LoadShape{Rate: 12}, Tools: map[string]*result.Stats{"a;=b": {}}, Series: []result.Interval{{
			Time: time.Date(2026, 3, 4, 12, 0, 1, 5e8, time.UTC), Rate: 12, Tools: map[string]result.ToolInterval{"a;=b": {Calls: 13, Errors: 14, P50Ms: new(15.0)}},
			EndMs: 1500.5, DurationMs: 500, VUs: 1, Calls: 2, Iterations: 3, Errors: 4, Dropped: 5, RPS: 6,
			P50Ms: new(7.0), P95Ms: new(8.0), P99Ms: new(9.25), Server: &result.Usage{CPUPercent: 10, MemoryBytes: 11},
		}}},
	}
	const want = `test,load,load_number,end_ms,duration_ms,warmup,vus,calls,iterations,errors,dropped,rps,p50_ms,p95_ms,p99_ms,server_cpu_percent,server_memory_bytes,time,rate,calls:a;'=b,errors:a;'=b,p50_ms:a;'=b,p95_ms:a;'=b,p99_ms:a;'=b
a.star::soak,"'-1, fast",1,1000,1000,true,0,0,0,0,0,0,,,,,,,,,,,,
a.star::soak,,2,1500.5,500,false,1,2,3,4,5,6,7,8,9.25,10,11,2026-03-04T12:00:01.500Z,12,13,14,15,,
`
	if diff := cmp.Diff(want, render(t, report.SeriesCSV, runOf(result.Passed, test))); diff != "" {
		t.Error(diff)
	}
}

func TestHTMLBoundsDetailAndSaysSo(t *testing.T) {
	tests := casesOf(2000, 2)
	trace := make([]result.Exchange, 500)
	for i := range trace {
		trace[i] = result.Exchange{Method: "tools/call", Request: strings.Repeat("x", 8000)}
	}
	for i, test := range tests {
		test.Case, test.Name, test.Trace = nil, fmt.Sprint("generated_", i), trace
	}
	page := render(t, report.HTML, runOf(result.Failed, tests...))
	if len(page) > 10<<20 {
		t.Errorf("the page has %d bytes", len(page))
	}
	wantText(t, page, "left out for 1,200 tests", "Left out: 400 of its messages", "generated_1999")
}

func TestHTMLShowsNoFaultInFallingBackToAnEarlierRevision(t *testing.T) {
	for answer, want := range map[result.Kind]int{"": 0, result.KindRPCError: 2} {
		test := testOf("a_test.star", "test_a", nil)
		test.Trace = []result.Exchange{{Method: "server/discover", Error: result.KindRPCError}, {Method: "initialize", Error: answer}}
		if got := strings.Count(render(t, report.HTML, runOf(result.Passed, test)), ">rpc_error<"); got != want {
			t.Errorf("with %q from initialize, %d errors are marked, want %d", answer, got, want)
		}
	}
}

func BenchmarkReportsOf100000Cases(b *testing.B) {
	run := runOf(result.Failed, casesOf(100_000, 1000)...)
	formats := maps.Clone(fileFormats)
	formats["console"] = onConsole(report.ConsoleOptions{Color: true})
	for name, format := range formats {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := format(io.Discard, run); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
