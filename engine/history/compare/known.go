package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

// The openings of messages that the runner writes.
const (
	strictMessage      = "--strict makes a warning fail the test: "
	cleanupMessage     = "clean-up failed: "
	testTimeoutMessage = "the test did not end within "
)

// Matcher decides whether the failures of a run are the ones that its baseline has.
// A failure is known only if it is provably the same one. Anything else is a regression.
type Matcher struct {
	baseline, run              *result.Run
	normalizeOld, normalizeNew func(string) string
}

// NewMatcher returns a Matcher for the tests of two runs.
func NewMatcher(baseline, run *result.Run) *Matcher {
	return &Matcher{baseline, run, result.Normalizer(baseline.ID, baseline.StartedAt), result.Normalizer(run.ID, run.StartedAt)}
}

// NewFault takes a test of the baseline and the same test of the run. If both failed, it says
// how the later failure differs from the earlier one. It returns "" if the failure is known.
func (m *Matcher) NewFault(before, after *result.Test) string {
	known, failed := failedOutcomes(slices.Concat(before.Outcomes(), before.Attempts)), failedOutcomes(after.Outcomes())
	if after.Status != result.Failed || len(known) == 0 {
		return ""
	}
	sameScript := m.run.ScriptHashes[after.File] != "" && m.run.ScriptHashes[after.File] == m.baseline.ScriptHashes[before.File]
	var faults []string
	for _, now := range failed {
		fault := ""
		for _, old := range known {
			f := failures{Matcher: m, old: old, now: now, ids: pairIDs(old, now)}
			if sameScript {
				f.uneditedFile = after.File
			}
			how := f.difference()
			if fault = cmp.Or(fault, how); how == "" {
				fault = ""
				break
			}
		}
		if fault != "" {
			faults = append(faults, fault)
		}
	}
	if len(faults) == 0 || (pair{before, after}).mayBeChance(len(faults)) {
		return ""
	}
	return faults[0]
}

// failedOutcomes returns one outcome for each failure, since a test with soft checks can have several.
func failedOutcomes(outcomes []result.Outcome) (failed []*result.Outcome) {
	for _, outcome := range outcomes {
		if outcome.Status == result.Failed && outcome.Error != nil {
			for _, failure := range append([]*result.Failure{outcome.Error}, outcome.MoreErrors...) {
				outcome.Error = failure
				failed = append(failed, new(outcome))
			}
		}
	}
	return failed
}

// failures is a failed execution of a test in each run.
type failures struct {
	*Matcher
	old, now *result.Outcome
	ids      idPairs
	// uneditedFile is the test's file if its text is the same in both runs, and otherwise "".
	uneditedFile string
}

// same reports whether two texts differ only in values that are new on every run.
func (f failures) same(old, now string) bool {
	if old == now {
		return true
	}
	old, now = f.normalizeOld(f.ids.replaceLong(old)), f.normalizeNew(now)
	return f.ids.match(old, now) || !f.identified() && sameOnceMasked(old, now)
}

// identified reports whether both reports are from releases that record a failure's Identity.
func (f failures) identified() bool {
	return f.old.Error.Identity.Findings != nil && f.now.Error.Identity.Findings != nil
}

// difference says how the later failure differs, or returns "".
func (f failures) difference() string {
	known, now := f.old.Error, f.now.Error
	if known.Kind != now.Kind {
		return fmt.Sprintf("kind %s, where it was %s: %s", now.Kind, known.Kind, now.Message)
	}
	if how := newLoadFault(f.old.Loads, f.now.Loads); how != "" {
		return how
	}
	both := func(opening string) bool {
		return strings.HasPrefix(known.Message, opening) && strings.HasPrefix(now.Message, opening)
	}
	switch {
	case endedByLoad(f.old) && endedByLoad(f.now): // Which of its many failures a load shows is a matter of chance.
	case hasFailedLoad(f.old) && hasFailedLoad(f.now) && f.samePlace(): // So are the figures that a script checks itself.
	case both(strictMessage):
		return f.newWarning(true)
	case both(testTimeoutMessage) && now.Identity.InLoop && (known.Identity.InLoop || !f.identified()): // So is where in a loop the time runs out.
	case !f.samePlace():
		return "at another point: " + now.Message
	default:
		if how := cmp.Or(f.newFinding(), f.newDetail(), f.newCall()); how != "" {
			return how
		}
	}
	return f.newWarning(false)
}

// samePlace compares call stacks by their source text, since lines move when a script is edited.
// Outside loops that also says how far the test got.
func (f failures) samePlace() bool {
	if !f.identified() {
		return f.samePlaceInOldReport()
	}
	old, now := f.old.Error, f.now.Error
	if !slices.EqualFunc(old.Identity.Code, now.Identity.Code, sameCode) {
		return false
	}
	if now.Identity.InLoop && !f.variesByChance() && old.Identity.Progress != now.Identity.Progress {
		return false
	}
	// A script of the standard library has no Code, but it names its steps.
	return now.Identity.Code != nil || f.same(old.Step, now.Step)
}

// sameCode ignores the layout that a formatter changes.
func sameCode(a, b string) bool { return withoutLayout(a) == withoutLayout(b) }

var trailingCommas = strings.NewReplacer(",)", ")", ",]", "]", ",}", "}", "'", `"`)

func withoutLayout(code string) string {
	return trailingCommas.Replace(strings.Join(strings.Fields(code), ""))
}

// variesByChance reports whether the test's course depends on a live model or on a seed that differs.
func (f failures) variesByChance() bool {
	return hasLiveModel(f.old) || hasLiveModel(f.now) || f.now.Error.Identity.Random && f.baseline.Seed != f.run.Seed
}

func hasLiveModel(outcome *result.Outcome) bool {
	return slices.ContainsFunc(outcome.Conversations, func(conversation *result.Conversation) bool {
		return conversation.Source == result.SourceLive || conversation.Source == result.SourceHarness
	})
}

// newFinding names a finding that the baseline lacks. Having fewer findings is no regression.
func (f failures) newFinding() string {
	old, now := f.old.Error, f.now.Error
	switch {
	case now.Kind == result.KindJudge:
		return f.newUnmetCriterion()
	case !f.identified():
		return f.newMessageInOldReport()
	}
	// Each known finding excuses one finding, so that a second one that reads alike is still new.
	unused := slices.Clone(old.Identity.Findings)
	use := func(excuses func(known result.Finding) bool) bool {
		at := slices.IndexFunc(unused, excuses)
		if at >= 0 {
			unused = slices.Delete(unused, at, at+1)
		}
		return at >= 0
	}
	changed := slices.DeleteFunc(slices.Clone(now.Identity.Findings), func(finding result.Finding) bool {
		return use(func(known result.Finding) bool { return known.Digest == finding.Digest })
	})
	for _, finding := range changed {
		switch {
		case use(func(known result.Finding) bool { return f.sameFinding(known, finding) }):
		case finding.Problem == "" && finding.Got == "":
			return "it has a new finding, beyond those that the report shows"
		case slices.ContainsFunc(unused, func(known result.Finding) bool { return f.same(known.String(), finding.String()) }):
			return "it differs in the part that the report leaves out: " + finding.String()
		default:
			return finding.String()
		}
	}
	return ""
}

// sameFinding compares findings whose digests differ. A text that was cut proves nothing.
func (f failures) sameFinding(old, now result.Finding) bool {
	if hasLiveModel(f.old) || hasLiveModel(f.now) {
		old.Got, now.Got = "", ""
	}
	cut := len(old.String()) > result.LongestFinding && result.IsShortened(old.String())
	return old.String() != "" && !cut && f.same(old.String(), now.String())
}

// newUnmetCriterion goes by a judge's criteria, since its wording differs every time.
func (f failures) newUnmetCriterion() string {
	known := unmetCriteria(f.old)
	for _, criterion := range unmetCriteria(f.now) {
		if !slices.ContainsFunc(known, func(old string) bool { return f.same(old, criterion) }) {
			return fmt.Sprintf("the judge finds %q unmet", criterion)
		}
	}
	return ""
}

// unmetCriteria reads the evaluation that ended the test.
func unmetCriteria(outcome *result.Outcome) (unmet []string) {
	for _, evaluation := range slices.Backward(outcome.Evaluations) {
		if evaluation.Kind != result.Judged || !evaluation.Required || evaluation.Passed {
			continue
		}
		for _, criterion := range evaluation.Criteria {
			if criterion.Verdict != "met" {
				unmet = append(unmet, criterion.Text)
			}
		}
		return unmet
	}
	return []string{outcome.Error.Message}
}

// newDetail compares what a server's error says beside its message.
func (f failures) newDetail() string {
	old, now := f.old.Error, f.now.Error
	if old.Code != now.Code {
		return fmt.Sprintf("code %d, where it was %d: %s", now.Code, old.Code, now.Message)
	}
	if was, is := lastErrorLine(old), lastErrorLine(now); now.Kind == result.KindServerExited && f.identified() && is != "" && !f.same(was, is) {
		return fmt.Sprintf("%s, after it wrote: %s", now.Message, is)
	}
	if now.Kind != result.KindRPCError && now.Kind != result.KindToolError || old.Call == nil || now.Call == nil {
		return ""
	}
	for _, path := range []string{"error.data", "result.structuredContent", "structuredContent"} {
		if was, is := gjson.Get(old.Call.Reply, path), gjson.Get(now.Call.Reply, path); !f.same(was.Raw, is.Raw) {
			return fmt.Sprintf("%s, with %s", now.Message, cmp.Or(is.Raw, "no data"))
		}
	}
	return ""
}

// errorLine matches the line with which a runtime says why it ends a process.
var errorLine = lazy.Regexp(`^(?:[\w.]*(?:Error|Exception)\b|Exception in thread|Unhandled exception|panic:|(?i:fatal)\b)`)

func lastErrorLine(failure *result.Failure) string {
	for _, line := range slices.Backward(failure.Stderr) {
		if errorLine().MatchString(line) {
			return line
		}
	}
	return ""
}

func (f failures) newCall() string {
	old, now := f.old.Error.Call, f.now.Error.Call
	// Old reports may name another of a test's calls, so there the counts must differ as well.
	if old == nil || now == nil || f.variesByChance() || !f.identified() && f.old.Calls == f.now.Calls {
		return ""
	}
	// Which request of a handshake meets a server's exit is a matter of timing.
	if old.Name == "" && now.Name == "" || f.same(old.Name, now.Name) && f.same(old.Arguments, now.Arguments) {
		return ""
	}
	return fmt.Sprintf("on another call, %s %s: %s", now.Name, result.Shorten(now.Arguments, 100), f.now.Error.Message)
}

// newWarning names a new warning that would have failed the test, had it not failed already.
// onlyWarnings is set if --strict is all that fails it.
func (f failures) newWarning(onlyWarnings bool) string {
	for _, warning := range f.now.Warnings {
		fails := onlyWarnings || f.run.Strict && warning.Kind != result.WarnLoad || strings.Contains(warning.Message, cleanupMessage)
		if fails && !slices.ContainsFunc(f.old.Warnings, func(known result.Warning) bool { return f.sameWarning(known, warning) }) {
			return "it also warns: " + warning.Message
		}
	}
	return ""
}

func (f failures) sameWarning(old, now result.Warning) bool {
	switch {
	case old.Kind != now.Kind:
		return false
	case old.Digests != "" && now.Digests != "":
		known := strings.Fields(old.Digests)
		return !slices.ContainsFunc(strings.Fields(now.Digests), func(digest string) bool { return !slices.Contains(known, digest) })
	case now.Kind == result.WarnLoad:
		return figure().ReplaceAllString(old.Message, "") == figure().ReplaceAllString(now.Message, "")
	default:
		return f.same(lineNumber().ReplaceAllString(old.Message, ".star"), lineNumber().ReplaceAllString(now.Message, ".star"))
	}
}
