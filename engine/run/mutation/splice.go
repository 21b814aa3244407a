package mutation

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// step is a member's name, or else an item's index.
type step struct {
	name   string
	index  int
	isItem bool
}

func member(name string) step { return step{name: name} }
func item(index int) step     { return step{index: index, isItem: true} }

func (s step) String() string {
	if s.isItem {
		return "[" + strconv.Itoa(s.index) + "]"
	}
	return "[" + strconv.Quote(s.name) + "]"
}

// child is a member or an item. start is where it begins in the document, with its name.
type child struct {
	step
	value gjson.Result
	start int
}

func (c child) end() int { return c.value.Index + len(c.value.Raw) }

func children(parent gjson.Result) (all []child) {
	if parent.Type != gjson.JSON {
		return nil
	}
	isList := parent.IsArray()
	parent.ForEach(func(key, value gjson.Result) bool {
		if isList {
			all = append(all, child{item(len(all)), value, value.Index})
		} else {
			all = append(all, child{member(key.Str), value, key.Index})
		}
		return true
	})
	return all
}

// splice replaces the value at a path with other JSON, or removes it if that is "". All other bytes stay as
// they are, so that a test which compares text does not fail merely because the JSON was written anew.
func splice(document string, path []step, with string) string {
	if len(path) == 0 {
		return with
	}
	parent := gjson.Parse(document)
	for depth, next := range path {
		all := children(parent)
		for i, c := range all {
			if c.step != next {
				continue
			}
			switch parent = c.value; {
			case depth < len(path)-1:
			case with != "":
				return document[:c.value.Index] + with + document[c.end():]
			case i+1 < len(all):
				return document[:c.start] + document[all[i+1].start:]
			case i > 0:
				return document[:all[i-1].end()] + document[c.end():]
			default:
				return document[:c.start] + strings.TrimSpace(document[c.end():])
			}
		}
	}
	return document
}
