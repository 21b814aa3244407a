package chart

// Column is one of the evenly spaced places on the x axis of Across, such as a run.
type Column struct{ Label, Tip string }

// Across draws series that have a value for each column, with the axis and tooltips of Bars.
func Across(title string, columns []Column, format Format, series ...Series) *Chart {
	bars, middles, peak := make([]Bar, len(columns)), make([]float64, len(columns)), 0.0
	for i, column := range columns {
		bars[i], middles[i] = Bar{Label: column.Label, Tip: column.Tip}, float64(i)+0.5
		for _, each := range series {
			if value := each.Values[i]; value != nil {
				bars[i].Tip += "\n" + each.Name + ": " + format(*value)
				bars[i].Value, peak = max(bars[i].Value, *value), max(peak, *value)
			}
		}
	}
	chart := Bars(title, bars, format, 0)
	chart.Bars = nil
	top := new(Chart).scale(peak, 0, format)
	for _, each := range series {
		chart.Paths = append(chart.Paths, Path{each.Class, Timeline{Ms: middles}.path(each.Values, float64(len(columns)), top)})
		chart.Legend = append(chart.Legend, each.Key)
	}
	return chart
}
