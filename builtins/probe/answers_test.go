package probe_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// TestWhatIsAllowedPasses holds the checks to servers that look like faulty ones, and are not.
func TestWhatIsAllowedPasses(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ check, flaw, tool, answer string }{
		{check: "replies@legacy", flaw: "polls"},
		{check: "go_client", flaw: "polls"},
		{check: "tool_schemas", flaw: "speaks 2025-06-18", tool: tool("t", tuple)},
		{check: "providers", tool: tool("t", `,"properties":{"a.b-c":{"not":{"enum":[1]},"properties":{"$x":{}}}}`)},
		{check: "boundaries@add", answer: textAnswer(`{"total":3}`, `,"structuredContent":{"total":3,"more":[1]}`)},
		{check: "boundaries@add", answer: textAnswer("There are 3.", `,"structuredContent":{"total":3}`)},
		{check: "boundaries@add", answer: textAnswer(`"é"`, `,"structuredContent":{"result":"\u00e9"}`)},
		{check: "boundaries@add", answer: textAnswer("Done.", `,"structuredContent":{"ok":true}`)},
		{check: "boundaries@add", answer: textAnswer("", `,"structuredContent":{"text":""}`)},
		{check: "boundaries@add", answer: textAnswer("Traceback (most recent call last):", "")}, // A success may be a log.
	} {
		t.Run(c.check, func(t *testing.T) {
			t.Parallel()
			tests := runSuite(t, "http", &server{flaw: c.flaw, tool: c.tool, success: c.answer}, "::"+regexp.QuoteMeta(c.check)+"$", "").Tests
			if word, said := verdict(tests[0]); word != "passed" {
				t.Errorf("%+v %s: %s", c, word, said)
			}
		})
	}
}

func TestFaultsInAnswers(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ answer, verdict, mention string }{
		{textAnswer(strings.Repeat("word ", 21_000), ""), "warns", "26,000 tokens"},
		{`{"content":[],"structuredContent":{"ok":true}}`, "warns", "no text"},
		{textAnswer(`{"cart":{"total":4}}`, `,"structuredContent":{"cart":{"total":3}}`), "warns", "cart.total is 4 in the text, and 3 there"},
		{textAnswer("See the data.", `,"structuredContent":{"total":3}`), "warns", "none of its values"},
		{`{"content":[{"type":"text","text":"a","annotations":null}]}`, "fails", "content[0].annotations in the result of tools/call is null"},
	} {
		t.Run(c.mention, func(t *testing.T) {
			t.Parallel()
			test := runSuite(t, "http", &server{success: c.answer}, "::boundaries@add$", "").Tests[0]
			if word, said := verdict(test); word != c.verdict || !strings.Contains(said, c.mention) {
				t.Errorf("%s: %s", word, said)
			}
		})
	}
}

func textAnswer(text, more string) string {
	return fmt.Sprintf(`{"content":[{"type":"text","text":%q}]%s}`, text, more)
}
