package compare

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"mcpe2e/engine/result"
	"mcpe2e/engine/result/resulttest"
)

const comparisons = 1000

// draw makes a run of 20 tests with 5 trials, each of which passes by this chance.
func draw(random *rand.Rand, chance float64) *result.Run {
	run := new(result.Run)
	for i := range 20 {
		letters := []byte("FFFFF")
		for trial := range letters {
			if random.Float64() < chance {
				letters[trial] = 'P'
			}
		}
		run.Tests = append(run.Tests, resulttest.Test(strconv.Itoa(i), string(letters)))
	}
	return run
}

func alarms(baseline, run *result.Run) bool {
	return !Gate(Runs(baseline, run, DefaultTolerance), run).Passed
}

func TestSimulatedRatesOfAlarm(t *testing.T) {
	for _, c := range []struct{ before, after, least, most float64 }{
		{0.9, 0.9, 0, 0.05},
		{0.7, 0.7, 0, 0.05},
		{0.5, 0.5, 0, 0.05},
		{0.7, 0.3, 0.99, 1},
		{0.9, 0.75, 0.6, 1},
	} {
		random, count := rand.New(rand.NewPCG(1, 2)), 0
		for range comparisons {
			if alarms(draw(random, c.before), draw(random, c.after)) {
				count++
			}
		}
		rate := float64(count) / comparisons
		t.Logf("from %v to %v: an alarm in %.1f%%", c.before, c.after, rate*100)
		if rate < c.least || rate > c.most {
			t.Errorf("from %v to %v: want a rate from %v to %v", c.before, c.after, c.least, c.most)
		}
	}
}

func TestATestThatGoesFromAllToNoneIsAlwaysCaught(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range comparisons {
		baseline, run, trials := draw(random, 0.9), draw(random, 0.9), 1+i%5
		baseline.Tests[0], run.Tests[0] = resulttest.Test("0", strings.Repeat("P", trials)), resulttest.Test("0", strings.Repeat("F", trials))
		if !alarms(baseline, run) {
			t.Fatalf("missed with %d trials", trials)
		}
	}
}
