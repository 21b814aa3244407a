package fuzz

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/author/chain"
	"mcpe2e/engine/mcp/crash"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

// answer is how one call ended.
type answer struct {
	wire.Reply
	tool *tool
	args []byte
	// failure is set if the server gave no proper answer. silent is then set if it answered nothing else either.
	failure *result.Failure
	silent  bool
	// abandoned is set if the run gave up on the call, which then says nothing of the server.
	abandoned bool

	text string
	// data is the answer's object or list, if it has one. direct is set if a script finds that in .data.
	data   gjson.Result
	direct bool
	// refusal is the message of a call that did not work, even if the server sent it as a success.
	refusal string
	// crashed is set if the server's process has failed by itself.
	crashed bool
	// log is the end of the server's stderr, for a refusal that hides an exception.
	log []string
	// sign is what crashSign found, once it has looked.
	sign *crash.Sign
}

func newAnswer(reply wire.Reply, err error) *answer {
	a := &answer{Reply: reply}
	switch {
	case err != nil:
		a.failure = result.AsFailure(err, result.KindConnect)
		a.refusal = a.failure.Message
	case reply.Error != nil:
		a.refusal = cmp.Or(reply.Error.Message, "(no message)")
	default:
		a.readContent()
		a.refusal = a.failureInText()
	}
	return a
}

func (a *answer) readContent() {
	a.text = a.Text()
	a.data, a.direct = gjson.ParseBytes(a.Structured()), true
	// SDKs wrap a tool's text in an object of one member.
	if members := a.data.Map(); len(members) == 1 {
		for _, member := range members {
			if member.Type == gjson.String && member.Str == a.text {
				a.data, a.direct = gjson.Result{}, false
			}
		}
	}
	if trimmed := strings.TrimSpace(a.text); !a.data.Exists() && strings.IndexAny(trimmed, "{[") == 0 {
		if gjson.Valid(trimmed) {
			a.data = gjson.Parse(trimmed)
		} else if list := "[" + strings.ReplaceAll(trimmed, "}\n{", "},{") + "]"; trimmed[0] == '{' && gjson.Valid(list) {
			a.data, a.direct = gjson.Parse(list), false // The Python SDK sends a list as a block for each item.
		}
	}
}

// worked reports whether the server did what it was asked. It is false for a call that was not made.
func (a *answer) worked() bool { return a != nil && a.refusal == "" }

// answered reports whether the server worked or refused, so that the call says something of its data.
func (a *answer) answered() bool {
	return a != nil && !a.abandoned && (a.failure == nil || a.failure.Kind == result.KindAuth)
}

// has reports whether a successful answer holds a marker.
func (a *answer) has(marker string) bool {
	return a.worked() && bytes.Contains(a.Result, []byte(marker))
}

// shown returns all the text of a successful answer, with JSON's escapes undone.
func (a *answer) shown() string {
	if !a.worked() {
		return ""
	}
	if !a.data.Exists() {
		var texts []string
		for _, leaf := range chain.Leaves(gjson.GetBytes(a.Result, "content"), allItems) {
			if leaf.Key == "text" || leaf.Key == "uri" || leaf.Key == "name" {
				texts = append(texts, leaf.Value.Str)
			}
		}
		return strings.Join(texts, "\n")
	}
	return string(appendTexts(nil, a.data)) + a.text
}

func appendTexts(texts []byte, value gjson.Result) []byte {
	if value.Type != gjson.JSON {
		return append(append(texts, value.String()...), '\n')
	}
	for name, member := range value.ForEach {
		if name.Str != "" {
			texts = append(append(texts, name.Str...), '\n')
		}
		texts = appendTexts(texts, member)
	}
	return texts
}

// allItems sets no practical bound on the items of a list that are read.
const allItems = 1 << 20

// leaves lists the values in a successful answer.
func (a *answer) leaves(mostItems int) []chain.Leaf {
	if a.data.Exists() {
		return chain.Leaves(a.data, mostItems)
	}
	return chain.TextLeaves(anyMarker().ReplaceAllStringFunc(a.text, func(marker string) string { return "<" + marker + ">" }), mostItems)
}

// pick returns the leaves of a shape. Given a marker, it leaves out those of other items than the one that holds the marker.
func (a *answer) pick(shape, marker string) []chain.Leaf {
	if !a.worked() {
		return nil
	}
	found := filter(a.leaves(allItems), func(leaf chain.Leaf) bool { return leaf.Shape == shape })
	beside := filter(found, func(leaf chain.Leaf) bool { return leaf.Item == "" || strings.Contains(leaf.Item, marker) })
	if len(beside) == 0 && len(found) == 1 && !a.data.Exists() && !anyMarker().MatchString(found[0].Item) {
		return found // as in "Created note 12"
	}
	return beside
}

var (
	errorOpening = lazy.Regexp(`(?i)^[^\w#]{0,8}(?:error\W{0,2}:|error (?:\w+ing\b[^\n]*:|in |while |during )|[\w. ]{0,30}(?:error|exception| failed)\W{0,2}:|` +
		`failed to |failure:|fatal:|unable to |could not |cannot |traceback \()`)
	notFound = lazy.Regexp(`(?i)\b(?:not found|does not exist|doesn't exist|no such|already exists|not stored|access denied|not allowed|^invalid|^unknown)\b`)
)

// failureInText returns the message of an answer that is no error, but says that the call failed.
func (a *answer) failureInText() string {
	const longestRemark, longestError = 200, 8000
	switch text := strings.TrimSpace(a.text); {
	case a.data.IsObject():
		return failureInData(a.data)
	case a.data.Exists() || len(text) > longestError:
		return ""
	case mentions(text, "rror", "ERROR", "xception", "ail", "atal", "nable", "not", "raceback") && errorOpening().MatchString(head(text)):
		return text
	case len(text) <= longestRemark && !strings.Contains(text, "\n") && mentions(text, "not", "n't", "such", "exists", "denied", "nvalid", "nknown") && notFound().MatchString(text):
		return text
	default:
		return ""
	}
}

// failureInData looks at the outermost object only, since an error further in is one item's result in a batch.
func failureInData(data gjson.Result) string {
	const mostMembers = 6
	// The Python SDKs wrap what a tool returns in {"result": ...}.
	if inner := data.Get("result"); inner.IsObject() && len(data.Map()) == 1 {
		data = inner
	}
	failed, members := false, 0
	for name, member := range data.ForEach {
		switch members++; name.Str {
		case "id":
			return "" // a record of something that failed, such as a job
		case "error":
			failed = failed || member.Str != "" || member.Type == gjson.True || len(member.Map()) > 0
		case "status":
			failed = failed || strings.EqualFold(member.Str, "error")
		case "success", "ok":
			failed = failed || member.Type == gjson.False
		case "isError":
			failed = failed || member.Type == gjson.True
		}
	}
	if !failed || members > mostMembers {
		return ""
	}
	return data.Get("@ugly").Raw
}

// mentions is a quick test that spares most texts a regular expression.
func mentions(text string, parts ...string) bool {
	text = head(text)
	return slices.ContainsFunc(parts, func(part string) bool {
		return strings.Contains(text, part) || strings.Contains(text, strings.ToUpper(part[:1])+part[1:])
	})
}

// head returns the start of a text, which is where a message says what it is.
func head(text string) string {
	const longest = 300
	return text[:min(len(text), longest)]
}

var variablePart = lazy.Regexp(`\S*` + markerPrefix + `[a-z]{9}\S*|` + chain.IDInText)

// withoutValues returns a message without the values that differ from call to call.
func withoutValues(message string) string {
	const longest = 120
	return strings.ToValidUTF8(result.Shorten(variablePart().ReplaceAllLiteralString(head(message), "#"), longest), "")
}
