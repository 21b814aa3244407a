package jsonvalue

import (
	"cmp"
	"slices"

	"go.starlark.net/starlark"
)

// Indent gives v as JSON with one member a line, and no final newline. It never fails: a value or
// key that is not JSON is shown by its repr, and <cycle>, <too deep> and <too large> stand for
// what cannot be shown. Where such a loss matters, see first that Append takes the value.
func Indent(v starlark.Value, sortKeys bool) string {
	w := indenter{sortKeys: sortKeys}
	w.value(v)
	return string(w.out)
}

type indenter struct {
	out      []byte
	outer    ancestors
	sortKeys bool
}

func (w *indenter) value(v starlark.Value) {
	switch v := v.(type) {
	case appender:
		if plain, err := reread(v); err == nil {
			w.value(plain)
			return
		}
	case starlark.IterableMapping, Record:
		items := members(v)
		if w.sortKeys {
			slices.SortStableFunc(items, func(a, b starlark.Tuple) int { return cmp.Compare(keyText(a[0]), keyText(b[0])) })
		}
		w.container(v, "{}", len(items), func(i int) {
			w.scalar(items[i][0])
			w.out = append(w.out, ": "...)
			w.value(items[i][1])
		})
		return
	case starlark.Sequence:
		elements := indexable(v)
		w.container(v, "[]", elements.Len(), func(i int) { w.value(elements.Index(i)) })
		return
	}
	w.scalar(v)
}

func reread(v appender) (starlark.Value, error) {
	text, err := v.AppendJSON(nil)
	if err != nil {
		return nil, err
	}
	return Decode(text)
}

func keyText(key starlark.Value) string {
	if text, ok := key.(starlark.String); ok {
		return string(text)
	}
	return key.String()
}

func (w *indenter) scalar(v starlark.Value) {
	var err error
	if w.out, err = Append(w.out, v); err != nil {
		w.out = append(w.out, v.String()...)
	}
}

func (w *indenter) container(v starlark.Value, brackets string, count int, member func(i int)) {
	switch {
	case w.outer.include(v):
		w.out = append(w.out, "<cycle>"...)
		return
	case len(w.outer) >= MaxDepth:
		w.out = append(w.out, "<too deep>"...)
		return
	case count == 0:
		w.out = append(w.out, brackets...)
		return
	}
	w.out = append(w.out, brackets[0])
	w.outer = append(w.outer, v)
	for i := range count {
		if i > 0 {
			w.out = append(w.out, ',')
		}
		w.newline()
		if len(w.out) > maxBytes {
			w.out = append(w.out, "<too large>"...)
			break
		}
		member(i)
	}
	w.outer = w.outer[:len(w.outer)-1]
	w.newline()
	w.out = append(w.out, brackets[1])
}

func (w *indenter) newline() {
	w.out = append(w.out, '\n')
	for range w.outer {
		w.out = append(w.out, "  "...)
	}
}
