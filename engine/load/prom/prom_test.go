package prom

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"mcpe2e/engine/result"
)

func scrape(e *Exporter) string {
	w := httptest.NewRecorder()
	e.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return w.Body.String()
}

func progressed(name string, calls int64) result.Event {
	tool := &result.Stats{Count: 7, ErrorsByKind: map[result.Kind]int64{result.KindTimeout: 2}, Times: result.Times{P95Ms: new(250.0)}}
	connects := &result.Stats{Count: 2, Histogram: &result.Histogram{UpTo: [len(result.HistogramBounds)]int64{0, 1}, Count: 2, SumSeconds: 70}}
	return result.Event{Type: result.LoadProgressed, TestID: "t", Progress: &result.LoadProgress{
		Name: name, Calls: calls,
		Interval: result.Interval{VUs: 3, SoFar: &result.ScopeStats{Connects: connects, Tools: map[string]*result.Stats{"a\"} 1\n\\\xff": tool}}},
	}}
}

func TestServesTheLatestFiguresWithLabelsEscaped(t *testing.T) {
	e := NewExporter()
	for _, event := range []result.Event{progressed("one", 5), progressed("two", 1), progressed("two", 9)} {
		e.Observe(event)
	}
	page := scrape(e)
	for _, want := range []string{
		"# TYPE mcpe2e_load_calls_total counter\n" +
			`mcpe2e_load_calls_total{test="t",load="one"} 5` + "\n" + `mcpe2e_load_calls_total{test="t",load="two"} 9` + "\n#",
		"# TYPE mcpe2e_load_vus gauge\n" + `mcpe2e_load_vus{test="t",load="two"} 3` + "\n#",
		`mcpe2e_tool_errors_total{test="t",load="two",tool="a\"} 1\n\\` + "\uFFFD" + `",kind="timeout"} 2`,
		`percentile="95"} 0.25`,
		"# TYPE mcpe2e_connect_duration_seconds histogram\n",
		`mcpe2e_connect_duration_seconds_bucket{test="t",load="two",le="0.0025"} 1`,
		`mcpe2e_connect_duration_seconds_bucket{test="t",load="two",le="+Inf"} 2`,
		`mcpe2e_connect_duration_seconds_sum{test="t",load="two"} 70`,
		`mcpe2e_connect_sessions_total{test="t",load="two"} 2`,
	} {
		if !strings.Contains(page, want) {
			t.Errorf("missing %q in\n%s", want, page)
		}
	}
	e.Observe(result.Event{Type: result.TestEnded, Test: &result.Test{ID: "t"}})
	if page := scrape(e); strings.Contains(page, "load_vus") || !strings.Contains(page, "load_calls_total") {
		t.Errorf("an ended load should keep its counters and lose its gauges:\n%s", page)
	}
}

func TestKeepsOnlyTheNewestLoads(t *testing.T) {
	e := NewExporter()
	for i := range mostLoads + 5 {
		e.Observe(progressed(fmt.Sprint(i), 1))
	}
	if page := scrape(e); strings.Count(page, "mcpe2e_load_calls_total{") != mostLoads || strings.Contains(page, `load="4"`) {
		t.Errorf("want the newest %d loads", mostLoads)
	}
}
