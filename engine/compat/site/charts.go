package site

import (
	"slices"

	"mcpe2e/engine/compat/matrix"
	"mcpe2e/engine/report/chart"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// trend returns nil for a history of one run.
func trend(history []*matrix.Matrix) *chart.Chart {
	if len(history) < 2 {
		return nil
	}
	var bars []chart.Bar
	for _, m := range history {
		bars = append(bars, chart.Bar{
			Label: m.Metadata.StartedAt.Format("Jan 2"), Class: "first", Tip: m.Metadata.StartedAt.Format(view.MinuteLayout) + "\n" + m.Summary.String(),
			Value: float64(m.Summary.Called) / float64(max(m.Summary.TotalServers-m.Summary.Skipped, 1)),
		})
	}
	return chart.Bars("Share of the servers tried that were called and compatible", bars, view.Percent, 0)
}

var phaseColors = []string{"first", "second", "third", "fourth"}

// timings returns a chart of the phases over the runs for each transport and route of a server, or nil for a
// history of one run. Each run shows its first version, and a phase that did not pass leaves a gap.
func timings(server *matrix.Server, history []*matrix.Matrix) (charts []*chart.Chart) {
	if len(history) < 2 {
		return nil
	}
	for _, route := range server.Results {
		if route.Version != server.Results[0].Version {
			continue
		}
		var runs []chart.Column
		series := make([]chart.Series, len(matrix.PhaseNames))
		for _, m := range history {
			var r matrix.Result
			if at := slices.IndexFunc(m.Results, func(other *matrix.Result) bool {
				return other.Server == route.Server && other.Transport == route.Transport && other.Gateway == route.Gateway
			}); at >= 0 {
				r = *m.Results[at]
			}
			runs = append(runs, chart.Column{Label: m.Metadata.StartedAt.Format("Jan 2"), Tip: m.Metadata.StartedAt.Format(view.MinuteLayout) + " " + view.OneLine(r.Version)})
			for i, phase := range r.Phases.InOrder() {
				var value *float64
				if phase.Status == result.Passed {
					value = &phase.DurationMs
				}
				series[i] = chart.Series{Key: chart.Key{Name: matrix.PhaseNames[i], Class: phaseColors[i]}, Values: append(series[i].Values, value)}
			}
		}
		charts = append(charts, chart.Across(view.OneLine(route.Transport+", "+route.Route()), runs, view.Duration, series...))
	}
	return charts
}
