// Package resulttest spells runs briefly, for the tests of what reads them.
package resulttest

import (
	"strings"
	"time"

	"mcpe2e/engine/result"
)

// File is the script of every test.
const File = "a_test.star"

// Test makes a test with one execution for each letter: Passed, Failed, Error, Skipped, or passed on Retry.
// Several are trials, of which all must pass.
func Test(name, letters string) *result.Test {
	test := &result.Test{ID: File + "::" + name, Name: name, File: File, Flaky: letters == "R"}
	var outcomes []result.Outcome
	for _, letter := range letters {
		outcomes = append(outcomes, map[rune]result.Outcome{
			'P': {Status: result.Passed},
			'R': {Status: result.Passed},
			'F': {Status: result.Failed, Error: result.Failf(result.KindAssertion, "wrong")},
			'E': {Status: result.Errored, Error: result.Failf(result.KindModel, "refused")},
			'S': {Status: result.Skipped, SkipReason: "later"},
		}[letter])
	}
	if test.Outcome = outcomes[0]; len(outcomes) > 1 {
		test.SetTrials(outcomes, len(outcomes), 1)
	}
	return test
}

// Run makes a run of tests such as "a=P b=PPF". A "?" after the letters puts one in quarantine.
func Run(id, tests string) *result.Run {
	run := &result.Run{Format: result.Format, Servers: []result.Server{}, Tests: []*result.Test{}, Header: result.Header{
		ID: id, StartedAt: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), Files: []string{File}, Paths: []string{"."}, Suite: ".",
	}}
	for spelling := range strings.FieldsSeq(tests) {
		name, letters, _ := strings.Cut(spelling, "=")
		letters, quarantined := strings.CutSuffix(letters, "?")
		test := Test(name, letters)
		if quarantined {
			test.Quarantine = "unsteady"
		}
		run.Tests = append(run.Tests, test)
	}
	run.Judge()
	return run
}
