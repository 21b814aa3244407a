package schema

import (
	"slices"
	"strconv"
	"sync"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/text/suggest"
)

// The bounds on the work that one call's arguments can cause.
const (
	mostStrays     = 20
	mostItemsRead  = 100
	deepestMembers = 16
)

// Input is what a schema says about the names in a value. It is safe for concurrent use.
type Input struct {
	// Properties are the members that the schema names.
	Properties []Property

	names []string
	// members and items are read on first use, since a schema may refer to itself.
	members map[string]func() *Input
	items   func() *Input
	// closed is set where other members are forbidden, and mapping where the schema describes them.
	closed, mapping bool
	// hasItems is set where the schema describes the items of a list, and enum holds the values that it allows.
	hasItems bool
	enum     []string
}

// ReadInput reads a tool's input schema. What it cannot read it leaves out.
func ReadInput(raw []byte) *Input {
	root := gjson.ParseBytes(raw)
	return readInput(root, []gjson.Result{root})
}

// readInput merges the schemas that may apply to one value.
func readInput(root gjson.Result, nodes []gjson.Result) *Input {
	input := &Input{members: map[string]func() *Input{}}
	reader := shapeReader{root: root, referred: map[reference]shape{}}
	var shapes []shape
	for _, node := range nodes {
		shapes = append(shapes, reader.read(node, true, 0))
	}
	input.Properties = anyOf(shapes).properties

	members := map[string][]gjson.Result{}
	var items []gjson.Result
	for _, keywords := range applicable(root, nodes) {
		for name, member := range keywords["properties"].ForEach {
			if name.Type == gjson.String {
				input.names = appendNew(input.names, name.Str)
				members[name.Str] = append(members[name.Str], member)
			}
		}
		items = slices.Concat(items, keywords["items"].Array(), keywords["prefixItems"].Array())
		input.hasItems, input.enum = len(items) > 0, appendEnum(input.enum, keywords)
		others := keywords["additionalProperties"]
		input.closed = input.closed || others.Type == gjson.False || keywords["unevaluatedProperties"].Type == gjson.False
		input.mapping = input.mapping || len(others.Map()) > 0 || keywords["patternProperties"].Exists()
	}
	for _, property := range input.Properties {
		input.names = appendNew(input.names, property.Name)
	}
	for _, name := range input.names {
		input.members[name] = sync.OnceValue(func() *Input { return readInput(root, members[name]) })
	}
	input.items = sync.OnceValue(func() *Input { return readInput(root, items) })
	return input
}

// applicable returns the keywords of the nodes, and of every schema that they refer to or combine.
func applicable(root gjson.Result, nodes []gjson.Result) (all []map[string]gjson.Result) {
	followed := map[string]bool{}
	nodes = slices.Clone(nodes)
	for i := 0; i < len(nodes); i++ {
		keywords := nodes[i].Map()
		all = append(all, keywords)
		if ref := keywords["$ref"].Str; ref != "" && !followed[ref] {
			followed[ref] = true
			nodes = append(nodes, Resolve(root, ref))
		}
		for _, keyword := range []string{"allOf", "anyOf", "oneOf", "then", "else"} {
			nodes = append(nodes, keywords[keyword].Array()...)
		}
		for _, dependent := range keywords["dependentSchemas"].ForEach {
			nodes = append(nodes, dependent)
		}
	}
	return all
}

// Stray is an argument, or a member of one, that the schema does not name, in an object that
// leaves out something which the schema does name.
type Stray struct {
	// Path leads to the object, as in "edits[0].". It is "" for the arguments themselves.
	Path, Name string
	// Meant is the absent member of which Name is a misspelling, or "".
	Meant string
	// Missing is an absent member that the schema requires, or "".
	Missing string
	// Forbidden is set where the schema allows no other members.
	Forbidden bool
}

// Strays lists the stray members of a JSON value, at any depth. It allocates nothing for flat arguments that have none.
func (in *Input) Strays(value []byte) []Stray { return in.appendStrays(nil, value, "", 0) }

func (in *Input) appendStrays(strays []Stray, value []byte, path string, depth int) []Stray {
	if depth > deepestMembers {
		return strays
	}
	index := 0
	for item := range jsonrpc.Items(value) {
		if index == mostItemsRead {
			break
		}
		if isNested(item) {
			strays = in.items().appendStrays(strays, item, path+"["+strconv.Itoa(index)+"]", depth+1)
		}
		index++
	}
	if len(in.names) == 0 {
		return strays
	}
	if path != "" {
		path += "."
	}
	for name, member := range jsonrpc.Members(value) {
		switch read := in.members[string(name)]; {
		case len(strays) == mostStrays:
			return strays
		case read == nil && !in.mapping:
			strays = in.appendStray(strays, value, path, string(name))
		case read != nil && isNested(member):
			strays = read().appendStrays(strays, member, path+string(name), depth+1)
		}
	}
	return strays
}

func isNested(value []byte) bool { return jsonrpc.IsObject(value) || jsonrpc.IsArray(value) }

func (in *Input) appendStray(strays []Stray, object []byte, path, name string) []Stray {
	absent := slices.Clone(in.names)
	for given := range jsonrpc.Members(object) {
		absent = slices.DeleteFunc(absent, func(known string) bool { return known == string(given) })
	}
	if len(absent) == 0 {
		return strays
	}
	stray := Stray{Path: path, Name: name, Meant: suggest.Misspelt(name, absent), Forbidden: in.closed}
	if i := slices.IndexFunc(in.Properties, func(p Property) bool { return p.Required && slices.Contains(absent, p.Name) }); i >= 0 {
		stray.Missing = in.Properties[i].Name
	}
	return append(strays, stray)
}
