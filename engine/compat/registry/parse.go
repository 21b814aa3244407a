package registry

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
	"mcpe2e/engine/text/textfile"
	"mcpe2e/engine/text/yamlfile"
)

// MostBytes is the largest registry.
const MostBytes = 4 << 20

// Name matches the name of a server or gateway, which becomes part of ids, file names and URLs.
var Name = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,79}$`)

// Parse reads a registry, or gives all its mistakes in the order of their lines.
func Parse(file string, raw []byte) (*Registry, []*result.Failure) {
	top := node{reader: &reader{file: file, anchors: map[string]ast.Node{}, targets: map[*ast.AliasNode]ast.Node{}}, key: "registry", line: 1}
	var registry *Registry
	if root, ok := top.parse(raw); ok {
		registry = readRegistry(root)
	}
	if len(top.mistakes) == 0 {
		return registry, nil
	}
	slices.SortFunc(top.mistakes, func(a, b *result.Failure) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	return nil, slices.CompactFunc(top.mistakes, func(a, b *result.Failure) bool { return a.Line == b.Line && a.Message == b.Message })
}

func (n node) parse(raw []byte) (root node, ok bool) {
	if len(raw) > MostBytes {
		n.mistake("the file is larger than %d MB", MostBytes>>20)
		return n, false
	}
	text, err := textfile.Decode(raw)
	if notText, ok := errors.AsType[*textfile.NotTextError](err); ok {
		n.line = notText.Line
		n.mistake("%v", err).hint("save the file as UTF-8")
		return n, false
	}
	documents, mistake := yamlfile.Documents(text)
	if mistake != nil {
		n.line = mistake.Line
		n.mistake("this is not YAML: %s", mistake.Message).hint(mistake.Hint)
		return n, false
	}
	root = n
	for _, document := range documents {
		ast.Walk(n.reader, document)
		if next := n.child(document, n.key, document); root.given() && next.given() {
			next.mistake("a second document starts here, and a registry is one")
		} else if next.given() {
			root = next
		}
	}
	return root, true
}

func readRegistry(root node) *Registry {
	field := root.fields("servers", "services", "budgets", "retries")
	registry := &Registry{Budgets: DefaultBudgets(), Services: map[string]string{}, Retries: readRetries(field("retries"))}
	for name, value := range field("budgets").entries() {
		if err := registry.Budgets.Set(name, value.text()); err != nil {
			failure := result.AsFailure(err, result.KindConfig)
			value.mistake("%s", failure.Message).hint(failure.Hint)
		}
	}
	for name, value := range field("services").entries() {
		if registry.Services[name] = value.trimmed(); registry.Services[name] == "" {
			value.mistake("want the shell command that starts the service")
		}
	}
	entries := field("servers").items()
	if len(entries) == 0 {
		field("servers").mistake("there are none")
	}
	lines := map[string]int{}
	for _, entry := range entries {
		if !entry.isMapping() {
			entry.mistake("want an entry that starts with - name:")
			continue
		}
		server := readServer(entry, slices.Sorted(maps.Keys(registry.Services)))
		// Names are file names too, which some systems compare without case.
		if name := strings.ToLower(server.Name); lines[name] > 0 && name != "" {
			entry.mistake("line %d has the name %s too", lines[name], server.Name)
		} else {
			lines[name] = entry.line
		}
		registry.Servers = append(registry.Servers, server)
	}
	return registry
}

func readRetries(n node) int {
	retries, err := strconv.Atoi(n.trimmed())
	if n.given() && (err != nil || retries < 0 || retries > MostRetries) {
		n.mistake("want a whole number from 0 to %d", MostRetries)
	}
	return retries
}

// Set reads one budget, such as "start" and "30s".
func (b Budgets) Set(name, text string) error {
	if _, known := b[name]; !known {
		return result.Failf(result.KindConfig, "there is no budget %q", name).WithHint(suggest.Hint(name, slices.Sorted(maps.Keys(b)), "budgets"))
	}
	duration, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if err != nil || duration <= 0 || duration > time.Hour {
		return result.Failf(result.KindConfig, "got %q, want a time such as 10s, of at most an hour", text)
	}
	b[name] = duration
	return nil
}
