package view

import (
	"slices"

	"mcpe2e/engine/result"
)

// ClockLayout is how the time of day of a load, an interval or a call is written.
const ClockLayout = "15:04:05.000 MST"

// Size words bytes in decimal units.
func Size(bytes float64) string {
	for _, unit := range []string{" B", " kB", " MB"} {
		if bytes > -999.5 && bytes < 999.5 {
			return Number(bytes) + unit
		}
		bytes /= 1000
	}
	return Number(bytes) + " GB"
}

func stageTable(load *result.Load) Table {
	level := "users"
	if load.Shape.Rate > 0 {
		level = "rate"
	}
	table := Table{Columns: append([]Column{{Title: "stage"}}, numeric("ends at", level, "calls", "per s", "failed iterations", "p50", "p95", "p99", "max")...)}
	for _, stage := range load.Stages {
		level := Number(stage.To)
		if stage.From != stage.To {
			level = Number(stage.From) + " to " + level
		}
		table.add(name(stage.Name), plain(Duration(stage.EndMs)), plain(level), plain(Count(stage.Count)), plain(Number(stage.RPS)),
			errorCell(stage.Errors, stage.ErrorRate), plain(Latency(stage.P50Ms)), plain(Latency(stage.P95Ms)), plain(Latency(stage.P99Ms)), plain(Latency(stage.MaxMs)))
	}
	return table
}

func serverTable(server *result.ServerFigures) Table {
	table := Table{Columns: append([]Column{{Title: "resources"}}, numeric("mean CPU", "CPU a call", "peak memory", "growth", "growth a call")...)}
	if server == nil {
		return table
	}
	cell := func(value *float64, format func(float64) string) Span {
		if value == nil {
			return Span{}
		}
		return plain(format(*value))
	}
	table.add(plain("server"), cell(server.CPUPercent, func(percent float64) string { return Number(percent) + "%" }), cell(server.CPUPerCallMs, Duration),
		plain(Size(float64(server.PeakMemoryBytes))), cell(server.MemoryGrowthBytes, Size), cell(server.MemoryPerCallBytes, Size))
	return table
}

// CallTables returns a load's slowest calls, and a sample of each error of its calls. Arguments and messages are cut at about width bytes.
func CallTables(load *result.Load, width int) []Table {
	return filled(callTable("slowest calls", load.SlowestCalls, width), callTable("a call with each error", load.FailedCalls, width))
}

// BriefCallTables is CallTables for reports of little room. A load that passed shows only its errors.
func BriefCallTables(load *result.Load) []Table {
	const slowestShown, width = 3, 80
	brief := result.Load{FailedCalls: load.FailedCalls}
	if !load.Passed {
		brief.SlowestCalls = load.SlowestCalls[:min(len(load.SlowestCalls), slowestShown)]
	}
	return CallTables(&brief, width)
}

func callTable(title string, calls []result.LoadCall, width int) Table {
	table := Table{Columns: slices.Concat([]Column{{Title: title}}, numeric("took", "waiting for a user", "sent at", "user"), []Column{{Title: "error"}, {Title: "arguments"}, {Title: "trace id"}})}
	for _, call := range calls {
		var waited, problem string
		if call.WaitMs >= 1 {
			waited = Duration(call.WaitMs)
		}
		if call.Kind != "" {
			if problem = Brief(string(call.Kind), 40); call.Tolerated {
				problem += ", tolerated"
			}
			problem += ": " + Brief(call.Message, width)
		}
		table.add(name(call.Tool), plain(Duration(call.DurationMs)), plain(waited), plain(call.Time.UTC().Format(ClockLayout)), plain(Count(call.VU)),
			plain(problem), plain(Brief(call.Arguments, width)), name(call.TraceID))
	}
	return table
}
