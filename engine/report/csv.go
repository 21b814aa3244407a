package report

import (
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"strings"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// SeriesHeader is the first line that SeriesCSV writes.
const SeriesHeader = "test,load,load_number,end_ms,duration_ms,warmup,vus,calls,iterations,errors,dropped," +
	"rps,p50_ms,p95_ms,p99_ms,server_cpu_percent,server_memory_bytes"

// SeriesCSV writes the time series of every load, a row for each interval.
// A figure that was not measured is an empty cell.
func SeriesCSV(w io.Writer, run *result.Run) error {
	out := csv.NewWriter(w) // It keeps its first error for Error.
	_ = out.Write(strings.Split(SeriesHeader, ","))
	for _, test := range run.Tests {
		for i, load := range view.TestLoads(test) {
			id, name := TextCell(test.ID), TextCell(load.Name)
			for _, point := range load.Series {
				var cpu, memory string
				if point.Server != nil {
					cpu, memory = floatCell(&point.Server.CPUPercent), intCell(point.Server.MemoryBytes)
				}
				_ = out.Write([]string{
					id, name, intCell(i + 1), floatCell(&point.EndMs), floatCell(&point.DurationMs), strconv.FormatBool(point.Warmup),
					intCell(point.VUs), intCell(point.Calls), intCell(point.Iterations), intCell(point.Errors), intCell(point.Dropped),
					floatCell(&point.RPS), floatCell(point.P50Ms), floatCell(point.P95Ms), floatCell(point.P99Ms), cpu, memory,
				})
			}
		}
	}
	out.Flush()
	return out.Error()
}

// formulaStart also looks behind semicolons, where spreadsheets of many locales start a cell.
var formulaStart = regexp.MustCompile(`(^|;)([\s"]*[=+\-@])`)

// TextCell gives text as a CSV cell that no spreadsheet takes for a formula.
func TextCell(text string) string {
	return formulaStart.ReplaceAllString(view.OneLine(text), "$1'$2")
}

func intCell[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

func floatCell(value *float64) string {
	if value == nil {
		return ""
	}
	return strconv.FormatFloat(*value, 'f', -1, 64)
}
