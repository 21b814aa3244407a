package app

import (
	"slices"
	"strings"
	"testing"
	"time"

	"mcpe2e/engine/web/app/fault"
)

func TestNextTimes(t *testing.T) {
	for _, c := range []struct{ cron, zone, after, want string }{
		{"30 6 * * MON-FRI", "Asia/Kolkata", "2026-01-02T12:00:00Z", "2026-01-05T01:00:00Z 2026-01-06T01:00:00Z"},
		{"0 9 * * *", "Europe/Berlin", "2026-03-28T00:00:00Z", "2026-03-28T08:00:00Z 2026-03-29T07:00:00Z"},
		// An hour that the clocks skip has no run, and one that they repeat has two.
		{"30 2 * * *", "Europe/Berlin", "2026-03-28T00:00:00Z", "2026-03-28T01:30:00Z 2026-03-30T00:30:00Z"},
		{"30 2 * * *", "Europe/Berlin", "2026-10-24T12:00:00Z", "2026-10-25T00:30:00Z 2026-10-25T01:30:00Z"},
	} {
		var got []string
		for _, next := range must(NextTimes(c.cron, c.zone, must(time.Parse(time.RFC3339, c.after)), 2)) {
			got = append(got, next.UTC().Format(time.RFC3339))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
	for _, bad := range [][2]string{{"", "UTC"}, {"* * *", "UTC"}, {"TZ=UTC", "UTC"}, {"@every 1s", "UTC"}, {"0 0 30 2 *", "UTC"}, {"@daily", "Mars"}, {"@daily", "Local"}} {
		if _, err := NextTimes(bad[0], bad[1], now(), 1); err == nil || fault.Of(err).Field == "" {
			t.Errorf("%q: got %v", bad, err)
		}
	}
}

func TestScheduleCatchesUpOnceAndNeverOverlaps(t *testing.T) {
	a, ctx := openForTest(t), t.Context()
	schedule := Schedule{Name: "hourly", Cron: "@hourly", Run: RunRequest{Suite: "smoke", Target: "shop"}}
	due := must(a.Schedules.Save(ctx, Operator, schedule)).NextAt
	schedule.Name, schedule.Paused = "paused", true
	must(a.Schedules.Save(ctx, Operator, schedule))
	var queued []int
	pass := func(action time.Duration) Schedule {
		if err := a.Schedules.fireDue(ctx, due.Add(action)); err != nil {
			t.Fatal(err)
		}
		queued = append(queued, len(must(a.Queue.List(ctx, Operator))))
		return must(a.Schedules.Get(ctx, Operator, "hourly"))
	}
	pass(-time.Second)
	if s := pass(10 * time.Hour); !s.NextAt.Equal(due.Add(11*time.Hour)) || s.Skipped != "" {
		t.Errorf("after ten missed times: %+v", s)
	}
	s := pass(11 * time.Hour)
	if !strings.Contains(s.Skipped, "still queued") || len(must(a.Audit.Search(ctx, Operator, AuditFilter{Action: "schedule.skip"}))) != 1 {
		t.Errorf("while its run waits: %+v", s)
	}
	must(a.Queue.Stop(ctx, Operator, s.LastRun))
	pass(11*time.Hour + time.Minute)
	pass(12 * time.Hour)
	if want := []int{0, 1, 1, 0, 1}; !slices.Equal(queued, want) {
		t.Errorf("the queue held %v, want %v", queued, want)
	}
}
