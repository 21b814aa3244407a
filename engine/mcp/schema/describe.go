package schema

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"mcpe2e/engine/result"
)

const (
	mostProblems   = 3
	longestProblem = 200
	longestValue   = 60
)

var english = message.NewPrinter(language.English)

// Violation is the error for a value that breaks a schema.
type Violation struct {
	cause    error
	document any
}

func (v *Violation) Error() string { return describe(v.cause, v.document) }

// Problems lists every problem of a Violation, of which its message has only the first few.
// For any other error it returns nil.
func Problems(err error) (lines []string) {
	violation, ok := errors.AsType[*Violation](err)
	if !ok {
		return nil
	}
	if broken, ok := errors.AsType[*jsonschema.ValidationError](violation.cause); ok {
		for _, problem := range problems(broken) {
			lines = append(lines, strings.TrimPrefix(pathOf(problem.InstanceLocation, violation.document)+": "+explain(problem.ErrorKind), ": "))
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// FormatProblems lists the fields that break a format of the schema raw, given the error of a value that is
// otherwise valid. A line holds no value, index or key of a map, so every value that breaks one field gets the same.
func FormatProblems(err error, raw []byte) (lines []string) {
	if err == nil {
		return nil
	}
	violation, ok := errors.AsType[*Violation](err)
	if !ok {
		return []string{err.Error()}
	}
	broken, ok := errors.AsType[*jsonschema.ValidationError](violation.cause)
	if !ok {
		return []string{err.Error()}
	}
	for _, problem := range problems(broken) {
		// A format may also decide which branch of a schema applies, and the problem is then of another kind.
		text := "does not fit once formats count"
		if format, ok := problem.ErrorKind.(*kind.Format); ok {
			text = fmt.Sprintf("is no %s: %v", format.Want, format.Err)
		}
		lines = append(lines, cmp.Or(fieldOf(problem.InstanceLocation, violation.document, raw), "the value")+" "+text)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// fieldOf spells a place in document as items[].price, with * for a key that the schema raw does not mention.
func fieldOf(steps []string, document any, raw []byte) (field string) {
	for _, step := range steps {
		if list, ok := document.([]any); ok {
			index, _ := strconv.Atoi(step) // The validator found it in this list.
			field, document = field+"[]", list[index]
			continue
		}
		object, _ := document.(map[string]any)
		if document = object[step]; !bytes.Contains(raw, []byte(`"`+step+`"`)) {
			step = "*"
		}
		field += "." + step
	}
	return strings.TrimPrefix(field, ".")
}

// describe lists the first few ways in which document broke a schema, in a stable order.
func describe(err error, document any) string {
	broken, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return result.Shorten(err.Error(), longestProblem)
	}
	found := problems(broken)
	slices.SortStableFunc(found, func(a, b *jsonschema.ValidationError) int {
		return slices.CompareFunc(a.InstanceLocation, b.InstanceLocation, compareSteps)
	})
	var lines []string
	for _, problem := range found[:min(len(found), mostProblems)] {
		line := result.Shorten(explain(problem.ErrorKind), longestProblem)
		if path := pathOf(problem.InstanceLocation, document); path != "" {
			line = result.Shorten(path, longestProblem) + ": " + line
		}
		lines = append(lines, line)
	}
	if len(found) > mostProblems {
		lines = append(lines, fmt.Sprintf("and %d more", len(found)-mostProblems))
	}
	return strings.Join(slices.Compact(lines), "; ")
}

// compareSteps orders list indexes by number and names by alphabet.
func compareSteps(a, b string) int {
	i, errA := strconv.Atoi(a)
	j, errB := strconv.Atoi(b)
	if errA == nil && errB == nil {
		return i - j
	}
	return strings.Compare(a, b)
}

// problems gives the leaves of the validator's tree of errors.
func problems(broken *jsonschema.ValidationError) []*jsonschema.ValidationError {
	if len(broken.Causes) == 0 {
		return []*jsonschema.ValidationError{broken}
	}
	switch broken.ErrorKind.(type) {
	case *kind.Contains, *kind.MinContains, *kind.PropertyNames:
		return []*jsonschema.ValidationError{broken}
	case *kind.AnyOf, *kind.OneOf:
		return nearestAlternative(broken)
	}
	var found []*jsonschema.ValidationError
	for _, cause := range broken.Causes {
		found = append(found, problems(cause)...)
	}
	return found
}

// nearestAlternative gives the problems of the alternative that has the value's type and the
// fewest of them, or else one problem that lists the types on offer.
func nearestAlternative(broken *jsonschema.ValidationError) []*jsonschema.ValidationError {
	var nearest []*jsonschema.ValidationError
	var offered kind.Type
	for _, alternative := range broken.Causes {
		found := problems(alternative)
		if wrong, ok := found[0].ErrorKind.(*kind.Type); ok && len(found[0].InstanceLocation) == len(broken.InstanceLocation) {
			offered.Got, offered.Want = wrong.Got, appendNew(offered.Want, wrong.Want...)
		} else if nearest == nil || len(found) < len(nearest) {
			nearest = found
		}
	}
	if nearest != nil {
		return nearest
	}
	return []*jsonschema.ValidationError{{InstanceLocation: broken.InstanceLocation, ErrorKind: &offered}}
}

// explain words a problem. The validator's own words round big numbers and quote whole strings.
func explain(problem jsonschema.ErrorKind) string {
	switch p := problem.(type) {
	case *kind.Minimum:
		return outOfRange(p.Got, "at least", p.Want)
	case *kind.Maximum:
		return outOfRange(p.Got, "at most", p.Want)
	case *kind.ExclusiveMinimum:
		return outOfRange(p.Got, "more than", p.Want)
	case *kind.ExclusiveMaximum:
		return outOfRange(p.Got, "less than", p.Want)
	case *kind.MultipleOf:
		return outOfRange(p.Got, "a multiple of", p.Want)
	case *kind.Pattern:
		return fmt.Sprintf(`got "%s", want a match for %s`, result.Shorten(p.Got, longestValue), p.Want)
	case *kind.Format:
		return fmt.Sprintf(`got "%s", which is no %s: %v`, result.Shorten(fmt.Sprint(p.Got), longestValue), p.Want, p.Err)
	case *kind.FalseSchema:
		return "not allowed"
	case *kind.AdditionalProperties:
		slices.Sort(p.Properties)
	}
	return problem.LocalizedString(english)
}

func outOfRange(got *big.Rat, relation string, want *big.Rat) string {
	return fmt.Sprintf("got %s, want %s %s", decimal(got), relation, decimal(want))
}

func decimal(number *big.Rat) string {
	places, _ := number.FloatPrec()
	return result.Shorten(number.FloatString(places), longestValue)
}

// pathOf spells a place in document as items[0].price.
func pathOf(steps []string, document any) string {
	var path strings.Builder
	for _, step := range steps {
		if list, ok := document.([]any); ok {
			path.WriteString("[" + step + "]")
			if index, err := strconv.Atoi(step); err == nil && index < len(list) {
				document = list[index]
			}
			continue
		}
		if path.Len() > 0 {
			path.WriteByte('.')
		}
		path.WriteString(step)
		object, _ := document.(map[string]any)
		document = object[step]
	}
	return path.String()
}
