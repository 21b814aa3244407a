// Package stats holds the statistics of trials and of small samples.
package stats

import (
	"math"
	"slices"
)

// Percentile gives the nearest-rank percentile, from 0 to 100, of at least one value.
func Percentile(values []float64, p float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[max(int(math.Ceil(p/100*float64(len(sorted)))), 1)-1]
}

// Wilson gives the 95% score interval of a pass rate, for at least one trial.
func Wilson(passed, trials int) (low, high float64) {
	const z = 1.959964
	n := float64(trials)
	rate := float64(passed) / n
	centre, spread := rate+z*z/(2*n), z*math.Sqrt(rate*(1-rate)/n+z*z/(4*n*n))
	scale := 1 + z*z/n
	return max((centre-spread)/scale, 0), min((centre+spread)/scale, 1)
}

// PassK estimates the chance that k trials all pass: C(passed, k) / C(trials, k).
func PassK(passed, trials, k int) float64 {
	chance := 1.0
	for i := range k {
		chance *= float64(max(passed-i, 0)) / float64(trials-i)
	}
	return chance
}
