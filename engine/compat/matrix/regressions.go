package matrix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/compat"
	"mcpe2e/engine/compat/registry"
	"mcpe2e/engine/history/compare"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// Regression is a result that is worse or much slower than the baseline's, or that fails and has none.
type Regression struct {
	compat.Cell
	Tier       string `json:"tier"`
	Maintainer string `json:"maintainer,omitempty"`
	// Experimental is set for a regression that fails no run.
	Experimental bool `json:"experimental,omitempty"`
	// PreviousStatus is "" where the baseline lacks the server.
	PreviousStatus Status `json:"previous_status"`
	Status         Status `json:"status"`
	// SinceVersion is what the baseline ran: the gateway where that is at fault, and else the server.
	SinceVersion string `json:"since_version"`
	Reason       string `json:"reason"`
}

// String is a sentence for a notice.
func (r Regression) String() string {
	tier, since := r.Tier, cmp.Or(r.SinceVersion, "the baseline")
	if r.Experimental {
		tier += ", experimental"
	}
	text := fmt.Sprintf("%s (%s) is ", r.Cell, tier)
	switch {
	case r.Status == Compatible:
		text += "slower than in " + since
	case r.PreviousStatus == "":
		text += fmt.Sprintf("%s, and not in the baseline", r.Status)
	default:
		text += fmt.Sprintf("%s, and was %s in %s", r.Status, r.PreviousStatus, since)
	}
	if r.Maintainer != "" {
		text += "; its maintainer is " + r.Maintainer
	}
	return text + ": " + r.Reason
}

// counterpart gives the result to hold one to: the same cell, or else the best that differs only in
// the version of the server or of the gateway.
func (m *Matrix) counterpart(r *Result) (found *Result) {
	distance := func(other *Result) (d int) {
		if other.Version != r.Version {
			d++
		}
		if other.Gateway != r.Gateway {
			d += 2
		}
		return d
	}
	for _, other := range m.Results {
		alike := other.Server == r.Server && other.Transport == r.Transport && (other.Gateway == "") == (r.Gateway == "")
		if alike && (found == nil || cmp.Or(cmp.Compare(distance(other), distance(found)), cmp.Compare(other.Status.rank(), found.Status.rank())) < 0) {
			found = other
		}
	}
	return found
}

// HoldTo finds the regressions and slowdowns since a baseline, and counts the servers that were tried in both and can fail the run.
func (m *Matrix) HoldTo(baseline *result.Run, tolerance compare.Tolerance) (compared int) {
	earlier, shared, matcher := Draw(baseline, nil), map[string]bool{}, compare.NewMatcher(baseline, m.run)
	m.Metadata.Baseline = new(baseline.Ref())
	for _, r := range m.Results {
		regression := Regression{Cell: r.Cell, Tier: r.Tier, Maintainer: r.Maintainer, Experimental: r.Experimental, Status: r.Status, Reason: r.Reason()}
		before := earlier.counterpart(r)
		if before != nil {
			regression.PreviousStatus, regression.SinceVersion = before.Status, before.Version
			if r.Error != nil && r.Error.Side == SideGateway {
				regression.SinceVersion = before.Gateway
			}
		}
		// What was not tried excuses no failure.
		worse := r.Status == Partial || r.Status == Incompatible
		if before != nil && before.Status != Skipped && !r.lackedSecret() {
			if !r.Experimental {
				shared[r.Server] = true
			}
			worse = r.Status.rank() > before.Status.rank()
			if fault := r.newFault(before, matcher); fault != "" {
				worse, regression.Reason = true, "it fails in another way: "+view.Brief(fault, 240)
			}
		}
		if slowdown := r.slowdown(before, tolerance); slowdown != nil {
			if m.Slower = append(m.Slower, *slowdown); slowdown.Failed {
				worse, regression.Reason = true, slowdown.describe()
			}
		}
		if worse {
			m.Regressions = append(m.Regressions, regression)
		}
	}
	return len(shared)
}

// newFault compares two results of the same status, and says how the later failure differs, or returns "".
func (r *Result) newFault(before *Result, matcher *compare.Matcher) string {
	switch {
	case r.Status != before.Status || r.test == nil:
		return ""
	case r.Calls < before.Calls && r.UnsetSecrets == nil:
		return fmt.Sprintf("after %s, where it was %d: %s", view.Plural(r.Calls, "call"), before.Calls, r.Reason())
	default:
		return matcher.NewFault(before.test, r.test)
	}
}

// lackedSecret reports whether the result has no verdict only because the server would not work with a dummy secret.
func (r *Result) lackedSecret() bool {
	return r.Status == Skipped && r.Error == nil && r.UnsetSecrets != nil
}

// TriedDespite returns a function for compat.Options, which tells whether a server worked without its secrets in the baseline.
func TriedDespite(baseline *result.Run) func(compat.Cell, string) bool {
	earlier := Draw(baseline, nil)
	return func(cell compat.Cell, warning string) bool {
		before := earlier.counterpart(&Result{Cell: cell})
		return before != nil && before.Status != Skipped &&
			slices.ContainsFunc(before.Warnings, func(w result.Warning) bool { return strings.HasPrefix(w.Message, warning) })
	}
}

// Started reports whether the server answered the handshake.
func (r *Result) Started() bool { return r.Phases.Registration.Status == result.Passed }

// Judge holds a run to its baseline. The gate shuts where a core server regressed, or more than a share of them all.
func Judge(baseline, run *result.Run, from *registry.Registry, tolerance compare.Tolerance, allowed float64) (*result.Comparison, *result.Gate) {
	m := Draw(run, from)
	compared := m.HoldTo(baseline, tolerance)
	comparison := &result.Comparison{
		Old: baseline.Ref(), New: run.Ref(), Compared: compared, OldRate: result.TallyOf(baseline.Tests), NewRate: result.TallyOf(run.Tests),
		Regressions: []string{}, Tests: []result.TestChange{}, Latency: []result.LatencyChange{}, Tools: []result.ToolChange{},
	}
	regressed, core := map[string]bool{}, ""
	for _, regression := range m.Regressions {
		if regression.Experimental {
			comparison.Notes = append(comparison.Notes, regression.String())
			continue
		}
		comparison.Regressions, regressed[regression.Server] = append(comparison.Regressions, regression.String()), true
		if regression.Tier == registry.Core {
			core = cmp.Or(core, regression.Server)
		}
	}
	for _, slowdown := range m.Slower {
		if !slowdown.Failed {
			comparison.Notes = append(comparison.Notes, slowdown.String())
		}
	}

	gate := &result.Gate{Name: compare.GateName}
	share := float64(len(regressed)) / float64(max(compared, 1))
	figures := fmt.Sprintf("%d of %s regressed since %s", len(regressed), view.Plural(compared, "server"), cmp.Or(baseline.Label, baseline.ID))
	switch {
	case !slices.ContainsFunc(m.Results, func(r *Result) bool { return !r.Experimental }):
		gate.Passed, gate.Message = true, "every server is experimental"
	case compared == 0:
		gate.Message = "no server was tried in both runs, so nothing shows that this one is as good"
		comparison.Regressions = append(comparison.Regressions, gate.Message)
	case !slices.ContainsFunc(m.Results, func(r *Result) bool { return r.Started() && !r.Experimental }) && core == "" && share <= allowed:
		gate.Message = "no server started, which no baseline excuses"
		comparison.Regressions = append(comparison.Regressions, gate.Message)
	case core != "":
		gate.Message = fmt.Sprintf("%s, the core server %s among them", figures, core)
	case share > allowed:
		gate.Message = fmt.Sprintf("%s, more than the %s allowed", figures, view.Percent(allowed))
	default:
		gate.Passed, gate.Message = true, fmt.Sprintf("%s, within the %s allowed", figures, view.Percent(allowed))
	}
	return comparison, gate
}
