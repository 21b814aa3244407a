// Package compare says how a run differs from an earlier one, and whether it is worse.
package compare

import (
	"fmt"
	"slices"
	"time"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/selection"
)

// GateName is that of the gate which a comparison gives.
const GateName = "baseline"

// mostSentences bounds the regressions of one kind that are spelt out. The comparison's tables have them all.
const mostSentences = 10

// Tolerance says how a run may differ from its baseline.
type Tolerance struct {
	// Warn and Fail are rises in a tool's latency, as shares of the baseline's: 0.25 allows a quarter more. +Inf turns one off.
	Warn, Fail Rise
	// Floor is the least rise that counts at all.
	Floor time.Duration
	// CallFloor is the least rise that can fail a run outside a load, where a busy machine
	// easily doubles a short time. A smaller rise only warns.
	CallFloor time.Duration
	// Removed lets tests be gone.
	Removed bool
	// Outages lets a failure be known although it kept tests from running. That suits a notice, which
	// reports each failure once, and never a gate.
	Outages bool
}

// DefaultTolerance is wide enough for shared CI machines.
var DefaultTolerance = Tolerance{Warn: 0.25, Fail: 1, Floor: 20 * time.Millisecond, CallFloor: 100 * time.Millisecond}

// comparer builds a Comparison.
type comparer struct {
	*result.Comparison
	// partial is set where the filters or paths of one run left out tests that the other has.
	partial bool
	matcher *Matcher
}

// Runs compares a run with its baseline.
func Runs(baseline, run *result.Run, tolerance Tolerance) *result.Comparison {
	c := comparer{matcher: NewMatcher(baseline, run), Comparison: &result.Comparison{
		Old: baseline.Ref(), New: run.Ref(), Regressions: []string{},
		Tests: []result.TestChange{}, Latency: []result.LatencyChange{}, Tools: []result.ToolChange{},
	}}
	pairs := c.pair(baseline, run)
	c.compareTests(pairs, tolerance)
	c.compareEvaluations(pairs)
	servers := c.pairServers(baseline.Servers, run.Servers)
	loads := pairLoads(pairs)
	c.compareLoads(loads, tolerance)
	c.compareLatency(servers, loads, tolerance)
	c.compareTools(servers)
	c.noteUncalled(run)
	if !tolerance.Outages {
		c.checkRan(run)
	}
	return c.Comparison
}

// pair is a test in both runs. A side is nil where that run lacks it.
type pair struct{ before, after *result.Test }

func (p pair) ranInBoth() bool {
	return p.before != nil && p.after != nil && p.before.Status != result.Skipped && p.after.Status != result.Skipped
}

// pair gives the run's tests in their order, then those of the baseline that it should have had.
func (c *comparer) pair(baseline, run *result.Run) (pairs []pair) {
	unmatched := make(map[string]*result.Test, len(baseline.Tests))
	for _, test := range baseline.Tests {
		unmatched[test.ID] = test
	}
	baselineReaches, runReaches := selection.Reach(&baseline.Header), selection.Reach(&run.Header)
	onlyNew, onlyOld := 0, 0
	for _, test := range run.Tests {
		before := unmatched[test.ID]
		delete(unmatched, test.ID)
		if before == nil && !baselineReaches(test) {
			if onlyNew++; !test.Broken() {
				continue
			}
		}
		pairs = append(pairs, pair{before, test})
	}
	for _, test := range baseline.Tests {
		switch {
		case unmatched[test.ID] == nil:
		case !runReaches(test):
			onlyOld++
		case test.ID == test.File && test.Broken() && slices.ContainsFunc(run.Tests, func(other *result.Test) bool { return other.File == test.File }):
			// A top level that only defines tests is reported only while it fails.
			pairs = append(pairs, pair{test, &result.Test{ID: test.ID, Outcome: result.Outcome{Status: result.Passed}}})
		default:
			pairs = append(pairs, pair{before: test})
		}
	}
	if onlyOld > 0 {
		c.note("only the tests in both runs are compared: this run's paths or filters left out %s of the baseline", view.Plural(onlyOld, "test"))
	}
	if onlyNew > 0 {
		c.note("only the tests in both runs are compared: the baseline's paths or filters left out %s of this run, and a failure in those is not excused", view.Plural(onlyNew, "test"))
	}
	c.partial = onlyOld+onlyNew > 0
	return pairs
}

func (c *comparer) note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

// regress adds the sentences of one kind of regression.
func (c *comparer) regress(sentences ...string) {
	if more := len(sentences) - mostSentences; more > 1 {
		sentences = append(sentences[:mostSentences:mostSentences], fmt.Sprintf("and %s more like these", view.Count(more)))
	}
	c.Regressions = append(c.Regressions, sentences...)
}

// Gate gives the verdict of a comparison on its newer run.
func Gate(comparison *result.Comparison, run *result.Run) *result.Gate {
	gate, name := &result.Gate{Name: GateName, Passed: len(comparison.Regressions) == 0}, comparison.Old.ID
	if comparison.Old.Label != "" {
		name = fmt.Sprintf("%s (%s)", comparison.Old.Label, name)
	}
	if gate.Passed {
		gate.Message = fmt.Sprintf("no regression since %s, in %s", name, view.Plural(comparison.Compared, "test"))
		if known := view.GatingFailures(run); known > 0 {
			gate.Message += ", with " + view.Plural(known, view.ExcusedNoun(comparison))
		}
		return gate
	}
	gate.Message = fmt.Sprintf("a regression since %s: %s", name, comparison.Regressions[0])
	if len(comparison.Regressions) > 1 {
		gate.Message = fmt.Sprintf("regressions since %s, the first: %s", name, comparison.Regressions[0])
	}
	return gate
}

// CheckComplete refuses a run whose results are not all there, since a comparison would prove nothing.
func CheckComplete(run *result.Run) error {
	if run.Status == result.Interrupted || len(run.Tests) == 0 {
		return result.Failf(result.KindData, "run %s cannot be compared: %s", run.ID, run.Reason)
	}
	return nil
}
