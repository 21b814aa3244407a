package repl

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"golang.org/x/term"

	"mcpe2e/engine/report"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// printer is the only way to the screen. It masks secrets, and spells out what would act on a terminal.
type printer struct {
	masker *result.Masker
	// fail is told of a failure that belongs to no input, such as that of standard output.
	fail func(error)
}

// print writes a line of results on standard output. Notes, warnings and failures go to standard error.
func (p *printer) print(line string) {
	if _, err := fmt.Println(view.Printable(p.masker.Mask(line))); err != nil {
		p.fail(result.Failf(result.KindData, "cannot print: %v", err))
	}
}

func (p *printer) note(line string) { fmt.Fprintln(os.Stderr, view.Printable(p.masker.Mask(line))) }

func (p *printer) warn(message string) { p.note("warning: " + message) }

func (p *printer) failure(failure *result.Failure) {
	if failure != nil {
		fmt.Fprint(os.Stderr, report.FailureText(result.MaskAll(p.masker, failure), report.HasColor(os.Stderr)))
	}
}

// outcome shows all of an outcome but its failure, which it returns.
func (p *printer) outcome(outcome result.Outcome) *result.Failure {
	for _, line := range outcome.Output {
		p.print(line)
	}
	width, _, _ := term.GetSize(int(os.Stdout.Fd())) // 0, for no terminal, means the default
	for _, load := range result.MaskAll(p.masker, outcome.Loads) {
		p.print(strings.TrimSuffix(view.Text(view.LoadLines(load, width)), "\n"))
	}
	for _, warning := range outcome.Warnings {
		p.warn(warning.Message)
	}
	return outcome.Error
}

// event shows what a run reports outside the session's own outcomes, such as the clean-up of its fixtures.
func (p *printer) event(event result.Event) {
	switch event.Type {
	case result.Warned:
		p.warn(event.Warning.Message)
	case result.Printed:
		p.print(strings.Join(event.Output, "\n"))
	case result.TestEnded:
		p.failure(event.Test.Error)
		p.fail(result.Failf(event.Test.Error.Kind, "%s failed", event.Test.ID))
	}
}

// describe returns a value as the prompt shows it. A result shows the field that holds its answer, under that field's name.
func describe(value starlark.Value) string {
	if answer, ok := value.(starlark.HasAttrs); ok && value.Type() == "result" && bool(value.Truth()) {
		for _, field := range []string{"data", "text"} {
			if content, err := answer.Attr(field); err == nil && content != starlark.String("") {
				return "<result> ." + field + " = " + layOut(content, nil)
			}
		}
	}
	return layOut(value, nil)
}

// layOut writes a value as Starlark does, but gives each element of a long list or dict a line of its own.
// outer holds the lists and dicts that contain it.
func layOut(value starlark.Value, outer []starlark.Value) string {
	const width, deepest = 100, 20
	flat, indent := value.String(), strings.Repeat("  ", len(outer))
	if len(indent)+len(flat) <= width || len(outer) == deepest || slices.Contains(outer, value) {
		return flat
	}
	var text strings.Builder
	element := func(prefix string, part starlark.Value) {
		text.WriteString(indent + "  " + prefix + layOut(part, append(outer, value)) + ",\n")
	}
	switch value := value.(type) {
	case *starlark.Dict:
		for _, item := range value.Items() {
			element(item[0].String()+": ", item[1])
		}
		return "{\n" + text.String() + indent + "}"
	case *starlark.List:
		for i := range value.Len() {
			element("", value.Index(i))
		}
		return "[\n" + text.String() + indent + "]"
	}
	return flat
}
