package report

import (
	"encoding/csv"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

// SeriesHeader is how the first line of SeriesCSV starts.
const SeriesHeader = "test,load,load_number,end_ms,duration_ms,warmup,vus,calls,iterations,errors,dropped," +
	"rps,p50_ms,p95_ms,p99_ms,server_cpu_percent,server_memory_bytes"

// SeriesCSV writes the time series of every load, a row for each interval.
// A figure that was not measured is an empty cell. Tools have columns, not rows, so that the sum of a column stays right.
func SeriesCSV(w io.Writer, run *result.Run) error {
	out := csv.NewWriter(w) // It keeps its first error for Error.
	header, tools := append(strings.Split(SeriesHeader, ","), "time", "rate"), seriesTools(run)
	for _, tool := range tools {
		for _, figure := range []string{"calls", "errors", "p50_ms", "p95_ms", "p99_ms"} {
			header = append(header, TextCell(figure+":"+tool))
		}
	}
	_ = out.Write(header)
	for _, test := range run.Tests {
		for i, load := range view.TestLoads(test) {
			id, name := TextCell(test.ID), TextCell(load.Name)
			for _, point := range load.Series {
				var cpu, memory, at, rate string
				if !point.Time.IsZero() {
					at = point.Time.UTC().Format("2006-01-02T15:04:05.000Z")
				}
				if load.Shape.Rate > 0 && at != "" {
					rate = floatCell(&point.Rate)
				}
				if point.Server != nil {
					cpu, memory = floatCell(&point.Server.CPUPercent), intCell(point.Server.MemoryBytes)
				}
				row := []string{
					id, name, intCell(i + 1), floatCell(&point.EndMs), floatCell(&point.DurationMs), strconv.FormatBool(point.Warmup),
					intCell(point.VUs), intCell(point.Calls), intCell(point.Iterations), intCell(point.Errors), intCell(point.Dropped),
					floatCell(&point.RPS), floatCell(point.P50Ms), floatCell(point.P95Ms), floatCell(point.P99Ms), cpu, memory, at, rate,
				}
				for _, tool := range tools {
					row = append(row, toolCells(load, point, tool)...)
				}
				_ = out.Write(row)
			}
		}
	}
	out.Flush()
	return out.Error()
}

// seriesTools returns the tools that have a series in any load of the run, in order.
func seriesTools(run *result.Run) []string {
	tools := map[string]bool{}
	for _, load := range view.Loads(run) {
		for _, point := range load.Series {
			for tool := range point.Tools {
				tools[tool] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(tools))
}

// toolCells are empty for a tool that the load never called.
func toolCells(load *result.Load, point result.Interval, name string) []string {
	if _, called := load.Tools[name]; !called {
		return make([]string, 5)
	}
	tool := point.Tools[name]
	return []string{intCell(tool.Calls), intCell(tool.Errors), floatCell(tool.P50Ms), floatCell(tool.P95Ms), floatCell(tool.P99Ms)}
}

// formulaStart also looks behind semicolons, where spreadsheets of many locales start a cell.
var formulaStart = lazy.Regexp(`(^|;)([\s"]*[=+\-@])`)

// TextCell gives text as a CSV cell that no spreadsheet takes for a formula.
func TextCell(text string) string {
	return formulaStart().ReplaceAllString(view.OneLine(text), "$1'$2")
}

func intCell[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

func floatCell(value *float64) string {
	if value == nil {
		return ""
	}
	return strconv.FormatFloat(*value, 'f', -1, 64)
}
