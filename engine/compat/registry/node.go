package registry

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

// These bound the work that aliases of aliases can ask for.
const (
	mostAliases    = 20_000
	deepestAliases = 100
)

// reader walks a YAML tree. It notes each mistake and goes on, so that one pass names them all.
type reader struct {
	file     string
	anchors  map[string]ast.Node
	targets  map[*ast.AliasNode]ast.Node
	aliases  int
	overrun  bool // a bound was passed, and no further alias is followed
	mistakes []*result.Failure
}

// Visit ties each alias to the nearest anchor above it, since a name may be anchored again.
func (r *reader) Visit(visited ast.Node) ast.Visitor {
	switch typed := visited.(type) {
	case *ast.AnchorNode:
		r.anchors[typed.Name.GetToken().Value] = typed.Value
	case *ast.AliasNode:
		r.targets[typed] = r.anchors[typed.Value.GetToken().Value]
	}
	return r
}

// node is a value, with the key and line by which mistakes name it. Its tree is nil where it is absent or null.
type node struct {
	*reader
	tree  ast.Node
	key   string
	line  int
	depth int // the aliases that were followed to reach it
}

func (n node) given() bool { return n.tree != nil }

// noted is a mistake that can still be given a hint.
type noted struct{ failure *result.Failure }

func (m noted) hint(text string) { m.failure.Hint = text }

func (n node) mistake(format string, args ...any) noted {
	failure := result.Failf(result.KindConfig, format, args...)
	failure.Message, failure.Position = n.key+": "+failure.Message, result.Position{File: n.file, Line: n.line}
	n.mistakes = append(n.mistakes, failure)
	return noted{failure}
}

// child gives a part of n, with anchors, aliases and tags resolved.
func (n node) child(tree ast.Node, key string, at ast.Node) node {
	part := node{reader: n.reader, key: key, line: at.GetToken().Position.Line, depth: n.depth}
	for {
		switch typed := tree.(type) {
		case *ast.AnchorNode:
			tree = typed.Value
		case *ast.TagNode:
			tree = typed.Value
		case *ast.AliasNode:
			n.aliases++
			part.depth++
			switch tree = n.targets[typed]; {
			case n.overrun:
				return part
			case n.aliases > mostAliases:
				n.overrun = true
				part.mistake("aliases are used more than %d times", mostAliases)
				return part
			case part.depth > deepestAliases:
				n.overrun = true
				part.mistake("aliases refer to themselves, or lie more than %d deep", deepestAliases)
				return part
			case tree == nil:
				part.mistake("there is no anchor &%s above", typed.Value.GetToken().Value)
			}
		case nil, *ast.NullNode, *ast.CommentGroupNode:
			return part
		default:
			part.tree = tree
			return part
		}
	}
}

// text gives a scalar as it is spelt, so that version 1.10 is not 1.1.
func (n node) text() string {
	switch typed := n.tree.(type) {
	case nil:
		return ""
	case *ast.LiteralNode:
		return typed.Value.Value
	case *ast.StringNode:
		return typed.Value
	case ast.ScalarNode:
		return typed.GetToken().Value
	default:
		n.mistake("want text, not a list or a mapping")
		return ""
	}
}

func (n node) trimmed() string { return strings.TrimSpace(n.text()) }

// saysNo reports whether the value is one of the words with which people switch a key off.
func (n node) saysNo() bool {
	_, isScalar := n.tree.(ast.ScalarNode)
	return isScalar && slices.Contains([]string{"false", "no", "off", "none"}, strings.ToLower(n.trimmed()))
}

// yes reads true or false, however people spell them. An absent value is false.
func (n node) yes() bool {
	yes := slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(n.trimmed()))
	if n.given() && !yes && !n.saysNo() {
		n.mistake("want true or false")
	}
	return yes
}

// choice reads one of some words, in any case. It gives "" for any other.
func (n node) choice(words []string, plural string) string {
	word := strings.ToLower(n.trimmed())
	if n.given() && !slices.Contains(words, word) {
		n.mistake("%q is not known", word).hint(suggest.Hint(word, words, plural))
		return ""
	}
	return word
}

// positive reads a number above zero, and gives 0 where it is absent.
func (n node) positive() float64 {
	const most = 1e6
	number, err := strconv.ParseFloat(n.trimmed(), 64)
	if n.given() && (err != nil || !(number > 0 && number <= most)) {
		n.mistake("want a number above zero, and at most a million")
		return 0
	}
	return number
}

// items reads a list, or one value in its place.
func (n node) items() (items []node) {
	list, isList := n.tree.(*ast.SequenceNode)
	if !isList && n.given() {
		return []node{n}
	}
	if isList {
		for _, item := range list.Values {
			items = append(items, n.child(item, n.key, item))
		}
	}
	return items
}

func (n node) texts() (texts []string) {
	for _, item := range n.items() {
		texts = append(texts, item.text())
	}
	return texts
}

func (n node) isMapping() bool {
	_, ok := n.tree.(ast.MapNode)
	return ok
}

// entries reads a mapping, with what "<<" merges into it.
func (n node) entries() map[string]node {
	entries := map[string]node{}
	if !n.isMapping() {
		if n.given() {
			n.mistake("want a mapping of names to values")
		}
		return entries
	}
	for pair := n.tree.(ast.MapNode).MapRange(); pair.Next(); {
		key := pair.Key().GetToken().Value
		value := n.child(pair.Value(), key, pair.Key())
		if !pair.Key().IsMergeKey() {
			entries[key] = value
			continue
		}
		for _, merged := range value.items() {
			own := entries
			entries = merged.entries()
			maps.Copy(entries, own)
		}
	}
	return entries
}

// fields reads a mapping of known keys, and gives the means to get each. A key may be in any case, and have - for _.
func (n node) fields(known ...string) func(key string) node {
	fields := map[string]node{}
	for spelt, value := range n.entries() {
		switch key := strings.ReplaceAll(strings.ToLower(spelt), "-", "_"); {
		case !slices.Contains(known, key):
			value.mistake("there is no such key").hint(suggest.Hint(key, known, "keys"))
		case fields[key].reader != nil:
			value.mistake("the key is given twice")
		default:
			fields[key] = value
		}
	}
	return func(key string) node {
		if value, found := fields[key]; found {
			return value
		}
		return node{reader: n.reader, key: key, line: n.line}
	}
}

// json gives the value as JSON.
func (n node) json() json.RawMessage {
	var value any
	switch typed := n.tree.(type) {
	case nil:
	case ast.MapNode:
		members := map[string]json.RawMessage{}
		for key, member := range n.entries() {
			members[key] = member.json()
		}
		value = members
	case *ast.SequenceNode:
		elements := []json.RawMessage{}
		for _, element := range n.items() {
			elements = append(elements, element.json())
		}
		value = elements
	case *ast.LiteralNode:
		value = n.text()
	case ast.ScalarNode:
		value = typed.GetValue()
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		n.mistake("JSON has no such value")
		return json.RawMessage("null")
	}
	return encoded
}
