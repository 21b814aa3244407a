package report_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"mcpe2e/engine/report"
	"mcpe2e/engine/result"
)

func comparisonText(w io.Writer, run *result.Run) error {
	_, err := io.WriteString(w, report.ComparisonText(run.Comparison, false))
	return err
}

func comparisonMarkdown(w io.Writer, run *result.Run) error {
	return report.ComparisonMarkdown(w, run.Comparison)
}

func wantAll(t *testing.T, output string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(output, want) {
			t.Errorf("%q is missing", want)
		}
	}
}

func TestGatedRunInEachFormat(t *testing.T) {
	run := gatedRun()
	console, markdown := render(t, onConsole(report.ConsoleOptions{}), run), render(t, report.Markdown, run)
	golden(t, "gated.txt", console)
	golden(t, "gated.md", markdown)
	golden(t, "annotations.txt", render(t, annotations, run))
	wantAll(t, console, render(t, comparisonText, run))
	wantAll(t, markdown, render(t, comparisonMarkdown, run))
	wantAll(t, render(t, report.JUnit, run), `name="label" value="nightly"`, "flaky: passed on attempt 2", "stock took over 5s", "no such coupon", "replayed", "pass^5")
	wantAll(t, render(t, report.HTML, run), "1 regression since main", "5d41402 with changes", "Chart: Pass rate", "Chart: Mean score", "Chart: p95 of calls",
		"failing since", "Attempt 1", "stock took over 5s", "coupons are being rebuilt", "drafted by a model", "Trial 5", "I should find one first.",
		"<blockquote>no such cart", `pill warn">replayed`, "1,200 in, 80 out", "2 of 3", "cart is now required")
}

func TestJUnitIsRedJustWhereTheRunIs(t *testing.T) {
	sound := testOf("shop_test.star", "test_ping", nil)
	strict := judged(nil, sound, quarantinedTest())
	strict.Strict, strict.Warnings = true, []result.Warning{{Message: "odd"}}
	strict.Judge()
	for name, each := range map[string]struct {
		run *result.Run
		red int
	}{
		"a failure in quarantine":    {judged(nil, sound, quarantinedTest()), 0},
		"a flaky pass":               {judged(nil, flakyTest()), 0},
		"a gate that passed":         {judged([]result.Gate{{Name: "baseline", Passed: true}}, sound), 0},
		"a gate that failed":         {judged([]result.Gate{{Name: "baseline", Message: "slower"}}, sound, quarantinedTest()), 1},
		"only tests in quarantine":   {judged(nil, quarantinedTest()), 1},
		"a warning under the strict": {strict, 1},
	} {
		output := render(t, report.JUnit, each.run)
		var totals struct {
			Failures int `xml:"failures,attr"`
			Errors   int `xml:"errors,attr"`
		}
		if err := xml.Unmarshal([]byte(output), &totals); err != nil {
			t.Fatal(err)
		}
		elements := strings.Count(output, "<failure ") + strings.Count(output, "<error ")
		if elements != each.red || totals.Failures+totals.Errors != each.red || (each.run.Status == result.Passed) != (each.red == 0) {
			t.Errorf("%s, in a run that is %s: want %d red cases in\n%s", name, each.run.Status, each.red, output)
		}
	}
}

func TestLoadsOfTrialsAreReported(t *testing.T) {
	test := testOf("load_test.star", "test_busy", nil)
	trial := test.Outcome
	trial.Loads = []*result.Load{sampleLoad()}
	test.SetTrials([]result.Outcome{test.Outcome, trial}, 2, 1)
	for _, format := range []func(io.Writer, *result.Run) error{onConsole(report.ConsoleOptions{}), report.HTML, report.Markdown, report.JUnit, report.SeriesCSV} {
		wantAll(t, render(t, format, judged(nil, test)), "launch day")
	}
}

func TestLoadsWithoutANameAreTitledOnce(t *testing.T) {
	test := testOf("a_test.star", "test_busy", nil)
	test.Loads = []*result.Load{{Name: "load", Passed: true}, sampleCapacity()}
	test.Loads[1].Name = "capacity"
	wantAll(t, render(t, onConsole(report.ConsoleOptions{}), judged(nil, test)), "✓ load  ", "✓ capacity search  ")
}

func TestBadges(t *testing.T) {
	sound := testOf("shop_test.star", "test_ping", nil)
	for want, run := range map[string]*result.Run{
		"1 passed 14753c":      judged(nil, sound),
		"1 of 2 passed 14753c": judged(nil, sound, quarantinedTest()),
		"2 of 4 failed c22532": gatedRun(),
		"failed c22532":        judged([]result.Gate{{Name: "baseline"}}, sound),
		"no verdict 8f5b00":    judged(nil),
		"interrupted 8f5b00":   runOf(result.Interrupted, sound),
	} {
		var endpoint struct {
			SchemaVersion  int
			Message, Color string
		}
		if err := json.Unmarshal([]byte(render(t, report.BadgeJSON, run)), &endpoint); err != nil {
			t.Fatal(err)
		}
		if endpoint.SchemaVersion != 1 || endpoint.Message+" "+endpoint.Color != want {
			t.Errorf("got %+v, want %s", endpoint, want)
		}
		var image struct {
			Texts []string `xml:"g>text"`
		}
		svg := render(t, report.Badge, run)
		if err := xml.Unmarshal([]byte(svg), &image); err != nil || !slices.Equal(image.Texts, []string{"mcpe2e", endpoint.Message}) {
			t.Errorf("%v in %s", err, svg)
		}
		wantAll(t, svg, `fill="#`+endpoint.Color)
	}
}

func TestAnnotationsAreEscapedAndBounded(t *testing.T) {
	test := testOf("a,b:c.star", "100%", result.Failf(result.KindAssertion, "a%%0A\nb"))
	want := "::error title=100%25,file=a%2Cb%3Ac.star::assertion: a%250A%0A   | b\n"
	if got := render(t, annotations, judged(nil, test)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	many := render(t, annotations, judged(nil, casesOf(25, 1)...))
	if strings.Count(many, "::error ") != 10 {
		t.Error(many)
	}
	wantAll(t, many, "file=shop_test.star,line=8::", "Left out: 15 annotations")
	renderHostile(t, annotations, func(output string) {
		for line := range strings.Lines(output) {
			if !strings.HasPrefix(line, "::error title=") && !strings.HasPrefix(line, "::warning title=") || strings.Contains(line, "##[") {
				t.Errorf("not an annotation: %q", line)
			}
		}
	})
}

func TestLongConversationsAndComparisonsStayBounded(t *testing.T) {
	run, long := gatedRun(), strings.Repeat("word ", 2000)
	trial := agentTrial(long, result.SourceScripted, false)
	talk := trial.Conversations[0]
	talk.Messages[1].Thinking, talk.Messages[1].Calls[0].Result, talk.Messages[2].Text = long, long, long
	talk.Messages = slices.Repeat(talk.Messages, 50)
	for i := range 200 {
		test := testOf("many_test.star", fmt.Sprint("test_", i), nil)
		test.Model, test.Loads = fmt.Sprint(i, long), []*result.Load{sampleLoad()}
		trial.Loads = test.Loads
		test.SetTrials(slices.Repeat([]result.Outcome{trial}, 3), 3, 1)
		run.Tests = append(run.Tests, test)
		run.Warnings = append(run.Warnings, result.Warning{Message: long})
		run.Comparison.Regressions = append(run.Comparison.Regressions, long)
		run.Comparison.Tests = append(run.Comparison.Tests, result.TestChange{ID: long, Detail: long})
		run.Comparison.Tools = append(run.Comparison.Tools, result.ToolChange{Tool: long, Message: long})
		run.Trend.Failing = append(run.Trend.Failing, result.FailingSince{ID: long})
		run.Servers[0].Tools = append(run.Servers[0].Tools, result.Tool{Name: long, Calls: 1})
	}
	run.Judge()
	if size := len(render(t, report.Markdown, run)); size > 60_000 {
		t.Errorf("the Markdown has %d bytes", size)
	}
	if size := len(render(t, report.HTML, run)); size > 10<<20 {
		t.Errorf("the page has %d bytes", size)
	}
}

func annotations(w io.Writer, run *result.Run) error { return report.GitHubAnnotations("", w, run) }
