package mutation

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// subject is a value in an answer that a script can read: its data, or a content block.
type subject struct {
	value gjson.Result
	// name follows the tool's in a field's name, and code is how a script reads the value.
	name, code string
	// places lists where the result holds the value, in the order of the blocks.
	places []place
	// decoded and members cache the value for adopt, which may be called for thousands of blocks.
	decoded any
	members []child
}

// place holds a subject, or a part of one. Servers send their data twice, as structuredContent and as text,
// and a wrong server would have it wrong in both.
type place struct {
	// at is the path in the result, and block that of the content block, if it is in one.
	at, block []step
	// part is the path in the subject of what the place holds.
	part []step
	// text is set where the place is a string that holds JSON.
	text string
}

// blockLists says where each method's result keeps its content blocks.
var blockLists = map[string]string{"tools/call": "content", "resources/read": "contents", "prompts/get": "messages"}

func subjectsOf(answer *Answer) (subjects []*subject) {
	whole := gjson.ParseBytes(answer.Reply.Result)
	list, hasBlocks := blockLists[answer.Method]
	if !hasBlocks {
		return []*subject{{value: whole, code: "result.data", places: []place{{}}}}
	}
	var data *subject
	if structured := answer.Reply.Structured(); structured != nil {
		data = &subject{value: gjson.ParseBytes(structured), code: "result.data", places: []place{{at: []step{member("structuredContent")}}}}
		subjects = append(subjects, data)
	}
	blocks := whole.Get(list).Array()
	for i, block := range blocks {
		p := place{block: []step{member(list), item(i)}}
		if p.at = slices.Clone(p.block); list == "messages" {
			block, p.at = block.Get("content"), append(p.at, member("content"))
		}
		text, code := block.Get("text"), fmt.Sprintf("result.content[%d]", i)
		if text.Type != gjson.String {
			subjects = append(subjects, &subject{value: block, name: ".content[*]", code: code, places: []place{p}})
			continue
		}
		p.at, code = append(p.at, member("text")), code+`["text"]`
		if data != nil && data.adopt(p, text) {
			continue
		}
		own := &subject{value: text, name: ".text", code: code}
		if parsed := gjson.Parse(text.Str); parsed.Type == gjson.JSON && gjson.Valid(text.Str) {
			own.value, own.name, own.code, p.text = parsed, "", "json.decode("+code+")", text.Str
		}
		switch {
		case len(blocks) > 1:
		case p.text == "":
			own.code = "result.text"
		case data == nil:
			own.code = "result.data"
		}
		own.places = []place{p}
		subjects = append(subjects, own)
	}
	return subjects
}

// adopt adds a text block to the subject's places if it repeats the subject, one of its members, or the item of a
// member's list at the block's own index. The last two are how SDKs send values that are not objects.
func (s *subject) adopt(p place, text gjson.Result) bool {
	if s.decoded == nil {
		s.decoded, s.members = s.value.Value(), children(s.value)
	}
	isJSON, decoded := gjson.Valid(text.Str), gjson.Parse(text.Str).Value()
	repeats := func(value any, part ...step) bool {
		switch {
		case value == text.Str:
		case isJSON && reflect.DeepEqual(value, decoded):
			p.text = text.Str
		default:
			return false
		}
		p.part = part
		s.places = append(s.places, p)
		return true
	}
	object, _ := s.decoded.(map[string]any)
	list, _ := s.decoded.([]any)
	return repeats(s.decoded) || slices.ContainsFunc(s.members, func(c child) bool {
		value, own := object[c.name], p.block[1]
		if c.isItem {
			value = list[c.index]
		}
		items, _ := value.([]any)
		return repeats(value, c.step) || own.index < len(items) && repeats(items[own.index], c.step, own)
	})
}

// change returns the result with the subject's value at a path replaced by other JSON, or removed if that is "".
func (s *subject) change(whole string, path []step, with string) string {
	var list step
	removed := map[int]bool{}
	for _, p := range s.places {
		shared := min(len(path), len(p.part))
		if !slices.Equal(path[:shared], p.part[:shared]) {
			continue
		}
		switch rest := path[shared:]; {
		case len(path) < len(p.part) || len(rest) == 0 && with == "":
			list, removed[p.block[1].index] = p.block[0], true
		case p.text != "":
			whole = splice(whole, p.at, quote(splice(p.text, rest, with)))
		default:
			whole = splice(whole, slices.Concat(p.at, rest), with)
		}
	}
	if len(removed) == 0 {
		return whole
	}
	// The blocks are removed in one pass, since an emptied list may have had thousands.
	var kept []string
	for i, block := range gjson.Get(whole, list.name).Array() {
		if !removed[i] {
			kept = append(kept, block.Raw)
		}
	}
	return splice(whole, []step{list}, "["+strings.Join(kept, ",")+"]")
}

func quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // every string has an encoding
	return strings.TrimSuffix(out.String(), "\n")
}
