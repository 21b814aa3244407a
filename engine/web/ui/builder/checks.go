package builder

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"mcpe2e/engine/web/ui/form"
)

// Comparisons are what a check can ask, as a form offers them.
var Comparisons = []form.Option{
	{Value: "eq", Label: "equals"}, {Value: "contains", Label: "contains"}, {Value: "not_contains", Label: "does not contain"},
	{Value: "matches", Label: "matches the pattern"}, {Value: "number", Label: "is the number"}, {Value: "ge", Label: "is at least"},
	{Value: "le", Label: "is at most"}, {Value: "len", Label: "has this many items"}, {Value: "time", Label: "arrives within (ms)"},
}

// check gives the assertion that a row of the form makes of a step. It refuses one that could not fail.
func (s scope) check(row form.Row, step string) (string, error) {
	comparison, path, typed := s.Get(row.Name("is")), s.Line(row.Name("path")), s.Text(row.Name("value"))
	got, err := within(step, path)
	if comparison == "time" && path != "" {
		err = errors.New("a time is that of the whole call, so leave the field blank")
	}
	if err != nil {
		return "", form.Invalid(row.Name("path"), "%v", err)
	}
	code, err := s.compare(comparison, step, got, typed)
	switch {
	case typed == "":
		err = errors.New("give each check a value, or remove it")
	case s.refersTo(typed, got):
		err = errors.New("the check compares a field with itself; name another step or field")
	case s.refersTo(typed, uniqueText):
		err = errors.New("${unique} is new each time, so no answer holds it; name a field of an earlier step")
	}
	if err != nil {
		return "", form.Invalid(row.Name("value"), "%v", err)
	}
	return code, nil
}

func assertion(name, got, want string) string {
	return "assert." + name + "(" + got + ", " + want + ")"
}

func (s scope) compare(comparison, step, got, typed string) (string, error) {
	whole := got == step+".text"
	switch comparison {
	case "eq":
		want, err := s.equal(got, typed, whole)
		return assertion("eq", got, want), err
	case "contains":
		want, err := s.sought(typed)
		return assertion("contains", s.asText(got), want), err
	case "not_contains":
		if got = s.asText(got); whole {
			got = s.helper("all_of", step)
		}
		want, err := s.text(typed)
		return assertion("not_contains", got, want), err
	case "matches":
		want, err := s.pattern(typed)
		return assertion("matches", s.asText(got), want), err
	case "number", "ge", "le":
		if whole {
			got = "float(" + got + ")"
		}
		want, err := s.number(typed, floatCell)
		return assertion(strings.Replace(comparison, "number", "eq", 1), got, want), err
	case "len":
		if whole {
			got = step + ".data"
		}
		want, err := s.number(typed, intCell)
		return assertion("len", got, want), err
	case "time":
		want, err := s.number(typed, floatCell)
		return assertion("le", step+".duration_ms", want+`, msg = "the call was too slow"`), err
	}
	return "", fmt.Errorf("choose how to compare with %q", typed)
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
	shape := reference.ReplaceAllLiteralString(typed, "x")
	if _, err := regexp.Compile(shape); err != nil {
		return "", err
	}
	// What can match nothing at one end of a text, whatever the rest is, matches every text.
	if always, _ := regexp.MatchString(`\A(?:(?:`+shape+`)\x00|\x00(?:`+shape+`))\z`, "\x00"); always {
		return "", errors.New("every text matches this pattern; begin it with ^ and end it with $")
	}
	return s.join(typed, func(code string) string { return "re.escape(" + s.helper("filled", code) + ")" })
}

var decimal = regexp.MustCompile(`^-?(0|[1-9]\d{0,17})(\.\d+)?$`)

func (s scope) number(typed string, kind cellType) (string, error) {
	typed = strings.TrimSpace(typed)
	if inside, ok := lone(typed); ok {
		code, err := s.resolve(inside, kind)
		if !isCell(typed) && kind == floatCell {
			code = "float(" + code + ")" // or two texts would be put in alphabetical order
		}
		return code, err
	}
	if !decimal.MatchString(typed) {
		return "", fmt.Errorf("%q is not a number such as 12 or 0.5", typed)
	}
	return typed, nil
}
