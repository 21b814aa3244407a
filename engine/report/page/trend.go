package page

import (
	"mcpe2e/engine/report/chart"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

const trendRuns = 60

type trendSection struct {
	Runs         int
	Charts       []*chart.Chart
	FailingSince []view.Table
}

// newTrendSection gives nil where there is no earlier run.
func newTrendSection(trend *result.Trend) *trendSection {
	if trend == nil || len(trend.Points) < 2 {
		return nil
	}
	points := trend.Points[max(len(trend.Points)-trendRuns, 0):]
	section := &trendSection{Runs: len(points), FailingSince: view.FailingSinceTables(trend)}
	layout := "Jan 2"
	if points[len(points)-1].StartedAt.Sub(points[0].StartedAt).Hours() < 24 {
		layout = "15:04"
	}
	draw := func(title string, format chart.Format, read func(result.TrendPoint) *float64) {
		bars, measured := make([]chart.Bar, len(points)), false
		for i, point := range points {
			verdict, figure := view.Verdict(point.Status), view.None
			bars[i] = chart.Bar{Label: point.StartedAt.Format(layout), Class: string(verdict.Tone)}
			if value := read(point); value != nil {
				bars[i].Value, bars[i].Stub, figure, measured = *value, *value == 0, format(*value), true
			}
			bars[i].Tip = view.RunName(point.RunRef) + "\n" + point.StartedAt.Format(view.MinuteLayout) + "\n" + verdict.Text + "\n" + title + ": " + figure
		}
		if measured {
			drawn := chart.Bars(title, bars, format, 0)
			drawn.Legend = []chart.Key{{Name: "run passed", Class: string(view.Good)}, {Name: "failed", Class: string(view.Bad)}, {Name: "no verdict", Class: string(view.Warn)}}
			section.Charts = append(section.Charts, drawn)
		}
	}
	draw("Pass rate", view.Percent, func(point result.TrendPoint) *float64 { return point.PassRate })
	draw("Mean score", view.Number, func(point result.TrendPoint) *float64 { return point.Score })
	draw("p95 of calls", view.Duration, func(point result.TrendPoint) *float64 { return point.P95Ms })
	return section
}
