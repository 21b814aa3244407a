package clients

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"mcpe2e/engine/result"
)

// Unexplained is the rule of a check that ended in a way that it did not foresee, such as a timeout.
const Unexplained = "unexplained"

// mostFindings bounds those that a verdict lists.
const mostFindings = 10

// Finding is something that a check found.
type Finding struct {
	// Rule is the kind of finding. Slashes separate ever narrower kinds: "null_optional/tools/nextCursor".
	Rule, Message string
	// Check names the test. Era is "legacy" or "modern", or empty where the finding holds for both.
	Check, Era string
	// Fails is set for a failure. One that no rule covers puts every client in doubt, which a warning does not.
	Fails bool
}

// Evidence collects the findings of one server's checks. The zero value is ready, and safe for concurrent use.
type Evidence struct {
	mu       sync.Mutex
	findings []Finding
	// eras has an entry for each that a check ran in, and "" for a check of both.
	eras map[string]bool
}

// Checked notes that a check has begun.
func (e *Evidence) Checked(era string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.eras == nil {
		e.eras = map[string]bool{}
	}
	e.eras[era] = true
}

// Add notes a finding.
func (e *Evidence) Add(finding Finding) {
	e.mu.Lock()
	defer e.mu.Unlock()
	finding.Message = result.Shorten(finding.Message, result.LongestFinding)
	// Only the first finding of a kind is shown, so a script that repeats a check need not keep the others.
	if !slices.ContainsFunc(e.findings, func(f Finding) bool {
		return f.Rule == finding.Rule && f.Check == finding.Check && f.Fails == finding.Fails
	}) {
		e.findings = append(e.findings, finding)
	}
}

// Verdicts returns one for each client, or nil if no check ran. partial says that some checks were left out.
func (e *Evidence) Verdicts(partial bool) (verdicts []result.ClientVerdict) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.eras) == 0 {
		return nil
	}
	// Checks end in any order. Within one, the findings keep theirs.
	slices.SortStableFunc(e.findings, func(a, b Finding) int { return cmp.Compare(a.Check, b.Check) })
	for _, client := range All() {
		findings := e.effectsOn(client, partial)
		verdict := result.ClientVerdict{Client: client.ID, Name: client.Name, Version: client.Version, Verdict: result.Works, Findings: findings[:min(len(findings), mostFindings)]}
		if len(findings) > 0 {
			verdict.Verdict = findings[0].Effect
		}
		verdicts = append(verdicts, verdict)
	}
	return verdicts
}

// severity puts Unknown above Degraded, since what is unknown may break the client.
var severity = []result.Support{result.Breaks, result.Unknown, result.Degraded}

// effectsOn lists what troubles a client, worst first, with one finding for each rule.
func (e *Evidence) effectsOn(client Client, partial bool) []result.ClientFinding {
	found := []result.ClientFinding{}
	var spoken string
	if at := slices.IndexFunc(client.Eras, func(era string) bool { return e.eras[era] }); at >= 0 {
		spoken = client.Eras[at]
	}
	for _, finding := range e.findings {
		if finding.Era != "" && spoken != "" && finding.Era != spoken {
			continue
		}
		isRepeat := slices.ContainsFunc(found, func(other result.ClientFinding) bool { return other.Rule == finding.Rule })
		if effect := effectOf(finding, client, spoken); effect.Effect != result.Works && !isRepeat {
			found = append(found, effect)
		}
	}
	if partial {
		found = append(found, result.ClientFinding{Rule: "not_checked", Message: "some checks were not run", Effect: result.Unknown})
	} else if spoken == "" && len(client.Eras) > 0 {
		found = append(found, result.ClientFinding{Rule: "not_checked", Message: "the server was not checked in a revision that the client speaks", Effect: result.Unknown})
	}
	slices.SortStableFunc(found, func(a, b result.ClientFinding) int {
		return cmp.Compare(slices.Index(severity, a.Effect), slices.Index(severity, b.Effect))
	})
	return found
}

func effectOf(finding Finding, client Client, era string) result.ClientFinding {
	effect := result.ClientFinding{Rule: finding.Rule, Check: finding.Check, Message: finding.Message, Effect: result.Unknown}
	rules := rulesFor(finding.Rule)
	for _, rule := range rules {
		effect.Also = append(effect.Also, rule.Also...)
	}
	for _, rule := range rules {
		if rule.Era != "" && rule.Era != era {
			continue
		}
		if said := rule.effectOn(client); said == result.Unknown {
			return effect
		} else if said != "" {
			effect.Effect, effect.Source, effect.Seen = said, rule.Source, cmp.Or(rule.Seen, client.Version)
			return effect
		}
	}
	// A provider sees only the tools' definitions, so nothing concerns it unless a rule says so.
	if client.Kind == Provider || len(rules) == 0 && !finding.Fails || slices.ContainsFunc(rules, func(rule Rule) bool { return rule.Only }) {
		effect.Effect = result.Works
	}
	return effect
}

// addWarnings notes those of the tests' warnings that stand for a finding.
func (e *Evidence) addWarnings(tests []*result.Test) {
	for _, part := range slices.Sorted(maps.Keys(known().Warnings)) {
		for _, test := range tests {
			if at := slices.IndexFunc(test.Warnings, func(w result.Warning) bool { return strings.Contains(w.Message, part) }); at >= 0 {
				e.Add(Finding{Rule: known().Warnings[part], Message: test.Warnings[at].Message, Check: test.Name})
				break
			}
		}
	}
}

// Review returns the events that add the table to a run of checks. A client in required that breaks fails
// the run, and one whose verdict is unknown gets a warning.
func (e *Evidence) Review(run *result.Run, required []string, called bool) []result.Event {
	e.addWarnings(run.Tests)
	verdicts := e.Verdicts(run.Selection.Run != "")
	if verdicts == nil {
		return nil
	}
	events := []result.Event{{Type: result.ClientsJudged, Clients: &result.Clients{Called: called, Verdicts: verdicts}}}
	var broken []string
	for _, verdict := range verdicts {
		switch {
		case !slices.Contains(required, verdict.Client):
		case verdict.Verdict == result.Breaks:
			broken = append(broken, fmt.Sprintf("%s breaks: %s", verdict.Name, verdict.Findings[0].Message))
		case verdict.Verdict == result.Unknown:
			warning := result.Warnf(result.WarnConfig, "--client %s cannot vouch for this server, since the verdict is unknown: %s", verdict.Client, verdict.Findings[0].Message)
			events = append(events, result.Event{Type: result.Warned, Warning: &warning})
		}
	}
	// There is no gate while every client works, since an open gate would excuse the checks that failed.
	if len(broken) > 0 {
		events = append(events, result.Event{Type: result.GateJudged, Gate: &result.Gate{Name: "client", Message: strings.Join(broken, "; ")}})
	}
	return events
}
