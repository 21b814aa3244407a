package result

import "slices"

// FilePlan lists the tests of one script that the filters selected, before they were split into shards.
type FilePlan struct {
	File string `json:"file"`
	// Tests are ids, in report order.
	Tests []string `json:"tests"`
}

const planHint = "every job must define the same tests; give cases a key = column that does not depend on the job, the time or the seed"

// checkPlans refuses shards that split different lists of tests, since some tests then ran in
// no shard. A report from a release that recorded no plan fits any other.
func checkPlans(shards []*Run) error {
	type planned struct {
		by    Shard
		tests []string
	}
	first := map[string]planned{}
	for _, run := range shards {
		for _, plan := range run.Plan {
			a, seen := first[plan.File]
			b := planned{run.Selection.Shard, plan.Tests}
			if !seen {
				first[plan.File] = b
				continue
			}
			for _, pair := range [][2]planned{{a, b}, {b, a}} {
				if id := firstMissing(pair[0].tests, pair[1].tests); id != "" {
					return Failf(KindData, "the shards planned different tests: shard %d/%d has %s, and shard %d/%d does not",
						pair[0].by.Index, pair[0].by.Count, id, pair[1].by.Index, pair[1].by.Count).WithHint(planHint)
				}
			}
		}
	}
	return nil
}

// checkPlanRan refuses a complete set of shards that lacks a planned test, unless a shard
// failed in a way that explains it: at the file's top level, or with --fail-fast.
func checkPlanRan(shards []*Run, merged *Run) error {
	var ran []string
	blocked := map[string]bool{}
	for _, test := range merged.Tests {
		ran = append(ran, test.ID)
		blocked[test.ID] = test.Broken()
	}
	var planned []string
	for _, run := range shards {
		for _, plan := range run.Plan {
			if !blocked[plan.File] {
				planned = append(planned, plan.Tests...)
			}
		}
	}
	if id := firstMissing(planned, ran); id != "" && (merged.Status == Passed || !slices.ContainsFunc(shards, (*Run).mayHaveStoppedEarly)) {
		return Failf(KindData, "the shards planned different tests: no shard ran %s", id).WithHint(planHint)
	}
	return nil
}

// mayHaveStoppedEarly reports whether a shard has a failure and did not plan all of its files.
func (r *Run) mayHaveStoppedEarly() bool {
	return r.Status != Passed && r.Summary.Failed+r.Summary.Errors+len(r.Errors) > 0 && len(r.Plan) < len(r.Files)
}

// firstMissing returns the first of ids that others lacks, or "".
func firstMissing(ids, others []string) string {
	has := make(map[string]bool, len(others))
	for _, id := range others {
		has[id] = true
	}
	for _, id := range ids {
		if !has[id] {
			return id
		}
	}
	return ""
}
