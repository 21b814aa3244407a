package view

import "mcpe2e/engine/result"

// recovered returns a warning for each test in quarantine that passed at once, on every case,
// server, model and trial. These are not warnings of the run, so --strict does not fail on them:
// a test in quarantine never decides a verdict, and an unsteady one often passes.
func recovered(run *result.Run) (warnings []result.Warning) {
	var names []string
	reasons, troubled := map[string]string{}, map[string]bool{}
	for _, test := range run.Tests {
		if test.Quarantine == "" || test.Variant != "" || test.Status == result.Skipped {
			continue
		}
		name := test.File + "::" + test.Name
		if reasons[name] == "" {
			names, reasons[name] = append(names, name), test.Quarantine
		}
		if test.Broken() || test.Flaky || test.Trials != nil && test.Trials.Passed < test.Trials.Expected {
			troubled[name] = true
		}
	}
	for _, name := range names {
		if !troubled[name] {
			warnings = append(warnings, result.Warnf(result.WarnScript,
				"%s passed, but is still in quarantine (%s); if it is fixed, take it out of quarantine so that it can fail the run again", name, Brief(reasons[name], 300)))
		}
	}
	return warnings
}
