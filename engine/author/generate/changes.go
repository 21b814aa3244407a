package generate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/script/emit"
)

// noteChanges names the values that differed between two replays of a call. No check can expect them, but for a
// read-only tool the difference may itself be a fault. Ids, times and secrets are left out, since they are meant to differ.
func (s sieve) noteChanges(script *Script, c call) {
	if len(c.replays) < 2 || !c.replays[0].Exists() || !c.replays[1].Exists() {
		return
	}
	first, second := s.plainValues(c.replays[0]), s.plainValues(c.replays[1])
	var changes []string
	for _, path := range slices.Sorted(maps.Keys(first)) {
		if later, found := second[path]; found && later != first[path] {
			changes = append(changes, fmt.Sprintf("%s was %s, then %s", path, first[path], later))
		}
	}
	if len(changes) == 0 && len(first) != len(second) {
		changes = []string{fmt.Sprintf("it held %d values, then %d", len(first), len(second))}
	}
	const mostNamed = 3
	if len(changes) > 0 {
		script.notef("REVIEW: %s is marked read-only, but its answer changed between two calls, and no test checks what changed: %s.",
			c.tool, strings.Join(changes[:min(len(changes), mostNamed)], "; "))
	}
}

// plainValues returns an answer's values, or else its lines, as Starlark by their paths. It has only those that a script may expect.
func (s sieve) plainValues(answer gjson.Result) map[string]string {
	values := map[string]string{}
	if data := dataOf(answer); data.Exists() {
		walk(".data", data, func(key, path string, value gjson.Result) {
			// A tool may list its environment, where mcpe2e marks each process with a value of its own.
			if s.lasts(key, value.String()) && s.lasts("", path) && s.lastsAsName(key) && !strings.HasPrefix(key, "MCPE2E_") {
				values[path] = emit.Scalar(value)
			}
		})
		return values
	}
	for i, line := range strings.Split(textOf(answer), "\n") {
		if s.lasts("", line) {
			values[fmt.Sprint("line ", i+1)] = emit.String(line)
		}
	}
	return values
}
