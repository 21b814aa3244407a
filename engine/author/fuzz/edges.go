package fuzz

import (
	"slices"
	"strings"
	"unicode/utf8"

	"mcpe2e/engine/mcp/sample"
)

// edge is an unusual value for one parameter of a template.
type edge struct {
	param *param
	value value
	name  string
	// costly is set once it has twice made a call slow, or once left one unanswered, and it is then not sent again.
	costly, wasSlow bool
}

// runtimeWord is a member of every JavaScript object, so a server that keeps a map in one finds it there.
const runtimeWord = `"constructor"`

// filled returns a marked text whose fill takes it to about length characters, within the parameter's limit.
func filled(p *param, v value, fill string, length int) value {
	const room = 2*markerLength + len(" "+endMark)
	if p.schema.Has("maxLength") {
		length = min(length, int(p.schema.Get("maxLength").Int()))
	}
	v.closed = p.role == textRole && length > room
	v.fill, v.repeat = fill, max(length-room, 0)/utf8.RuneCountInString(fill)
	return v
}

// The lengths of long texts: past a column of 255 characters, and past a 16-bit length.
const (
	longText     = 300
	veryLongText = 70_000
)

// edgesOf lists the edge values that may be sent in a template's calls, in random order.
func (f *fuzzer) edgesOf(r *template) (edges []*edge) {
	for _, p := range r.tool.params[1:] {
		if isGiven(p) || p.role == externalRole || r.tool.effect == deletes && r.args[p.index].form == absent {
			continue
		}
		for _, e := range append(f.textEdges(r, p), f.schemaEdges(p)...) {
			if args := f.with(r.tool, r.args, p, e.value); args != nil && isSafe(r.tool, args) {
				e.param = p
				edges = append(edges, e)
			}
		}
	}
	f.random.Shuffle(len(edges), func(i, j int) { edges[i], edges[j] = edges[j], edges[i] })
	// A slow server may get to the first few only.
	isProductive := func(e *edge) bool { return slices.Contains(productiveEdges, e.name) }
	return append(filter(edges, isProductive), filter(edges, func(e *edge) bool { return !isProductive(e) })...)
}

// productiveEdges names the edges that most often find a fault.
var productiveEdges = []string{"unknown", "not ASCII", "constructor", "shortest", "zero", "negative", sample.NoChoice}

// textEdges lists texts that carry a marker, and so are safe as the name of something.
func (f *fuzzer) textEdges(r *template, p *param) []*edge {
	plain := value{form: marked}
	switch {
	case p.role == pathRole && f.Scratch != "":
		plain = f.generatePath(r.tool, p, 0)
	case !p.markable || p.role == pathRole:
		return nil
	}
	notASCII := plain
	notASCII.fill, notASCII.repeat = sample.NotASCII, 1
	edges := []*edge{{name: "unknown", value: plain}, {name: "not ASCII", value: notASCII}}
	if p.role == pathRole {
		return edges
	}
	edges = append(edges, &edge{name: "constructor", value: literalOf(runtimeWord)}, &edge{name: "long", value: filled(p, plain, "x", longText)})
	if p.role != textRole {
		return edges
	}
	quoted, shifted := plain, filled(p, plain, "😀", longText)
	quoted.fill, quoted.repeat, shifted.before = sample.Quotes, 1, "a"
	return append(edges,
		&edge{name: "blank", value: literalOf(`" "`)}, &edge{name: "quotes", value: quoted},
		&edge{name: "very long", value: filled(p, plain, "lorem ", veryLongText)},
		// A text that is cut at a fixed length is cut inside an emoji in one of these two.
		&edge{name: "emoji", value: filled(p, plain, "😀", longText)}, &edge{name: "emoji", value: shifted})
}

// schemaEdges lists the values at and past the edges of a parameter's schema.
// It leaves out those that ask for much work or a long wait, since the run tests correctness.
func (f *fuzzer) schemaEdges(p *param) (edges []*edge) {
	const mostDigits, longestList = 5, 2000
	if p.required && !p.isItem {
		edges = append(edges, &edge{name: "missing"})
	}
	for _, variant := range p.schema.Variants(f.random.IntN) {
		digits := len(strings.TrimLeft(strings.Split(variant.Value, ".")[0], "-"))
		switch {
		case variant.Name == sample.VeryLarge, variant.Name == sample.Null && variant.Invalid, variant.Name == "long" && p.markable:
		case p.isNumber() && variant.Name != sample.WrongType && digits > mostDigits:
		case p.role == durationRole && !slices.Contains([]string{"zero", "negative", sample.WrongType}, variant.Name):
		case p.kind == "array" && len(variant.Value) > longestList:
		default:
			edges = append(edges, &edge{name: variant.Name, value: literalOf(variant.Value)})
		}
	}
	return edges
}

// prepareEdge returns a step of a template that has an edge value among the arguments args.
func (t *trial) prepareEdge(r *template, args arguments, e *edge, have created) *step {
	if e.costly {
		return nil
	}
	s := t.prepareWith(r, t.f.with(r.tool, args, e.param, e.value), have)
	if s != nil {
		s.edge = e
	}
	return s
}
