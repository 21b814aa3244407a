package sample

import (
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// MostLength bounds the strings and lists that are made, whatever the schema allows.
const MostLength = 10000

// Random returns a whole number from 0 to n - 1.
type Random func(n int) int

// formats has names and addresses from the ranges that are reserved for examples.
var formats = map[string]string{
	"date":      "2024-02-29",
	"date-time": "2024-02-29T23:59:59Z",
	"time":      "23:59:59Z",
	"duration":  "P1D",
	"email":     "user@example.invalid",
	"hostname":  "example.invalid",
	"ipv4":      "192.0.2.1",
	"ipv6":      "2001:db8::1",
	"uri":       "https://example.invalid/",
	"url":       "https://example.invalid/",
	"uuid":      "123e4567-e89b-42d3-a456-426614174000",
}

// HasAddress reports whether a value that Value made has a URL, a host or an address in it.
func HasAddress(value string) bool {
	return strings.Contains(value, formats["hostname"]) || strings.Contains(value, formats["ipv4"]) || strings.Contains(value, formats["ipv6"])
}

// Value returns an ordinary value: one that the schema suggests, else a small one. An object has its required members.
// depth is how deeply the value is nested in another.
func (s Schema) Value(random Random, depth int) string {
	if s.Has("const") {
		return s.Get("const").Raw
	}
	if suggested := s.Suggested(); len(suggested) > 0 {
		return suggested[random(len(suggested))].Raw
	}
	switch kind := s.Type(); {
	case kind == "string":
		return Quote(s.text(random))
	case kind == "integer", kind == "number":
		return number(s.number(random))
	case kind == "boolean":
		return strconv.FormatBool(random(2) == 1)
	case kind == "array" && depth < mostNesting:
		return s.items(s.length("minItems", "maxItems", 1), random, depth)
	case kind == "array":
		return s.items(s.length("minItems", "maxItems", 0), random, depth)
	case kind == "object" && depth < mostNesting:
		var object members
		for _, name := range s.Required() {
			object.set(name, s.Property(name).Value(random, depth+1))
		}
		return object.String()
	}
	return "null"
}

// Suggested returns the schema's choices, else its examples, else its default.
func (s Schema) Suggested() []gjson.Result {
	for _, keyword := range []string{"enum", "examples"} {
		if listed := s.Get(keyword).Array(); len(listed) > 0 {
			return listed
		}
	}
	if fallback := s.Get("default"); fallback.Type != gjson.Null {
		return []gjson.Result{fallback}
	}
	return nil
}

func (s Schema) text(random Random) string {
	if formatted := formats[s.Get("format").Str]; formatted != "" {
		return formatted
	}
	if matching, ok := Matching(s.Get("pattern").Str, random); ok {
		return matching
	}
	return letters(s.length("minLength", "maxLength", 3+random(6)), random)
}

func letters(length int, random Random) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = 'a' + byte(random(26))
	}
	return string(text)
}

// length returns the length nearest to usual that the keywords least and most allow.
func (s Schema) length(least, most string, usual int) int {
	length := float64(usual)
	if s.Has(most) {
		length = min(length, s.Get(most).Num)
	}
	return int(min(max(length, s.Get(least).Num, 0), MostLength))
}

func (s Schema) items(count int, random Random, depth int) string {
	if depth > mostNesting {
		return "[]"
	}
	items := make([]string, count)
	for i := range items {
		items[i] = s.Item(i).Value(random, depth+1)
	}
	return "[" + strings.Join(items, ",") + "]"
}

func (s Schema) number(random Random) float64 {
	low, high, step := s.Limits()
	if !s.Has("multipleOf") {
		step = 1
	}
	return min(max(float64(1+random(9))*step, low), high)
}

// Limits returns the least and the greatest valid number, either of which may be infinite, and the step to the next.
func (s Schema) Limits() (low, high, step float64) {
	low, high, step = math.Inf(-1), math.Inf(1), 0.001
	down := func(n float64) float64 { return n }
	if multiple := s.Get("multipleOf").Num; multiple > 0 || s.Type() == "integer" {
		if step = multiple; step <= 0 {
			step = 1
		}
		down = func(n float64) float64 { return math.Floor(n/step) * step }
	}
	if limit := s.Get("minimum"); limit.Type == gjson.Number {
		low = -down(-limit.Num)
	}
	if limit := s.Get("maximum"); limit.Type == gjson.Number {
		high = down(limit.Num)
	}
	if limit := s.Get("exclusiveMinimum"); limit.Type == gjson.Number {
		low = down(limit.Num) + step
	}
	if limit := s.Get("exclusiveMaximum"); limit.Type == gjson.Number {
		high = -down(-limit.Num) - step
	}
	return low, high, step
}

// number writes a whole number without a fraction or an exponent, so that every server reads it as an integer.
func number(n float64) string {
	if n == 0 || math.IsInf(n, 0) || math.IsNaN(n) {
		return "0"
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}
