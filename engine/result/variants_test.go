package result

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// sampledRun makes a run of tests with two trials each, unchanged and on three variants. A test's
// chance of passing is its own, and gain is added to it on the first variant.
func sampledRun(seed uint64, tests int, gain float64, source Source) *Run {
	random, run := rand.New(rand.NewPCG(seed, 1)), &Run{}
	for n := range tests {
		chance := 0.1 + 0.5*random.Float64()
		for _, variant := range []string{"", "a", "b", "c"} {
			test := &Test{File: "a_test.star", Name: fmt.Sprint(n), Variant: variant}
			test.ID = test.File + "::" + test.Label()
			outcomes := make([]Outcome, 2)
			for i := range outcomes {
				outcomes[i] = Outcome{Status: Passed, Conversations: []*Conversation{{Source: source}}}
				if random.Float64() > chance+map[string]float64{"a": gain}[variant] {
					outcomes[i].Status, outcomes[i].Error = Failed, Failf(KindAssertion, "wrong tool")
				}
			}
			test.SetTrials(outcomes, len(outcomes), 1)
			run.Tests = append(run.Tests, test)
		}
	}
	run.Judge()
	return run
}

func TestVariantsThatChangeNothingAreRarelyClaimed(t *testing.T) {
	for _, tests := range []int{4, 16, 40} {
		quiet := 0
		for seed := range uint64(100) {
			claims := 0
			for _, score := range sampledRun(seed, tests, 0, SourceLive).Scores.Variants {
				if score.Verdict != VariantUnclear {
					claims++
				}
			}
			if claims == 0 {
				quiet++
			}
		}
		if t.Logf("%d tests: no claim in %d of 100 runs", tests, quiet); quiet < 95 {
			t.Error("want at least 95")
		}
	}
}

func TestALargeGainIsUsuallyFound(t *testing.T) {
	found := 0
	for seed := range uint64(100) {
		if sampledRun(seed, 16, 0.6, SourceLive).Scores.Variants[0].Verdict == VariantBetter {
			found++
		}
	}
	if t.Logf("found in %d of 100 runs", found); found < 70 {
		t.Error("want at least 70")
	}
}

func TestOnlyLiveModelsMeasureAVariant(t *testing.T) {
	for _, source := range []Source{SourceReplayed, SourceScripted} {
		if score := sampledRun(1, 16, 1, source).Scores.Variants[0]; score.Verdict != VariantUnmeasured || score.LeftOut != 16 {
			t.Errorf("%s: got %+v", source, score)
		}
	}
}
