package load

import (
	"testing"

	"mcpe2e/engine/result"
)

func TestRulesAsPeopleTypeThem(t *testing.T) {
	for text, bound := range map[string]float64{
		"p95<400ms": 400, " P99.9 <= 1.5 s ": 1500, "mean < 250us": 0.25, "max < 1m30s": 90_000, "error_rate < .5 %": 0.5,
		"error_rate == 0": 0, "rps >= 100/s": 100, "dropped < 2%": 2, "errors < 3": 3, "max < 2m": 120_000, "max < 20m0s": 1_200_000,
	} {
		rule, err := ParseRule(" All ", text)
		failsWith(t, failureOf(err), "", "")
		equal(t, text, rule.bound, bound)
	}
	equal(t, "scope", rules("Tool: a:B |count > 0")[0].Scope, "tool:a:B")
}

func TestRulesInTheSpellingOfK6(t *testing.T) {
	for k6, own := range map[string]string{"p(95)<1s": "p95<1s", "p(99.9)<1s": "p99.9<1s", "avg<1s": "mean<1s", "med<1s": "p50<1s"} {
		got, want := rules(k6)[0], rules(own)[0]
		want.Text = k6
		equal(t, k6, got, want)
	}
}

func TestMistakesInRules(t *testing.T) {
	for _, c := range [][3]string{
		{"all", "p95 < 400", "with its unit"}, {"all", "p95 < -1s", "with its unit"}, {"all", "p95 < 1%", "with its unit"},
		{"all", "error_rate < 0.01", "want a percentage"}, {"all", "error_rate < 101%", "at most 100"},
		{"all", "errors < 1%", "for a percentage, use error_rate"}, {"all", "rps > 5ms", "plain number"}, {"all", "count > 5%", "plain number"},
		{"all", "count > nan", "plain number"}, {"all", "errorrate < 1%", `did you mean "error_rate"?`},
		{"all", "p(95 < 1s", `did you mean "p95"?`}, {"all", "p(95)<400", "with its unit"}, {"all", "p999 < 1s", "at most 100"}, {"all", "p95 =< 1s", "operators are"},
		{"all", "p0.95 < 1s", "at least 1"}, {"all", "p95 < 200m", `"200ms" for milliseconds`},
		{"all", "", "METRIC OP VALUE"}, {"all", "p95 < 1s and p99 < 2s", "one comparison"},
		{"checkout", "p95 < 1s", "tool:NAME"}, {"tool:", "p95 < 1s", "not a scope"}, {"tool:a", "dropped < 1", `under "all"`},
	} {
		_, err := ParseRule(c[0], c[1])
		failsWith(t, failureOf(err), result.KindScript, c[2])
	}
}

func FuzzParseRule(f *testing.F) {
	f.Add("all", "p99.9 < 400ms")
	f.Add("tool:a", "error_rate <= 1%")
	f.Add("group:main", "rps > 5/s")
	f.Fuzz(func(t *testing.T, scope, text string) {
		rule, err := ParseRule(scope, text)
		if err != nil {
			if failure := failureOf(err); failure.Kind != result.KindScript || failure.Hint == "" {
				t.Fatalf("got %+v, want kind script with a hint", failure)
			}
			return
		}
		if again, _ := ParseRule(rule.Scope, rule.Text); again != rule || !isAmount(rule.bound) {
			t.Fatalf("%+v was read again as %+v", rule, again)
		}
		if verdict, _ := newJudge(withGroup(Plan{})).check(rule); verdict.Passed {
			t.Fatalf("%v passed with no samples", rule)
		}
	})
}
