package ui

import (
	"maps"
	"slices"

	"mcpe2e/engine/result"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/ui/builder"
	"mcpe2e/engine/web/ui/wording"
)

// brokenTest is a built test that failed in a run, and the address at which the builder opens it.
type brokenTest struct{ File, Link string }

// inPlainWords returns a run's report as its page shows it, and its broken tests that the builder can open now.
func (v *visit) inPlainWords(run app.Run) (report *result.Run, editable []brokenTest, err error) {
	built, broken := map[string]bool{}, map[string]bool{}
	for _, test := range run.Report.Tests {
		if test.Broken() {
			broken[test.File] = true
		}
	}
	var ran, latest app.Snapshot
	if run.Job != nil && len(broken) > 0 {
		if ran, err = v.App.Suites.Snapshot(v.Context(), v.Actor, run.Job.Request.Suite, run.Job.Request.Version); err == nil {
			latest, err = v.latest(run.Job.Request.Suite)
		}
		if err != nil && !missing(err) {
			return nil, nil, err
		}
	}
	for _, file := range ran.Files {
		_, _, built[file.Path] = builder.Reopen(file)
	}
	for _, path := range slices.Sorted(maps.Keys(broken)) {
		file, _ := find(latest.Files, path)
		if address := builderLink(latest.Suite, file); address != "" {
			editable = append(editable, brokenTest{path, address})
		}
	}
	return wording.Run(run.Report, func(file string) bool { return built[file] }), editable, nil
}
