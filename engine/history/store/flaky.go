package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"mcpe2e/engine/result"
)

// verdict is what the search for flaky tests needs of a test in a run.
type verdict struct {
	ID          string        `json:"id"`
	Status      result.Status `json:"status"`
	Retried     bool          `json:"retried,omitempty"`
	Quarantined bool          `json:"quarantined,omitempty"`
}

func verdictsOf(run *result.Run) []verdict {
	verdicts := make([]verdict, len(run.Tests))
	for i, test := range run.Tests {
		verdicts[i] = verdict{test.ID, test.Status, test.Flaky, test.Quarantine != ""}
	}
	return verdicts
}

// Flakiness is a test's record over some runs.
type Flakiness struct {
	ID string `json:"id"`
	// Runs counts those in which it passed or failed. Errors and skips say nothing of it.
	Runs   int `json:"runs"`
	Failed int `json:"failed"`
	// Retried counts its passes after a retry.
	Retried int `json:"retried"`
	// Flips counts the runs whose verdict differed from the one before, on the same suite and target.
	Flips int `json:"flips"`
	// Rate is the share of Runs with a retry or a flip.
	Rate float64 `json:"rate"`
	// Quarantined is as of its latest run.
	Quarantined bool `json:"quarantined"`

	unsteady int
}

// leastFlips spares a test that broke once and was mended.
const leastFlips = 3

// Flaky ranks the tests that passed after a retry, or whose verdict keeps changing, in the complete runs that a filter takes.
func (s *Store) Flaky(ctx context.Context, filter Filter) ([]Flakiness, error) {
	type row struct {
		series   string
		verdicts []byte
	}
	filter.Complete = true
	clauses, args := filter.clauses()
	runs, err := Collect(ctx, s.DB, func(rows *sql.Rows, r *row) error { return rows.Scan(&r.series, &r.verdicts) },
		`SELECT series, verdicts FROM runs JOIN documents ON run = seq`+clauses, args...)
	if err != nil {
		return nil, err
	}
	records, latest := map[string]*Flakiness{}, map[[2]string]result.Status{}
	for _, run := range slices.Backward(runs) {
		verdicts, err := unpack[verdict](run.verdicts)
		if err != nil {
			return nil, err
		}
		for _, v := range verdicts {
			if v.Status != result.Passed && v.Status != result.Failed {
				continue
			}
			if records[v.ID] == nil {
				records[v.ID] = &Flakiness{ID: v.ID}
			}
			key := [2]string{run.series, v.ID}
			records[v.ID].add(v, cmp.Or(latest[key], v.Status) != v.Status)
			latest[key] = v.Status
		}
	}
	ranked := []Flakiness{}
	for _, record := range records {
		if record.Retried > 0 || record.Flips >= leastFlips {
			ranked = append(ranked, *record)
		}
	}
	slices.SortFunc(ranked, func(a, b Flakiness) int {
		return cmp.Or(cmp.Compare(b.Rate, a.Rate), cmp.Compare(b.Runs, a.Runs), cmp.Compare(a.ID, b.ID))
	})
	return ranked, nil
}

func (f *Flakiness) add(v verdict, flipped bool) {
	f.Runs++
	if v.Status == result.Failed {
		f.Failed++
	}
	if v.Retried {
		f.Retried++
	}
	if flipped {
		f.Flips++
	}
	if v.Retried || flipped {
		f.unsteady++
	}
	f.Rate, f.Quarantined = float64(f.unsteady)/float64(f.Runs), v.Quarantined
}
