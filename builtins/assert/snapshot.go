package assert

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/result"
	"mcpe2e/engine/script/jsonvalue"
	"mcpe2e/engine/text/lazy"
)

func snapshot(c *api.Call) error {
	value := c.Arg("value").JSON(nil)
	rules := rulesOf(c)
	if rules == nil {
		return matchStored(c, value)
	}
	decoded, err := api.FromJSON(value)
	if err != nil {
		return err
	}
	var problems []error
	for _, r := range rules {
		problems = append(problems, r.check(decoded)...)
	}
	if value, err = applyRules(decoded, rules); err != nil {
		return err
	}
	return withAllFindings(append(problems, matchStored(c, value)))
}

// withAllFindings returns the first problem with the findings of all, so that a baseline which knows one does not excuse the others.
func withAllFindings(problems []error) error {
	problems = slices.DeleteFunc(problems, func(err error) bool { return err == nil })
	if len(problems) < 2 {
		return cmp.Or(problems...)
	}
	first := *result.AsFailure(problems[0], result.KindScript)
	first.Findings = nil
	for _, problem := range problems {
		first.Findings = append(first.Findings, result.AsFailure(problem, result.KindScript).AllFindings()...)
	}
	return &first
}

func matchStored(c *api.Call, value []byte) error {
	stored, masked, err := c.Scope.Snapshot(c.Arg("name").Text(), value)
	if err != nil {
		return err
	}
	got, err := api.FromJSON(masked)
	if err != nil {
		return err
	}
	want, err := api.FromJSON(stored)
	if err != nil {
		return err
	}
	if err := compare(got, want, exactly); err != nil {
		failure := result.AsFailure(err, result.KindScript).WithHint("if the new value is right, run with --update-snapshots")
		failure.Message = "the snapshot no longer matches: " + strings.TrimPrefix(failure.Message, "the values differ: ")
		return failure
	}
	return nil
}

// rule says what a snapshot does with the values at a path. Without a matcher it ignores them.
type rule struct {
	path    string
	steps   []step
	matcher *matcher
}

// step is one part of a path: a key or an index, "*" for each of those, or "**" for any number of levels.
type step struct{ name, wildcard string }

var stepSyntax = lazy.Regexp(`^(?:\.(\*\*?)|\[(\*)\]|\.([^.\[\]*]+)|\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\])`)

func parsePath(a api.Arg) (steps []step) {
	rest := strings.TrimPrefix(a.Text(), "$.")
	if !strings.HasPrefix(rest, "[") {
		rest = "." + rest
	}
	for rest != "" {
		parts := stepSyntax().FindStringSubmatch(rest)
		if parts == nil {
			a.Fail(`%q is not a path such as "id", "items[*].created", "**.id" or 'meta["a.b"]'`, a.Text())
		}
		quoted, _ := strconv.Unquote(parts[5]) // it is "" unless the step is a quoted key
		steps, rest = append(steps, step{name: parts[3] + parts[4] + quoted, wildcard: parts[1] + parts[2]}), rest[len(parts[0]):]
	}
	if !slices.ContainsFunc(steps, func(s step) bool { return s.wildcard == "" }) && steps[len(steps)-1].wildcard == "**" {
		a.Fail("%q covers the whole value, so the snapshot could not fail", a.Text())
	}
	return steps
}

func rulesOf(c *api.Call) (rules []rule) {
	match, ignore := c.Arg("match"), c.Arg("ignore")
	for _, item := range match.Items() {
		path := match.Part(item[0])
		rules = append(rules, rule{path.Text(), parsePath(path), api.As[*matcher](match.Part(item[1]), "a matcher, such as like.any()")})
	}
	for _, path := range ignore.Texts() {
		rules = append(rules, rule{path: path, steps: parsePath(ignore.Part(starlark.String(path)))})
	}
	return rules
}

// applyRules returns a decoded document as JSON, with a placeholder at each path and its unordered lists sorted.
func applyRules(value starlark.Value, rules []rule) ([]byte, error) {
	// Lists are sorted last and from the inside out, so that nothing which may vary decides their order.
	sorts := func(r rule) int {
		if r.matcher != nil && r.matcher.sorts {
			return jsonvalue.MaxDepth - len(r.steps)
		}
		return 0
	}
	slices.SortStableFunc(rules, func(a, b rule) int { return cmp.Compare(sorts(a), sorts(b)) })
	for _, r := range rules {
		value = visit(value, r.steps, "", func(_ string, found starlark.Value) starlark.Value { return r.stored(found) })
	}
	return jsonvalue.Append(nil, value)
}

// check returns the outcome of the rule's matcher at each place that its path leads to.
func (r rule) check(value starlark.Value) (outcomes []error) {
	if r.matcher == nil {
		return nil
	}
	visit(value, r.steps, "", func(path string, found starlark.Value) starlark.Value {
		if path = strings.TrimPrefix(path, "."); found == nil {
			outcomes = append(outcomes, failed(path+" is missing", "", r.matcher.String()))
		} else {
			outcomes = append(outcomes, compare(api.Dict(starlark.StringDict{path: found}), api.Dict(starlark.StringDict{path: r.matcher}), exactly))
		}
		return found
	})
	return outcomes
}

func (r rule) stored(found starlark.Value) starlark.Value {
	switch {
	case r.matcher == nil:
		return starlark.String("<ignored>")
	case !r.matcher.sorts:
		return starlark.String(r.matcher.String())
	case found == nil || !isList(found):
		return found // another rule has replaced it
	}
	elements, keys := slices.Collect(starlark.Elements(found.(starlark.Iterable))), []string{}
	order := make([]int, len(elements))
	for i, element := range elements {
		order[i], keys = i, append(keys, canonical(element))
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
	return api.List(order, func(i int) starlark.Value { return elements[i] })
}

// visit replaces each value at a path of decoded JSON with what change returns. It also calls change
// with nil, and drops the answer, where a step outside any "**" finds nothing.
func visit(value starlark.Value, steps []step, path string, change func(path string, found starlark.Value) starlark.Value) starlark.Value {
	if len(steps) == 0 {
		return change(path, value)
	}
	first, rest := steps[0], steps[1:]
	if first.wildcard == "**" {
		present := change
		change = func(path string, found starlark.Value) starlark.Value {
			if found == nil {
				return nil
			}
			return present(path, found)
		}
		value, rest = visit(value, rest, path, change), steps
	}
	reached := false
	switch container := value.(type) {
	case *starlark.Dict:
		reached = first.wildcard != ""
		for _, item := range container.Items() {
			if first.wildcard != "" || item[0] == starlark.String(first.name) {
				reached = true
				_ = container.SetKey(item[0], visit(item[1], rest, path+pathOf(item[0]), change)) // the dict is this function's own
			}
		}
	case *starlark.List:
		reached = first.wildcard != ""
		for i := range container.Len() {
			if index := strconv.Itoa(i); first.wildcard != "" || index == first.name {
				reached = true
				_ = container.SetIndex(i, visit(container.Index(i), rest, path+"["+index+"]", change)) // and so is the list
			}
		}
	}
	if !reached {
		change(path+"."+first.name+first.wildcard, nil)
	}
	return value
}
