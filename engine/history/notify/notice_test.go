package notify

import (
	"testing"

	"mcpe2e/engine/history/compare"
	"mcpe2e/engine/result"
	"mcpe2e/engine/result/resulttest"
)

func eventOf(run, previous *result.Run) Event {
	if notice := Of(run, previous, compare.DefaultTolerance); notice != nil {
		return notice.Event
	}
	return ""
}

func TestANoticeComesOnlyOfAChange(t *testing.T) {
	for _, c := range []struct {
		previous, run string
		want          Event
	}{
		{"", "a=P", ""}, {"", "a=F", Regression},
		{"a=P", "a=P", ""}, {"a=P", "a=F", Regression}, {"a=F", "a=F", ""}, {"a=F", "a=P", Recovery},
		{"a=P", "a=E", Regression}, {"a=E", "a=E", ""}, {"a=E", "a=P", Recovery}, {"a=P", "", Regression},
		{"a=F b=P", "a=F b=F", Regression}, {"a=F b=F", "a=F b=P", ""}, {"a=P b=P", "a=P b=F?", ""},
		{"a=PPPPP", "a=PPPPF", ""}, {"a=PPPPF", "a=PPPPP", ""}, {"a=PPPPP", "a=PFFFF", Regression}, {"a=PFFFF", "a=PPPPP", Recovery},
	} {
		var previous *result.Run
		if c.previous != "" {
			previous = resulttest.Run("old", c.previous)
		}
		if got := eventOf(resulttest.Run("new", c.run), previous); got != c.want {
			t.Errorf("%q to %q: got %q, want %q", c.previous, c.run, got, c.want)
		}
	}
	interrupted := resulttest.Run("new", "a=F")
	interrupted.Status = result.Interrupted
	if got := eventOf(interrupted, nil); got != "" {
		t.Errorf("an interrupted run gave a %s", got)
	}
}

func TestANewerBaselineIsNoRecovery(t *testing.T) {
	heldTo := func(baseline *result.Run, id, tests string) *result.Run {
		run := resulttest.Run(id, tests)
		run.Comparison = compare.Runs(baseline, run, compare.DefaultTolerance)
		run.Regate(compare.Gate(run.Comparison, run))
		return run
	}
	first := resulttest.Run("first", "a=P known=F")
	second := heldTo(first, "second", "a=F known=F")
	if got := eventOf(heldTo(second, "third", "a=F known=F"), second); got != "" {
		t.Errorf("with the failure in the baseline: got %q", got)
	}
	if got := eventOf(heldTo(first, "third", "a=P known=F"), second); got != Recovery {
		t.Errorf("with the failure mended: got %q", got)
	}
}
