package app

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"mcpe2e/engine/history/notify"
	"mcpe2e/engine/history/store"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
)

// story ends jobs of smoke on shop with made-up reports, as the executor ends real ones.
type story struct {
	*App
	t           *testing.T
	runs, edits int
	last        string
}

func newStory(t *testing.T, channels ...string) *story {
	s := &story{App: openForTest(t), t: t}
	for _, name := range channels {
		must(s.Channels.Save(t.Context(), Operator, Channel{Name: name, Kind: "webhook", URL: "http://unused.invalid"}))
	}
	must(s.Schedules.Save(t.Context(), Operator, Schedule{Name: "nightly", Cron: "@yearly", Run: RunRequest{Suite: "smoke", Target: "shop"}, Channels: channels}))
	return s
}

// act takes one step. Unless it is an editor's action it is a scheduled run of two passing tests, which each word changes.
func (s *story) act(step string) {
	ctx := s.t.Context()
	switch step {
	case "baseline":
		must(0, s.Runs.SetBaseline(ctx, Operator, s.last, true))
		return
	case "edit":
		latest := must(s.Suites.Snapshot(ctx, Operator, "smoke", 0))
		must(s.Suites.Save(ctx, Operator, SuiteInput{Name: "smoke", Base: latest.Number, Files: latest.Files}))
		s.edits++
		return
	case "set aside":
		must(0, s.Readiness.SetAside(ctx, Operator, s.standing().Run.ID))
		return
	}
	s.runs++
	report := runOf(newID(), "smoke", "shop", now().Add(time.Duration(s.runs)*time.Minute), result.Passed, 2)
	job := Job{ID: report.ID, State: Running, Schedule: "nightly", StartedAt: report.StartedAt, Request: RunRequest{Suite: "smoke", Target: "shop", Version: 1 + s.edits}}
	tool := func(name string) result.Tool {
		return result.Tool{Name: name, Definition: json.RawMessage(`{"name":"` + name + `"}`), Calls: 20, P50Ms: new(50.0)}
	}
	report.Files, report.Servers[0].Tools = []string{"a_test.star"}, []result.Tool{tool("echo"), tool("search")}
	fail := func(test *result.Test, status result.Status, kind result.Kind) {
		test.Status, test.Error = status, result.Failf(kind, "it went wrong")
	}
	words := strings.Fields(step)
	for _, word := range words {
		switch word {
		case "fails":
			fail(report.Tests[0], result.Failed, result.KindThreshold)
		case "twice":
			fail(report.Tests[1], result.Failed, result.KindThreshold)
		case "slow":
			report.Servers[0].Tools[0].P50Ms = new(650.0 + float64(s.runs))
		case "toolless":
			report.Servers[0].Tools = report.Servers[0].Tools[:1]
		case "shorter":
			report.Tests = report.Tests[:1]
		case "down":
			fail(report.Tests[0], result.Failed, result.KindConnect)
			report.Servers = nil
		case "uncompiled":
			report.Tests, report.Errors = nil, []*result.Failure{result.Failf(result.KindConfig, "got ':'")}
		case "unmatched":
			report.Tests, report.Selection.Run = nil, "nothing"
		case "new-only":
			report.Tests, report.Selection.Run, report.Tests[0].ID = report.Tests[:1], "new", "a_test.star::test_new"
		case "filtered":
			job.Request.Match, report.Selection.Run = "test", "test"
		case "vars":
			job.Request.Vars = map[string]string{"region": "eu"}
		case "lenient":
			job.Request.MinPassRate, report.Gates = new(0.5), []result.Gate{{Name: "min-pass-rate", Passed: true}}
		case "strict":
			job.Request.Strict = true
		case "workers":
			job.Request.Workers, job.Request.Also = 2, []string{"other"}
		case "manual":
			job.Schedule = ""
		}
	}
	if report.Judge(); slices.Contains(words, "stopped") {
		report.Status, job.StoppedBy = result.Interrupted, "someone"
	}
	must(0, putJob(ctx, s.db, job))
	must(0, s.executor.conclude(ctx, job, run.NewSaver(ctx, s.history), report))
	s.last = job.ID
}

func (s *story) standing() *Standing {
	return must(s.Readiness.Get(s.t.Context(), Operator, "shop")).Of("smoke")
}

func (s *story) notices() []Notice { return must(s.Notices.List(s.t.Context(), Operator, Page{})) }

func TestEachChangeOfStateMakesOneNotice(t *testing.T) {
	// Each line is a step, the answer after it, and the notice that it makes, if any.
	for name, lines := range map[string][]string{
		"a baseline and several failing runs": {
			"passes: ready", "baseline: ready", "fails: not_ready regression", "fails: not_ready", "fails: not_ready",
			"fails twice: not_ready regression", "fails: not_ready", "passes: ready recovery", "passes: ready",
		},
		"regressions in runs that pass": {
			"passes: ready", "baseline: ready", "slow: not_ready regression", "slow: not_ready", "passes: ready recovery",
			"toolless: not_ready regression", "toolless: not_ready", "passes: ready recovery",
			"shorter: not_ready regression", "manual vars: not_ready", "baseline: ready", "passes: ready recovery",
		},
		"no baseline": {
			"passes: ready", "toolless: not_ready regression", "toolless: not_ready", "manual toolless: not_ready", "passes: ready recovery",
			"slow: not_ready regression", "baseline: ready", "slow: ready recovery",
		},
		"a filtered schedule with no baseline": {"filtered: unknown", "filtered toolless: not_ready regression", "manual toolless: not_ready", "manual: ready"},
		"an outage":                            {"passes: ready", "down: not_ready regression", "down: not_ready", "fails: not_ready change", "fails: not_ready", "passes: ready recovery"},
		"a compile error": {
			"passes: ready", "uncompiled: unknown regression", "uncompiled: unknown", "stopped: unknown", "fails: not_ready change",
			"uncompiled: not_ready regression", "passes: ready recovery",
		},
		"other settings": {
			"fails: not_ready regression", "manual vars: not_ready", "passes: ready recovery",
			"manual vars fails: not_ready", "manual: not_ready", "set aside: ready", "passes: ready",
		},
		"a pass rate": {
			"lenient fails: unknown", "lenient twice: unknown", "fails: not_ready regression", "lenient fails: not_ready", "manual vars: not_ready",
			"lenient: ready recovery",
		},
		"new versions with no baseline": {
			"passes: ready", "toolless: not_ready regression", "edit: not_ready", "toolless: not_ready", "toolless: not_ready", "passes: ready recovery",
			"twice: not_ready regression", "edit: not_ready", "shorter: ready recovery",
		},
		"a regression and other options": {
			"passes: ready", "toolless: not_ready regression", "manual lenient toolless: not_ready", "manual workers toolless: not_ready",
			"manual strict toolless: not_ready", "manual strict: ready",
		},
		"stopped runs": {"manual: ready", "manual stopped: unknown", "manual fails stopped: not_ready", "manual stopped: not_ready", "manual: ready"},
		"filters":      {"passes: ready", "baseline: ready", "manual unmatched: ready", "manual new-only: ready", "unmatched: unknown regression"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t)
			for i, line := range lines {
				step, want, _ := strings.Cut(line, ": ")
				before := len(s.notices())
				s.act(step)
				got, notices := string(s.standing().Answer), s.notices()
				for _, notice := range notices[:len(notices)-before] {
					if got += " " + string(notice.Event); notice.URL != "/runs/"+s.last || (len(notice.Regressions) == 0) != (notice.Event == notify.Recovery) {
						t.Errorf("step %d: got the notice %+v", i, notice)
					}
				}
				if got != want {
					t.Fatalf("step %d, %s: got %s (%s), want %s", i, step, got, s.standing().Reason, want)
				}
			}
			// Pruning and a restart leave the state as it is.
			was, folder := s.standing(), s.options.Folder
			must(0, s.history.Prune(t.Context(), must(s.history.Expired(t.Context(), store.Retention{Spared: must(RunsInUse(t.Context(), folder))}))))
			s.App = must(Open(t.Context(), Options{Folder: folder}))
			defer s.Close()
			if got := s.standing(); got.Answer != was.Answer || got.Reason != was.Reason {
				t.Errorf("got %s (%s), want %s (%s)", got.Answer, got.Reason, was.Answer, was.Reason)
			}
		})
	}
}

func TestAFailureCannotBeSetAsideUntilTheSuiteHasRunAgain(t *testing.T) {
	s := newStory(t)
	s.act("manual vars fails")
	if err := s.Readiness.SetAside(t.Context(), Operator, s.last); err == nil || !strings.Contains(s.standing().Reason, "with region=eu") {
		t.Errorf("got %v, and %s", err, s.standing().Reason)
	}
}

func TestAFailureThatAnEarlierReleaseAnnouncedIsNotAnnouncedAgain(t *testing.T) {
	for next, want := range map[string]int{"fails": 1, "passes": 2} {
		s := newStory(t)
		s.act("fails")
		must(s.db.Exec(`DELETE FROM announced`))
		if s.act(next); len(s.notices()) != want {
			t.Errorf("%s: got %+v", next, s.notices())
		}
	}
}

func TestEditorsChooseTheSuitesThatCount(t *testing.T) {
	s, ctx := newStory(t), t.Context()
	must(s.Suites.Save(ctx, Operator, SuiteInput{Name: "unrun", Files: passing}))
	s.act("passes")
	must(0, s.history.Save(ctx, runOf(newID(), "wrong", "shop", now(), result.Failed, 1)))
	for _, step := range []struct {
		SuiteChoice
		want string
	}{
		{SuiteChoice{"smoke", true}, "not_ready"}, {SuiteChoice{"wrong", false}, "ready"}, {SuiteChoice{"unrun", true}, "unknown: unrun has not run on it"},
		{SuiteChoice{"unrun", false}, "ready"}, {SuiteChoice{"smoke", false}, "unknown: no suite counts"}, {SuiteChoice{"wrong", true}, "not_ready"},
	} {
		must(0, s.Readiness.Choose(ctx, Operator, "shop", step.SuiteChoice))
		if r := must(s.Readiness.Get(ctx, Operator, "shop")); !strings.HasPrefix(string(r.Answer)+": "+r.Reason, step.want) {
			t.Errorf("after %+v: got %s: %s, want %s", step.SuiteChoice, r.Answer, r.Reason, step.want)
		}
	}
	if err := s.Readiness.Choose(ctx, Operator, "shop", SuiteChoice{"misspelt", true}); err == nil {
		t.Error("a suite that does not exist was made to count")
	}
}

func TestEachChannelGetsItsNoticesInOrder(t *testing.T) {
	s, ctx := newStory(t, "hanging", "flaky", "working"), t.Context()
	var down atomic.Bool
	received, release := make(chan string, 20), make(chan struct{})
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var notice notify.Notice
		must(0, json.NewDecoder(r.Body).Decode(&notice))
		if r.URL.Path == "/hanging" {
			<-release
		}
		if r.URL.Path == "/flaky" && down.Load() {
			w.WriteHeader(http.StatusBadGateway)
		} else {
			received <- r.URL.Path[1:] + " " + string(notice.Event)
		}
	}))
	defer hook.Close()
	for _, name := range []string{"hanging", "flaky", "working"} {
		must(s.Channels.Save(ctx, Operator, Channel{Name: name, Kind: "webhook", URL: hook.URL + "/" + name}))
	}
	// A second schedule of the same suite doubles no notice.
	must(s.Schedules.Save(ctx, Operator, Schedule{Name: "hourly", Cron: "@yearly", Run: RunRequest{Suite: "smoke", Target: "shop"}, Channels: []string{"working"}}))
	var work sync.WaitGroup
	wantInTurn := func(channel string) {
		t.Helper()
		if got, want := <-received+", "+<-received, channel+" regression, "+channel+" recovery"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	deliver := func(after time.Duration) {
		must(0, s.Notices.deliverDue(ctx, &work, now().Add(after)))
		work.Wait()
	}
	down.Store(true)
	s.act("fails")
	s.act("passes")
	must(0, s.Notices.deliverDue(ctx, &work, now()))
	wantInTurn("working")
	close(release)
	wantInTurn("hanging")
	work.Wait()
	if got := s.notices(); fmt.Sprint(got[0].Pending, got[0].Undelivered, got[1].Pending) != "[flaky] [] [flaky]" || !strings.Contains(got[1].Undelivered[0], "502") {
		t.Errorf("got %+v", got)
	}
	down.Store(false)
	if deliver(-time.Hour); len(received) > 0 {
		t.Errorf("%s came before the retry was due", <-received)
	}
	deliver(time.Minute)
	wantInTurn("flaky")
	if got := s.notices()[1]; len(got.Pending)+len(got.Undelivered) > 0 {
		t.Errorf("got %+v", got)
	}

	down.Store(true)
	s.act("fails")
	deliver(deliveryTimeout + time.Minute)
	if got := s.notices()[0]; len(got.Pending) != 0 || len(got.Undelivered) != 1 {
		t.Errorf("after a day, got %+v", got)
	}
}
