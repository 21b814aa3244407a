package script

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"
)

// Struct is a struct that a script made. The library's own prints without a guard, so one that
// held itself through a list would overflow the Go stack, which ends the process.
type Struct struct {
	*starlarkstruct.Struct
	// heededAt is zero unless the struct stands for a failure. See Failed.
	heededAt int
}

// NewStruct makes a struct of name and value pairs.
func NewStruct(fields []starlark.Tuple) Struct {
	return Struct{Struct: starlarkstruct.FromKeywords(starlarkstruct.Default, fields)}
}

// Failed returns the struct as a false value, which stands for a failure until the script has made
// a further check. checks is how many it has made so far.
func (s Struct) Failed(checks int) Struct { return Struct{s.Struct, checks + 1} }

// Truth implements starlark.Value.
func (s Struct) Truth() starlark.Bool { return s.heededAt == 0 }

// Unheeded implements Outcome.
func (s Struct) Unheeded(checks int) bool { return checks < s.heededAt }

// Held implements Holder.
func (s Struct) Held() []starlark.Value { return []starlark.Value{s.Struct} }

// CompareSameType implements starlark.Comparable.
func (s Struct) CompareSameType(op syntax.Token, other starlark.Value, depth int) (bool, error) {
	return s.Struct.CompareSameType(op, bare(other), depth)
}

// Binary implements starlark.HasBinary.
func (s Struct) Binary(op syntax.Token, other starlark.Value, side starlark.Side) (starlark.Value, error) {
	sum, err := s.Struct.Binary(op, bare(other), side)
	if merged, ok := sum.(*starlarkstruct.Struct); ok {
		return Struct{Struct: merged}, err
	}
	return sum, err
}

func bare(value starlark.Value) starlark.Value {
	if s, ok := value.(Struct); ok {
		return s.Struct
	}
	return value
}

func (s Struct) String() string {
	var p printer
	p.value(s)
	return p.String()
}

// printer spells values as Starlark does, but sees a cycle that passes through a struct.
type printer struct {
	strings.Builder
	// within holds the lists and dicts being printed. Every cycle has one, as only they can change.
	within []starlark.Value
}

func (p *printer) value(value starlark.Value) {
	switch v := bare(value).(type) {
	case *starlarkstruct.Struct:
		p.sequence("struct(", v.Len(), ")", func(i int) {
			name, field := v.AttrAt(i)
			p.WriteString(name + " = ")
			p.value(field)
		})
	case starlark.Tuple:
		closer := ")"
		if len(v) == 1 {
			closer = ",)"
		}
		p.sequence("(", len(v), closer, func(i int) { p.value(v[i]) })
	case *starlark.List:
		p.guarded(v, "[", v.Len(), "]", func(i int) { p.value(v.Index(i)) })
	case *starlark.Dict:
		items := v.Items()
		p.guarded(v, "{", len(items), "}", func(i int) {
			p.value(items[i][0])
			p.WriteString(": ")
			p.value(items[i][1])
		})
	default:
		p.WriteString(v.String())
	}
}

func (p *printer) guarded(container starlark.Value, opener string, length int, closer string, element func(int)) {
	if slices.Contains(p.within, container) {
		p.WriteString(opener + "..." + closer)
		return
	}
	p.within = append(p.within, container)
	p.sequence(opener, length, closer, element)
	p.within = p.within[:len(p.within)-1]
}

func (p *printer) sequence(opener string, length int, closer string, element func(int)) {
	p.WriteString(opener)
	for i := range length {
		if i > 0 {
			p.WriteString(", ")
		}
		element(i)
	}
	p.WriteString(closer)
}
