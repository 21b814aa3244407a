// Package prom serves the progress of a run's loads in the Prometheus text format.
package prom

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"mcpe2e/engine/result"
)

// mostLoads bounds the loads on show. The oldest gives way.
const mostLoads = 100

// Exporter is an http.Handler that serves, at any path, the latest figures of each load.
type Exporter struct {
	mu    sync.Mutex
	loads []load
}

type load struct {
	test string
	result.LoadProgress
	running bool
}

// NewExporter makes an exporter that has seen no load.
func NewExporter() *Exporter { return &Exporter{} }

// Observe takes a run's events, already masked. It is safe beside ServeHTTP.
func (e *Exporter) Observe(event result.Event) {
	if event.Type != result.LoadProgressed && event.Type != result.TestEnded {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	// Loads run one at a time, so news of one is the end of the others. Scenarios say when they end.
	for i := range e.loads {
		if event.Progress != nil && (!event.Progress.Concurrent || !e.loads[i].Concurrent) || event.Test != nil && event.Test.ID == e.loads[i].test {
			e.loads[i].running = false
		}
	}
	if event.Progress == nil {
		return
	}
	e.loads = slices.DeleteFunc(e.loads, func(l load) bool { return l.test == event.TestID && l.Name == event.Progress.Name })
	e.loads = append(e.loads, load{test: event.TestID, LoadProgress: *event.Progress, running: !event.Progress.Concurrent || !event.Progress.Last})
	e.loads = e.loads[max(len(e.loads)-mostLoads, 0):]
}

func (e *Exporter) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	e.mu.Lock()
	loads := slices.Clone(e.loads)
	e.mu.Unlock()
	p := page{}
	for _, l := range loads {
		p.addLoad(l)
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	for _, name := range slices.Sorted(maps.Keys(p)) {
		_, _ = p[name].WriteTo(w) // A scraper that has gone needs no answer.
	}
}

// page holds the lines of each metric, since the format wants them together.
type page map[string]*bytes.Buffer

// add writes one sample. A name that ends in _total is a counter, and any other a gauge.
func (p page) add(name, help, labels string, value float64) {
	name, kind := "mcpe2e_"+name, "gauge"
	if strings.HasSuffix(name, "_total") {
		kind = "counter"
	}
	fmt.Fprintf(p.metric(name, help, kind), "%s{%s} %v\n", name, labels, value)
}

func (p page) addHistogram(name, help, labels string, histogram *result.Histogram) {
	name = "mcpe2e_" + name
	lines := p.metric(name, help, "histogram")
	for i, bound := range result.HistogramBounds {
		fmt.Fprintf(lines, "%s_bucket{%s,le=\"%v\"} %d\n", name, labels, bound, histogram.UpTo[i])
	}
	fmt.Fprintf(lines, "%s_bucket{%s,le=\"+Inf\"} %d\n", name, labels, histogram.Count)
	fmt.Fprintf(lines, "%s_sum{%s} %v\n%s_count{%s} %d\n", name, labels, histogram.SumSeconds, name, labels, histogram.Count)
}

// metric returns the lines of a metric, which start with its help and type.
func (p page) metric(name, help, kind string) *bytes.Buffer {
	if p[name] == nil {
		p[name] = bytes.NewBufferString(fmt.Sprintf("# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind))
	}
	return p[name]
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func label(name, value string) string {
	return name + `="` + escaper.Replace(strings.ToValidUTF8(value, "\uFFFD")) + `"`
}

func (p page) addLoad(l load) {
	labels := label("test", l.test) + "," + label("load", l.Name)
	p.add("load_calls_total", "Calls made.", labels, float64(l.Calls))
	p.add("load_iterations_total", "Iterations ended.", labels, float64(l.Iterations))
	p.add("load_errors_total", "Iterations that failed.", labels, float64(l.Errors))
	p.add("load_dropped_total", "Scheduled starts that were dropped.", labels, float64(l.Dropped))
	now := l.Interval
	if now.SoFar != nil {
		p.addScopes("group", "iterations", labels, now.SoFar.Groups)
		p.addScopes("tool", "calls", labels, now.SoFar.Tools)
		if connects := now.SoFar.Connects; connects != nil {
			p.addStats("connect", "sessions", "of a load, warm-up included", labels, connects)
		}
	}
	if !l.running {
		return
	}
	p.add("load_vus", "Virtual users at work.", labels, float64(now.VUs))
	p.add("load_calls_per_second", "Calls a second, over the last interval.", labels, now.RPS)
	p.addLatency("load_latency_seconds", "Times of calls, over the last interval.", labels, now.P50Ms, now.P95Ms, now.P99Ms)
	if now.Server != nil {
		p.add("server_cpu_cores", "Cores used by the server's processes.", labels, now.Server.CPUPercent/100)
		p.add("server_memory_bytes", "Resident memory of the server's processes.", labels, float64(now.Server.MemoryBytes))
	}
}

func (p page) addScopes(scope, unit, loadLabels string, scopes map[string]*result.Stats) {
	for _, name := range slices.Sorted(maps.Keys(scopes)) {
		labels, of := loadLabels+","+label(scope, name), "of a "+scope+", since the warm-up"
		p.addStats(scope, unit, of, labels, scopes[name])
		p.add(scope+"_tolerated_errors_total", "The "+unit+" with a tolerated error, "+of+".", labels, float64(scopes[name].ToleratedErrors))
	}
}

// addStats writes the metrics of one scope. of completes their help, after the unit.
func (p page) addStats(scope, unit, of, labels string, stats *result.Stats) {
	what := unit + " " + of + "."
	p.add(scope+"_"+unit+"_total", "The "+what, labels, float64(stats.Count))
	for _, kind := range slices.Sorted(maps.Keys(stats.ErrorsByKind)) {
		p.add(scope+"_errors_total", "Failed "+what, labels+","+label("kind", string(kind)), float64(stats.ErrorsByKind[kind]))
	}
	p.addLatency(scope+"_latency_seconds", "Percentiles of the times of the "+what, labels, stats.P50Ms, stats.P95Ms, stats.P99Ms)
	if stats.Histogram != nil {
		p.addHistogram(scope+"_duration_seconds", "Times of the "+what, labels, stats.Histogram)
	}
}

func (p page) addLatency(name, help, labels string, p50, p95, p99 *float64) {
	percentiles := [...]string{"50", "95", "99"}
	for i, ms := range [...]*float64{p50, p95, p99} {
		if ms != nil {
			p.add(name, help, labels+","+label("percentile", percentiles[i]), *ms/1000)
		}
	}
}
