package builtins

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"mcpe2e/builtins/api"
)

// The archive runs what this test only finds there.
func TestEveryBuiltinIsTriedUnderTheNarrowPolicy(t *testing.T) {
	const archive = "../testdata/cli/script/confined.txtar"
	script, err := os.ReadFile(archive)
	if err != nil {
		t.Fatal(err)
	}
	demand := func(what, line string) {
		if !regexp.MustCompile(`(?m)^(allowed|refused)` + line).Match(script) {
			t.Errorf("%s has no line that classes %s as allowed or refused, and tries it", archive, what)
		}
	}
	for name, fn := range declaredFuncs() {
		demand(name, `\("`+regexp.QuoteMeta(name)+`[":].*\b`+fn.Name+`\(`)
		if name != "mcp.server" && name != "mcp.connect" {
			continue
		}
		_, keywords, _ := strings.Cut(api.ShownParams(fn.Params), "*")
		for _, keyword := range regexp.MustCompile(`\w+ =`).FindAllString(keywords, -1) {
			demand(name+"("+keyword+")", `(_setting\(.*|\("`+name+`:.*)\b`+keyword)
		}
	}
	for _, library := range libraries {
		for _, module := range library.Modules {
			if len(module.Borrowed) > 0 {
				demand(module.Name, `\("`+module.Name+`[":].*\b`+module.Name+`\.`)
			}
		}
	}
}
