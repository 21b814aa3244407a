package page

import (
	"cmp"
	"maps"
	"slices"

	"mcpe2e/engine/report/chart"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// toolClasses colour the tools of one chart, and so bound their number.
var toolClasses = []string{"first", "second", "third", "fourth", "fifth", "sixth"}

// toolsCharted leaves the rest to the JSON and CSV reports.
const toolsCharted = 24

// chartedTools returns a load's tools in sets that each fit a chart. Those that slowed come first, then those with the highest p95.
func chartedTools(load *result.Load) [][]string {
	p95 := func(tool string) float64 { return *cmp.Or(cmp.Or(load.Tools[tool], &result.Stats{}).P95Ms, new(0.0)) }
	var tools []string
	for _, curve := range load.Curves {
		if curve.Bend != nil {
			tools = append(tools, curve.Tool)
		}
	}
	for _, tool := range slices.SortedFunc(maps.Keys(load.Tools), func(a, b string) int { return cmp.Or(cmp.Compare(p95(b), p95(a)), cmp.Compare(a, b)) }) {
		if !slices.Contains(tools, tool) {
			tools = append(tools, tool)
		}
	}
	return slices.Collect(slices.Chunk(tools[:min(len(tools), toolsCharted)], len(toolClasses)))
}

func toolKey(tools []string, i int) chart.Key {
	return chart.Key{Name: view.Brief(tools[i], 60), Class: toolClasses[i]}
}

// curveCharts draw the latency of some tools against the load, and mark where they bend.
func curveCharts(load *result.Load, tools []string) []*chart.Chart {
	const mostMarkers = 3
	var medians, tails []chart.Curve
	var markers []chart.Marker
	for _, curve := range load.Curves {
		i := slices.Index(tools, curve.Tool)
		if i < 0 {
			continue
		}
		key := toolKey(tools, i)
		median, tail := chart.Curve{Key: key}, chart.Curve{Key: key}
		for _, point := range curve.Points {
			median.Points = append(median.Points, chart.Point{X: point.Load, Y: point.P50Ms})
			tail.Points = append(tail.Points, chart.Point{X: point.Load, Y: point.P95Ms})
		}
		medians, tails = append(medians, median), append(tails, tail)
		if bend := curve.Bend; bend != nil && len(markers) < mostMarkers {
			markers = append(markers, chart.Marker{At: bend.Load, Class: key.Class, Label: view.Brief(curve.Tool, 24) + " bends at " + view.Number(bend.Load)})
		}
	}
	if len(medians) == 0 {
		return nil
	}
	against := " against " + view.LoadUnit(load)
	return []*chart.Chart{
		chart.Curves("Median"+against, view.Number, view.Duration, medians, markers...),
		chart.Curves("p95"+against, view.Number, view.Duration, tails),
	}
}

// toolCharts draw some tools over time. A lone tool needs only its errors, since the charts of all calls show the rest.
func toolCharts(load *result.Load, tools []string) (charts []*chart.Chart) {
	if !slices.ContainsFunc(load.Series, func(point result.Interval) bool { return len(point.Tools) > 0 }) {
		return nil
	}
	over := timelineOf(load)
	lines := func(title string, format chart.Format, read func(tool result.ToolInterval, seconds float64) *float64) *chart.Chart {
		series := make([]chart.Series, len(tools))
		for i, tool := range tools {
			series[i].Key = toolKey(tools, i)
			for _, point := range load.Series {
				series[i].Values = append(series[i].Values, read(point.Tools[tool], max(point.DurationMs, 1)/1000))
			}
		}
		drawn := over.Lines(title, format, 0, series...)
		if len(series) == 1 {
			drawn.Legend = append(drawn.Legend, series[0].Key)
		}
		return drawn
	}
	if len(load.Tools) > 1 {
		charts = append(charts,
			lines("p95 of each tool", view.Duration, func(t result.ToolInterval, _ float64) *float64 { return t.P95Ms }),
			lines("Calls per second of each tool", view.Number, func(t result.ToolInterval, seconds float64) *float64 { return new(float64(t.Calls) / seconds) }))
	}
	if slices.ContainsFunc(load.FailedCalls, func(call result.LoadCall) bool { return slices.Contains(tools, call.Tool) }) {
		charts = append(charts, lines("Failed calls per second of each tool", view.Number,
			func(t result.ToolInterval, seconds float64) *float64 { return new(float64(t.Errors) / seconds) }))
	}
	return charts
}
