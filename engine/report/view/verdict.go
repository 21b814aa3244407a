package view

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"mcpe2e/engine/result"
)

// Mark is the sign of a status, which tells it without colour.
func Mark(status result.Status) Span {
	switch status {
	case result.Passed:
		return Span{"✓", Good}
	case result.Failed:
		return Span{"✗", Bad}
	case result.Skipped:
		return Span{"-", Muted}
	}
	return Span{"!", Warn}
}

// Verdict names the status of a run.
func Verdict(status result.Status) Span {
	switch status {
	case result.Passed:
		return Span{"Passed", Good}
	case result.Failed:
		return Span{"Failed", Bad}
	case result.Interrupted:
		return Span{"Interrupted", Warn}
	}
	return Span{"No verdict", Warn}
}

// StatusOf is the status of a load, rule or probe.
func StatusOf(passed bool) result.Status {
	if passed {
		return result.Passed
	}
	return result.Failed
}

// Worst is the status that stands for several tests.
func Worst(counts result.Summary) result.Status {
	switch {
	case counts.Failed > 0:
		return result.Failed
	case counts.Errors > 0:
		return result.Errored
	case counts.Passed > 0:
		return result.Passed
	}
	return result.Skipped
}

// Counts gives "3 tests passed", or "5 tests: 3 passed, 2 failed (1 flaky, 1 in quarantine)".
func Counts(counts result.Summary, noun string) string {
	var asides []string
	if counts.Flaky > 0 {
		asides = append(asides, Count(counts.Flaky)+" flaky")
	}
	if counts.Quarantined > 0 {
		asides = append(asides, Count(counts.Quarantined)+" in quarantine")
	}
	if len(asides) == 0 {
		return statusCounts(counts, noun)
	}
	return statusCounts(counts, noun) + " (" + strings.Join(asides, ", ") + ")"
}

// RunCounts is Counts for the words beside a run's verdict. Where a gate passed the run in spite
// of failures, it says so: "3 tests: 2 passed, 1 known failure". It also says why a run failed in which no test did.
func RunCounts(run *result.Run) string {
	excused := GatingFailures(run)
	switch {
	case run.Status == result.Failed && excused == 0:
		return Counts(run.Summary, "test") + causeBesideTests(run)
	case run.Status != result.Passed || excused == 0:
		return Counts(run.Summary, "test")
	}
	noun := "allowed failure"
	if slices.ContainsFunc(run.Gates, func(gate result.Gate) bool { return gate.Name == "baseline" }) {
		noun = ExcusedNoun(run.Comparison)
	}
	counts := run.Summary
	var parts []string
	for _, part := range []struct {
		count int
		text  string
	}{
		{counts.Passed, Count(counts.Passed) + " passed"}, {excused, Plural(excused, noun)}, {counts.Skipped, Count(counts.Skipped) + " skipped"},
		{counts.Flaky, Count(counts.Flaky) + " flaky"}, {counts.Quarantined, Count(counts.Quarantined) + " in quarantine"},
	} {
		if part.count > 0 {
			parts = append(parts, part.text)
		}
	}
	return Plural(counts.Total, "test") + ": " + strings.Join(parts, ", ")
}

func causeBesideTests(run *result.Run) string {
	if at := slices.IndexFunc(run.Gates, func(gate result.Gate) bool { return !gate.Passed }); at >= 0 {
		return ", but the " + OneLine(run.Gates[at].Name) + " gate failed"
	}
	if run.Strict && len(run.Warnings) > 0 {
		return ", but --strict fails on a warning"
	}
	return ""
}

// ExcusedNoun names the failures that a baseline let pass. They are not all known where a test
// passed in the baseline, and chance may explain its failing trials. comparison may be nil.
func ExcusedNoun(comparison *result.Comparison) string {
	if comparison != nil && slices.ContainsFunc(comparison.Tests, func(change result.TestChange) bool {
		return change.Change == result.RateFell && change.Old == result.Passed && change.New == result.Failed
	}) {
		return "allowed failure"
	}
	return "known failure"
}

// GatingFailures counts the tests that failed outside quarantine.
func GatingFailures(run *result.Run) (count int) {
	for _, test := range run.Tests {
		if test.Status == result.Failed && test.Quarantine == "" {
			count++
		}
	}
	return count
}

func statusCounts(counts result.Summary, noun string) string {
	if counts.Total == 0 {
		return "no " + noun + "s ran"
	}
	var parts []string
	for _, part := range []struct {
		count int
		word  string
	}{{counts.Passed, "passed"}, {counts.Failed, "failed"}, {counts.Errors, "in error"}, {counts.Skipped, "skipped"}} {
		if part.count == counts.Total {
			return Plural(counts.Total, noun) + " " + part.word
		}
		if part.count > 0 {
			parts = append(parts, Count(part.count)+" "+part.word)
		}
	}
	return Plural(counts.Total, noun) + ": " + strings.Join(parts, ", ")
}

// Selection words the filters of a run as the flags that set them, or gives "" for none.
func Selection(selection result.Selection) string {
	var flags []string
	if selection.Run != "" {
		flags = append(flags, "--run "+selection.Run)
	}
	for _, tag := range selection.Tags {
		flags = append(flags, "--tag "+tag)
	}
	for _, tag := range selection.SkipTags {
		flags = append(flags, "--skip-tag "+tag)
	}
	if shard := selection.Shard; shard.Count > 0 {
		flags = append(flags, fmt.Sprintf("--shard %d/%d", shard.Index, shard.Count))
	}
	return Brief(strings.Join(flags, " "), 500)
}

// SameTest says whether two results are cases of one test.
func SameTest(a, b *result.Test) bool {
	return a.Case != nil && b.Case != nil && a.File == b.File && a.Name == b.Name
}

// Runs cuts tests into the longest stretches whose members belong with the first.
func Runs(tests []*result.Test, belong func(first, next *result.Test) bool) iter.Seq[[]*result.Test] {
	return func(yield func([]*result.Test) bool) {
		for start, end := 0, 1; start < len(tests); start, end = end, end+1 {
			for end < len(tests) && belong(tests[start], tests[end]) {
				end++
			}
			if !yield(tests[start:end]) {
				return
			}
		}
	}
}

// Files cuts tests, which are in report order, into those of each file.
func Files(tests []*result.Test) iter.Seq[[]*result.Test] {
	return Runs(tests, func(first, next *result.Test) bool { return first.File == next.File })
}

// Summarize counts tests by status.
func Summarize(tests []*result.Test) (counts result.Summary) {
	for _, test := range tests {
		AddTo(&counts, test)
	}
	return counts
}

// AddTo counts one test.
func AddTo(counts *result.Summary, test *result.Test) {
	counts.Count(test.Status)
	if test.Flaky {
		counts.Flaky++
	}
	if test.Broken() && test.Quarantine != "" {
		counts.Quarantined++
	}
}

// Warning is one warning, however many tests gave it.
type Warning struct {
	Kind, Message string
	// Where names the first test that gave it and counts the others. It is "" for one of the run's own.
	Where string
}

// Warnings gives the run's own warnings, then those of its tests, commonest first: at most limit,
// and how many more there are. Those that a load shows with its figures are not repeated.
func Warnings(run *result.Run, limit int) (shown []Warning, more int) {
	type tally struct {
		result.Warning
		first, last *result.Test
		tests       int
	}
	var tallies []*tally
	byWarning := map[result.Warning]*tally{}
	for _, test := range run.Tests {
		for _, warning := range test.Warnings {
			if slices.ContainsFunc(TestLoads(test), func(load *result.Load) bool { return slices.Contains(load.Warnings, warning) }) {
				continue
			}
			seen := byWarning[warning]
			if seen == nil {
				seen = &tally{Warning: warning, first: test}
				byWarning[warning], tallies = seen, append(tallies, seen)
			}
			if seen.last != test {
				seen.last = test
				seen.tests++
			}
		}
	}
	slices.SortStableFunc(tallies, func(a, b *tally) int { return cmp.Compare(b.tests, a.tests) })
	all := make([]*tally, 0, len(run.Warnings)+len(tallies))
	for _, warning := range run.Warnings {
		all = append(all, &tally{Warning: warning})
	}
	all = append(all, tallies...)
	for _, warning := range recovered(run) {
		all = append(all, &tally{Warning: warning})
	}
	for _, each := range all[:min(limit, len(all))] {
		warning := Warning{Kind: OneLine(string(each.Kind)), Message: Brief(each.Message, 1000)}
		if each.first != nil {
			warning.Where = Brief(each.first.ID, 200)
		}
		if each.tests > 1 {
			warning.Where += " and " + Plural(each.tests-1, "other test")
		}
		shown = append(shown, warning)
	}
	return shown, len(all) - len(shown)
}
