package assert

import (
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/text/suggest"
)

// likeModule makes matchers.
var likeModule = &api.Module{
	Name: "like",
	Doc: "A matcher is a placeholder that accepts many values, like `expect.any` in Playwright. They work at any depth of the expected value in `assert.eq`, `ne`, `subset`, `contains`, `not_contains`, " +
		"`called` and `not_called`, and in a snapshot's `match`. Starlark's own `==`, `!=` and `in` do not support them, so a script that uses one there does not compile. " +
		"That mistake is not detected if the matcher comes from a parameter, a list or a dict.",
	Funcs: []*api.Func{{
		Name: "any", Params: "type = None", Run: likeAny,
		Doc:     "Matches any value except None, or any value of a type: `string`, `number`, `int`, `bool`, `list` or `dict`. A bool is not a number.",
		Example: `assert.eq(order, {"id": like.any("string"), "status": "paid"})`,
	}, {
		Name: "pattern", Params: "regex", Run: likePattern,
		Doc: "Matches a string that contains a match of the regular expression.", Example: `assert.subset(order, {"id": like.pattern(r"^order-\w+$")})`,
	}, {
		Name: "near", Params: "want, tolerance = 1e-9, rel = 0", Run: likeNear,
		Doc: "Matches a number that `assert.close` would accept.", Example: `assert.subset(order, {"total": like.near(69, 0.005)})`,
	}, {
		Name: "unordered", Params: "items = None", Run: likeUnordered,
		Doc:     "Matches a list of exactly these items in any order. Without `items` it matches any list, and a snapshot stores that list sorted.",
		Example: `assert.eq(product["tags"], like.unordered(["steel", "kitchen"]))`,
	}, {
		Name: "containing", Params: "items", Run: likeContaining,
		Doc:     "Matches a list that contains each of these items, in any order, and possibly others. Items are compared as in `assert.subset`, and each must match a different element.",
		Example: `assert.eq(found["items"], like.containing([{"sku": "00742"}]))`,
	}},
}

// matcher is an expected value that stands for a set of values. It has either accepts or items.
type matcher struct {
	text    string
	accepts func(starlark.Value) bool
	// items must each match a different element of a list. If others is set, the list may have further elements.
	items  starlark.Tuple
	others bool
	// sorts is set for a matcher that tells a snapshot to sort a list, and not to leave it out.
	sorts bool
	// isPattern is set for like.pattern.
	isPattern bool
}

func (m *matcher) Type() string           { return "matcher" }
func (m *matcher) Truth() starlark.Bool   { return true }
func (m *matcher) Freeze()                {}
func (m *matcher) Held() []starlark.Value { return m.items }

func (m *matcher) String() string {
	if m.accepts != nil {
		return "<" + m.text + ">"
	}
	return "<" + m.text + " " + starlark.NewList(m.items).String() + ">"
}

// Hash fails, so that looking for a matcher among a dict's keys is an error and not a silent miss.
func (m *matcher) Hash() (uint32, error) { return 0, errors.New("a matcher cannot be a key") }

var typeNames = []string{"string", "number", "int", "bool", "list", "dict"}

func likeAny(c *api.Call) (starlark.Value, error) {
	kind := c.Arg("type")
	if !kind.Given() {
		return &matcher{text: "any value", accepts: func(value starlark.Value) bool { return value != starlark.None }}, nil
	}
	name := kind.Text()
	if !slices.Contains(typeNames, name) {
		kind.Fail("there is no type %q; %s", name, suggest.Hint(name, typeNames, "types"))
	}
	return &matcher{text: "any " + name, accepts: func(value starlark.Value) bool {
		_, isNumber := starlark.AsFloat(value)
		return value.Type() == name || name == "number" && isNumber || name == "list" && isList(value)
	}}, nil
}

func likePattern(c *api.Call) (starlark.Value, error) {
	pattern := c.Arg("regex").Pattern()
	warnOfOpenPattern(c, "like.pattern", pattern)
	return &matcher{text: "a match of " + pattern.String(), isPattern: true, accepts: func(value starlark.Value) bool {
		text, isText := value.(starlark.String)
		return isText && pattern.MatchString(string(text))
	}}, nil
}

func likeNear(c *api.Call) (starlark.Value, error) {
	want, allowed := c.Arg("want").Value, tolerance(c)
	return &matcher{text: fmt.Sprintf("%s ± %v", show(want), allowed), accepts: func(value starlark.Value) bool { return distance(value, want) <= allowed }}, nil
}

func likeUnordered(c *api.Call) (starlark.Value, error) {
	if !c.Passed("items") {
		return &matcher{text: "any list", accepts: isList, sorts: true}, nil
	}
	return &matcher{text: "in any order", items: itemsOf(c), sorts: true}, nil
}

func likeContaining(c *api.Call) (starlark.Value, error) {
	items := itemsOf(c)
	if len(items) == 0 {
		warn(c, "like.containing asks for no item, so any list passes")
	}
	return &matcher{text: "a list containing", items: items, others: true}, nil
}

func itemsOf(c *api.Call) starlark.Tuple {
	items := c.Arg("items")
	if !items.Given() {
		return nil
	}
	if !isList(items.Value) {
		items.Reject("a list")
	}
	return items.List()
}

// mostPairs bounds the comparisons of matching two lists without regard to order.
const mostPairs = 4_000_000

// pair gives as many items as possible an element of their own. It returns the item of each element,
// or -1, and the items that got none. Matchers can overlap, so an item may have to give up its element for another.
func (m *matcher) pair(list starlark.Indexable, mode strictness, depth int) (itemOf []int, unpaired starlark.Tuple, err error) {
	size := list.Len()
	if size*len(m.items) > mostPairs {
		return nil, nil, fmt.Errorf("matching %d items with a list of %d in any order is past the limit of %d pairs; sort both and compare them", len(m.items), size, mostPairs)
	}
	known := map[[2]int]bool{}
	fits := func(item, element int) bool {
		fit, seen := known[[2]int{item, element}]
		if !seen && err == nil {
			var found *difference
			found, err = m.modeOfItems(mode).find(list.Index(element), m.items[item], depth+1)
			fit = found == nil
			known[[2]int{item, element}] = fit
		}
		return fit
	}
	itemOf, tried := slices.Repeat([]int{-1}, size), make([]bool, size)
	var place func(item int) bool
	place = func(item int) bool {
		for _, free := range []bool{true, false} {
			for element, holder := range itemOf {
				if (holder < 0) != free || tried[element] || !fits(item, element) {
					continue
				}
				if tried[element] = true; free || place(holder) {
					itemOf[element] = item
					return true
				}
			}
		}
		return false
	}
	for item, value := range m.items {
		if place(item) {
			clear(tried) // what a failed search has tried stays useless until the pairs change
		} else {
			unpaired = append(unpaired, value)
		}
	}
	return itemOf, unpaired, err
}

func (m *matcher) modeOfItems(outer strictness) strictness {
	if m.others {
		return atLeast
	}
	return outer
}

// against adds the differences between got and a matcher to the search.
func (w *search) against(got starlark.Value, m *matcher, depth int) error {
	if m.accepts != nil || !isList(got) {
		if m.accepts == nil || !m.accepts(got) {
			w.found = append(w.found, &difference{got: got, want: m})
		}
		return nil
	}
	list := got.(starlark.Indexable)
	itemOf, unpaired, err := m.pair(list, w.mode, depth)
	if err != nil {
		return err
	}
	for _, item := range unpaired {
		w.found = append(w.found, &difference{got: got, want: item, note: "no element is left that matches " + brief(item)})
	}
	for element, item := range itemOf {
		if item < 0 && !m.others {
			w.found = append(w.found, &difference{path: fmt.Sprintf("[%d]", element), got: list.Index(element)})
		}
	}
	return nil
}

// expected returns want as a diff should show it beside got: with each matcher that holds replaced by what it matched.
func (m *matcher) expected(got starlark.Value, mode strictness, depth int) starlark.Value {
	if m.accepts != nil && m.accepts(got) {
		return got
	}
	if m.accepts != nil || !isList(got) {
		return m
	}
	list := got.(starlark.Indexable)
	itemOf, unpaired, _ := m.pair(list, mode, depth) // the comparison has reported any error
	var shown []starlark.Value
	for element, item := range itemOf {
		if item >= 0 || m.others {
			shown = append(shown, list.Index(element))
		} else if len(unpaired) > 0 { // beside an element that is left over, which it may have been meant for
			shown, unpaired = append(shown, unpaired[0]), unpaired[1:]
		}
	}
	return starlark.NewList(append(shown, unpaired...))
}
