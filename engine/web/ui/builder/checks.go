package builder

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"mcpe2e/engine/script/emit"
	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/web/ui/form"
)

// Comparisons are what a check can ask, as a form offers them.
var Comparisons = []form.Option{
	{Value: "eq", Label: "equals"}, {Value: "contains", Label: "contains"}, {Value: "not_contains", Label: "does not contain"},
	{Value: "matches", Label: "matches the pattern"}, {Value: "number", Label: "is the number"}, {Value: "ge", Label: "is at least"},
	{Value: "le", Label: "is at most"}, {Value: "len", Label: "has this many items"}, {Value: "time", Label: "arrives within (ms)"},
}

// check returns the assertion that a row of the form makes of a step. It refuses one that could not fail.
func (s scope) check(row form.Row, step int) (string, error) {
	comparison, typed := s.Get(row.Name("is")), s.Text(row.Name("value"))
	subject, err := placeIn(step, s.Line(row.Name("path")))
	if comparison == "time" && !subject.whole() {
		err = errors.New("a time is that of the whole call, so leave the field blank")
	}
	if err != nil {
		return "", form.Invalid(row.Name("path"), "in a check of step %d, %v", step, err)
	}
	name, got, want, err := s.compare(comparison, subject, typed)
	switch {
	case typed == "":
		err = errors.New("give each check a value, or remove it; for an empty text, write ${empty}")
	case refersTo(typed, subject.is):
		err = errors.New("the check compares a field with itself; name another step or field")
	case refersTo(typed, named("unique")):
		err = errors.New("${unique} is new each time, so no answer holds it; name a field of an earlier step")
	case refersTo(typed, named("empty")) && comparison != "eq":
		err = errEmptySought
	}
	if err != nil {
		return "", form.Invalid(row.Name("value"), "in a check of step %d, %v", step, err)
	}
	message := subject.String()
	if comparison == "time" {
		message = fmt.Sprintf("step %d took too many milliseconds", step)
	}
	return fmt.Sprintf("assert.%s(%s, %s, msg = %s)", name, got, want, emit.String(message)), nil
}

// compare returns the name of an assertion, and its two arguments.
func (s scope) compare(comparison string, subject place, typed string) (name, got, want string, err error) {
	switch name = comparison; comparison {
	case "eq":
		got = s.read(subject, anyCell)
		want, err = s.equal(got, typed, subject.whole())
	case "contains":
		want, err = s.sought(typed)
		got = s.helper("unescaped", s.read(subject, textCell), want)
	case "not_contains":
		if got = s.read(subject, textCell); subject.whole() {
			got = s.helper("all_of", subject.variable())
		}
		want, err = s.text(typed)
		got = s.helper("unescaped", got, want)
	case "matches":
		got = s.read(subject, textCell)
		want, err = s.pattern(typed)
	case "number", "ge", "le":
		name, got = strings.Replace(comparison, "number", "eq", 1), s.read(subject, floatCell)
		want, err = s.number(typed, floatCell)
	case "len":
		got = s.helperOn("items_at", subject)
		want, err = s.number(typed, intCell)
	case "time":
		name, got = "le", subject.variable()+".duration_ms"
		want, err = s.number(typed, floatCell)
	default:
		err = fmt.Errorf("choose how to compare with %q", typed)
	}
	return name, got, want, err
}

func (s scope) equal(got, typed string, isText bool) (string, error) {
	if isText {
		return s.text(typed)
	}
	if inside, _ := lone(typed); isCell(typed) {
		cell, err := s.resolve(inside, anyCell)
		return s.helper("like", got, cell), err
	}
	value, _ := parameter{}.value(typed)
	return s.literal(value)
}

// pattern takes what a reference stands for as plain text, unless the whole pattern is a cell.
func (s scope) pattern(typed string) (string, error) {
	if isCell(typed) {
		return s.sought(typed)
	}
	shape := reference().ReplaceAllLiteralString(typed, "x")
	if _, err := regexp.Compile(shape); err != nil {
		return "", err
	}
	// What can match nothing at one end of a text, whatever the rest is, matches every text.
	if always, _ := regexp.MatchString(`\A(?:(?:`+shape+`)\x00|\x00(?:`+shape+`))\z`, "\x00"); always {
		return "", errors.New("every text matches this pattern; begin it with ^ and end it with $")
	}
	return s.join(typed, func(code string) string { return "re.escape(" + s.helper("filled", code) + ")" })
}

var decimal = lazy.Regexp(`^-?(0|[1-9]\d{0,17})(\.\d+)?$`)

func (s scope) number(typed string, kind cellType) (string, error) {
	typed = strings.TrimSpace(typed)
	if inside, ok := lone(typed); ok {
		return s.resolve(inside, kind)
	}
	if !decimal().MatchString(typed) {
		return "", fmt.Errorf("%q is not a number such as 12 or 0.5", typed)
	}
	return typed, nil
}
