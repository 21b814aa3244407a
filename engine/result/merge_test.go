package result_test

import (
	"strings"
	"testing"
	"time"

	"mcpe2e/engine/result"
	"mcpe2e/engine/result/resulttest"
)

func shardsOf(tests ...string) (shards []*result.Run) {
	for i, spelling := range tests {
		shard := resulttest.Run(string(rune('a'+i)), spelling)
		shard.Selection.Shard = result.Shard{Index: i + 1, Count: len(tests)}
		shards = append(shards, shard)
	}
	return shards
}

func TestTheVerdictOfMergedShards(t *testing.T) {
	open := &result.Gate{Name: "baseline", Passed: true}
	for name, c := range map[string]struct {
		tests  []string
		change func([]*result.Run)
		want   result.Status
	}{
		"one is empty":                 {[]string{"a=P", ""}, nil, result.Passed},
		"all are empty":                {[]string{"", ""}, nil, result.Errored},
		"one fails":                    {[]string{"a=P", "b=F"}, nil, result.Failed},
		"a top level fails in one":     {[]string{"top=P", "top=F", "top=E"}, nil, result.Failed},
		"its gate excuses a failure":   {[]string{"a=F", "b=P"}, func(s []*result.Run) { s[0].Regate(open) }, result.Passed},
		"another shard's gate doesn't": {[]string{"a=F", "b=P"}, func(s []*result.Run) { s[1].Regate(open) }, result.Failed},
		"a later one does not compile": {[]string{"a=P", ""}, func(s []*result.Run) { s[1].Errors = []*result.Failure{{Message: "no lib.star"}} }, result.Errored},
		"one was interrupted":          {[]string{"a=P", "b=P"}, func(s []*result.Run) { s[1].Status = result.Interrupted }, result.Interrupted},
	} {
		shards := shardsOf(c.tests...)
		if c.change != nil {
			c.change(shards)
		}
		if merged, err := result.Merge(shards); err != nil || merged.Status != c.want {
			t.Errorf("%s: got %+v, %v; want %s", name, merged, err, c.want)
		}
	}
}

func TestShardsOfDifferentRunsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*result.Run){
		"not a shard":      func(r *result.Run) { r.Selection.Shard = result.Shard{} },
		"given twice":      func(r *result.Run) { r.Selection.Shard.Index = 1 },
		"number of shards": func(r *result.Run) { r.Selection.Shard.Count = 3 },
		"filters":          func(r *result.Run) { r.Selection.Run = "b" },
		"scripts":          func(r *result.Run) { r.ScriptHashes = map[string]string{resulttest.File: "other"} },
		"commit":           func(r *result.Run) { r.Commit = "other" },
	} {
		shards := shardsOf("a=P", "b=P")
		change(shards[1])
		if _, err := result.Merge(shards); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAMergedRunHasTheSeedOfItsFailure(t *testing.T) {
	shards := shardsOf("a=P", "b=F")
	shards[0].Seed, shards[1].Seed = 1, 2
	if merged, err := result.Merge(shards); err != nil || merged.Seed != 2 {
		t.Errorf("got %+v, %v", merged, err)
	}
}

func TestAMergedRunLastsWhileAnyShardRuns(t *testing.T) {
	shards, start := shardsOf("a=P", "b=P", "c=P", "d=P"), time.Now()
	// The first waited in a queue, the third overlaps the second, and the fourth lies within the third.
	for i, seconds := range [][2]int{{600, 605}, {0, 10}, {4, 20}, {12, 13}} {
		shards[i].StartedAt, shards[i].DurationMs = start.Add(time.Duration(seconds[0])*time.Second), float64(seconds[1]-seconds[0])*1000
	}
	if merged, err := result.Merge(shards); err != nil || merged.DurationMs != 25000 || !merged.StartedAt.Equal(start) {
		t.Errorf("got %+v, %v", merged, err)
	}
}

func TestMergedToolsAddUp(t *testing.T) {
	shards := shardsOf("a=P", "b=P")
	shards[0].Servers = []result.Server{{Name: "shop", Tools: []result.Tool{{Name: "search", Calls: 3, P50Ms: new(10.0)}}}}
	shards[1].Servers = []result.Server{{Name: "shop", Tools: []result.Tool{{Name: "buy"}, {Name: "search", Calls: 2, Errors: 1, P50Ms: new(50.0)}}}}
	merged, err := result.Merge(shards)
	if err != nil {
		t.Fatal(err)
	}
	if tools := merged.Servers[0].Tools; len(tools) != 2 || tools[1].Calls != 5 || tools[1].Errors != 1 || *tools[1].P50Ms != 20 {
		t.Errorf("got %+v", tools)
	}
}
