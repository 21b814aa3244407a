package builder

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/script/emit"
	"mcpe2e/engine/text/lazy"
)

// place is a step's whole answer, or one of its fields.
type place struct {
	step int
	// path is as it was typed, and arguments are its names and indexes in Starlark, each after a comma.
	path, arguments string
}

var (
	stepName  = lazy.Regexp(`^step([1-9]\d{0,4})(?:\.|$)`)
	pathPart  = lazy.Regexp(`^(?:\[(-?\d{1,9})\]|\["([^"]*)"\]|([^.\[\]]+))\.?`)
	wholePart = lazy.Regexp(`^(0|[1-9]\d{0,8})$`)
)

// stepIn splits the inside of a reference, such as step1.id. The number is 0 if it names no step.
func stepIn(inside string) (number int, path string) {
	match := stepName().FindStringSubmatch(inside)
	if match == nil {
		return 0, ""
	}
	number, _ = strconv.Atoi(match[1]) // the pattern lets only digits through
	return number, inside[len(match[0]):]
}

// placeIn reads a path such as items[0].sku. An empty one is the whole answer.
func placeIn(step int, path string) (place, error) {
	found := place{step: step, path: path}
	for path != "" {
		part := pathPart().FindStringSubmatch(path)
		switch {
		case part == nil:
			return found, errors.New(`write a field as items[0].sku, or as ["a.b"] where its name has a dot`)
		case part[1] != "" || wholePart().MatchString(part[3]):
			index, _ := strconv.Atoi(part[1] + part[3]) // the patterns let nothing else through
			found.arguments += ", " + strconv.Itoa(index)
		default:
			found.arguments += ", " + emit.String(part[2]+part[3])
		}
		path = path[len(part[0]):]
	}
	return found, nil
}

// pathOf writes a JSON list of names and indexes as placeIn reads it, and reports whether a reference can hold that.
func pathOf(parts gjson.Result) (path string, ok bool) {
	for _, part := range parts.Array() {
		switch name := part.Str; {
		case part.Type == gjson.Number:
			path += "[" + part.Raw + "]"
		case strings.ContainsAny(name, "\"{}\r\n"):
			return "", false
		case name == "" || name != strings.TrimSpace(name) || strings.ContainsAny(name, ".[]") || wholePart().MatchString(name):
			path += `["` + name + `"]`
		default:
			path += "." + name
		}
	}
	return strings.TrimPrefix(path, "."), true
}

func (p place) whole() bool { return p.path == "" }

// variable is the script's name for the step's answer.
func (p place) variable() string { return "step" + strconv.Itoa(p.step) }

// String names the place in a failure.
func (p place) String() string {
	if p.whole() {
		return fmt.Sprintf("step %d's answer", p.step)
	}
	return fmt.Sprintf("step %d's field %s", p.step, p.path)
}

// is reports whether the inside of a reference stands for this place.
func (p place) is(inside string) bool {
	other, err := placeIn(stepIn(inside))
	return err == nil && other.step == p.step && other.arguments == p.arguments
}

// read returns the expression for a place: as text, as a number, or else as it is.
func (w *writer) read(p place, kind cellType) string {
	switch {
	case kind == floatCell || kind == intCell:
		return w.helperOn("number_at", p)
	case p.whole():
		return p.variable() + ".text"
	case kind == textCell:
		return w.helperOn("text_at", p)
	}
	return w.helperOn("field", p)
}

func (w *writer) helperOn(name string, p place) string {
	return w.helper(name, strconv.Itoa(p.step), p.variable()+p.arguments)
}
