package result

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Merge joins the runs of one suite's shards. Its error says that they do not belong together.
// Where a shard is missing or was interrupted the whole is Interrupted, so that nothing takes it for complete.
func Merge(shards []*Run) (*Run, error) {
	shards = slices.SortedFunc(slices.Values(shards), func(a, b *Run) int { return cmp.Compare(a.Selection.Shard.Index, b.Selection.Shard.Index) })
	if err := checkShards(shards); err != nil {
		return nil, err
	}
	if err := checkPlans(shards); err != nil {
		return nil, err
	}
	merged := &Run{Format: Format, Header: shards[0].Header, Servers: []Server{}}
	merged.Selection.Shard = Shard{}
	ids := sha256.New()
	for _, shard := range shards {
		ids.Write([]byte(shard.ID))
		if len(merged.Errors) == 0 {
			merged.Errors = shard.Errors
		}
		if shard.StartedAt.Before(merged.StartedAt) {
			merged.StartedAt = shard.StartedAt
		}
		merged.Strict, merged.Dirty = merged.Strict || shard.Strict, merged.Dirty || shard.Dirty
		for _, warning := range shard.Warnings {
			if !slices.Contains(merged.Warnings, warning) {
				merged.Warnings = append(merged.Warnings, warning)
			}
		}
		for _, server := range shard.Servers {
			merged.addServer(server)
		}
		merged.Mutation = JoinMutations([]*Mutation{merged.Mutation, shard.Mutation})
		merged.setUnreached(slices.Concat(merged.Unreached, shard.Unreached))
	}
	// Each shard has a seed of its own unless one was given. The one to keep is that which repeats a failure.
	if at := slices.IndexFunc(shards, func(run *Run) bool { return run.Summary.Failed > 0 }); at >= 0 {
		merged.Seed = shards[at].Seed
	}
	merged.ID, merged.DurationMs = fmt.Sprintf("%x", ids.Sum(nil)[:6]), Ms(runningTime(shards))
	merged.Tests, merged.Gates = mergeTests(shards), mergeGates(shards)
	merged.Judge()
	if gap := gapIn(shards); gap != "" {
		merged.Status, merged.Reason = Interrupted, gap
	} else if err := checkPlanRan(shards, merged); err != nil {
		return nil, err
	}
	return merged, nil
}

// runningTime returns how long at least one of the shards ran. It leaves out the gaps between them,
// such as a job's wait in a queue.
func runningTime(shards []*Run) (total time.Duration) {
	var countedUntil time.Time
	for _, shard := range slices.SortedFunc(slices.Values(shards), func(a, b *Run) int { return a.StartedAt.Compare(b.StartedAt) }) {
		if shard.StartedAt.After(countedUntil) {
			countedUntil = shard.StartedAt
		}
		if end := shard.StartedAt.Add(time.Duration(shard.DurationMs * float64(time.Millisecond))); end.After(countedUntil) {
			total, countedUntil = total+end.Sub(countedUntil), end
		}
	}
	return total
}

// checkShards takes them in order.
func checkShards(shards []*Run) error {
	first := shards[0]
	for i, run := range shards {
		shard, filters := run.Selection.Shard, run.Selection
		filters.Shard = first.Selection.Shard
		var differs string
		switch {
		case shard.Index < 1 || shard.Index > shard.Count:
			return Failf(KindData, "run %s is not a shard", run.ID).WithHint("only runs made with --shard can be merged")
		case shard.Count != first.Selection.Shard.Count:
			differs = "number of shards"
		case i > 0 && shard == shards[i-1].Selection.Shard:
			return Failf(KindData, "shard %d/%d is given twice", shard.Index, shard.Count)
		case !reflect.DeepEqual(filters, first.Selection):
			differs = "filters"
		case !slices.Equal(run.Files, first.Files) || !maps.Equal(run.ScriptHashes, first.ScriptHashes):
			differs = "scripts"
		case run.Commit != first.Commit:
			differs = "commit"
		case run.Environment != first.Environment:
			differs = "environment"
		case run.Target != first.Target || run.Setup != first.Setup:
			differs = "servers or models (give each the same --target-name if only an address differs)"
		default:
			continue
		}
		return Failf(KindData, "runs %s and %s are not shards of one run: they differ in their %s", first.ID, run.ID, differs)
	}
	return nil
}

// gapIn says why the shards are not the whole run, or gives "".
func gapIn(shards []*Run) string {
	const mostNamed = 10
	count := shards[0].Selection.Shard.Count
	var gaps []string
	for index := 1; index <= count && len(gaps) < mostNamed; index++ {
		at := slices.IndexFunc(shards, func(run *Run) bool { return run.Selection.Shard.Index == index })
		if at < 0 {
			gaps = append(gaps, fmt.Sprintf("shard %d/%d is missing", index, count))
		} else if shards[at].Status == Interrupted {
			gaps = append(gaps, fmt.Sprintf("shard %d/%d was interrupted", index, count))
		}
	}
	return strings.Join(gaps, ", ")
}

// mergeTests keeps one result of a top level, which runs in every shard: a broken one if there is any.
func mergeTests(shards []*Run) []*Test {
	tests, places := []*Test{}, map[string]int{}
	for _, shard := range shards {
		for _, test := range shard.Tests {
			if at, seen := places[test.ID]; !seen {
				places[test.ID], tests = len(tests), append(tests, test)
			} else if test.Status == Failed || test.Broken() && !tests[at].Broken() {
				tests[at] = test
			}
		}
	}
	files := map[string]int{}
	for i, file := range shards[0].Files {
		files[file] = i
	}
	caseLine := func(test *Test) int { return cmp.Or(test.Case, &Case{}).Line }
	slices.SortFunc(tests, func(a, b *Test) int {
		return cmp.Or(cmp.Compare(files[a.File], files[b.File]), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name),
			cmp.Compare(caseLine(a), caseLine(b)), cmp.Compare(a.ID, b.ID))
	})
	return tests
}

// ungatedShard names the gate of a shard that had none of its own.
const ungatedShard = "shard"

// Regate judges a run that ended by a gate, in place of its own or its shards' gates of that name. nil changes nothing.
func (r *Run) Regate(gate *Gate) {
	if gate != nil {
		r.Gates = slices.DeleteFunc(slices.Clone(r.Gates), func(old Gate) bool { return old.Name == gate.Name || old.Name == ungatedShard && gate.excuses() })
		r.Gates = append(r.Gates, *gate)
		r.Judge()
	}
}

// mergeGates keeps every shard's gates. Gates excuse failures, so a shard that failed without any gets a shut one.
func mergeGates(shards []*Run) (gates []Gate) {
	excuses := func(run *Run) bool { return slices.ContainsFunc(run.Gates, Gate.excuses) }
	excusing := slices.ContainsFunc(shards, excuses)
	for _, run := range shards {
		own := run.Gates
		if excusing && !excuses(run) && run.Status == Failed {
			own = append(slices.Clip(own), Gate{Name: ungatedShard, Message: "it failed, and had no gate to allow that"})
		}
		for _, gate := range own {
			gate.Message = fmt.Sprintf("shard %d/%d: %s", run.Selection.Shard.Index, run.Selection.Shard.Count, gate.Message)
			gates = append(gates, gate)
		}
	}
	return gates
}

// Append adds the tests and calls of a later run, and judges the whole.
func (r *Run) Append(later *Run) {
	for _, test := range later.Tests {
		test.StartMs += r.DurationMs
	}
	r.Files, r.Tests, r.Warnings = append(r.Files, later.Files...), append(r.Tests, later.Tests...), append(r.Warnings, later.Warnings...)
	r.DurationMs += later.DurationMs
	for _, server := range later.Servers {
		r.addServer(server)
	}
	r.setUnreached(slices.Concat(r.Unreached, later.Unreached))
	if r.Judge(); later.Status == Interrupted {
		r.Status, r.Reason = later.Status, later.Reason
	}
}

// addServer sums the calls of a server's tools. Their percentiles can only be estimated: as the mean of the shards', by calls.
func (r *Run) addServer(server Server) {
	at := slices.IndexFunc(r.Servers, func(known Server) bool {
		return known.Name == server.Name && known.Product == server.Product && known.Version == server.Version &&
			known.Transport == server.Transport && known.Protocol == server.Protocol
	})
	if at < 0 {
		server.Tools = slices.Clone(server.Tools)
		r.Servers = append(r.Servers, server)
		return
	}
	known := &r.Servers[at]
	known.Prompts, known.Resources, known.Templates = known.Prompts.Join(server.Prompts), known.Resources.Join(server.Resources), known.Templates.Join(server.Templates)
	if known.Tools == nil && server.Tools != nil {
		known.Tools = []Tool{}
	}
	for _, tool := range server.Tools {
		i, found := slices.BinarySearchFunc(known.Tools, tool.Name, func(t Tool, name string) int { return cmp.Compare(t.Name, name) })
		if !found {
			known.Tools = slices.Insert(known.Tools, i, tool)
			continue
		}
		sum := &known.Tools[i]
		had, more := float64(sum.Calls-sum.Errors), float64(tool.Calls-tool.Errors)
		sum.P50Ms, sum.P95Ms = weighted(sum.P50Ms, had, tool.P50Ms, more), weighted(sum.P95Ms, had, tool.P95Ms, more)
		if sum.Definition == nil && tool.Listed() {
			sum.Definition, sum.Digest = tool.Definition, tool.Digest
		}
		sum.Calls, sum.Errors, sum.LoadCalls = sum.Calls+tool.Calls, sum.Errors+tool.Errors, sum.LoadCalls+tool.LoadCalls
		sum.Refusals, sum.Arguments, sum.EnumValues = sum.Refusals+tool.Refusals, sum.Arguments.Join(tool.Arguments), sum.EnumValues.Join(tool.EnumValues)
	}
}

func weighted(a *float64, weightA float64, b *float64, weightB float64) *float64 {
	if a == nil || b == nil || weightA+weightB <= 0 {
		return cmp.Or(a, b)
	}
	return new((*a*weightA + *b*weightB) / (weightA + weightB))
}
