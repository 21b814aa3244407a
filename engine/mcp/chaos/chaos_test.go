package chaos

import (
	"math"
	"slices"
	"testing"
	"time"
)

func throws(t *testing.T, plan Plan, between func(*Dice)) (faults []Fault) {
	dice, err := New(plan)
	if err != nil {
		t.Fatal(err)
	}
	for range 10_000 {
		between(dice)
		faults = append(faults, dice.Throw("tools/call", "search"))
	}
	return faults
}

func TestFaultsFollowThePlanAndItsSeedAlone(t *testing.T) {
	plan := Plan{Drop: 0.1, Cut: 0.2, Malformed: 0.3, MinLatency: time.Second, MaxLatency: 2 * time.Second, Seed: 7}
	faults, shares := throws(t, plan, func(*Dice) {}), map[Kind]float64{}
	for _, fault := range faults {
		if shares[fault.Kind] += 1 / float64(len(faults)); fault.Delay < plan.MinLatency || fault.Delay > plan.MaxLatency {
			t.Fatalf("a delay of %s", fault.Delay)
		}
	}
	for kind, want := range map[Kind]float64{Drop: 0.1, Cut: 0.2, Malformed: 0.3, "": 0.4} {
		if math.Abs(shares[kind]-want) > 0.02 {
			t.Errorf("%q strikes %.3f, want %v", kind, shares[kind], want)
		}
	}
	others := func(d *Dice) {
		if d.Throw("tools/call", "other"); d.Throw("initialize", "") != (Fault{}) {
			t.Fatal("a fault struck the handshake")
		}
	}
	if !slices.Equal(faults, throws(t, plan, others)) {
		t.Error("other requests changed the faults")
	}
	if plan.Seed++; slices.Equal(faults, throws(t, plan, others)) {
		t.Error("another seed gave the same faults")
	}
}

func TestImpossiblePlansAreRefused(t *testing.T) {
	for _, plan := range []Plan{{Drop: -0.1}, {Drop: 0.6, Cut: 0.6}, {Cut: math.NaN()}, {MinLatency: 2, MaxLatency: 1}, {Methods: []string{"tool/call"}}} {
		if _, err := New(plan); err == nil {
			t.Errorf("%+v was taken", plan)
		}
	}
}
