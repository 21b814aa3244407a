// Package chart draws line and bar charts as inline SVG. Positions are percentages, so a chart
// fills any width while its text keeps its size. Colours come from the page's CSS classes.
package chart

import (
	_ "embed"
	"fmt"
	"html/template"
	"math"
	"strings"
	"time"
)

//go:embed chart.html
var markup string

var figure = template.Must(template.New("chart").Parse(markup))

// Chart is a figure that is ready to draw.
type Chart struct {
	Title          string
	Legend         []Key
	XTicks, YTicks []Tick
	Paths          []Path
	Bars           []Box
	Markers        []Marker
	// Bands shade a stretch, and Hovers give the values there as a tooltip. Both have the full height.
	Bands, Hovers []Box
}

// Key is one entry of a legend.
type Key struct{ Name, Class string }

// Tick is a label on an axis, At percent from the left or the top.
type Tick struct {
	At    float64
	Label string
}

// Path is one line, in a space of 100 by 100.
type Path struct{ Class, Data string }

// Box is a rectangle, in percent.
type Box struct {
	X, Y, Width, Height float64
	Class, Tip          string
}

// SVG draws the chart as a figure element.
func (c *Chart) SVG() (template.HTML, error) {
	var out strings.Builder
	err := figure.Execute(&out, c)
	return template.HTML(out.String()), err
}

// Format words a value for an axis or a tooltip.
type Format func(float64) string

// Percent gives part of whole in percent, as precisely as a screen can show it.
func Percent(part, whole float64) float64 {
	return math.Round(part/whole*10_000) / 100
}

// scale sets round ticks from zero to at least peak, a step of at least leastStep apart, and gives the top.
func (c *Chart) scale(peak, leastStep float64, format Format) float64 {
	if peak <= 0 {
		peak = 1
	}
	step := max(roundStep(peak/4), leastStep)
	steps := math.Ceil(peak / step)
	for i := 0.0; i <= steps; i++ {
		c.YTicks = append(c.YTicks, Tick{Percent(steps-i, steps), format(i * step)})
	}
	return steps * step
}

// roundStep gives the first of 1, 2, 5, 10, 20... times a power of ten that is at least least.
func roundStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}

// Bar is one bar. Tip says what it stands for, and Class colours it.
type Bar struct {
	Label, Tip, Class string
	Value             float64
	// Stub draws the bar even where its value is zero, so that its colour shows.
	Stub bool
}

// Bars draws bars side by side, and labels as many as a narrow screen has room for.
func Bars(title string, bars []Bar, format Format, leastStep float64) *Chart {
	const labels = 5
	chart := &Chart{Title: title}
	peak := 0.0
	for _, bar := range bars {
		peak = max(peak, bar.Value)
	}
	top, count := chart.scale(peak, leastStep, format), float64(len(bars))
	for i, bar := range bars {
		at, height := float64(i), Percent(bar.Value, top)
		if bar.Stub {
			height = max(height, 4)
		} else if bar.Value > 0 {
			height = max(height, 1) // The rare slow call is what a reader looks for.
		}
		chart.Bars = append(chart.Bars, Box{
			X: Percent(at+0.1, count), Width: Percent(0.8, count), Y: Percent(100-height, 100), Height: height, Class: bar.Class,
		})
		chart.Hovers = append(chart.Hovers, Box{X: Percent(at, count), Width: Percent(1, count), Tip: bar.Tip})
		if i%((len(bars)+labels-1)/labels) == 0 {
			chart.XTicks = append(chart.XTicks, Tick{Percent(at+0.5, count), bar.Label})
		}
	}
	return chart
}

// Series is one line of a chart, with a value for each time. A nil value leaves a gap.
type Series struct {
	Key
	Values []*float64
}

// Timeline is the x axis that several charts share.
type Timeline struct {
	// Ms are the times of the values: at least one, ascending.
	Ms     []float64
	Format Format
	// WarmupMs is shaded.
	WarmupMs float64
	// Began, unless it is zero, adds the time of day to tooltips.
	Began time.Time
}

// Lines draws series over the timeline.
func (t Timeline) Lines(title string, format Format, leastStep float64, series ...Series) *Chart {
	chart := &Chart{Title: title}
	peak := 0.0
	for _, each := range series {
		for _, value := range each.Values {
			if value != nil {
				peak = max(peak, *value)
			}
		}
	}
	top, end := chart.scale(peak, leastStep, format), max(t.Ms[len(t.Ms)-1], 1)
	for _, each := range series {
		chart.Paths = append(chart.Paths, Path{each.Class, t.path(each.Values, end, top)})
		if len(series) > 1 {
			chart.Legend = append(chart.Legend, each.Key)
		}
	}
	for at, step := 0.0, timeStep(end/5); at <= end; at += step {
		chart.XTicks = append(chart.XTicks, Tick{Percent(at, end), t.Format(at)})
	}
	if t.WarmupMs > 0 {
		chart.Bands = []Box{{Width: Percent(min(t.WarmupMs, end), end)}}
		chart.Legend = append(chart.Legend, Key{"warm-up", "band"})
	}
	chart.Hovers = t.hovers(series, format, end)
	return chart
}

func (t Timeline) path(values []*float64, end, top float64) string {
	var data strings.Builder
	for i, value := range values {
		if value == nil {
			continue
		}
		x, y := Percent(t.Ms[i], end), Percent(top-*value, top)
		if i == 0 || values[i-1] == nil {
			fmt.Fprintf(&data, "M%g %gh0", x, y) // A stroke of no length shows a lone value as a dot.
		} else {
			fmt.Fprintf(&data, "L%g %g", x, y)
		}
	}
	return data.String()
}

func (t Timeline) hovers(series []Series, format Format, end float64) []Box {
	const most = 60
	var boxes []Box
	stride, from := (len(t.Ms)+most-1)/most, 0.0
	for i := stride - 1; i < len(t.Ms); i += stride {
		tip := "at " + t.Format(t.Ms[i])
		if !t.Began.IsZero() {
			tip += t.Began.Add(time.Duration(t.Ms[i] * float64(time.Millisecond))).Format(", 15:04:05 MST")
		}
		for _, each := range series {
			if value := each.Values[i]; value != nil {
				tip += "\n" + each.Name + ": " + format(*value)
			}
		}
		until := min((t.Ms[i]+t.Ms[min(i+stride, len(t.Ms)-1)])/2, end)
		boxes = append(boxes, Box{X: Percent(from, end), Width: Percent(until-from, end), Tip: tip})
		from = until
	}
	return boxes
}

// timeStep is roundStep in the steps of a clock.
func timeStep(leastMs float64) float64 {
	const hourMs = 3_600_000
	if leastMs <= 10_000 {
		return roundStep(leastMs)
	}
	for _, seconds := range []float64{15, 30, 60, 120, 300, 600, 900, 1800, 3600} {
		if seconds*1000 >= leastMs {
			return seconds * 1000
		}
	}
	return roundStep(leastMs/hourMs) * hourMs
}
