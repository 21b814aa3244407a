package stats

import "math"

// Pair is one test's passes under two conditions. Each sample has at least one trial.
type Pair struct{ Before, After Sample }

// PairedChange returns the two-sided p-value of a change in some tests' pass rates, and whether the rates rose on average.
// It combines Fisher's test of each pair with the sign-flip test of all, by Bonferroni's rule. The sign-flip
// test takes no share where there are too few pairs for it to reach alpha.
func PairedChange(pairs []Pair, alpha float64) (p float64, rose bool) {
	sum := 0.0
	for _, pair := range pairs {
		sum += pair.After.Rate() - pair.Before.Rate()
	}
	p, rose = 1, sum > 0
	falls := make([]float64, len(pairs))
	for i, pair := range pairs {
		if rose {
			pair.Before, pair.After = pair.After, pair.Before
		}
		falls[i] = pair.After.Rate() - pair.Before.Rate()
		p = min(p, FisherFall(pair.Before, pair.After)*float64(len(pairs)))
	}
	if 4*math.Pow(0.5, float64(len(pairs))) <= alpha {
		p = 2 * min(p, SignFlipFall(falls))
	}
	return min(2*p, 1), rose
}
