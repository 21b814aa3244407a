package lang

import (
	"regexp"
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/text/lazy"
)

var regexModule = &api.Module{
	Name: "re",
	Doc:  "Regular expressions in [RE2 syntax](https://github.com/google/re2/wiki/Syntax), with Python's functions. Flags go in the pattern: `(?i)`.",
	Funcs: []*api.Func{
		matcher("search", "", "", "Returns the first match anywhere in the text, or None.", `id = re.search(r"order (\w+)", result.text).group(1)`),
		matcher("match", `\A(?:`, `)`, "Returns the match at the start of the text, or None.", `re.match(r"\d+", "42 items")`),
		matcher("fullmatch", `\A(?:`, `)\z`, "Returns the match of the whole text, or None.", `re.fullmatch(r"\d{5}", sku)`),
		{
			Name: "findall", Params: "pattern, text", Run: findAll,
			Doc: "Lists every match: its text, its one group, or a tuple of its groups.", Example: `re.findall(r"\d+", "3 of 12")`,
		}, {
			Name: "sub", Params: "pattern, replacement, text", Run: substitute,
			Doc: "Replaces every match. `\\1` and `\\g<name>` in the replacement stand for groups.", Example: `re.sub(r"\d{4}-\d\d-\d\d", "DATE", result.text)`,
		}, {
			Name: "split", Params: "pattern, text", Doc: "Splits the text at every match.", Example: `re.split(r",\s*", "a, b,c")`,
			Run: func(c *api.Call) (starlark.Value, error) {
				return api.Strings(c.Arg("pattern").Pattern().Split(c.Arg("text").Text(), -1)), nil
			},
		}, {
			Name: "escape", Params: "text", Doc: "Returns a pattern that matches just this text.", Example: `client.call("get_product", {"sku": "?"}, expect_error = re.escape("?"))`,
			Run: func(c *api.Call) (starlark.Value, error) {
				return starlark.String(regexp.QuoteMeta(c.Arg("text").Text())), nil
			},
		},
	},
}

type match struct {
	pattern *regexp.Regexp
	text    string
	spans   []int
}

var matchType = &api.Type[match]{
	Name: "match",
	Doc:  "What `re.search`, `re.match` and `re.fullmatch` return.",
	Methods: []api.Method[match]{{
		Name: "group", Params: "which = 0", Run: group,
		Doc: "Returns a group by number or name, or None if the group did not match. Group 0 is the whole match.", Example: `found.group(1)`,
	}, {
		Name: "groups", Doc: "Returns a tuple of every group.", Example: `year, month = found.groups()`,
		Run: func(m match, _ *api.Call) (starlark.Value, error) { return m.groups(), nil },
	}},
}

func matcher(name, before, after, doc, example string) *api.Func {
	return &api.Func{Name: name, Params: "pattern, text", Doc: doc, Example: example, Run: func(c *api.Call) (starlark.Value, error) {
		source, text := c.Arg("pattern"), c.Arg("text").Text()
		pattern := source.CompilePattern(before + source.Pattern().String() + after)
		if spans := pattern.FindStringSubmatchIndex(text); spans != nil {
			return matchType.New(match{pattern, text, spans}), nil
		}
		return nil, nil
	}}
}

func (m match) group(index int) starlark.Value {
	if start := m.spans[2*index]; start >= 0 {
		return starlark.String(m.text[start:m.spans[2*index+1]])
	}
	return starlark.None
}

func (m match) groups() (groups starlark.Tuple) {
	for i := range m.pattern.NumSubexp() {
		groups = append(groups, m.group(i+1))
	}
	return groups
}

func group(m match, c *api.Call) (starlark.Value, error) {
	which := c.Arg("which")
	var index int
	if name, ok := which.Value.(starlark.String); ok {
		index = m.pattern.SubexpIndex(string(name))
	} else {
		index = which.Int()
	}
	if index < 0 || index > m.pattern.NumSubexp() {
		which.Reject("a group of the pattern")
	}
	return m.group(index), nil
}

func findAll(c *api.Call) (starlark.Value, error) {
	pattern, text := c.Arg("pattern").Pattern(), c.Arg("text").Text()
	return api.List(pattern.FindAllStringSubmatchIndex(text, -1), func(spans []int) starlark.Value {
		found := match{pattern, text, spans}
		if groups := pattern.NumSubexp(); groups <= 1 {
			return found.group(groups)
		}
		return found.groups()
	}), nil
}

var groupReference = lazy.Regexp(`\\(?:(\d+)|g<(\w+)>)`)

func substitute(c *api.Call) (starlark.Value, error) {
	template := groupReference().ReplaceAllString(strings.ReplaceAll(c.Arg("replacement").Text(), "$", "$$"), "$${$1$2}")
	return starlark.String(c.Arg("pattern").Pattern().ReplaceAllString(c.Arg("text").Text(), template)), nil
}
