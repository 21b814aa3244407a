package probe_test

import (
	"strings"
	"testing"
)

// TestAFaultInOneEra covers the checks whose plain name is that of the newest era's test.
func TestAFaultInOneEra(t *testing.T) {
	t.Parallel()
	const (
		nullDescription = `{"name":"t","description":null}`
		listOutput      = `{"name":"t","inputSchema":{"type":"object"},"outputSchema":{"type":"array"}}`
		nullAnnotations = `{"content":[{"type":"text","text":"a","annotations":null}]}`
	)
	for _, c := range []struct {
		check  string
		server *server
		known  string
		// want has the verdicts of the modern era and of the legacy one.
		want string
	}{
		{"definitions", &server{era: "legacy", tool: nullDescription}, "", "passed fails"},
		{"definitions", &server{era: "legacy", tool: nullDescription}, "definitions@legacy", "passed skipped"},
		{"definitions", &server{era: "modern", tool: nullDescription}, "definitions", "skipped passed"},
		{"definitions", &server{era: "modern", tool: nullDescription}, "definitions@legacy", "fails warns"},
		{"tool_schemas", &server{tool: listOutput}, "", "passed fails"},
		{"providers", &server{era: "legacy", tool: tool("a.b", noProperties)}, "", "passed warns"},
		{"boundaries@add", &server{era: "legacy", success: nullAnnotations}, "", "passed fails"},
		{"boundaries@add", &server{success: nullAnnotations}, "boundaries@add", "skipped skipped"},
	} {
		t.Run(c.check+" "+c.want, func(t *testing.T) {
			t.Parallel()
			var words []string
			for _, test := range runSuite(t, "http", c.server, "::"+c.check+"(@legacy)?$", "known = '"+c.known+"'.split()").Tests {
				word, _ := verdict(test)
				words = append(words, word)
			}
			if got := strings.Join(words, " "); got != c.want {
				t.Errorf("got %s", got)
			}
		})
	}
}
