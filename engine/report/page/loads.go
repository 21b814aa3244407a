package page

import (
	"cmp"
	"slices"
	"strconv"

	"mcpe2e/engine/report/chart"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

const loadsShown = 30

type loadsSection struct {
	// Cards of failed loads come first.
	Cards   []*loadCard
	LeftOut int
	cards   map[*result.Load]*loadCard
}

type loadCard struct {
	Anchor, Title, Where, Shape, Started string
	Status                               result.Status
	Figures                              []view.Figure
	Summary, Notes                       []view.Span
	Verdicts, Stats, Calls               []view.Table
	// MoreCharts are those of the tools that the first have no room for.
	Charts, MoreCharts []*chart.Chart
	Errors             []view.ErrorClass
}

func newLoadsSection(run *result.Run) loadsSection {
	section := loadsSection{cards: map[*result.Load]*loadCard{}}
	for where, load := range view.Loads(run) {
		if len(section.Cards) == loadsShown {
			section.LeftOut++
			continue
		}
		card := &loadCard{
			Anchor: "load-" + strconv.Itoa(len(section.Cards)+1), Title: view.LoadTitle(load), Where: where,
			Shape: view.LoadShape(load), Status: view.StatusOf(load.Passed),
			Figures: view.LoadFigures(load), Notes: view.LoadNotes(load), Errors: view.LoadErrors(load),
			Verdicts: view.VerdictTables(load), Stats: view.StatsTables(load, true),
			Summary: view.LoadSummary(load), Calls: view.CallTables(load, 300),
		}
		if !load.StartedAt.IsZero() {
			card.Started = load.StartedAt.UTC().Format(view.ClockLayout)
		}
		for i, tools := range chartedTools(load) {
			if charts := slices.Concat(curveCharts(load, tools), toolCharts(load, tools)); i == 0 {
				card.Charts = charts
			} else {
				card.MoreCharts = append(card.MoreCharts, charts...)
			}
		}
		card.Charts = slices.Concat(capacityCharts(load.Capacity), card.Charts, timeCharts(load), distributionCharts(load.Distribution))
		section.Cards = append(section.Cards, card)
		section.cards[load] = card
	}
	return section
}

func timelineOf(load *result.Load) chart.Timeline {
	over := chart.Timeline{Format: timeLabel, Began: load.StartedAt.UTC()}
	for _, point := range load.Series {
		over.Ms = append(over.Ms, point.EndMs)
		if point.Warmup {
			over.WarmupMs = point.EndMs
		}
	}
	return over
}

func timeCharts(load *result.Load) []*chart.Chart {
	points, over := load.Series, timelineOf(load)
	if len(points) == 0 {
		return nil
	}
	type reading func(result.Interval) *float64
	series := func(name, class string, read reading) chart.Series {
		values := make([]*float64, len(points))
		for i, point := range points {
			values[i] = read(point)
		}
		return chart.Series{Key: chart.Key{Name: name, Class: class}, Values: values}
	}
	// Intervals differ in length, so counts are drawn as rates.
	perSecond := func(count func(result.Interval) int64) reading {
		return func(p result.Interval) *float64 { return new(float64(count(p)) * 1000 / max(p.DurationMs, 1)) }
	}
	usage := func(read func(*result.Usage) float64) reading {
		return func(p result.Interval) *float64 {
			if p.Server == nil {
				return nil
			}
			return new(read(p.Server))
		}
	}
	var rates []chart.Series
	if slices.ContainsFunc(points, func(p result.Interval) bool { return p.Rate > 0 }) {
		rates = append(rates, series("asked for", "muted", func(p result.Interval) *float64 { return &p.Rate }))
	}
	rates = append(rates,
		series("iterations", "second", perSecond(func(p result.Interval) int64 { return p.Iterations })),
		series("calls", "first", func(p result.Interval) *float64 { return &p.RPS }))
	charts := []*chart.Chart{
		over.Lines("Rate per second", view.Number, 0, rates...),
		over.Lines("Latency of calls", view.Duration, 0,
			series("p50", "second", func(p result.Interval) *float64 { return p.P50Ms }),
			series("p95", "first", func(p result.Interval) *float64 { return p.P95Ms }),
			series("p99", "third", func(p result.Interval) *float64 { return p.P99Ms })),
		over.Lines("Users", view.Number, 1, series("users", "first", func(p result.Interval) *float64 { return new(float64(p.VUs)) })),
		over.Lines("Errors per second", view.Number, 0,
			series("dropped", "warn", perSecond(func(p result.Interval) int64 { return p.Dropped })),
			series("failed iterations", "bad", perSecond(func(p result.Interval) int64 { return p.Errors }))),
	}
	if !slices.ContainsFunc(points, func(p result.Interval) bool { return p.Server != nil }) {
		return charts
	}
	unit := func(suffix string) chart.Format {
		return func(value float64) string { return view.Number(value) + suffix }
	}
	return append(charts,
		over.Lines("Server CPU (100% is one core)", unit("%"), 0,
			series("CPU", "first", usage(func(u *result.Usage) float64 { return u.CPUPercent }))),
		over.Lines("Server memory", unit(" MB"), 0,
			series("memory", "first", usage(func(u *result.Usage) float64 { return float64(u.MemoryBytes) / 1e6 }))))
}

func timeLabel(ms float64) string {
	if ms == 0 {
		return "0"
	}
	return view.Duration(ms)
}

func distributionCharts(buckets []result.Bucket) []*chart.Chart {
	if len(buckets) == 0 {
		return nil
	}
	bars := make([]chart.Bar, len(buckets))
	for i, bucket := range buckets {
		upTo := view.Duration(bucket.UpToMs)
		tip := view.Plural(bucket.Count, "call") + " took up to " + upTo
		if i > 0 {
			tip += ", and over " + view.Duration(buckets[i-1].UpToMs)
		}
		bars[i] = chart.Bar{Label: "≤" + upTo, Tip: tip, Class: "first", Value: float64(bucket.Count)}
	}
	return []*chart.Chart{chart.Bars("Calls by latency", bars, view.Number, 1)}
}

func capacityCharts(capacity *result.Capacity) []*chart.Chart {
	if capacity == nil || len(capacity.Probes) == 0 {
		return nil
	}
	var latency, throughput []chart.Bar
	for _, probe := range slices.SortedFunc(slices.Values(capacity.Probes), func(a, b result.Probe) int { return cmp.Compare(a.Rate, b.Rate) }) {
		mark, why := view.ProbeOutcome(probe)
		bar := chart.Bar{Label: view.Number(probe.Rate) + "/s", Class: string(mark.Tone), Value: probe.RPS}
		bar.Tip = mark.Text + " " + bar.Label + " " + view.Brief(why, 200) + "\np95: " + view.Latency(probe.P95Ms) + "\ncalls/s: " + view.Number(probe.RPS)
		throughput = append(throughput, bar)
		if bar.Value = 0; probe.P95Ms != nil {
			bar.Value = *probe.P95Ms
		}
		latency = append(latency, bar)
	}
	charts := []*chart.Chart{
		chart.Bars("Capacity: p95 at each rate", latency, view.Duration, 0),
		chart.Bars("Capacity: calls per second at each rate", throughput, view.Number, 0),
	}
	for _, each := range charts {
		each.Legend = []chart.Key{{Name: "passed", Class: string(view.Good)}, {Name: "failed", Class: string(view.Bad)}}
		if slices.ContainsFunc(capacity.Probes, func(probe result.Probe) bool { return probe.LimitedBy != "" }) {
			each.Legend = append(each.Legend, chart.Key{Name: "not the server's limit", Class: string(view.Warn)})
		}
	}
	return charts
}
