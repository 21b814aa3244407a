package stats

import (
	"math"
	"testing"
)

func TestKnownValues(t *testing.T) {
	low, high := Wilson(8, 10)
	perfectLow, perfectHigh := Wilson(20, 20)
	for name, pair := range map[string][2]float64{
		"8 of 10, low": {low, 0.490}, "8 of 10, high": {high, 0.943},
		"20 of 20, low": {perfectLow, 0.839}, "20 of 20, high": {perfectHigh, 1},
		"pass^1": {PassK(4, 5, 1), 0.8}, "pass^2": {PassK(4, 5, 2), 0.6}, "pass^5": {PassK(4, 5, 5), 0},
		"median": {Percentile([]float64{9, 1, 5}, 50), 5}, "p95": {Percentile([]float64{9, 1, 5}, 95), 9},
	} {
		if math.Abs(pair[0]-pair[1]) > 0.0006 {
			t.Errorf("%s: got %v, want %v", name, pair[0], pair[1])
		}
	}
}
