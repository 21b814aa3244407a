package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"mcpe2e/engine/result"
)

// trendLength is how many runs a trend shows.
const trendLength = 30

// seriesOf is equal for runs of the same tests against the same thing. Stores keep it, so it must not change.
func seriesOf(h *result.Header) string {
	chosen, target := h.Selection, h.Target
	if h.Environment != "" && h.Environment != target {
		target += " in " + h.Environment
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %q %d/%d", h.Suite, target, h.Setup, chosen.Run,
		slices.Sorted(slices.Values(chosen.Tags)), slices.Sorted(slices.Values(chosen.SkipTags)), chosen.Shard.Index, chosen.Shard.Count))
	return fmt.Sprintf("%x", sum[:8])
}

func before(run *result.Run, limit int) Filter {
	return Filter{precedes: &run.Header, Complete: true, Limit: limit}
}

// Previous gives the last complete run of the same suite, target and filters before this one, or nil.
func (s *Store) Previous(ctx context.Context, run *result.Run) (*result.Run, error) {
	earlier, err := s.List(ctx, before(run, 1))
	if err != nil || len(earlier) == 0 {
		return nil, err
	}
	return s.Load(ctx, earlier[0].ID)
}

// Trend gives the history that leads up to a run, saved or not, or nil for the first of its kind.
func (s *Store) Trend(ctx context.Context, run *result.Run) (*result.Trend, error) {
	earlier, err := s.List(ctx, before(run, trendLength-1))
	if err != nil || len(earlier) == 0 {
		return nil, err
	}
	trend := new(result.Trend)
	for _, entry := range slices.Backward(earlier) {
		trend.Points = append(trend.Points, entry.TrendPoint)
	}
	trend.Points = append(trend.Points, pointOf(run))
	trend.Failing, err = s.failingSince(ctx, run)
	return trend, err
}

// failingSince carries forward what the previous run knew, so it reads one row however long the history, and outlasts pruning.
func (s *Store) failingSince(ctx context.Context, run *result.Run) (failing []result.FailingSince, err error) {
	if !slices.ContainsFunc(run.Tests, (*result.Test).Broken) {
		return nil, nil
	}
	clauses, args := before(run, 1).clauses()
	blobs, err := Collect(ctx, s.DB, scanColumn[[]byte], `SELECT failing FROM runs JOIN documents ON run = seq`+clauses, args...)
	if err != nil {
		return nil, err
	}
	earlier, err := unpack[result.FailingSince](slices.Concat(blobs...))
	if err != nil {
		return nil, err
	}
	known := make(map[string]result.FailingSince, len(earlier))
	for _, streak := range earlier {
		known[streak.ID] = streak
	}
	for _, test := range run.Tests {
		if !test.Broken() {
			continue
		}
		streak, ok := known[test.ID]
		if !ok {
			streak = result.FailingSince{ID: test.ID, Since: run.Ref()}
		}
		streak.Runs++
		failing = append(failing, streak)
	}
	return failing, nil
}

func pointOf(run *result.Run) result.TrendPoint {
	point := result.TrendPoint{RunRef: run.Ref(), Status: run.Status, P95Ms: slowestP95(run)}
	if all := result.TallyOf(run.Tests); all.Expected > 0 {
		point.PassRate = &all.PassRate
	}
	if scores := run.Scores; scores != nil {
		judged, exact := scores.Judged, scores.Deterministic
		if count := judged.Scored() + exact.Scored(); count > 0 {
			point.Score = new((judged.MeanScore*float64(judged.Scored()) + exact.MeanScore*float64(exact.Scored())) / float64(count))
		}
	}
	return point
}

// slowestP95 is that of the run's slowest load or, with no load, of its slowest tool. Percentiles cannot be averaged.
func slowestP95(run *result.Run) (slowest *float64) {
	consider := func(p95 *float64) {
		if p95 != nil && (slowest == nil || *p95 > *slowest) {
			slowest = p95
		}
	}
	for _, test := range run.Tests {
		for _, outcome := range test.Outcomes() {
			for _, load := range outcome.Loads {
				consider(load.P95Ms)
			}
		}
	}
	if slowest != nil {
		return slowest
	}
	for _, server := range run.Servers {
		for _, tool := range server.Tools {
			consider(tool.P95Ms)
		}
	}
	return slowest
}
