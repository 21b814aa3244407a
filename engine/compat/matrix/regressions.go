package matrix

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"mcpe2e/engine/compat"
	"mcpe2e/engine/compat/registry"
	"mcpe2e/engine/history/compare"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// leastSlowdown is the least rise that is flagged, since a result is one measurement with a process's start in it.
const leastSlowdown = 500 * time.Millisecond

// Regression is a result that is worse than the baseline's, or that fails and has none.
type Regression struct {
	compat.Cell
	Tier       string `json:"tier"`
	Maintainer string `json:"maintainer,omitempty"`
	// PreviousStatus is "" where the baseline lacks the server.
	PreviousStatus Status `json:"previous_status"`
	Status         Status `json:"status"`
	// SinceVersion is what the baseline ran: the gateway where that is at fault, and else the server.
	SinceVersion string `json:"since_version"`
	Reason       string `json:"reason"`
}

// String is a sentence for a notice.
func (r Regression) String() string {
	text := fmt.Sprintf("%s (%s) is %s", r.Cell, r.Tier, r.Status)
	if r.PreviousStatus == "" {
		text += ", and not in the baseline"
	} else {
		text += fmt.Sprintf(", and was %s in %s", r.PreviousStatus, cmp.Or(r.SinceVersion, "the baseline"))
	}
	if r.Maintainer != "" {
		text += "; its maintainer is " + r.Maintainer
	}
	return text + ": " + r.Reason
}

// Slowdown is a compatible result that took longer than the baseline's.
type Slowdown struct {
	compat.Cell
	PreviousMs float64 `json:"previous_ms"`
	DurationMs float64 `json:"duration_ms"`
}

func (s Slowdown) String() string {
	return fmt.Sprintf("%s is slower: %s, against %s", s.Cell, view.Duration(s.DurationMs), view.Duration(s.PreviousMs))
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

// HoldTo finds the regressions and slowdowns since a baseline, and counts the servers that were tried in both.
func (m *Matrix) HoldTo(baseline *result.Run, tolerance compare.Tolerance) (compared int) {
	earlier, shared, matcher := Draw(baseline, nil), map[string]bool{}, compare.NewMatcher(baseline, m.run)
	m.Metadata.Baseline = new(baseline.Ref())
	for _, r := range m.Results {
		regression := Regression{Cell: r.Cell, Tier: r.Tier, Maintainer: r.Maintainer, Status: r.Status, Reason: r.Reason()}
		before := earlier.counterpart(r)
		if before != nil {
			regression.PreviousStatus, regression.SinceVersion = before.Status, before.Version
			if r.Error != nil && r.Error.Side == SideGateway {
				regression.SinceVersion = before.Gateway
			}
		}
		// What was not tried excuses no failure.
		worse := r.Status == Partial || r.Status == Incompatible
		if before != nil && before.Status != Skipped {
			shared[r.Server] = true
			worse = r.Status.rank() > before.Status.rank()
			if fault := r.newFault(before, matcher); fault != "" {
				worse, regression.Reason = true, "it fails in another way: "+view.Brief(fault, 240)
			}
		}
		if worse {
			m.Regressions = append(m.Regressions, regression)
		} else if r.Status == Compatible && before != nil && before.Status == Compatible {
			was, is := before.Phases.totalMs(), r.Phases.totalMs()
			if is-was >= result.Ms(max(leastSlowdown, tolerance.Floor)) && is-was > was*float64(tolerance.Warn) {
				m.Slower = append(m.Slower, Slowdown{r.Cell, was, is})
			}
		}
	}
	return len(shared)
}

// newFault compares two results of the same status, and says how the later failure differs, or returns "".
func (r *Result) newFault(before *Result, matcher *compare.Matcher) string {
	switch {
	case r.Status != before.Status || r.test == nil:
		return ""
	case r.Calls < before.Calls:
		return fmt.Sprintf("after %s, where it was %d: %s", view.Plural(r.Calls, "call"), before.Calls, r.Reason())
	default:
		return matcher.NewFault(before.test, r.test)
	}
}

// started reports whether the server answered the handshake.
func (r *Result) started() bool { return r.Phases.Registration.Status == result.Passed }

func (p Phases) totalMs() (total float64) {
	for _, phase := range p.InOrder() {
		total += phase.DurationMs
	}
	return total
}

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
		comparison.Regressions, regressed[regression.Server] = append(comparison.Regressions, regression.String()), true
		if regression.Tier == registry.Core {
			core = cmp.Or(core, regression.Server)
		}
	}
	for _, slowdown := range m.Slower {
		comparison.Notes = append(comparison.Notes, slowdown.String())
	}

	gate := &result.Gate{Name: compare.GateName}
	share := float64(len(regressed)) / float64(max(compared, 1))
	figures := fmt.Sprintf("%d of %s regressed since %s", len(regressed), view.Plural(compared, "server"), cmp.Or(baseline.Label, baseline.ID))
	switch {
	case compared == 0:
		gate.Message = "no server was tried in both runs, so nothing shows that this one is as good"
		comparison.Regressions = append(comparison.Regressions, gate.Message)
	case !slices.ContainsFunc(m.Results, (*Result).started) && core == "" && share <= allowed:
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
