package matrix

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"mcpe2e/engine/result"
)

// JoinShards gives whole runs: those among the matrices, and one made of the rest, which must be every shard of one run.
func JoinShards(matrices []*Matrix) (whole []*Matrix, err error) {
	var shards []*Matrix
	for _, m := range matrices {
		if m.Metadata.Shard.Count == 0 {
			whole = append(whole, m)
		} else {
			shards = append(shards, m)
		}
	}
	if len(shards) == 0 {
		return whole, nil
	}
	slices.SortFunc(shards, func(a, b *Matrix) int { return cmp.Compare(a.Metadata.Shard.Index, b.Metadata.Shard.Index) })
	joined := &Matrix{Format: result.Format, Metadata: shards[0].Metadata, Results: []*Result{}, Regressions: []Regression{}, Slower: []Slowdown{}}
	all := &joined.Metadata
	all.Shard, all.OwnBudgetsMs, all.WithNetwork = result.Shard{}, map[string]float64{}, nil
	end := all.StartedAt
	for i, m := range shards {
		own := m.Metadata
		if own.Shard != (result.Shard{Index: i + 1, Count: len(shards)}) || own.Commit != all.Commit {
			return nil, fmt.Errorf("run %s is shard %d/%d: give all the shards of one run together, each once", own.RunID, own.Shard.Index, own.Shard.Count)
		}
		if own.StartedAt.Before(all.StartedAt) {
			all.StartedAt = own.StartedAt
		}
		if ended := own.StartedAt.Add(time.Duration(own.DurationMs * float64(time.Millisecond))); ended.After(end) {
			end = ended
		}
		if own.RunStatus != result.Passed && all.RunStatus != result.Failed {
			all.RunStatus = own.RunStatus
		}
		all.WithNetwork = append(all.WithNetwork, own.WithNetwork...)
		maps.Copy(all.OwnBudgetsMs, own.OwnBudgetsMs)
		joined.Results, joined.Regressions, joined.Slower = append(joined.Results, m.Results...), append(joined.Regressions, m.Regressions...), append(joined.Slower, m.Slower...)
	}
	all.DurationMs, joined.Summary = result.Ms(end.Sub(all.StartedAt)), summarise(joined.Servers())
	return append(whole, joined), nil
}
