package agent

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func TestAliasesAreDistinctAndFitEveryProvider(t *testing.T) {
	server := func(label string, names ...string) (s Server) {
		for _, name := range names {
			s.Label, s.Tools = label, append(s.Tools, fmt.Appendf(nil, `{"name":%q}`, name))
		}
		return s
	}
	long := strings.Repeat("x", 70)
	box, err := NewToolbox([]Server{server("shop", "a_b", "a.b", "find", "3d", "größe", long+"1", long+"2"), server("shop", "find"), server("127.0.0.1:80", "find")}, nil)
	if err != nil || box.Tools[0].Alias != "a_b" {
		t.Fatal(box, err)
	}
	fit, seen := regexp.MustCompile(`^[A-Za-z_][\w-]{0,63}$`), map[string]bool{}
	for _, tool := range box.Tools {
		if seen[tool.Alias] || !fit.MatchString(tool.Alias) {
			t.Errorf("%s is called %s", tool.Name, tool.Alias)
		}
		seen[tool.Alias] = true
	}
}
