package compare

import (
	"strings"
	"testing"

	"mcpe2e/engine/result"
	"mcpe2e/engine/result/resulttest"
)

// trialsOf makes a run of one test. Each letter is a trial: P passes, T times out, and any other fails at a check of that name.
func trialsOf(letters string, live bool) *result.Run {
	var outcomes []result.Outcome
	for _, letter := range letters {
		outcome := result.Outcome{Status: result.Passed}
		if letter != 'P' {
			failure := result.Failf(result.KindAssertion, "wrong")
			if failure.Identity.Code = []string{string(letter)}; letter == 'T' {
				failure.Kind = result.KindTimeout
			}
			outcome = result.Outcome{Status: result.Failed, Error: failure.Identified(new(result.Masker), "run")}
		}
		if live {
			outcome.Conversations = []*result.Conversation{{Source: result.SourceLive}}
		}
		outcomes = append(outcomes, outcome)
	}
	run := resulttest.Run("run", "a=P")
	run.Tests[0].SetTrials(outcomes, len(outcomes), 1)
	return run
}

func TestTrialsThatFailInAnotherWay(t *testing.T) {
	for _, c := range []struct {
		before, after string
		live, want    bool
	}{
		{"aaa", "aaa", false, false}, {"aba", "bba", false, false}, {"aaa", "aab", false, true}, {"aaa", "TTT", false, true},
		{"aaa", "aab", true, false}, {"aaa", "bbb", true, true}, {"aaa", "aaT", true, true},
		{"PPPPa", "PPPPb", false, false}, {"PPPPa", "PPPPb", true, false},
		{"PPPPPaaaaa", "PPPPPbbbbb", true, true}, {"Paa", "bbb", true, true},
	} {
		if got := alarms(trialsOf(c.before, c.live), trialsOf(c.after, c.live)); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestAJudgeIsComparedByItsCriteria(t *testing.T) {
	judged := func(wording string, unmet ...string) *result.Run {
		run := resulttest.Run("run", "a=F")
		evaluation := result.Evaluation{Kind: result.Judged, Required: true, Criteria: []result.Criterion{{Text: "brief", Verdict: "met"}}}
		for _, text := range unmet {
			evaluation.Criteria = append(evaluation.Criteria, result.Criterion{Text: text, Verdict: "unmet", Reason: wording})
		}
		run.Tests[0].Error = result.Failf(result.KindJudge, "%s", wording).Identified(new(result.Masker), "run")
		run.Tests[0].Evaluations = []result.Evaluation{evaluation}
		return run
	}
	if alarms(judged("curt", "polite", "true"), judged("rude", "polite")) {
		t.Error("other words, or fewer unmet criteria, are a regression")
	}
	if !alarms(judged("curt", "polite"), judged("curt", "polite", "true")) {
		t.Error("a second unmet criterion passed")
	}
}

func TestSecretsThatDifferMakeNoNewFinding(t *testing.T) {
	leaking := func(secret string) *result.Run {
		run, masker := resulttest.Run("run", "a=F"), new(result.Masker)
		masker.Add(secret)
		run.Tests[0].Error = result.Failf(result.KindToolError, "%s refused %s", strings.Repeat("x ", 1000), secret).Identified(masker, "run")
		return run
	}
	if alarms(leaking("first-token"), leaking("other-token")) {
		t.Error("a digest depends on a secret")
	}
}

func TestASmallRiseOutsideALoadOnlyWarns(t *testing.T) {
	before, after := timed("old", 10, 11, 11), timed("new", 10, 42, 42)
	if comparison := Runs(before, after, DefaultTolerance); len(comparison.Regressions) > 0 || comparison.Latency[0].Level != result.LevelWarn {
		t.Errorf("by default: %+v", comparison)
	}
	if !alarms(before, timed("new", 10, 111, 111)) {
		t.Error("a rise of 100 ms passed")
	}
	for run, p50 := range map[*result.Run]float64{before: 11, after: 42} {
		run.Tests[0].Loads = []*result.Load{{Tools: map[string]*result.Stats{"search": {Count: 1000, Times: result.Times{P50Ms: &p50}}}}}
	}
	if !alarms(before, after) {
		t.Error("the same rise passed in a load")
	}
}

func TestAnOldReportMayShowWhatIsNowMasked(t *testing.T) {
	failing := func(message string) *result.Run {
		run := resulttest.Run("run", "a=F")
		run.Tests[0].Error = result.Failf(result.KindToolError, "%s", message)
		return run
	}
	if alarms(failing("key abc has expired"), failing("key *** has expired")) || !alarms(failing("key abc has expired"), failing("key *** is unknown")) {
		t.Error("a masked word should stand for one word of the old report, and for no more")
	}
}
