package compare

import (
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// checkRan adds a regression for each failure that kept the run from testing anything. It may
// hide any number of faults, so having it in the baseline too is no excuse.
func (c *comparer) checkRan(run *result.Run) {
	if failure := Outage(run); failure != nil && len(c.Regressions) == 0 {
		c.regress("no test reached a server, which fails even with a baseline: " + view.Brief(failure.Message, longestDetail))
		return
	}
	blocked := map[string]bool{}
	for _, test := range run.Tests {
		blocked[test.ID] = test.BlockedTests
	}
	var sentences []string
	for i, change := range c.Tests {
		if change.Change == result.StillFailing && blocked[change.ID] {
			c.Tests[i].Regression = true
			sentences = append(sentences, fmt.Sprintf("%s fails, so its tests did not run, which fails even with a baseline: %s", setUpName(change.ID), change.Detail))
		}
	}
	c.regress(sentences...)
}

// outageKinds are those of a server that is down, or turns the run away.
var outageKinds = []result.Kind{result.KindServerExited, result.KindConnect, result.KindAuth, result.KindHTTP, result.KindRateLimited, result.KindTimeout}

// Outage returns a failure of a run that tried to connect and never did, or nil.
func Outage(run *result.Run) *result.Failure {
	at := slices.IndexFunc(run.Tests, func(test *result.Test) bool {
		return view.Gating(test) && test.Error != nil && slices.Contains(outageKinds, test.Error.Kind)
	})
	if at < 0 || len(run.Servers) > 0 {
		return nil
	}
	return run.Tests[at].Error
}

// setUpName names a fixture of the run by its id, and a top level by its file.
func setUpName(id string) string {
	if strings.Contains(id, "::") {
		return id
	}
	return "the top level of " + id
}
