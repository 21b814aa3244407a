package chart

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Point is a place on a Curve.
type Point struct{ X, Y float64 }

// Curve is a line whose points rise in X.
type Curve struct {
	Key
	Points []Point
}

// Marker is an upright line with a label, At percent from the left.
type Marker struct {
	At           float64
	Label, Class string
	// Before puts the label to the left of the line, and Row counts the labels above it.
	Before bool
	Row    int
}

// Curves draws lines that each have their own x values. Each marker's At is an x value.
func Curves(title string, xFormat, yFormat Format, curves []Curve, markers ...Marker) *Chart {
	chart := &Chart{Title: title}
	var xs []float64
	var peak float64
	for _, curve := range curves {
		for _, point := range curve.Points {
			xs, peak = append(xs, point.X), max(peak, point.Y)
		}
	}
	slices.Sort(xs)
	xs = slices.Compact(xs)
	top, end := chart.scale(peak, 0, yFormat), slices.Max(append(xs, 1))
	for _, curve := range curves {
		var data strings.Builder
		for i, point := range curve.Points {
			fmt.Fprintf(&data, "%c%g %g", "ML"[min(i, 1)], Percent(point.X, end), Percent(top-point.Y, top))
		}
		chart.Paths, chart.Legend = append(chart.Paths, Path{curve.Class, data.String()}), append(chart.Legend, curve.Key)
	}
	for at, step := 0.0, math.Ceil(roundStep(end/6)); at <= end; at += step {
		chart.XTicks = append(chart.XTicks, Tick{Percent(at, end), xFormat(at)})
	}
	for i, marker := range markers {
		marker.At, marker.Row = Percent(marker.At, end), i
		marker.Before = marker.At > 50
		chart.Markers = append(chart.Markers, marker)
	}
	// A point stands for the stretch that it ends.
	var from float64
	for _, x := range xs {
		tip := "at " + xFormat(x)
		for _, curve := range curves {
			if i := slices.IndexFunc(curve.Points, func(point Point) bool { return point.X >= x }); i >= 0 {
				tip += "\n" + curve.Name + ": " + yFormat(curve.Points[i].Y)
			}
		}
		chart.Hovers, from = append(chart.Hovers, Box{X: Percent(from, end), Width: Percent(x-from, end), Tip: tip}), x
	}
	return chart
}

// LabelY is how many pixels below the top of the chart the label stands.
func (m Marker) LabelY() int { return 14 + 14*m.Row }
