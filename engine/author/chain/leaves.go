package chain

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/script/emit"
	"mcpe2e/engine/text/lazy"
)

// Leaf is one scalar of a JSON value, or one id in a text.
type Leaf struct {
	// Key is the name of the nearest member, and Parent that of the next one outwards.
	// In a text, Key is the word before the id, if there is one.
	Parent, Key string
	// Shape is where the leaf stands, without indexes, as in "tickets[].id". That of an id in a text starts with TextShape.
	Shape string
	// Path leads to the leaf in Starlark, as in `["tickets"][0]["id"]`. It is "" in a text.
	Path string
	// Item is the outermost item of a list that holds the leaf, or the line of a text. It is "" outside lists.
	Item  string
	Value gjson.Result
}

// TextShape starts the Shape of a leaf that is in a text.
const TextShape = "text:"

// Leaves lists the scalars of a JSON value, from at most mostItems items of each list.
func Leaves(value gjson.Result, mostItems int) (leaves []Leaf) {
	var walk func(at Leaf)
	walk = func(at Leaf) {
		switch value := at.Value; {
		case value.IsObject():
			for name, member := range value.ForEach {
				shape := strings.TrimPrefix(at.Shape+"."+name.Str, ".")
				walk(Leaf{Parent: at.Key, Key: name.Str, Shape: shape, Path: at.Path + "[" + emit.String(name.Str) + "]", Item: at.Item, Value: member})
			}
		case value.IsArray():
			for index, item := range value.ForEach {
				if int(index.Num) == mostItems {
					break
				}
				inner := Leaf{Parent: at.Parent, Key: at.Key, Shape: at.Shape + "[]", Path: fmt.Sprintf("%s[%d]", at.Path, int(index.Num)), Item: at.Item, Value: item}
				if inner.Item == "" {
					inner.Item = item.Raw
				}
				walk(inner)
			}
		case value.Exists():
			leaves = append(leaves, at)
		}
	}
	walk(Leaf{Value: value})
	return leaves
}

// IDInText matches a word with a digit. Scripts find it again by the same pattern.
const IDInText = `[\w-]*\d[\w-]*`

// labelledID matches such a word with the word, or the number sign, that leads up to it.
var labelledID = lazy.Regexp(`(?:\b([A-Za-z_]+)[ :=*'"\x60(\[]+)?(#?)(` + IDInText + `)`)

// TextLeaves lists the ids in the first mostLines lines of a text.
func TextLeaves(text string, mostLines int) (leaves []Leaf) {
	const longestLine = 1000
	for line := range strings.Lines(text) {
		if mostLines--; mostLines < 0 {
			break
		}
		for _, match := range labelledID().FindAllStringSubmatch(line[:min(len(line), longestLine)], -1) {
			key := match[1]
			if match[2] != "" || key == "" && strings.HasPrefix(strings.TrimLeft(line, "-*[( "), match[3]) {
				key = "id"
			}
			value := gjson.Result{Type: gjson.String, Str: match[3], Raw: `"` + match[3] + `"`}
			leaves = append(leaves, Leaf{Key: key, Shape: TextShape + key, Item: line, Value: value})
		}
	}
	return leaves
}
