package load

import (
	"math"
	"testing"
	"time"
)

func TestServersThatExitWhileOneUserFinishesHideNoLeak(t *testing.T) {
	var totals usageTotals
	var now time.Duration
	second := func(calls, memory int64) {
		totals.add(&snapshot{span: span{now, now + time.Second}, traffic: traffic{calls: calls}}, usage{known: true, memory: memory}, span{to: time.Hour})
		now += time.Second
	}
	for i := range int64(10) {
		second(1000, 400e6+i*1e6)
	}
	// All but one of the servers exit, and the last user waits and makes one more call.
	second(200, 100e6)
	for range 5 {
		second(0, 100e6)
	}
	second(1, 100e6)
	if got := *totals.figures().MemoryPerCallBytes; math.Abs(got-1000) > 50 {
		t.Errorf("got %.0f bytes a call, want 1000", got)
	}
}
