package result

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"mcpe2e/engine/text/textfile"
)

// ReadReport reads a file that --json wrote. It refuses any other, and any other format.
func ReadReport(path string) (*Run, error) {
	raw, err := os.ReadFile(path)
	if err == nil {
		raw, err = textfile.Decode(raw)
	}
	if err != nil {
		return nil, Failf(KindData, "cannot read the report %s: %v", path, err)
	}
	var run Run
	err = json.Unmarshal(raw, &run)
	if run.Format > Format {
		return nil, Failf(KindData, "%s is a report of format %d, and this mcpe2e reads format %d", path, run.Format, Format).
			WithHint("use the mcpe2e that wrote it, or a later one")
	}
	if err == nil {
		err = run.check()
	}
	if err != nil {
		return nil, Failf(KindData, "%s is not a JSON report of mcpe2e: %v", path, err).WithHint("script run --json FILE writes one")
	}
	return &run, nil
}

// check refuses a document that no run could have made, since verdicts will be drawn from it.
func (r *Run) check() error {
	if r.Format != Format || r.ID == "" || !slices.Contains([]Status{Passed, Failed, Errored, Interrupted}, r.Status) {
		return errors.New(`it lacks a valid "format", "id" or "status"`)
	}
	if slices.Contains(r.Tests, nil) || slices.Contains(r.Errors, nil) {
		return errors.New("it lists a null")
	}
	var counted Summary
	for _, test := range r.Tests {
		if test.ID == "" || !slices.Contains([]Status{Passed, Failed, Errored, Skipped}, test.Status) {
			return fmt.Errorf(`the test %q lacks a valid "id" or "status"`, test.ID)
		}
		for _, outcome := range slices.Concat(test.Outcomes(), test.Attempts) {
			if slices.Contains(outcome.Loads, nil) || slices.Contains(outcome.Conversations, nil) {
				return fmt.Errorf("the test %q lists a null", test.ID)
			}
		}
		counted.Count(test.Status)
	}
	if counted.Flaky, counted.Quarantined = r.Summary.Flaky, r.Summary.Quarantined; counted != r.Summary {
		return errors.New("its summary does not match its tests")
	}
	return nil
}

// Ref names the run.
func (h *Header) Ref() RunRef {
	return RunRef{ID: h.ID, Label: h.Label, Commit: h.Commit, StartedAt: h.StartedAt}
}

// Broken says that the test failed, or ended in an error.
func (t *Test) Broken() bool { return t.Status == Failed || t.Status == Errored }

// TallyOf counts the passes of some tests, over all their trials.
func TallyOf(tests []*Test) (all Tally) {
	for _, test := range tests {
		all.add(test.Tally())
	}
	return all
}
