package assert

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/result"
	"mcpe2e/engine/script/jsonvalue"
	"mcpe2e/engine/text/lazy"
)

const (
	// longestDiffed bounds the time that a diff takes.
	longestDiffed = 256 << 10
	longestShown  = 4 << 10
	longestBrief  = 80
)

// strictness says whether got may have keys that want lacks.
type strictness bool

const (
	exactly strictness = true
	atLeast strictness = false
)

// difference is a place where two values disagree. A side that has nothing there is nil.
type difference struct {
	path      string
	got, want starlark.Value
	// note stands in for the two values where they would say less.
	note string
}

// compare gives a failure that shows how got differs from want, or nil.
func compare(got, want starlark.Value, mode strictness) error {
	found, err := mode.find(got, want, 0)
	if found == nil {
		return err
	}
	failure := failed(found.String(), show(got), show(want))
	failure.Hint, failure.Findings = typeHint(found.got, found.want), mode.findings(got, want)
	failure.Diff = diff(mode.align(got, want, 0))
	return failure
}

// find returns the first difference, or nil.
func (mode strictness) find(got, want starlark.Value, depth int) (*difference, error) {
	w := search{mode: mode}
	if err := w.in(got, want, depth); err != nil || w.found == nil {
		return nil, err
	}
	return w.found[0], nil
}

// search collects the first difference between two values, or all of them.
type search struct {
	mode  strictness
	all   bool
	found []*difference
}

func (w *search) in(got, want starlark.Value, depth int) error {
	if depth > jsonvalue.MaxDepth {
		return errors.New("the values are nested too deeply to compare")
	}
	if _, misplaced := got.(*matcher); misplaced {
		return result.Failf(result.KindScript, "a matcher belongs in the expected value, which is the second argument")
	}
	switch want := want.(type) {
	case *matcher:
		return w.against(got, want, depth)
	case starlark.IterableMapping:
		if got, ok := got.(starlark.IterableMapping); ok {
			return w.inMapping(got, want, depth)
		}
	case jsonvalue.Record:
		if got, ok := got.(jsonvalue.Record); ok {
			return w.inMapping(fieldsOf(got), fieldsOf(want), depth)
		}
	case *starlark.List, starlark.Tuple:
		if isList(got) {
			return w.inList(got.(starlark.Indexable), want.(starlark.Indexable), depth)
		}
	}
	if same, err := starlark.Equal(got, want); same || err != nil {
		return err
	}
	w.found = append(w.found, &difference{got: got, want: want})
	return nil
}

func fieldsOf(record jsonvalue.Record) *starlark.Dict {
	fields := starlark.StringDict{}
	for i := range record.Len() {
		name, value := record.AttrAt(i)
		fields[name] = value
	}
	return api.Dict(fields)
}

// isList takes a tuple for a list, as JSON does.
func isList(value starlark.Value) bool { return value.Type() == "list" || value.Type() == "tuple" }

func (w *search) inMapping(got, want starlark.IterableMapping, depth int) error {
	for _, item := range want.Items() {
		start := len(w.found)
		if value, has, _ := got.Get(item[0]); !has { // a CSV row's error says "not found"
			w.found = append(w.found, &difference{want: item[1]})
		} else if err := w.in(value, item[1], depth+1); err != nil {
			return err
		}
		if len(w.found) > start && w.below(start, pathOf(item[0])) {
			return nil
		}
	}
	if w.mode == atLeast {
		return nil
	}
	for _, item := range got.Items() {
		if _, has, _ := want.Get(item[0]); !has {
			if w.found = append(w.found, &difference{path: pathOf(item[0]), got: item[1]}); !w.all {
				break
			}
		}
	}
	return nil
}

func (w *search) inList(got, want starlark.Indexable, depth int) error {
	if got.Len() != want.Len() {
		w.found = append(w.found, &difference{got: got, want: want, note: fmt.Sprintf("got a list of %d, want %d", got.Len(), want.Len())})
		return nil
	}
	for i := range want.Len() {
		start := len(w.found)
		if err := w.in(got.Index(i), want.Index(i), depth+1); err != nil {
			return err
		}
		if len(w.found) > start && w.below(start, fmt.Sprintf("[%d]", i)) {
			break
		}
	}
	return nil
}

// below puts a step before the paths of the differences from start on, and reports whether the search is over.
func (w *search) below(start int, step string) (done bool) {
	for _, found := range w.found[start:] {
		found.path = step + found.path
	}
	return !w.all
}

var plainKey = lazy.Regexp(`^[\pL_][\pL\pN_]*$`)

func pathOf(key starlark.Value) string {
	if text, ok := key.(starlark.String); ok && plainKey().MatchString(string(text)) {
		return "." + string(text)
	}
	return "[" + brief(key) + "]"
}

func (d *difference) String() string {
	path := strings.TrimPrefix(d.path, ".")
	switch {
	case d.got == nil:
		return path + " is missing"
	case d.want == nil:
		return path + " is there, but should not be"
	}
	what := d.note
	if what == "" {
		what = "got " + brief(d.got) + ", want " + brief(d.want)
	}
	if got, ok := d.got.(starlark.String); ok && len(got) > longestBrief {
		if want, ok := d.want.(starlark.String); ok {
			what = fmt.Sprintf("the texts part at byte %d", commonPrefix(got, want))
		}
	}
	if path == "" {
		return "the values differ: " + what
	}
	return path + " differs: " + what
}

func commonPrefix(a, b starlark.String) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// align returns both values as a diff should show them, so that it shows only what matters. Under atLeast, got
// loses what want does not ask about. The matchers of want that hold are replaced by what they matched.
func (mode strictness) align(got, want starlark.Value, depth int) (shownGot, shownWant starlark.Value) {
	gotMapping, gotIsMapping := got.(starlark.IterableMapping)
	wantMapping, wantIsMapping := want.(starlark.IterableMapping)
	switch m, isMatcher := want.(*matcher); {
	case depth > jsonvalue.MaxDepth:
	case isMatcher:
		return got, m.expected(got, mode, depth)
	case gotIsMapping && wantIsMapping:
		gotKept, wantKept := new(starlark.Dict), new(starlark.Dict)
		for _, item := range gotMapping.Items() {
			if mode == exactly {
				_ = gotKept.SetKey(item[0], item[1]) // the keys come from dicts
			}
		}
		for _, item := range wantMapping.Items() {
			wanted := item[1]
			if value, has, _ := gotMapping.Get(item[0]); has {
				value, wanted = mode.align(value, wanted, depth+1)
				_ = gotKept.SetKey(item[0], value)
			}
			_ = wantKept.SetKey(item[0], wanted)
		}
		return gotKept, wantKept
	case isList(got) && isList(want):
		gotKept, wantKept := slices.Collect(starlark.Elements(got.(starlark.Iterable))), slices.Collect(starlark.Elements(want.(starlark.Iterable)))
		for i := range min(len(gotKept), len(wantKept)) {
			gotKept[i], wantKept[i] = mode.align(gotKept[i], wantKept[i], depth+1)
		}
		return starlark.NewList(gotKept), starlark.NewList(wantKept)
	}
	return got, want
}

// diff gives "" where both values fit on a line, and got and want say it all.
func diff(got, want starlark.Value) string {
	lines := func(value starlark.Value) string {
		if text, ok := value.(starlark.String); ok {
			return string(text)
		}
		return jsonvalue.Indent(value, true)
	}
	gotText, wantText := lines(got), lines(want)
	if !strings.Contains(gotText+wantText, "\n") || len(gotText)+len(wantText) > longestDiffed || got.Type() == "result" {
		return ""
	}
	unified := udiff.Unified("want", "got", wantText+"\n", gotText+"\n")
	return strings.TrimSuffix(strings.TrimPrefix(unified, "--- want\n+++ got\n"), "\n")
}

// show gives a value on one line, as a script would spell it.
func show(value starlark.Value) string { return result.Shorten(value.String(), longestShown) }

func brief(value starlark.Value) string { return result.Shorten(value.String(), longestBrief) }

// typeHint explains the usual reasons for two values being of different types.
func typeHint(got, want starlark.Value) string {
	if got == nil || want == nil || got.Type() == want.Type() {
		return ""
	}
	_, gotIsNumber := starlark.AsFloat(got)
	_, wantIsNumber := starlark.AsFloat(want)
	switch {
	case got.Type() == "result":
		return "use the result's .text or .data"
	case isWrapper(got) && isPlainValue(want):
		return wrapperHint
	case gotIsNumber && want.Type() == "string", wantIsNumber && got.Type() == "string":
		return fmt.Sprintf(`%s is not %s; a CSV cell stays text unless csv.read has types = {"column": "int"}`, api.Describe(got), api.Describe(want))
	default:
		return ""
	}
}
