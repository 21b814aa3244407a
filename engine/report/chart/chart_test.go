package chart

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func label(value float64) string { return fmt.Sprint(value) }

func TestLinesAreDrawnToScaleWithGaps(t *testing.T) {
	over := Timeline{Ms: []float64{1000, 2000, 3000, 4000}, Format: label}
	chart := over.Lines("", label, 0, Series{Values: []*float64{new(0.0), new(20.0), nil, new(35.0)}})
	if got, want := chart.Paths[0].Data, "M25 100h0L50 50M100 12.5h0"; got != want {
		t.Errorf("path %q, want %q", got, want)
	}
	if diff := cmp.Diff([]Tick{{100, "0"}, {75, "10"}, {50, "20"}, {25, "30"}, {0, "40"}}, chart.YTicks); diff != "" {
		t.Error(diff)
	}
}

func TestARareValueKeepsAVisibleBar(t *testing.T) {
	chart := Bars("", []Bar{{Value: 1e6}, {Value: 0}, {Value: 1}}, label, 1)
	for i, want := range []float64{100, 0, 1} {
		if bar := chart.Bars[i]; bar.Height != want || bar.Y != 100-want {
			t.Errorf("bar %d is %+v, want a height of %v", i, bar, want)
		}
	}
}
