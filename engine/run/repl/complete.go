package repl

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"go.starlark.net/starlark"

	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/script"
	"mcpe2e/engine/script/jsonvalue"
)

// completionTimeout bounds how long a Tab waits for a server's list.
const completionTimeout = 3 * time.Second

// dotted matches a name with any attributes. Completion evaluates nothing else, so that it never calls a tool.
const dotted = `([\pL_][\pL\pN_]*(?:\.[\pL_][\pL\pN_]*)*)`

// completion is a kind of place in a line. Its pattern's last group is the part of a word that has been typed.
type completion struct {
	pattern    string
	candidates func(l lookup, groups []string) []string
}

// catalogs says, for each method of a client that takes a name, which method lists the names, and under which key.
var catalogs = map[string]struct{ method, key string }{
	"call": {"tools", "name"}, "tool": {"tools", "name"}, "prompt": {"prompts", "name"},
	"read": {"resources", "uri"}, "subscribe": {"resources", "uri"},
}

// The first completion that matches applies. Their patterns are compiled on use, to keep that out of every command's start-up.
var completions = []completion{
	{dotted + `\.(call|tool|prompt|read|subscribe)\(\s*["']([^"']*)$`, func(l lookup, groups []string) []string {
		catalog := catalogs[groups[2]]
		return l.listed(groups[1], catalog.method, catalog.key)
	}},
	{dotted + `\.call\(\s*["']([^"']+)["']\s*,\s*\{(?:[^{}]*,)?\s*["']([^"']*)$`, func(l lookup, groups []string) []string {
		return l.arguments(groups[1], groups[2])
	}},
	{dotted + `\[["']([^"']*)$`, func(l lookup, groups []string) (keys []string) {
		if mapping, ok := l.value(groups[1]).(starlark.IterableMapping); ok {
			for _, item := range mapping.Items() {
				if key, ok := item[0].(starlark.String); ok {
					keys = append(keys, string(key))
				}
			}
		}
		return keys
	}},
	{`(?:^|[^.\pL\pN_])` + dotted + `\.([\pL\pN_]*)$`, func(l lookup, groups []string) []string {
		if value, ok := l.value(groups[1]).(starlark.HasAttrs); ok {
			return value.AttrNames()
		}
		return nil
	}},
	{`(?:^|[^."'\pL\pN_])([\pL_][\pL\pN_]*)$`, func(l lookup, _ []string) []string { return l.interpreter.Names() }},
}

// complete splits the text before the cursor into a part that stays and the candidates for the rest.
func (p *prompt) complete(ctx context.Context, head string) (kept string, candidates []string) {
	if strings.TrimSpace(head) == "" {
		return head, []string{"    "}
	}
	for _, kind := range completions {
		groups := regexp.MustCompile(kind.pattern).FindStringSubmatch(head)
		if groups == nil {
			continue
		}
		ctx, cancel := context.WithTimeout(ctx, completionTimeout)
		// A failure or a warning here has nothing to do with the line, and only leaves it without candidates.
		p.session.Do(ctx, func(string) {}, func(s *runner.Scope, _ *script.Thread) error {
			candidates = kind.candidates(lookup{s, p.session.Interpreter}, groups)
			return nil
		})
		cancel()
		typed := groups[len(groups)-1]
		// The editor prints candidates as they are, and they may come from a server.
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(candidate string) bool {
			return !strings.HasPrefix(candidate, typed) || view.OneLine(p.Masker.Mask(candidate)) != candidate || strings.ContainsAny(candidate, `"'\`)
		})
		slices.Sort(candidates)
		return strings.TrimSuffix(head, typed), slices.Compact(candidates)
	}
	return head, nil
}

// lookup reads the session's values. Its methods return nil for whatever is not there.
type lookup struct {
	scope       *runner.Scope
	interpreter *script.Interpreter
}

func (l lookup) value(path string) starlark.Value {
	names := strings.Split(path, ".")
	value := l.interpreter.Variables[names[0]]
	for _, name := range names[1:] {
		value = attribute(value, name)
	}
	return value
}

func attribute(value starlark.Value, name string) starlark.Value {
	if owner, ok := value.(starlark.HasAttrs); ok {
		if found, err := owner.Attr(name); err == nil {
			return found
		}
	}
	return nil
}

// ask calls a method of a client, and returns its answer as JSON.
func (l lookup) ask(path, method string, args ...starlark.Value) gjson.Result {
	client := l.value(path)
	if client == nil || client.Type() != script.ClientParam {
		return gjson.Result{}
	}
	answer, err := l.scope.Call(attribute(client, method).(starlark.Callable), args...)
	if err != nil {
		return gjson.Result{}
	}
	encoded, _ := jsonvalue.Append(nil, answer) // it was decoded from JSON
	return gjson.ParseBytes(encoded)
}

func (l lookup) listed(client, method, key string) (names []string) {
	for _, name := range l.ask(client, method).Get("#." + key).Array() {
		names = append(names, name.String())
	}
	return names
}

func (l lookup) arguments(client, tool string) (names []string) {
	for _, property := range schema.Properties([]byte(l.ask(client, "tool", starlark.String(tool)).Get("inputSchema").Raw)) {
		names = append(names, property.Name)
	}
	return names
}
