package view

import (
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/result"
)

// Gating says whether a test failed or ended in error outside quarantine.
func Gating(test *result.Test) bool { return test.Broken() && test.Quarantine == "" }

// Troubled gives the tests that did not pass at once: those that gate, those in quarantine, then the flaky.
func Troubled(run *result.Run) []*result.Test {
	var gating, quarantined, flaky []*result.Test
	for _, test := range run.Tests {
		switch {
		case Gating(test):
			gating = append(gating, test)
		case test.Broken():
			quarantined = append(quarantined, test)
		case test.Flaky:
			flaky = append(flaky, test)
		}
	}
	return slices.Concat(gating, quarantined, flaky)
}

// Remarks give, in a few words each, what qualifies a test's verdict.
func Remarks(test *result.Test) []Span {
	var remarks []Span
	if test.Trials != nil {
		remarks = append(remarks, Span{Count(test.Trials.Passed) + "/" + Plural(test.Trials.Expected, "trial"), Muted})
	}
	if test.Flaky {
		remarks = append(remarks, Span{"flaky: passed on attempt " + Count(len(test.Attempts)+1), Warn})
	} else if len(test.Attempts) > 0 {
		remarks = append(remarks, Span{Plural(len(test.Attempts)+1, "attempt"), Muted})
	}
	if test.Quarantine != "" && test.Variant != "" {
		remarks = append(remarks, Span{"experiment", Muted})
	} else if test.Quarantine != "" {
		remarks = append(remarks, Span{"in quarantine", Warn})
	}
	return append(remarks, Origins(test)...)
}

// Origins are the remarks on what stood in for a model, and on who wrote the test.
func Origins(test *result.Test) (remarks []Span) {
	for _, mark := range standIns(test) {
		remarks = append(remarks, Span{mark, Warn})
	}
	if slices.Contains(test.Tags, "drafted") {
		remarks = append(remarks, Span{"drafted by a model", Muted})
	}
	return remarks
}

// attemptLines give a line for each failed attempt before a test's last.
func attemptLines(test *result.Test) []Line {
	var lines []Line
	for i, attempt := range test.Attempts {
		if attempt.Error != nil {
			lines = append(lines, Line{{fmt.Sprintf("attempt %d: ", i+1), Muted}, plain(placedHeadline(attempt.Error))})
		}
	}
	return firstLines(lines, 5, "more attempt")
}

func placedHeadline(failure *result.Failure) string {
	if failure.File == "" {
		return Headline(failure, 300)
	}
	return Headline(failure, 300) + " (" + Brief(failure.String(), 200) + ")"
}

func firstLines(lines []Line, limit int, noun string) []Line {
	if more := len(lines) - limit; more > 0 {
		return append(lines[:limit], Line{{"and " + Plural(more, noun), Muted}})
	}
	return lines
}

// Gate is the verdict of a gate, worded.
type Gate struct {
	Status        result.Status
	Name, Message string
}

// Gates words the gates of a run.
func Gates(run *result.Run) []Gate {
	var gates []Gate
	for _, gate := range run.Gates {
		gates = append(gates, Gate{StatusOf(gate.Passed), "--" + Brief(gate.Name, 40), Brief(gate.Message, 500)})
	}
	return gates
}

// Reason is the run's, or "" where one of its gates says the same.
func Reason(run *result.Run) string {
	if slices.ContainsFunc(run.Gates, func(gate result.Gate) bool { return gate.Message == run.Reason }) {
		return ""
	}
	return run.Reason
}

// Commit gives a run's commit in short, or "" for none.
func Commit(header result.Header) string {
	if header.Commit != "" && header.Dirty {
		return shortCommit(header.Commit) + " with changes"
	}
	return shortCommit(header.Commit)
}

func shortCommit(commit string) string { return OneLine(commit[:min(len(commit), 7)]) }

// RunName gives a run's id, with its label and commit.
func RunName(run result.RunRef) string {
	about := slices.DeleteFunc([]string{Brief(run.Label, 60), shortCommit(run.Commit)}, func(text string) bool { return text == "" })
	if len(about) == 0 {
		return Brief(run.ID, 60)
	}
	return Brief(run.ID, 60) + " (" + strings.Join(about, ", ") + ")"
}

// Rate gives "4/5 (80%)".
func Rate(tally result.Tally) string {
	if tally.Expected == 0 {
		return None
	}
	return Count(tally.Passed) + "/" + Count(tally.Expected) + " (" + Percent(tally.PassRate) + ")"
}
