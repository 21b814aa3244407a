package schema

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"mcpe2e/engine/text/lazy"
)

// The validator writes a number out in full each time that it compares it, so the eight bytes of 1e999999 cost a million digits.
const (
	// ordinaryDigits covers every float64.
	ordinaryDigits = 400
	// mostVastDigits bounds the digits of all longer numbers together.
	mostVastDigits = 100_000
)

var (
	errVastNumbers = errors.New("its numbers would have over 100,000 digits if written out")
	// numericKeyword also matches what could hide such a keyword: a reference to a metaschema, or an escape.
	numericKeyword = lazy.Regexp(`"(integer|enum|const|uniqueItems|multipleOf|minimum|maximum|exclusiveM..imum)"|"\$ref"\s*:\s*"[^#]|\\u00`)
)

// validationTimeout is a variable so that tests can shorten it.
var validationTimeout = 5 * time.Second

func hasVastNumbers(document any) bool { return vastDigits(document) > mostVastDigits }

func vastDigits(value any) (digits float64) {
	switch value := value.(type) {
	case map[string]any:
		for _, member := range value {
			digits += vastDigits(member)
		}
	case []any:
		for _, item := range value {
			digits += vastDigits(item)
		}
	case json.Number:
		digits = float64(len(value))
		if at := strings.IndexAny(string(value), "eE"); at >= 0 {
			exponent, _ := strconv.ParseFloat(string(value[at+1:]), 64) // One that is out of range is infinite.
			digits += math.Abs(exponent)
		}
		if digits <= ordinaryDigits {
			return 0
		}
	}
	return digits
}

// startTimeout bounds a validation, which nested alternatives can make exponential in the size of a schema.
// Validations of the same schema that are under way when it expires fail with it.
func (s *Schema) startTimeout(size int) (stop func()) {
	timer := time.AfterFunc(validationTimeout+time.Duration(size>>20)*time.Second, func() { s.overdue.Add(1) })
	return func() {
		if !timer.Stop() {
			s.overdue.Add(-1)
		}
	}
}

// addCheckpoints makes every subschema look at the timeout. The validator takes no context, but it calls
// a subschema's format before it descends, so each is given a format that panics when the time is up.
func (s *Schema) addCheckpoints(v reflect.Value, seen map[*jsonschema.Schema]bool) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if node, ok := v.Interface().(*jsonschema.Schema); ok && node != nil && v.Kind() == reflect.Pointer {
			if seen[node] || !strings.HasPrefix(node.Location, location) {
				return
			}
			seen[node], node.Format = true, s.withCheckpoint(node.Format)
		}
		s.addCheckpoints(v.Elem(), seen)
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanInterface() {
				s.addCheckpoints(field, seen)
			}
		}
	case reflect.Slice, reflect.Map:
		for _, item := range v.Seq2() {
			s.addCheckpoints(item, seen)
		}
	}
}

func (s *Schema) withCheckpoint(format *jsonschema.Format) *jsonschema.Format {
	checked := &jsonschema.Format{Validate: func(value any) error {
		if s.overdue.Load() > 0 {
			panic("validation took over " + validationTimeout.String())
		}
		if format == nil {
			return nil
		}
		return format.Validate(value)
	}}
	if format != nil {
		checked.Name = format.Name
	}
	return checked
}
