package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mcpe2e/engine/history/compare"
	"mcpe2e/engine/result"
	"mcpe2e/engine/result/resulttest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t testing.TB, folder string) *Store {
	s := must(Open(t.Context(), folder))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// numbered makes the run "run-N", which starts N days into the year.
func numbered(n int, tests string) *result.Run {
	run := resulttest.Run("run-"+strconv.Itoa(n), tests)
	run.StartedAt = run.StartedAt.AddDate(0, 0, n)
	return run
}

func save(t testing.TB, s *Store, runs ...*result.Run) {
	t.Helper()
	for _, run := range runs {
		if err := s.Save(t.Context(), run); err != nil {
			t.Fatal(err)
		}
	}
}

func check[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestARunComesBackAsItWasSaved(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "a b#c%20é")
	s, run := open(t, folder), numbered(1, "a=P b=PFE c=S")
	run.Servers = []result.Server{{Name: "shop", Tools: []result.Tool{{Name: "search", P95Ms: new(4.5)}}}}
	save(t, s, run)
	check(t, must(s.Load(t.Context(), run.ID)), run)
	must(os.Stat(filepath.Join(folder, FileName)))
	entry := must(s.List(t.Context(), Filter{Server: "shop"}))[0]
	check(t, []float64{*entry.PassRate, *entry.P95Ms}, []float64{0.5, 4.5})
	check(t, len(must(s.List(t.Context(), Filter{Server: "other"}))), 0)
	if _, err := s.Load(t.Context(), "other"); !errors.Is(err, ErrNoRun) {
		t.Errorf("got %v", err)
	}
}

func TestNamesThatWereMaskedDuringTheRunReplaceTheFirst(t *testing.T) {
	s, run, next := open(t, t.TempDir()), numbered(1, "a=P"), numbered(2, "a=P")
	run.Target = "staging?key=hunter2"
	defer must(s.Begin(t.Context(), run.Header))()
	run.Target, next.Target = "staging?key=***", "staging?key=***"
	save(t, s, run)
	check(t, must(s.List(t.Context(), Filter{}))[0].Target, run.Target)
	check(t, must(s.Previous(t.Context(), next)), run)
}

func TestNames(t *testing.T) {
	s := open(t, t.TempDir())
	runs := []*result.Run{numbered(1, "a=P"), numbered(12, "a=P"), numbered(13, "a=P"), numbered(20, "a=P")}
	runs[0].Label, runs[1].Label, runs[3].Label, runs[3].Status = "main", "main", "main", result.Interrupted
	save(t, s, runs...)
	for name, want := range map[string]string{
		"last": "run-13", "last~1": "run-12", "main": "run-12", "main~1": "run-1", "run-1": "run-1", "run-2": "run-20",
		"run-": "several runs", "run": "no complete saved run", "main~2": "no complete saved run", "": "no complete saved run",
	} {
		entry, err := s.Find(t.Context(), name, true)
		if entry.ID != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %q, %v; want %q", name, entry.ID, err, want)
		}
	}
	check(t, must(s.Find(t.Context(), Last, false)).ID, "run-20")
}

func TestATrendFollowsOneSuiteAndTargetAndOutlastsPruning(t *testing.T) {
	s, elsewhere := open(t, t.TempDir()), numbered(4, "a=P b=P")
	elsewhere.Target = "staging"
	save(t, s, numbered(1, "a=F b=F"), numbered(2, "a=F b=P"), numbered(3, "a=F b=F"), elsewhere)
	check(t, s.Prune(t.Context(), []string{"run-1"}), nil)
	trend := must(s.Trend(t.Context(), numbered(5, "a=F b=F c=E")))
	var got []string
	for _, point := range trend.Points {
		got = append(got, fmt.Sprint(point.ID, " ", *point.PassRate))
	}
	for _, failing := range trend.Failing {
		got = append(got, fmt.Sprint(failing.Since.ID, " ", failing.Runs))
	}
	check(t, got, []string{"run-2 0.5", "run-3 0", "run-5 0", "run-1 4", "run-3 2", "run-5 1"})
	check(t, must(s.Trend(t.Context(), elsewhere)), nil)
}

func TestFlakyRanksFlipsAndRetriesButNotABreak(t *testing.T) {
	s := open(t, t.TempDir())
	records := map[string]string{"flips": "PFPFP", "retried": "PPRPP", "mended": "PPFFP", "errors": "PEPEP", "broken": "FFFFF"}
	for n := range 5 {
		run, elsewhere := numbered(2*n, ""), numbered(2*n+1, "broken=P")
		for name, letters := range records {
			run.Tests = append(run.Tests, resulttest.Test(name, letters[n:n+1]))
		}
		run.Judge()
		elsewhere.Target = "staging"
		save(t, s, run, elsewhere)
	}
	var got []string
	for _, test := range must(s.Flaky(t.Context(), Filter{})) {
		got = append(got, fmt.Sprint(test.ID, " ", test.Rate))
	}
	check(t, got, []string{"a_test.star::flips 0.8", "a_test.star::retried 0.2"})
}

func TestPruningSparesBaselinesAndWhatRuns(t *testing.T) {
	s := open(t, t.TempDir())
	for n := 1; n <= 5; n++ {
		run := numbered(n, "a=P")
		if n <= 2 {
			run.Label = "main"
		}
		save(t, s, run)
	}
	release := must(s.Begin(t.Context(), numbered(0, "").Header))
	check(t, must(s.Expired(t.Context(), Retention{Newest: 1})), []string{"run-1", "run-3", "run-4"})
	check(t, must(s.Expired(t.Context(), Retention{Newest: 1, Since: numbered(4, "").StartedAt})), []string{"run-1", "run-3"})
	release()
	expired := must(s.Expired(t.Context(), Retention{}))
	check(t, expired, []string{"run-0", "run-1", "run-3", "run-4", "run-5"})
	check(t, s.Prune(t.Context(), expired), nil)
	check(t, must(Collect(t.Context(), s.DB, scanColumn[int], `SELECT count(*) FROM documents`)), []int{1})
}

func TestAStoreOfALaterVersionIsRefused(t *testing.T) {
	folder := t.TempDir()
	must(open(t, folder).DB.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`))
	if _, err := Open(t.Context(), folder); err == nil || !strings.Contains(err.Error(), "a later mcpe2e") {
		t.Errorf("got %v", err)
	}
}

// The files of testdata/released/format1 stand for those that users have. Never write them again.
func TestAStoreAndAReportOfFormat1StillOpen(t *testing.T) {
	const kept = "../../../testdata/released/format1"
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS(kept)), nil)
	s := open(t, folder)
	report := must(result.ReadReport(filepath.Join(kept, "report.json")))
	check(t, report.Summary, result.Summary{Total: 5, Passed: 3, Failed: 1, Skipped: 1})

	saved := must(s.Load(t.Context(), must(s.Find(t.Context(), Last, true)).ID))
	check(t, saved.Header, report.Header)
	check(t, saved.Tests, report.Tests)
	baseline := must(s.Load(t.Context(), must(s.Find(t.Context(), "main", true)).ID))
	check(t, compare.Runs(baseline, report, compare.DefaultTolerance).Tests, report.Comparison.Tests)

	report.ID, report.StartedAt = "next", report.StartedAt.Add(time.Hour)
	save(t, s, report)
	trend := must(s.Trend(t.Context(), report))
	check(t, []int{len(trend.Points), trend.Failing[0].Runs}, []int{3, 2})
}

// Each operation opens the store, as a command does.
func BenchmarkWith10000Runs(b *testing.B) {
	var tests strings.Builder
	for i := range 50 {
		fmt.Fprintf(&tests, "test%d=%s ", i, []string{"P", "PPPPF"}[i%2])
	}
	folder, ctx := b.TempDir(), b.Context()
	filled, run := open(b, folder), numbered(0, tests.String())
	run.Servers, run.Label = []result.Server{{Name: "shop", Transport: "stdio"}}, "first"
	save(b, filled, run)
	// Copies are quicker to make than saves, and no different to read.
	must(filled.DB.Exec(`
		WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 9999)
		INSERT INTO runs (id, started_at, label, suite, target, series, git_commit, dirty, seed, status, total, pass_rate, servers)
		SELECT 'run-' || n, started_at + n, '', suite, target, series, git_commit, dirty, seed, status, total, pass_rate, servers FROM runs, copies;
		INSERT INTO documents SELECT seq, head, failing, verdicts, tests FROM runs, documents WHERE seq != run`))
	run.StartedAt = run.StartedAt.Add(time.Hour)
	for name, operation := range map[string]func(*Store){
		"list":     func(s *Store) { must(s.List(ctx, Filter{Limit: 20})) },
		"list all": func(s *Store) { must(s.List(ctx, Filter{})) },
		"compare": func(s *Store) {
			load := func(name string) *result.Run { return must(s.Load(ctx, must(s.Find(ctx, name, true)).ID)) }
			compare.Runs(load("first"), load(Last), compare.DefaultTolerance)
		},
		"trend": func(s *Store) { must(s.Trend(ctx, run)) },
		"flaky": func(s *Store) { must(s.Flaky(ctx, Filter{Limit: 50})) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s := must(Open(ctx, folder))
				operation(s)
				_ = s.Close()
			}
		})
	}
}
