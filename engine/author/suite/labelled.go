package suite

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"mcpe2e/engine/agent/judge"
	"mcpe2e/engine/text/suggest"
	"mcpe2e/engine/text/yamlfile"
)

var (
	exampleMembers = []string{"name", "query", "trace", "answer", "expected", "threshold", "passed"}
	labels         = map[string]bool{"true": true, "pass": true, "passed": true, "yes": true, "1": true, "false": false, "fail": false, "failed": false, "no": false, "0": false}
)

// Labelled reads a list of traces, each with the verdict that a judge should give. A .jsonl file holds one a line.
func Labelled(file string, raw []byte) (examples []judge.Example, err error) {
	if strings.EqualFold(path.Ext(file), ".jsonl") {
		if raw, err = linesAsList(file, raw); err != nil {
			return nil, err
		}
	}
	d, err := parse(file, raw)
	if err != nil {
		return nil, err
	}
	if root := d.root(); !root.IsArray() || len(root.Array()) == 0 {
		return nil, yamlfile.FailAt(file, 1, "the file must be a list of labelled traces").WithHint(`[{"query": "...", "answer": "...", "expected": "...", "passed": true}]`)
	}
	for _, value := range elements(d.root()) {
		o := d.object(value, "a labelled trace", exampleMembers)
		passed, labelled := labels[strings.ToLower(strings.TrimSpace(o.text("passed")))]
		if !labelled || !o.has("expected") || !o.has("trace") && !o.has("answer") {
			d.fail(value, "", `a labelled trace needs "expected", "passed" (true or false), and "trace" or "answer"`)
		}
		examples = append(examples, judge.Example{Name: cmp.Or(o.text("name"), fmt.Sprint("line ", d.line(value))), Trace: o.trace(), Rubric: o.rubric(), Passed: passed})
	}
	return examples, d.err
}

func linesAsList(file string, raw []byte) ([]byte, error) {
	text, err := yamlfile.Decode(file, raw)
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) {
		return text, err
	}
	list := []byte("[")
	for line := range bytes.Lines(text) {
		if line = bytes.TrimRight(line, ", \t\n"); len(line) > 0 {
			list = append(append(list, line...), ',')
		}
		list = append(list, '\n')
	}
	return append(list, ']'), err
}

func (o object) trace() (trace judge.Trace) {
	if o.has("query") {
		trace = append(trace, judge.Entry{Kind: "user", Text: o.text("query")})
	}
	for _, value := range elements(o.members["trace"]) {
		entry := o.object(value, "an entry of a trace", []string{"kind", "text"})
		kind := strings.ToLower(entry.text("kind"))
		if !slices.Contains(judge.Kinds, kind) {
			o.fail(value, suggest.Hint(kind, judge.Kinds, "kinds"), "an entry of a trace has the unknown kind %q", kind)
		}
		trace = append(trace, judge.Entry{Kind: kind, Text: entry.text("text")})
	}
	if o.has("answer") {
		trace = append(trace, judge.Entry{Kind: "answer", Text: o.text("answer")})
	}
	return trace
}
