package view

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"mcpe2e/engine/result"
)

// Comparison is a comparison of two runs, worded.
type Comparison struct {
	Verdict Span
	// Old and New name the runs, and Rates gives the pass rate of both.
	Old, New, Rates string
	// Findings are the regressions, then the notes.
	Findings []Span
	// Tables list the worst changes first.
	Tables []Table
}

// Compare words a comparison.
func Compare(comparison *result.Comparison) *Comparison {
	worded := &Comparison{
		Verdict: Span{"No regression", Good}, Old: RunName(comparison.Old), New: RunName(comparison.New),
		Rates:  Plural(comparison.Compared, "test") + " in both runs",
		Tables: filled(testChanges(comparison.Tests), evaluationChanges(comparison.Evaluations), toolChanges(comparison.Tools), latencyChanges(comparison.Latency)),
	}
	if count := len(comparison.Regressions); count > 0 {
		worded.Verdict = Span{Plural(count, "regression"), Bad}
	} else if comparison.Compared == 0 {
		worded.Verdict = Span{"Nothing to compare", Warn}
	}
	if comparison.Compared > 0 {
		worded.Rates += "; passes went from " + Rate(comparison.OldRate) + " to " + Rate(comparison.NewRate)
	}
	add := func(noun string, tone Tone, texts []string) {
		const most = 10
		for _, text := range texts[:min(len(texts), most)] {
			worded.Findings = append(worded.Findings, Span{noun + ": " + Brief(text, 300), tone})
		}
		if len(texts) > most {
			worded.Findings = append(worded.Findings, Span{"and " + Plural(len(texts)-most, "more "+noun), Muted})
		}
	}
	add("regression", Bad, comparison.Regressions)
	add("note", Warn, comparison.Notes)
	return worded
}

// worstFirst sorts a copy by tone, and keeps the order within one.
func worstFirst[T any](changes []T, tone func(T) Tone) []T {
	rank := func(change T) int { return slices.Index([]Tone{Bad, Warn, Good, Plain}, tone(change)) }
	return slices.SortedStableFunc(slices.Values(changes), func(a, b T) int { return cmp.Compare(rank(a), rank(b)) })
}

func testChanges(changes []result.TestChange) Table {
	tone := func(change result.TestChange) Tone {
		switch {
		case change.Regression:
			return Bad
		case change.Change == result.Fixed || change.Change == result.RateRose:
			return Good
		case change.Change == result.Added && change.New == result.Passed:
			return Plain
		}
		return Warn
	}
	table := Table{Columns: []Column{{Title: "change"}, {Title: "test"}, {Title: "was"}, {Title: "now"}, {Title: "detail"}}}
	for _, change := range worstFirst(changes, tone) {
		table.add(Span{Brief(strings.ReplaceAll(string(change.Change), "_", " "), 40), tone(change)}, name(change.ID),
			name(cmp.Or(string(change.Old), None)), name(cmp.Or(string(change.New), None)), name(change.Detail))
	}
	return table
}

func evaluationChanges(changes []result.EvaluationChange) Table {
	passes := func(total result.EvaluationTotal) string {
		text := Count(total.Passed) + "/" + Count(total.Scored())
		if total.Missed > 0 {
			text += " (" + Count(total.Missed) + " missing)"
		}
		return text
	}
	table := Table{Columns: append([]Column{{Title: "evaluation"}, {Title: "test"}}, numeric("passed", "now", "mean score", "now")...)}
	for _, change := range changes {
		test, tone := change.Test, Good
		if change.Model != "" && !strings.HasSuffix(test, "~"+change.Model) {
			test += "~" + change.Model
		}
		if change.Gain() < 0 {
			tone = Warn
		}
		table.add(name(change.Name), name(test), plain(passes(change.Old)), Span{passes(change.New), tone},
			plain(Number(change.Old.MeanScore)), Span{Number(change.New.MeanScore), tone})
	}
	return table
}

func toolChanges(changes []result.ToolChange) Table {
	tone := func(change result.ToolChange) Tone {
		if change.Breaking {
			return Bad
		}
		if change.Uncalled {
			return Warn
		}
		return Plain
	}
	table := Table{Columns: []Column{{Title: "tool"}, {Title: "server"}, {Title: "change"}}}
	for _, change := range worstFirst(changes, tone) {
		message := Brief(change.Message, 200)
		if change.Breaking {
			message = "breaking: " + message
		} else if change.Uncalled {
			message += ", and no test called it"
		}
		table.add(name(change.Tool), name(change.Server), Span{message, tone(change)})
	}
	return table
}

func latencyChanges(changes []result.LatencyChange) Table {
	tone := func(change result.LatencyChange) Tone {
		return map[result.Level]Tone{result.LevelFail: Bad, result.LevelWarn: Warn}[change.Level]
	}
	table := Table{Columns: slices.Concat(
		[]Column{{Title: "latency of"}, {Title: "in"}}, numeric("was", "now", "change"), []Column{{Title: "level"}})}
	for _, change := range worstFirst(changes, tone) {
		growth := None
		if change.OldMs > 0 {
			percent := int64(math.Round((change.NewMs/change.OldMs - 1) * 100))
			if growth = Count(percent) + "%"; percent > 0 {
				growth = "+" + growth
			}
		}
		table.add(plain(Brief(change.Tool, 120)+" "+Brief(change.Metric, 20)), name(change.Where), plain(Duration(change.OldMs)),
			plain(Duration(change.NewMs)), Span{growth, tone(change)}, Span{Brief(string(change.Level), 20), tone(change)})
	}
	return table
}

// FailingSinceTables says when each test that fails now began to, if any does.
func FailingSinceTables(trend *result.Trend) []Table {
	if trend == nil {
		return nil
	}
	table := Table{Columns: []Column{{Title: "test"}, {Title: "failing since"}, {Title: "started"}, {Title: "runs in a row", Numeric: true}}}
	for _, failing := range trend.Failing {
		table.add(name(failing.ID), plain(RunName(failing.Since)), plain(failing.Since.StartedAt.Format(MinuteLayout)), plain(Count(failing.Runs)))
	}
	return filled(table)
}

// MinuteLayout is how the start of an earlier run is written.
const MinuteLayout = "2006-01-02 15:04 MST"
