package agent

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

// Variant changes what an agent is told of its servers, and nothing in the servers themselves.
// It names a tool as "tool" or "server/tool".
type Variant struct {
	Name string
	// Descriptions is keyed by tool, and Arguments by tool and then by argument.
	Descriptions map[string]string
	Arguments    map[string]map[string]string
	// Instructions, unless nil, replaces the instructions of all the servers.
	Instructions *string
	Hide         []string
}

// Label returns the name by which ids tell the variant from others.
func (v *Variant) Label() string { return v.Name }

// Hides reports whether the variant hides a tool of this name, on any server. A nil variant hides none.
func (v *Variant) Hides(tool string) bool {
	return v != nil && slices.ContainsFunc(v.Hide, func(name string) bool { return name == tool || strings.HasSuffix(name, "/"+tool) })
}

// Apply changes a new toolbox. Naming a tool or an argument that does not exist is an error,
// since the variant would otherwise seem to make no difference.
func (v *Variant) Apply(box *Toolbox) error {
	what := "the variant " + v.Name
	for _, name := range slices.Concat(v.Hide, slices.Sorted(maps.Keys(v.Descriptions)), slices.Sorted(maps.Keys(v.Arguments))) {
		if err := box.checkListed(what, name); err != nil {
			return err
		}
	}
	box.Tools = slices.DeleteFunc(box.Tools, func(tool Tool) bool { return slices.ContainsFunc(v.Hide, tool.isNamed) })
	for i := range box.Tools {
		tool := &box.Tools[i]
		if description, changed := entryFor(v.Descriptions, *tool); changed {
			tool.Definition = []byte(withText(gjson.ParseBytes(tool.Definition), description, "description"))
		}
		arguments, _ := entryFor(v.Arguments, *tool)
		known := gjson.GetBytes(tool.Definition, "inputSchema.properties").Map()
		for _, argument := range slices.Sorted(maps.Keys(arguments)) {
			if !known[argument].Exists() {
				return result.Failf(result.KindConfig, "%s names the argument %q, which %s does not have", what, argument, tool.Name).
					WithHint(suggest.Hint(argument, slices.Sorted(maps.Keys(known)), "arguments"))
			}
			tool.Definition = []byte(withText(gjson.ParseBytes(tool.Definition), arguments[argument], "inputSchema", "properties", argument, "description"))
		}
	}
	if v.Instructions != nil && len(box.servers) > 0 {
		for i := range box.servers {
			box.servers[i].Instructions = ""
		}
		box.servers[0].Instructions = *v.Instructions
	}
	return nil
}

// withText returns a JSON object with a string set at a path. The other members keep their order and
// spelling, so that the string is the only difference that a model sees.
func withText(object gjson.Result, text string, path ...string) string {
	if len(path) == 0 {
		encoded, _ := json.Marshal(text) // Strings always encode.
		return string(encoded)
	}
	var members []string
	found := false
	if object.IsObject() {
		for key, value := range object.ForEach {
			if key.Str == path[0] {
				value.Raw, found = withText(value, text, path[1:]...), true
			}
			members = append(members, key.Raw+":"+value.Raw)
		}
	}
	if !found {
		members = append(members, withText(gjson.Result{}, path[0])+":"+withText(gjson.Result{}, text, path[1:]...))
	}
	return "{" + strings.Join(members, ",") + "}"
}
