package view

import (
	"cmp"
	"slices"
	"strings"

	"mcpe2e/engine/result"
)

// Scores are the figures of the tests that had trials, conversations or evaluations, worded.
type Scores struct {
	// Tables give passes, evaluations and tokens by model, then each test on each model, then the variants.
	Tables []Table
	// Notes say which figures no live model stands behind.
	Notes []Span
}

// ScoresOf gives nil for a run without scores.
func ScoresOf(run *result.Run) *Scores {
	if run.Scores == nil {
		return nil
	}
	model := Column{Title: "model"}
	passes := Table{Columns: append([]Column{model}, numeric("passed", "95% interval", "errors", "replayed", "agent's tokens", "judge's tokens")...)}
	evaluations := Table{Columns: append([]Column{{Title: "evaluations of"}}, numeric("judged: passed", "mean score", "deterministic: passed", "mean score")...)}
	total := func(total result.EvaluationTotal) []Span {
		if total.Scored() == 0 {
			return []Span{{}, {}}
		}
		return []Span{plain(Count(total.Passed) + "/" + Count(total.Scored())), plain(Number(total.MeanScore))}
	}
	add := func(label string, score result.Score) {
		passes.add(name(label), plain(Rate(score.Tally)), plain(Interval(score.Tally)), Span{unlessZero(score.Errors), Warn},
			Span{unlessZero(score.Replayed), Warn}, plain(Tokens(score.Usage)), plain(Tokens(score.JudgeUsage)))
		if score.Judged.Scored()+score.Deterministic.Scored() > 0 {
			evaluations.add(slices.Concat([]Span{name(label)}, total(score.Judged), total(score.Deterministic))...)
		}
	}
	models := run.Scores.Models
	for _, each := range models {
		add(each.Model, each.Score)
	}
	if len(models) != 1 || models[0].Expected != run.Scores.Expected {
		add("(all)", run.Scores.Score)
	}
	if len(models) == 0 {
		passes.Columns[0].Title = "scored tests"
	}
	notes := standInNotes(run.Tests)
	if missed := run.Scores.Judged.Missed + run.Scores.Deterministic.Missed; missed > 0 {
		notes = append(notes, Span{"the mean scores count a 0 for " + Plural(missed, "missing evaluation") + ", which a test failed too early to make", Muted})
	}
	return &Scores{Tables: filled(passes, evaluations, testsByModel(run.Tests), variantTable(run.Scores.Variants), variantTests(run.Tests)), Notes: notes}
}

func unlessZero[N int | int64](count N) string {
	if count == 0 {
		return ""
	}
	return Count(count)
}

func standInNotes(tests []*result.Test) (notes []Span) {
	counts := map[string]int{}
	for _, test := range tests {
		for _, mark := range standIns(test) {
			counts[mark]++
		}
	}
	if count := counts[StandIn(result.SourceReplayed)]; count > 0 {
		notes = append(notes, Span{Plural(count, "test") + " replayed a recording, which says nothing new about a model", Warn})
	}
	if count := counts[StandIn(result.SourceScripted)]; count > 0 {
		notes = append(notes, Span{Plural(count, "test") + " used a scripted model, which says nothing about a real one", Warn})
	}
	if count := counts[stubbedMark]; count > 0 {
		notes = append(notes, Span{Plural(count, "test") + " had stubbed results, which say nothing about the server's own", Warn})
	}
	return notes
}

// testsByModel sets the models of a run side by side, with the tests that lost most passes first.
// It has no rows for fewer than two models.
func testsByModel(tests []*result.Test) Table {
	const mostModels = 10
	type row struct {
		id    string
		cells [mostModels]Span
		lost  int
	}
	var models []string
	var rows []*row
	byID := map[string]*row{}
	for _, test := range tests {
		if test.Model != "" && len(models) < mostModels && !slices.Contains(models, test.Model) {
			models = append(models, test.Model)
		}
		column := slices.Index(models, test.Model)
		if column < 0 {
			continue
		}
		id := strings.TrimSuffix(test.ID, "~"+test.Model)
		if byID[id] == nil {
			byID[id] = &row{id: id}
			rows = append(rows, byID[id])
		}
		tally, cell := test.Tally(), Mark(test.Status)
		if test.Trials != nil {
			cell.Text += " " + Count(tally.Passed) + "/" + Count(tally.Expected)
		}
		byID[id].cells[column] = cell
		byID[id].lost += tally.Expected - tally.Passed
	}
	table := Table{Columns: []Column{{Title: "test"}}}
	if len(models) < 2 {
		return table
	}
	for _, model := range models {
		table.Columns = append(table.Columns, Column{Title: Brief(model, 60), Numeric: true, ForeignTitle: true})
	}
	slices.SortStableFunc(rows, func(a, b *row) int { return cmp.Compare(b.lost, a.lost) })
	for _, each := range rows {
		table.add(append([]Span{name(each.id)}, each.cells[:len(models)]...)...)
	}
	return table
}
