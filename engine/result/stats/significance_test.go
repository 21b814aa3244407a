package stats

import (
	"math"
	"slices"
	"testing"
)

func TestFisherFall(t *testing.T) {
	for _, c := range []struct {
		earlier, later Sample
		want           float64
	}{
		{Sample{3, 3}, Sample{0, 3}, 1.0 / 20},
		{Sample{5, 5}, Sample{1, 5}, 6.0 / 252},
		{Sample{3, 4}, Sample{1, 4}, 17.0 / 70}, // Fisher's cups of tea
		{Sample{10, 10}, Sample{6, 10}, 8008.0 / 184756},
		{Sample{0, 5}, Sample{5, 5}, 1},
		{Sample{5, 5}, Sample{9, 9}, 1},
	} {
		if got := FisherFall(c.earlier, c.later); math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%v to %v: got %v, want %v", c.earlier, c.later, got, c.want)
		}
	}
}

func TestHolmStopsAtTheFirstThatFallsShort(t *testing.T) {
	if got, want := Holm([]float64{0.04, 0.01, 0.03, 0.005}, 0.05), []bool{false, true, false, true}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSignFlipFallCountsEveryChoiceOfSigns(t *testing.T) {
	differences := []float64{-0.4, 0.2, -0.6, 0, -1, 1.0 / 3, -0.25, -0.2}
	sumWith := func(flips int) (sum float64) {
		for i, difference := range differences {
			sum += difference * float64(1-2*(flips>>i&1))
		}
		return sum
	}
	want, choices := 0.0, 1<<len(differences)
	for flips := range choices {
		if sumWith(flips) <= sumWith(0)+1e-9 {
			want += 1 / float64(choices)
		}
	}
	if got := SignFlipFall(differences); math.Abs(got-want) > 1e-9 {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := SignFlipFall([]float64{0, 0}); got != 1 {
		t.Errorf("with no difference: got %v", got)
	}
}

func TestSignFlipFallOfVeryManyIsTheBinomialTail(t *testing.T) {
	const falls, rises = 5100, 4900
	want := 0.0
	for k := 0; k <= rises; k++ {
		want += math.Exp(logChoose(falls+rises, k) - (falls+rises)*math.Ln2)
	}
	got := SignFlipFall(slices.Concat(slices.Repeat([]float64{-0.2}, falls), slices.Repeat([]float64{0.2}, rises)))
	if math.Abs(got-want) > 1e-4 {
		t.Errorf("got %v, want %v", got, want)
	}
}
