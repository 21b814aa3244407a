package view

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"mcpe2e/engine/result"
)

// TestLoads gives the loads of a test's last attempt, or of all its trials.
func TestLoads(test *result.Test) (loads []*result.Load) {
	for _, outcome := range test.Outcomes() {
		loads = append(loads, outcome.Loads...)
	}
	return loads
}

// Loads gives every load of a run with the id of its test and its trial, those that failed first.
func Loads(run *result.Run) iter.Seq2[string, *result.Load] {
	return func(yield func(string, *result.Load) bool) {
		for _, passed := range []bool{false, true} {
			for _, test := range run.Tests {
				for i, outcome := range test.Outcomes() {
					where := result.Shorten(test.ID, 200)
					if test.Trials != nil {
						where += ", trial " + Count(i+1)
					}
					for _, load := range outcome.Loads {
						if load.Passed == passed && !yield(where, load) {
							return
						}
					}
				}
			}
		}
	}
}

// LoadTitle is "load" or "capacity search", with the name that the script gave it.
func LoadTitle(load *result.Load) string {
	if load.Capacity != nil {
		return Titled("capacity search", load.Name)
	}
	return Titled("load", load.Name)
}

// Titled follows a title with a load's name, unless that is the name of one that was given none.
func Titled(title, loadName string) string {
	if loadName == "" || loadName == "load" || loadName == "capacity" {
		return title
	}
	return title + " " + Brief(loadName, 120)
}

// LoadShape words what a load was asked to do, and how long it took.
func LoadShape(load *result.Load) string {
	shape := load.Shape
	parts := []string{Plural(shape.VUs, "user")}
	if shape.Rate > 0 {
		parts[0] = Number(shape.Rate) + " iterations/s on up to " + parts[0]
	}
	if shape.StartMs > 0 {
		parts = append(parts, "started after "+Duration(shape.StartMs))
	}
	if shape.WarmupMs > 0 {
		parts = append(parts, "warm-up "+Duration(shape.WarmupMs))
	}
	if shape.RampMs > 0 {
		parts = append(parts, "ramp "+Duration(shape.RampMs))
	}
	if shape.Sessions != "" {
		parts = append(parts, "sessions "+Brief(shape.Sessions, 40))
	}
	return strings.Join(append(parts, "ran "+Duration(load.DurationMs)), ", ")
}

// Figure is a headline number with its label.
type Figure struct {
	Span
	Label string
}

// LoadFigures gives the headline numbers of a load.
func LoadFigures(load *result.Load) []Figure {
	figures := []Figure{
		{plain(Count(load.Count)), nounFor(load.Count, "call")},
		{plain(Number(load.RPS)), "calls/s"},
		{plain(Latency(load.P95Ms)), "p95"},
		{plain(Count(load.Iterations)), nounFor(load.Iterations, "iteration")},
		{errorCell(load.Errors, load.ErrorRate), "failed iterations"},
	}
	if load.Dropped > 0 {
		figures = append(figures, Figure{Span{Count(load.Dropped), Bad}, "dropped"})
	}
	return figures
}

// LoadNotes gives a load's findings, a sentence each: why it failed or stopped, its capacity,
// the tool that slowed first, its sizing and its warnings.
func LoadNotes(load *result.Load) []Span {
	var notes []Span
	add := func(tone Tone, text string) { notes = append(notes, Span{Brief(text, 1000), tone}) }
	for _, reason := range load.Reasons {
		add(Bad, "failed: "+reason)
	}
	if load.Stopped != "" {
		add(Warn, "stopped early: "+load.Stopped)
	}
	if load.Capacity != nil {
		add(Strong, "capacity: "+capacitySentence(load.Capacity))
	}
	if sentence := BendSentence(load); sentence != "" {
		add(Strong, sentence)
	}
	if sizing := load.Sizing; sizing != nil {
		use := fmt.Sprintf("at most %s of %s were busy; this rate needs %s",
			Count(sizing.PeakVUs), Plural(load.Shape.VUs, "user"), Count(sizing.VUsNeeded))
		if sizing.Enough {
			add(Plain, "sizing: "+use)
		} else {
			add(Warn, "sizing: too few users: "+use)
		}
	}
	for _, warning := range load.Warnings {
		add(Warn, "warning: "+warning.Message)
	}
	return notes
}

func capacitySentence(capacity *result.Capacity) string {
	sentence := "no rate that was tried kept the thresholds"
	if capacity.Rate > 0 {
		sentence = Number(capacity.Rate) + " iterations/s, with " + Plural(capacity.VUsNeeded, "user")
	}
	if capacity.LimitedBy != "" {
		return sentence + "; the server may take more, since the search was " + Limit(capacity.LimitedBy)
	}
	if capacity.BreakingRate == nil {
		return sentence + "; no breaking point was found"
	}
	sentence += "; breaks at " + Number(*capacity.BreakingRate) + "/s"
	if len(capacity.Broken) > 0 {
		sentence += " (" + strings.Join(capacity.Broken, ", ") + ")"
	}
	return sentence
}

// Limit words what held a load back, other than the server.
func Limit(limiter result.Limiter) string {
	if limiter == result.LimitedByUsers {
		return "limited by too few users"
	}
	return "limited by the load generator"
}

// ProbeOutcome gives a probe's mark, and why it did not pass. One that says nothing
// about the server is not marked as a failure.
func ProbeOutcome(probe result.Probe) (mark Span, why string) {
	if probe.LimitedBy != "" {
		return Mark(result.Errored), Limit(probe.LimitedBy)
	}
	return Mark(StatusOf(probe.Passed)), strings.Join(probe.Broken, ", ")
}

// ErrorClass gathers the errors of a load that have one sort of cause.
type ErrorClass struct {
	Title string
	Count int64
	// Kinds come commonest first.
	Kinds []result.ErrorSample
}

var errorClasses = []struct {
	title string
	kinds []result.Kind
}{
	{"wrong answers", []result.Kind{result.KindAssertion, result.KindOutputSchema, result.KindJudge, result.KindDrift}},
	{"tool errors", []result.Kind{result.KindToolError}},
	{"protocol errors", []result.Kind{result.KindRPCError, result.KindProtocol, result.KindTooLarge}},
	{"transport errors", []result.Kind{
		result.KindTimeout, result.KindServerExited, result.KindConnect, result.KindHTTP, result.KindRateLimited, result.KindAuth, result.KindSessionLost,
	}},
	{"other errors", nil},
}

// LoadErrors sorts a load's failed iterations by cause, wrong answers first.
func LoadErrors(load *result.Load) []ErrorClass {
	samples := slices.Clone(load.ErrorSamples)
	for kind, count := range load.ErrorsByKind {
		if count > 0 && !slices.ContainsFunc(samples, func(sample result.ErrorSample) bool { return sample.Kind == kind }) {
			samples = append(samples, result.ErrorSample{Kind: kind, Count: count})
		}
	}
	slices.SortFunc(samples, func(a, b result.ErrorSample) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Kind, b.Kind))
	})
	var classes []ErrorClass
	for _, known := range errorClasses {
		class := ErrorClass{Title: known.title}
		var rest []result.ErrorSample
		for _, sample := range samples {
			if known.kinds == nil || slices.Contains(known.kinds, sample.Kind) {
				class.Count += sample.Count
				class.Kinds = append(class.Kinds, sample)
			} else {
				rest = append(rest, sample)
			}
		}
		if samples = rest; len(class.Kinds) > 0 {
			classes = append(classes, class)
		}
	}
	return classes
}

// LoadErrorLines lays LoadErrors out for a fixed-width font, a line for each sample.
func LoadErrorLines(load *result.Load) []Line {
	var lines []Line
	for _, class := range LoadErrors(load) {
		lines = append(lines, Line{{class.Title + ": " + Count(class.Count), Bad}})
		for _, kind := range class.Kinds {
			lines = append(lines, Line{plain("  " + OneLine(string(kind.Kind)) + ": " + Count(kind.Count))})
			for _, failure := range kind.Failures {
				line := Line{{"    | ", Muted}, plain(Brief(failure.Message, 300))}
				if failure.Got != "" && failure.Want != "" && !strings.Contains(failure.Message, failure.Got) {
					line = append(line, plain(": got "+Brief(failure.Got, 80)+", want "+Brief(failure.Want, 80)))
				}
				if failure.File != "" {
					line = append(line, Span{" (" + OneLine(failure.String()) + ")", Muted})
				}
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// LoadLines lays a whole load out for a fixed-width font, with tables no wider than width.
func LoadLines(load *result.Load, width int) []Line {
	mark := Mark(StatusOf(load.Passed))
	var figures Line
	for i, figure := range LoadFigures(load) {
		if i > 0 {
			figures = append(figures, Span{", ", Muted})
		}
		figures = append(figures, figure.Span, Span{" " + figure.Label, Muted})
	}
	lines := []Line{{mark, {" " + LoadTitle(load), Strong}, {"  " + LoadShape(load), Muted}}, figures}
	var blocks [][]Line
	for _, table := range slices.Concat(StatsTables(load, false), VerdictTables(load), BriefCallTables(load)) {
		blocks = append(blocks, table.Lines(width))
	}
	var notes []Line
	for _, note := range LoadNotes(load) {
		notes = append(notes, Line{note})
	}
	for _, block := range append(blocks, LoadErrorLines(load), notes) {
		if len(block) > 0 {
			lines = append(append(lines, nil), block...)
		}
	}
	return lines
}
