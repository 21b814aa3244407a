package clients

import (
	"os"
	"slices"
	"strings"
	"testing"

	"mcpe2e/engine/result"
)

func TestEveryRuleNamesKnownClientsAndItsSource(t *testing.T) {
	for _, rule := range known().Rules {
		stated := slices.Concat(rule.Works, rule.Degraded, rule.Breaks)
		for _, name := range slices.Concat(stated, rule.Unknown) {
			if !slices.ContainsFunc(All(), func(c Client) bool { return name == c.ID || name == c.Kind }) {
				t.Errorf("%v names %q, which is no client", rule.Findings, name)
			}
		}
		isReport := strings.HasPrefix(rule.Source, "https://")
		switch {
		case len(stated)+len(rule.Also) > 0 && rule.Source == "":
			t.Errorf("%v has no source", rule.Findings)
		case len(stated) > 0 && isReport && rule.Seen == "":
			t.Errorf("%v does not say when it was seen", rule.Findings)
		case !isReport && slices.ContainsFunc(All(), func(c Client) bool { return c.Kind == Provider && slices.Contains(stated, c.ID) }):
			t.Errorf("%v claims to have run a provider", rule.Findings)
		case !slices.Contains([]string{"", "legacy", "modern"}, rule.Era):
			t.Errorf("%v has the era %q", rule.Findings, rule.Era)
		}
	}
}

func TestTheManualListsEveryClient(t *testing.T) {
	manual, _ := os.ReadFile("../../../docs/check.md")
	for _, client := range All() {
		if !strings.Contains(string(manual), "`"+client.ID+"`") || !strings.Contains(string(manual), client.Version) {
			t.Errorf("docs/check.md lacks %s %s", client.ID, client.Version)
		}
	}
}

func TestVerdicts(t *testing.T) {
	both, legacy := []string{"modern", "legacy"}, []string{"legacy"}
	nullCursor := Finding{Rule: "null_optional/tools/nextCursor", Era: "legacy", Fails: true}
	for _, c := range []struct {
		name     string
		eras     []string
		findings []Finding
		partial  bool
		// want has a letter for each client: typescript, its second version, python, go; the three agents; the three providers.
		want string
	}{
		{"no finding", legacy, nil, false, "wwww www www"},
		{"a rule for a wider kind", legacy, []Finding{nullCursor}, false, "bbww wwb www"},
		{"a narrower rule wins", legacy, []Finding{{Rule: "null_optional/call/isError"}}, false, "bbbw bwb www"},
		{"a warning with no rule", legacy, []Finding{{Rule: "descriptions"}}, false, "wwww www www"},
		{"a failure with no rule", legacy, []Finding{{Rule: "revisions", Fails: true}}, false, "uuuu uuu www"},
		{"a fault in an era that a client does not use", both, []Finding{{Rule: "content_type", Era: "legacy", Fails: true}}, false, "bbww wbb www"},
		{"a rule for one era", both, []Finding{{Rule: "output_mismatch", Fails: true}}, false, "bbbw bwb www"},
		{"the same in the other", legacy, []Finding{{Rule: "output_mismatch", Fails: true}}, false, "bbbw wwb www"},
		{"only an era that some do not speak", []string{"modern"}, nil, false, "uuww wuu www"},
		{"a finding that concerns one client", legacy, []Finding{{Rule: "go_client", Fails: true}}, false, "wwwb www www"},
		{"a provider's rule", legacy, []Finding{{Rule: "argument_name"}}, false, "wwww duu buu"},
		{"unknown outranks degraded", legacy, []Finding{{Rule: "long_answer"}, {Rule: Unexplained + "/providers", Fails: true}}, false, "uuuu uuu uuu"},
		{"checks left out", legacy, []Finding{nullCursor}, true, "bbuu uub uuu"},
	} {
		var evidence Evidence
		for _, era := range c.eras {
			evidence.Checked(era)
		}
		for _, finding := range c.findings {
			evidence.Add(finding)
		}
		var got string
		for _, verdict := range evidence.Verdicts(c.partial) {
			if got += string(verdict.Verdict[:1]); (verdict.Verdict == result.Works) != (len(verdict.Findings) == 0) {
				t.Errorf("%s: %s is %s with the findings %v", c.name, verdict.Client, verdict.Verdict, verdict.Findings)
			}
		}
		if got != strings.ReplaceAll(c.want, " ", "") {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
