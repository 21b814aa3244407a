package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	numberPattern   = `\d+(?:,\d{3})*(?:\.\d+)?`
	durationPattern = `(?:` + numberPattern + `(?:ns|µs|us|ms|s|m|h))+\b`
	sizePattern     = numberPattern + ` [kMG]?B\b`
	nonzeroPattern  = `(?:[1-9]|0\.)[\d,.]*`
)

// variation is text that differs from run to run: where a page matches shown, the output must match actual.
// With no actual pattern the text must be the same, and later variations do not apply to it.
type variation struct{ shown, actual string }

func varies(pattern string) variation { return variation{pattern, pattern} }

var (
	// identifiers may differ on any line.
	identifiers = []variation{
		{`\.\.\.`, `.*`},
		varies(`\b\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::[\d.]+)?Z?`),
		varies(`\b\d\d:\d\d:\d\d(?:\.\d+)?`),
		varies(`(?:127\.0\.0\.1|localhost):\d+`),
		varies(`\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`),
		varies(`\b[0-9a-f]{16,}\b`),
		{runID(), `[a-z2-7]{12}`},
	}
	// measurements may differ, except on the lines that quote a test's source or the values that it compared.
	measurements = []variation{
		{`[<>]=? ` + durationPattern, ""}, // the limit of a threshold
		varies(`\bseed \d+`),
		varies(`\b` + durationPattern),
		varies(`-?\b` + sizePattern),
		varies(`\b` + numberPattern + `(?: [a-z]+)?/s\b`),
	}
	// loadCounts may differ in the figures of a load, where a zero must still be a zero.
	loadCounts = []variation{varies(`[+-]?\b` + numberPattern + `%`), {`\b\d+/\d+\b`, ""}, {`\b` + nonzeroPattern, nonzeroPattern}, {`\b` + numberPattern, ""}}

	comparedValues = regexp.MustCompile(`^(\| (got|want) |\d+ \| |assertion: )`)
	testResult     = regexp.MustCompile(`^([✓✗!-] |PASSED|FAILED)`)
	loadFigures    = regexp.MustCompile(`\d [a-z]+/s\b|\S  +(` + durationPattern + `|` + sizePattern + `)(  |$)`)
	// progressLine is printed only when a run is slow, so it is left out on both sides.
	progressLine = regexp.MustCompile(`^fuzzing: |^warning: .*too busy`)
)

// runID matches the id of a saved run. It demands a digit, or it would match every word of twelve letters.
func runID() string {
	var forms []string
	for letters := range 12 {
		forms = append(forms, fmt.Sprintf(`[a-z]{%d}[2-7][a-z2-7]{%d}`, letters, 11-letters))
	}
	return `\b(?:` + strings.Join(forms, "|") + `)\b`
}

func squeezed(line string) string { return strings.Join(strings.Fields(line), " ") }

// linePattern returns the pattern that a line of a page stands for.
func linePattern(line string) *regexp.Regexp {
	allowed := identifiers
	if !comparedValues.MatchString(squeezed(line)) {
		allowed = slices.Concat(allowed, measurements)
		if loadFigures.MatchString(line) && !testResult.MatchString(squeezed(line)) {
			allowed = slices.Concat(allowed, loadCounts)
		}
	}
	var groups []string
	for _, v := range allowed {
		groups = append(groups, "("+v.shown+")")
	}
	line = squeezed(line)
	pattern, done := "^", 0
	for _, at := range regexp.MustCompile(strings.Join(groups, "|")).FindAllStringSubmatchIndex(line, -1) {
		group := slices.IndexFunc(at[2:], func(index int) bool { return index >= 0 }) / 2
		if allowed[group].actual != "" {
			pattern += regexp.QuoteMeta(line[done:at[0]]) + allowed[group].actual
			done = at[1]
		}
	}
	return regexp.MustCompile(pattern + regexp.QuoteMeta(line[done:]) + "$")
}

var exitLine = regexp.MustCompile(`\(exit code \d+\)\s*$`)

func outputLines(output string) []string {
	return slices.DeleteFunc(strings.Split(exitLine.ReplaceAllString(output, ""), "\n"), func(line string) bool {
		return squeezed(line) == "" || progressLine.MatchString(squeezed(line))
	})
}

// sameOutput compares the output that a page shows with the real one. Spacing, empty lines, identifiers and
// measurements may differ. A line of "..." stands for any lines, and "..." within a line for any text.
// The exit code is always compared.
func sameOutput(shown, actual string) error {
	if squeezed(exitLine.FindString(shown)) != squeezed(exitLine.FindString(actual)) {
		return errors.New("the exit code differs")
	}
	lines := outputLines(actual)
	// reached[n] says that the page so far can stand for the first n real lines.
	reached := make([]bool, len(lines)+1)
	reached[0] = true
	for _, line := range outputLines(shown) {
		next, pattern := make([]bool, len(reached)), linePattern(line)
		for n := range next {
			if squeezed(line) == "..." {
				next[n] = slices.Contains(reached[:n+1], true)
			} else {
				next[n] = n > 0 && reached[n-1] && pattern.MatchString(squeezed(lines[n-1]))
			}
		}
		if reached = next; !slices.Contains(reached, true) {
			return fmt.Errorf("this line is not in the output, or not in this place: %s", squeezed(line))
		}
	}
	if !reached[len(lines)] {
		return errors.New("the output goes on after the last line that is shown")
	}
	return nil
}

func TestOnlyWhatVariesMayDifferInShownOutput(t *testing.T) {
	for _, c := range []struct {
		shown, actual string
		same          bool
	}{
		{"PASSED  3 tests passed  (41ms, seed 7)", "PASSED 3 tests passed (1m2s, seed 812)", true},
		{"PASSED  3 tests passed  (41ms, seed 7)", "PASSED  4 tests passed  (41ms, seed 7)", false},
		{"FAILED  3 tests: 2 passed, 1 failed  (1s)", "FAILED  3 tests: 1 passed, 2 failed  (1s)", false},
		{"✓ buy  5 cases passed  3ms", "✓ buy  4 cases passed  3ms", false},
		{"✓ buy  3ms", "✗ buy  3ms", false},
		{"✓ descriptions  3ms", "✓ cancellation  3ms", false},
		{"  | got   2", "  | got   3", false},
		{`  | want  "5s"`, `  | want  "6s"`, false},
		{`assertion: the values differ: got "5s", want 7`, `assertion: the values differ: got "6s", want 7`, false},
		{"✓ p95 < 1s  all  3ms", "✓ p95 < 1s  all  0.5s", true},
		{"✓ p95 < 1s  all  3ms", "✓ p95 < 2s  all  3ms", false},
		{"819 calls, 275 calls/s, 9ms p95, 0 failed iterations", "1,204 calls, 63.5 calls/s, 1s p95, 0 failed iterations", true},
		{"819 calls, 275 calls/s, 9ms p95, 0 failed iterations", "819 calls, 275 calls/s, 9ms p95, 2 failed iterations", false},
		{"search  441  148  0  38ms  70%/70%", "search  1,441  0.5  0  1s  69%/70%", true},
		{"search  441  148  3  38ms", "search  441  148  0  38ms", false},
		{"52xl6ws5s766  2026-01-01 08:58:18  passed  2/3  1s  -", "utrbvkwazdbf  2026-03-04 10:00:00  passed  2/3  9ms  -", true},
		{"52xl6ws5s766  passed  2/3  1s  -", "52xl6ws5s766  passed  1/3  1s  -", false},
		{"at http://127.0.0.1:8080/mcp", "at http://127.0.0.1:41873/mcp", true},
		{"revision 2025-11-25", "revision 2026-07-28", false},
		{"a\n...\nb\nc", "a\nb\nx\nb\nc", true},
		{"a\n...\nb", "a\nb", true},
		{"a ... z", "a b c z", true},
		{"b\n...\na", "a\nb", false},
		{"a", "a\nb", false},
		{"a\nb", "a", false},
		{"...\n(exit code 1)", "a\n(exit code 1)", true},
		{"...\n(exit code 1)", "a\n(exit code 2)", false},
		{"...", "a\n(exit code 1)", false},
		{"...\n(exit code 1)", "a", false},
	} {
		if err := sameOutput(c.shown, c.actual); (err == nil) != c.same {
			t.Errorf("%q against %q: got %v, want same = %v", c.shown, c.actual, err, c.same)
		}
	}
}
