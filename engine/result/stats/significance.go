package stats

import (
	"cmp"
	"math"
	"slices"
)

// Sample counts passes among trials.
type Sample struct{ Passed, Trials int }

// Rate is the share that passed, of at least one trial.
func (s Sample) Rate() float64 { return float64(s.Passed) / float64(s.Trials) }

// FisherFall is the one-sided p-value of Fisher's exact test: the chance, were both samples of one
// pass rate, that the later would have as few of their passes as it has.
func FisherFall(earlier, later Sample) (p float64) {
	passed, trials := earlier.Passed+later.Passed, earlier.Trials+later.Trials
	for k := max(0, passed-earlier.Trials); k <= later.Passed; k++ {
		p += math.Exp(logChoose(later.Trials, k) + logChoose(earlier.Trials, passed-k) - logChoose(trials, passed))
	}
	return min(p, 1)
}

func logChoose(n, k int) float64 {
	logFactorial := func(n int) float64 {
		value, _ := math.Lgamma(float64(n + 1))
		return value
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}

// Holm says which p-values are significant, so that the chance of any false alarm among them is at most alpha.
func Holm(pValues []float64, alpha float64) []bool {
	order := make([]int, len(pValues))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(pValues[a], pValues[b]) })
	significant := make([]bool, len(pValues))
	for rank, i := range order {
		if pValues[i]*float64(len(order)-rank) > alpha+1e-12 { // a p-value of exactly alpha may be rounded up
			break
		}
		significant[i] = true
	}
	return significant
}

const (
	// rateUnits is the grid that differences of rates are put on. It is exact for 1 to 10, 12, 15, 20 or 30 trials.
	rateUnits = 2520
	// mostSteps bounds the work of the exact test. Past it there are so many differences that the normal curve fits.
	mostSteps = 20_000_000
)

// SignFlipFall is the one-sided p-value of the sign-flip test on paired differences of rates: the
// chance, were each as likely a rise as a fall, that their sum would be as low as it is.
func SignFlipFall(differences []float64) float64 {
	var sizes []int
	rises, total, unit := 0, 0, 0
	for _, difference := range differences {
		if size := int(math.Round(math.Abs(difference) * rateUnits)); size > 0 {
			sizes, total, unit = append(sizes, size), total+size, gcd(unit, size)
			if difference > 0 {
				rises += size
			}
		}
	}
	if len(sizes) == 0 {
		return 1
	}
	if len(sizes)*(rises/unit+1) > mostSteps {
		squares := 0.0
		for _, size := range sizes {
			squares += float64(size * size)
		}
		return math.Erfc(float64(total-2*rises-unit)/math.Sqrt(2*squares)) / 2
	}
	// chance[n] is that the rises so far add up to n units.
	chance := make([]float64, rises/unit+1)
	chance[0] = 1
	for _, size := range sizes {
		step := size / unit
		for n := len(chance) - 1; n >= 0; n-- {
			if chance[n] /= 2; n >= step {
				chance[n] += chance[n-step] / 2
			}
		}
	}
	p := 0.0
	for _, part := range chance {
		p += part
	}
	return min(p, 1)
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
