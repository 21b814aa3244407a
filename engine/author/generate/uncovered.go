package generate

import (
	"slices"
	"strings"

	"mcpe2e/engine/result"
)

// SkipCovered keeps FromSchemas from writing tests of the catalogue, and of the tools that succeeded in a run outside loads.
// It reports whether any tool is left. Its error says that the run is of another server, or that no tool which is left may be called.
func (t *Testbed) SkipCovered(run *result.Run) (left bool, err error) {
	t.covered = map[string]bool{}
	reached := false
	for _, server := range run.Servers {
		if server.Product != t.Offer.Name {
			continue
		}
		reached = true
		for _, tool := range server.Tools {
			t.covered[tool.Name] = t.covered[tool.Name] || tool.Calls > tool.Errors
		}
	}
	if !reached {
		return false, result.Failf(result.KindConfig, "--uncovered: run %s did not reach a server that calls itself %q", run.ID, t.Offer.Name)
	}
	left = len(t.uncovered(t.Allowed())) > 0
	if withheld := t.uncovered(t.Withheld()); !left && len(withheld) > 0 {
		return false, result.Failf(result.KindConfig, "--uncovered: no tool that lacks a test is marked read-only: %s", strings.Join(withheld, ", ")).
			WithHint("use --allow-tool to name the tools that are safe to call")
	}
	return left, nil
}

// uncovered removes the tools that SkipCovered found tests of.
func (t *Testbed) uncovered(tools []string) []string {
	return slices.DeleteFunc(tools, func(tool string) bool { return t.covered[tool] })
}
