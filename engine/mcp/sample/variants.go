package sample

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Variant is a value at an edge of a schema, or just past one.
type Variant struct {
	Name string
	// Invalid is set if the value is meant to break the schema.
	Invalid bool
	Value   string
}

// The names of the variants that callers treat apart from the rest.
const (
	Null      = "null"
	WrongType = "wrong type"
	NoChoice  = "not among the choices"
	VeryLarge = "very large"
)

// The texts that most often trip a server.
const (
	NotASCII = "é漢😀"
	Quotes   = "a\"b'c\\d\ne"
)

// wrongTypes has values that no lenient parser would take for the type.
var wrongTypes = map[string]string{
	"string": `{"not":"a string"}`, "integer": `"not a number"`, "number": `"not a number"`,
	"boolean": `"not a boolean"`, "array": `{"not":"a list"}`,
}

// Variants lists the values at and just past the edges of the schema.
func (s Schema) Variants(random Random) []Variant {
	kind := s.Type()
	found := []Variant{{Null, true, "null"}, {Null, false, "null"}, {WrongType, true, cmp.Or(wrongTypes[kind], "7")}}
	switch {
	case s.Has("enum") || s.Has("const"):
		const most = 5
		choices := s.Get("enum").Array()
		if len(choices) > most {
			choices = append(choices[:most], choices[len(choices)-1])
		}
		for _, choice := range choices {
			found = append(found, Variant{"is " + gjson.Get(choice.Raw, "@ugly").Raw, false, choice.Raw})
		}
		return append(found, Variant{NoChoice, true, `"mcpe2e_no_such_choice"`})
	case kind == "boolean":
		return append(found, Variant{"true", false, "true"}, Variant{"false", false, "false"})
	case kind == "integer", kind == "number":
		return append(found, s.numberVariants(random)...)
	case kind == "array":
		return append(found, s.sized("minItems", "maxItems", func(count int) string { return s.items(count, random, 1) })...)
	case kind == "string" && !s.Has("format"):
		found = append(found, Variant{"not ASCII", false, Quote(NotASCII)}, Variant{"quotes and a line break", false, Quote(Quotes)})
		if s.Has("pattern") {
			found = append(found, Variant{"against the pattern", true, `"! mcpe2e !"`})
		}
		if !s.Has("maxLength") {
			found = append(found, Variant{"long", false, Quote(strings.Repeat("x", MostLength))})
		}
		return append(found, s.sized("minLength", "maxLength", func(length int) string { return Quote(letters(length, random)) })...)
	}
	return found
}

func (s Schema) numberVariants(random Random) []Variant {
	const largestExact = 1<<53 - 1
	low, high, step := s.Limits()
	found := []Variant{{"zero", false, "0"}, {"a fraction", s.Type() == "integer", number(gjson.Parse(s.Value(random, 0)).Num + 0.5)}}
	if low < -1 && -1 <= high {
		found = append(found, Variant{"negative", false, "-1"})
	}
	if !math.IsInf(low, 0) {
		found = append(found, Variant{"least", false, number(low)}, Variant{"below the least", true, number(low - step)})
	}
	if math.IsInf(high, 0) {
		return append(found, Variant{VeryLarge, false, number(largestExact)})
	}
	return append(found, Variant{"greatest", false, number(high)}, Variant{"above the greatest", true, number(high + step)})
}

// sized returns the variants of a string or list, whose length the keywords least and most bound.
func (s Schema) sized(least, most string, ofLength func(int) string) (found []Variant) {
	add := func(name string, invalid bool, length float64) {
		if 0 <= length && length <= MostLength {
			found = append(found, Variant{name, invalid, ofLength(int(length))})
		}
	}
	add("shortest", false, s.Get(least).Num)
	add("too short", true, s.Get(least).Num-1)
	if s.Has(most) {
		add("longest", false, s.Get(most).Num)
		add("too long", true, s.Get(most).Num+1)
	}
	return slices.Clip(found)
}
