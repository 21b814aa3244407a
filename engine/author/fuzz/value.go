package fuzz

import (
	"crypto/rand"
	"iter"
	"strings"

	"mcpe2e/engine/text/lazy"
)

// A marker is a word that no other run or call uses. It has only lower-case letters, so it survives
// becoming a slug or a file's name. Within a run, later markers sort after earlier ones.
const (
	markerPrefix = "fz"
	markerLength = 11
	counterWidth = 5
)

var anyMarker = lazy.Regexp(markerPrefix + `[a-z]{9}`)

// NewMarker returns a random marker.
func NewMarker() string {
	letters := make([]byte, markerLength-len(markerPrefix))
	_, _ = rand.Read(letters) // It never fails.
	for i, b := range letters {
		letters[i] = 'a' + b%26
	}
	return markerPrefix + string(letters)
}

// withoutMarkers returns a text with a number sign for each marker.
func withoutMarkers(text string) string {
	if !strings.Contains(text, markerPrefix) {
		return text
	}
	return anyMarker().ReplaceAllLiteralString(text, "#")
}

// markerSource makes markers from a part that is new in each run, and a counter.
type markerSource struct {
	run   string
	count int
}

func newMarkerSource() markerSource {
	return markerSource{run: NewMarker()[:markerLength-counterWidth]}
}

func (s *markerSource) next() string {
	s.count++
	var digits [counterWidth]byte
	for i, n := counterWidth-1, s.count; i >= 0; i, n = i-1, n/26 {
		digits[i] = 'a' + byte(n%26)
	}
	return s.run + string(digits[:])
}

// form says which fields of a value are set.
type form int

const (
	absent form = iota
	// container is an object or a list, whose members have values of their own.
	container
	literal
	marked
	// placeholder stands in a template for what another template's call will supply.
	placeholder
	// reference stands in a step for what an earlier step's answer holds.
	reference
)

// value is what one parameter gets. It is symbolic, so that a sequence can be repeated on new data.
type value struct {
	form form
	// json is a literal. given is set if the user supplied it.
	json  string
	given bool

	// A marked text is before, a marker, fill repeated, and after. If closed is set, the marker and endMark follow the fill.
	// marker numbers the markers of a sequence from 1. In a template it is 0, and each call gets a new one.
	marker              int
	before, fill, after string
	repeat              int
	closed              bool

	// handle is set for a placeholder and a reference. A reference takes the leaf of that handle in the answer
	// of step: the one beside the marker if there is one, else the nth.
	handle    *handle
	step, nth int
}

// endMark follows the second marker of a closed text, so that a text that was cut short can be told from a whole one.
const endMark = "end"

func literalOf(json string) value { return value{form: literal, json: json} }

// text returns a marked text for a marker.
func (v value) text(marker string) string {
	text := v.before + marker + strings.Repeat(v.fill, v.repeat)
	if v.closed {
		text += " " + marker + endMark
	}
	return text + v.after
}

// plain returns a marked text without its fill.
func (v value) plain() value {
	v.fill, v.repeat, v.closed = "", 0, false
	return v
}

// arguments holds a value for each of a tool's parameters, by index.
type arguments []value

// sent yields the parameters that a call has, with their values, in prefix order.
func (a arguments) sent(t *tool) iter.Seq2[*param, value] {
	return func(yield func(*param, value) bool) {
		var walk func(p *param) bool
		walk = func(p *param) bool {
			for _, child := range p.children {
				v := a[child.index]
				if v.form != absent && (!yield(child, v) || v.form == container && !walk(child)) {
					return false
				}
			}
			return true
		}
		walk(t.params[0])
	}
}

// notation writes arguments as JSON or as Starlark.
type notation struct {
	name    func(string) string
	leaf    func(*param, value) string
	bracket func(open string, items []string, closing string) string
}

// write returns the value of a parameter that is not absent.
func (a arguments) write(p *param, in notation) string {
	if p.parent != nil && a[p.index].form != container {
		return in.leaf(p, a[p.index])
	}
	var items []string
	for _, child := range p.children {
		switch {
		case a[child.index].form == absent:
		case child.isItem:
			for range min(max(p.schema.Get("minItems").Int(), 1), mostParams) {
				items = append(items, a.write(child, in))
			}
		default:
			items = append(items, in.name(child.name)+a.write(child, in))
		}
	}
	if p.kind == "array" {
		return in.bracket("[", items, "]")
	}
	return in.bracket("{", items, "}")
}
