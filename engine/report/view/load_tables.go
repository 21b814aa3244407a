package view

import (
	"maps"
	"slices"

	"mcpe2e/engine/result"
)

// StatsTables gives a load's figures by group, tool, step and stage, and those of connecting and of the server.
// With everyTime they have the minimum, mean and p90 too.
func StatsTables(load *result.Load, everyTime bool) []Table {
	newTable := func(title, counted string) Table {
		return Table{Columns: append([]Column{{Title: title}}, numeric(
			counted, "per s", "failed "+counted, "expected errors", "tolerated", "min", "mean", "p50", "p90", "p95", "p99", "max", "failed p50/max")...)}
	}
	row := func(label string, stats *result.Stats) []Span {
		var expected, tolerated, least, mean, p90, failed string
		if stats.ExpectedErrors > stats.ToleratedErrors {
			expected = Count(stats.ExpectedErrors)
		}
		if stats.ToleratedErrors > 0 {
			tolerated = errorCell(stats.ToleratedErrors, float64(stats.ToleratedErrors)/float64(max(stats.Count, 1))).Text
		}
		if everyTime {
			least, mean, p90 = Latency(stats.MinMs), Latency(stats.MeanMs), Latency(stats.P90Ms)
		}
		if stats.Failed != nil && stats.Failed.P50Ms != nil {
			failed = Latency(stats.Failed.P50Ms) + "/" + Latency(stats.Failed.MaxMs)
		}
		return []Span{
			name(label), plain(Count(stats.Count)), plain(Number(stats.RPS)), errorCell(stats.Errors, stats.ErrorRate),
			plain(expected), {tolerated, Warn}, plain(least), plain(mean), plain(Latency(stats.P50Ms)), plain(p90),
			plain(Latency(stats.P95Ms)), plain(Latency(stats.P99Ms)), plain(Latency(stats.MaxMs)), plain(failed),
		}
	}

	groups := newTable("group", "iterations")
	groups.Columns = append(groups.Columns, numeric("mix asked/achieved")...)
	for _, label := range slices.Sorted(maps.Keys(load.Groups)) {
		group := load.Groups[label]
		mix := ""
		if len(load.Groups) > 1 {
			mix = Percent(group.ShareAsked) + "/" + Percent(group.ShareAchieved)
		}
		groups.add(append(row(label, &group.Stats), plain(mix))...)
	}

	// The load's own errors are of iterations, and this table's are of calls.
	calls := load.Stats
	calls.Errors, calls.ErrorRate = load.CallErrors, float64(load.CallErrors)/float64(max(load.Count, load.CallErrors, 1))
	tools := newTable("tool", "calls")
	tools.add(row("(all calls)", &calls)...)
	for _, label := range slices.Sorted(maps.Keys(load.Tools)) {
		tools.add(row(label, load.Tools[label])...)
	}

	firstEvents := newTable("first event of", "calls")
	for _, label := range slices.Sorted(maps.Keys(load.FirstEvents)) {
		firstEvents.add(row(label, load.FirstEvents[label])...)
	}
	steps := newTable("step", "runs")
	for _, label := range slices.Sorted(maps.Keys(load.Steps)) {
		steps.add(row(label, load.Steps[label])...)
	}

	connects := newTable("set-up", "sessions")
	if load.Connects.Count > 0 || load.Connects.Errors > 0 {
		cells := row("connect", &load.Connects)
		cells[2] = Span{} // Sessions open as users start, so a rate over the whole load means nothing.
		connects.add(cells...)
	}
	return filled(groups, tools, firstEvents, steps, stageTable(load), connects, serverTable(load.Server), workerTable(load.Workers))
}

// mostWorkerRows leaves the rest of a large fleet to the JSON report. A lost worker is always shown.
const mostWorkerRows = 50

func workerTable(workers []result.Worker) Table {
	table := Table{Columns: slices.Concat([]Column{{Title: "worker"}}, numeric("users", "calls", "iterations", "failed iterations", "dropped", "p95"), []Column{{Title: "lost after"}})}
	for i, worker := range workers {
		var lost string
		if worker.Lost {
			lost = Duration(worker.HeardToMs)
		} else if i >= mostWorkerRows {
			continue
		}
		table.add(name(worker.Name), plain(Count(worker.PeakVUs)), plain(Count(worker.Calls)), plain(Count(worker.Iterations)),
			errorCell(worker.Errors, float64(worker.Errors)/float64(max(worker.Iterations, 1))), plain(Count(worker.Dropped)), plain(Latency(worker.P95Ms)), plain(lost))
	}
	return table
}

// VerdictTables gives the verdict on each threshold, and on each probe of a capacity search.
func VerdictTables(load *result.Load) []Table {
	thresholds := Table{Columns: []Column{{Title: "threshold"}, {Title: "scope"}, {Title: "actual"}}}
	for _, threshold := range load.Thresholds {
		thresholds.add(marked(Mark(StatusOf(threshold.Passed)), threshold.Rule), name(threshold.Scope), name(threshold.Got()))
	}
	probes := Table{Columns: slices.Concat(
		[]Column{{Title: "probe"}}, numeric("calls/s", "p95", "failed iterations", "dropped"), []Column{{Title: "why not passed"}})}
	if load.Capacity != nil {
		for _, probe := range load.Capacity.Probes {
			mark, why := ProbeOutcome(probe)
			probes.add(marked(mark, Number(probe.Rate)+"/s"), plain(Number(probe.RPS)), plain(Latency(probe.P95Ms)),
				plain(Percent(probe.ErrorRate)), plain(Count(probe.Dropped)), name(why))
		}
	}
	return filled(thresholds, probes)
}

func filled(tables ...Table) []Table {
	var kept []Table
	for _, table := range tables {
		if len(table.Rows) > 0 {
			kept = append(kept, table.withoutEmptyColumns())
		}
	}
	return kept
}

func marked(mark Span, text string) Span {
	return Span{mark.Text + " " + Brief(text, 120), mark.Tone}
}

func errorCell(errors int64, rate float64) Span {
	if errors == 0 {
		return plain("0")
	}
	return Span{Count(errors) + " (" + Percent(rate) + ")", Bad}
}
