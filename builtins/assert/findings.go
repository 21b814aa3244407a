package assert

import (
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/script/jsonvalue"
	"mcpe2e/engine/text/lazy"
)

// findings lists every place where got differs from want, with the values in full, so that a
// baseline that knows one wrong field does not excuse a second.
func (mode strictness) findings(got, want starlark.Value) (findings []result.Finding) {
	w := search{mode: mode, all: true}
	if w.in(got, want, 0) != nil { // Some later value cannot be compared, so the whole is one finding.
		w.found = []*difference{{got: got, want: want}}
	}
	for _, found := range w.found {
		findings = append(findings, found.finding(mode))
	}
	return findings
}

func (d *difference) finding(mode strictness) result.Finding {
	path := strings.TrimPrefix(d.path, ".")
	if path == "" {
		path = "the value"
	}
	switch {
	case d.got == nil:
		return result.Finding{Problem: path + " is missing"}
	case d.want == nil:
		return result.Finding{Problem: path + " should not be there", Got: canonical(d.got)}
	}
	got := d.got
	if mode == atLeast {
		got, _ = mode.align(got, d.want, 0)
	}
	return result.Finding{Problem: fmt.Sprintf("%s should be %s", path, canonical(d.want)), Got: canonical(got)}
}

// failedOn returns a failure whose finding is the message with the whole value.
func failedOn(message string, got starlark.Value, want string) *result.Failure {
	failure := failed(message, show(got), want)
	failure.Findings = []result.Finding{{Problem: message, Got: canonical(got)}}
	return failure
}

// canonical spells a value in full, and the same whatever the order of a dict's keys.
func canonical(value starlark.Value) string {
	if isList(value) || value.Type() == "dict" {
		return indentation().ReplaceAllString(jsonvalue.Indent(value, true), " ")
	}
	return value.String()
}

var indentation = lazy.Regexp(`\n\s*`)
