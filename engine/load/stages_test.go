package load

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"mcpe2e/engine/result"
)

// crowded takes 10ms for each user at work.
func crowded() script {
	var busy gauge
	return func(u *fakeUser) *result.Failure {
		busy.add(1)
		defer busy.add(-1)
		return u.call("echo", time.Duration(busy.now.Load())*10*ms, "")
	}
}

func verdicts(o *Outcome) string {
	var words []string
	for _, threshold := range o.Report.Thresholds {
		words = append(words, fmt.Sprint(threshold.Passed, " ", threshold.Got()))
	}
	return strings.Join(words, "; ")
}

func TestTheRampDoesNotHideASlowHold(t *testing.T) {
	for name, plan := range map[string]Plan{
		"ramp":   {VUs: 50, Ramp: 20 * sec, Duration: 4 * sec},
		"stages": {Stages: []Stage{{20 * sec, 50, ""}, {4 * sec, 50, ""}, {5 * sec, 0, ""}}},
	} {
		for _, scope := range []string{"all", "tool:echo", "group:main"} {
			plan.Rules = rules(scope+"|p50 < 450ms", scope+"|p50 < 501ms")
			o := runLoad(t, plan, crowded())
			if got := verdicts(o); *o.Report.P50Ms >= 450 || !strings.HasPrefix(got, "false 500ms in the hold; true") {
				t.Errorf("%s, %s: the median is %v, and the verdicts are %s", name, scope, *o.Report.P50Ms, got)
			}
		}
	}
}

// spikePlan holds 2 users, then 20, then 2 again, for 4 seconds each.
func spikePlan(texts ...string) Plan {
	return Plan{Stages: []Stage{{0, 2, ""}, {4 * sec, 2, "calm"}, {0, 20, ""}, {4 * sec, 20, "peak"}, {0, 2, ""}}, Duration: 4 * sec, Rules: rules(texts...)}
}

// failsAtPeak is slow from the 4th second, and fails from then until a time.
func failsAtPeak(until time.Duration) script {
	return func(u *fakeUser) *result.Failure {
		switch now := u.now(); {
		case now >= 4*sec && now < until:
			return u.call("echo", sec, result.KindTimeout)
		default:
			return u.call("echo", 100*ms, "")
		}
	}
}

func TestEachStageHasItsOwnFiguresAndRules(t *testing.T) {
	o := runLoad(t, spikePlan("stage:peak|error_rate <= 100%", "Stage: peak  Tool:echo|p95 < 500ms", "stage:hold|p95 < 500ms", "stage:2|rps >= 20"), failsAtPeak(8*sec))
	equal(t, "verdicts", verdicts(o), "true 100% of iterations; false 1000ms; true 100ms; true 20/s")
	failsWith(t, o.Failure(), result.KindThreshold, "stage:peak tool:echo p95 < 500ms")
	var stages []string
	for _, s := range o.Report.Stages {
		stages = append(stages, fmt.Sprint(s.Name, " ", s.StartMs, " ", s.To, " ", s.Count, " ", s.Errors))
	}
	equal(t, "stages", strings.Join(stages, "; "), "calm 0 2 80 0; peak 4000 20 80 80; hold 8000 2 80 0")
}

func TestARuleOnAStagesErrorsExcusesOnlyThatStage(t *testing.T) {
	plan := spikePlan("stage:peak|error_rate <= 100%")
	failsWith(t, runLoad(t, plan, failsAtPeak(8*sec)).Failure(), "", "")
	failsWith(t, runLoad(t, plan, failsAtPeak(9*sec)).Failure(), result.KindTimeout, "2 of them in stages with no rule on errors")
	failsWith(t, runLoad(t, spikePlan("stage:peak tool:echo|error_rate <= 100%"), failsAtPeak(8*sec)).Failure(), result.KindTimeout, "80 of 240 iterations failed")
}

func TestMistakesInStagesAreRefused(t *testing.T) {
	for want, plan := range map[string]Plan{
		`no stage "peek"`:       spikePlan("stage:peek|p95 < 1s"),
		`no stage "7"`:          spikePlan("stage:7|p95 < 1s"),
		`no group "other"`:      spikePlan("stage:peak group:other|p95 < 1s"),
		"has no ramp":           {Rules: rules("stage:hold|p95 < 1s")},
		`"2" cannot name`:       {Stages: []Stage{{sec, 1, "2"}}},
		`stages are named "up"`: {Stages: []Stage{{sec, 1, "up"}, {sec, 2, "up"}}},
	} {
		_, err := withGroup(plan).Resolve(Limits{})
		failsWith(t, failureOf(err), result.KindScript, want)
	}
	for _, c := range [][3]string{
		{"stage:", "p95 < 1s", "not a scope"}, {"stage:peak connect:x", "p95 < 1s", "not a scope"}, {"stage:peak tool:", "p95 < 1s", "not a scope"},
		{"connect", "rps > 1", "no such metric"}, {"server", "p95 < 1s", "memory_growth"}, {"tool:a", "cpu < 5%", `under "server"`},
		{"server", "memory < 500", "with its unit"}, {"server", "memory < 5ms", "with its unit"}, {"server", "cpu < 2", "percentage"},
		{"all", "tolerated_errors < 5%", "tolerated_rate"},
	} {
		_, err := ParseRule(c[0], c[1])
		failsWith(t, failureOf(err), result.KindScript, c[2])
	}
}
