package schema

import (
	"slices"

	"github.com/tidwall/gjson"
)

// The bounds on the Names of one schema, which may refer to itself.
const (
	mostNames    = 200
	deepestNames = 3
)

// Names holds arguments by their paths, such as "items[].sku", and the values of enums, such as "sort=price".
type Names struct{ Arguments, EnumValues []string }

// Declared returns the arguments and enum values that the schema names. Shallower ones come first.
func (in *Input) Declared() (names Names) {
	type place struct {
		*Input
		path  string
		depth int
	}
	for queue := []place{{in, "", 0}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		for _, value := range at.enum[:min(len(at.enum), mostNames-len(names.EnumValues))] {
			names.EnumValues = append(names.EnumValues, at.path+"="+value)
		}
		if at.depth == deepestNames {
			continue
		}
		if at.hasItems {
			queue = append(queue, place{at.items(), at.path + "[]", at.depth + 1})
		}
		for _, name := range at.names[:min(len(at.names), mostNames-len(names.Arguments))] {
			path := memberPath(at.path, name)
			names.Arguments, queue = append(names.Arguments, path), append(queue, place{at.members[name](), path, at.depth + 1})
		}
	}
	return names
}

// SentIn returns those of the names that a call's arguments hold. A name may be repeated.
func (n Names) SentIn(arguments []byte) (sent Names) {
	var walk func(value gjson.Result, path string, depth int)
	walk = func(value gjson.Result, path string, depth int) {
		switch {
		case value.Type != gjson.JSON:
			if name := path + "=" + value.String(); value.Type != gjson.Null && slices.Contains(n.EnumValues, name) {
				sent.EnumValues = append(sent.EnumValues, name)
			}
		case depth == deepestNames:
		case value.IsArray():
			for _, item := range value.ForEach {
				walk(item, path+"[]", depth+1)
			}
		default:
			for name, member := range value.ForEach {
				if path := memberPath(path, name.Str); slices.Contains(n.Arguments, path) {
					sent.Arguments = append(sent.Arguments, path)
					walk(member, path, depth+1)
				}
			}
		}
	}
	walk(gjson.ParseBytes(arguments), "", 0)
	return sent
}

func memberPath(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

// appendEnum adds the texts, numbers and flags that a schema's enum or const allows.
func appendEnum(values []string, keywords map[string]gjson.Result) []string {
	for _, value := range append(keywords["enum"].Array(), keywords["const"]) {
		if value.Type != gjson.Null && value.Type != gjson.JSON && len(values) < mostNames {
			values = appendNew(values, value.String())
		}
	}
	return values
}
