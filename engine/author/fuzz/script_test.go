package fuzz

import (
	"strings"
	"testing"
)

func TestAScriptTestsEveryToolOfAMergedFinding(t *testing.T) {
	findings := merged([]*Finding{
		{Kind: Crash, Tool: "get", Statements: "one()", cause: "division by zero"},
		{Kind: Crash, Tool: "list", Statements: "two()", cause: "division by zero"},
	})
	if len(findings) != 1 || len(findings[0].Also) != 1 {
		t.Fatalf("got %+v, want one finding that names both tools", findings)
	}
	script := Script(findings, "")
	for _, want := range []string{"def test_crash_get(", "one()", "def test_crash_list(", "two()"} {
		if !strings.Contains(script, want) {
			t.Errorf("the script lacks %q:\n%s", want, script)
		}
	}
}
