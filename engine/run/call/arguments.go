package call

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
	"mcpe2e/engine/text/textfile"
)

// Arguments are those of a tool or a prompt: one JSON object, or pairs of a name and a value.
type Arguments struct {
	object []byte
	pairs  []pair
}

// pair is NAME=VALUE, or NAME:=JSON if isJSON is set.
type pair struct {
	name, value string
	isJSON      bool
}

// ParseArguments reads the words of a command line: pairs, one JSON object, or "-" for the object that stdin returns.
func ParseArguments(words []string, stdin func() ([]byte, error)) (arguments Arguments, err error) {
	if len(words) == 1 && words[0] == "-" {
		content, err := stdin()
		if err == nil {
			content, err = textfile.Decode(content)
		}
		if err != nil {
			return arguments, fmt.Errorf("cannot read standard input: %w", err)
		}
		return parseObject("standard input", content)
	}
	if len(words) == 1 && strings.IndexAny(strings.TrimSpace(words[0]), "{[") == 0 {
		return parseObject("the argument", []byte(words[0]))
	}
	for i, word := range words {
		name, value, found := strings.Cut(word, "=")
		name, isJSON := strings.CutSuffix(name, ":")
		switch {
		case !found || name == "" || name[0] == '{':
			// The word is not quoted, since it may be a part of a secret.
			return arguments, result.Failf(result.KindConfig, "argument %d is not NAME=VALUE", i+1).
				WithHint(`give pairs such as query='blue kettle', or one JSON object in quotes, or - to read that from standard input`)
		case isJSON && !json.Valid([]byte(value)):
			return arguments, result.Failf(result.KindConfig, "%s:= is not followed by JSON", name).WithHint("text needs no quotes after " + name + "=")
		case slices.ContainsFunc(arguments.pairs, func(earlier pair) bool { return earlier.name == name }):
			return arguments, result.Failf(result.KindConfig, "%s is given twice", name).WithHint(fmt.Sprintf(`write a list as JSON: %s='["a", "b"]'`, name))
		}
		arguments.pairs = append(arguments.pairs, pair{name, value, isJSON})
	}
	return arguments, nil
}

func parseObject(source string, text []byte) (Arguments, error) {
	var object bytes.Buffer
	if err := json.Compact(&object, text); err != nil {
		return Arguments{}, result.Failf(result.KindConfig, "%s is not JSON: %v", source, err).WithHint(`write it as '{"name": "value"}', or give NAME=VALUE pairs`)
	}
	if object.Bytes()[0] != '{' {
		return Arguments{}, errors.New(source + " is JSON, but not an object")
	}
	return Arguments{object: object.Bytes()}, nil
}

// asText returns the arguments of a prompt, whose values are all strings, or nil if there are none.
func (a Arguments) asText() []byte {
	if len(a.pairs) == 0 {
		return a.object
	}
	object, _ := a.encode(func(p pair) (string, error) { return quoted(p.value), nil }) // quoting cannot fail
	return object
}

// typed returns the pairs as an object whose values have the types of the tool's input schema.
// A name that the schema does not have is refused, since a server would silently ignore a misspelt one.
func (a Arguments) typed(tool *wire.Tool) ([]byte, error) {
	properties := schema.Properties(tool.InputSchema)
	var names []string
	for _, property := range properties {
		names = append(names, property.Name)
	}
	others := gjson.GetBytes(tool.InputSchema, "additionalProperties")
	takesOthers := others.Type == gjson.True || others.IsObject() || gjson.GetBytes(tool.InputSchema, "patternProperties").Exists() ||
		len(names) == 0 && !others.Exists()
	return a.encode(func(p pair) (string, error) {
		if i := slices.Index(names, p.name); i >= 0 {
			return convert(p, properties[i].Types)
		}
		if takesOthers {
			return convert(p, nil)
		}
		return "", result.Failf(result.KindConfig, "%s has no argument %q", tool.Name, p.name).WithHint(suggest.Hint(p.name, names, "arguments"))
	})
}

// encode keeps the order of the pairs, and the spelling of numbers.
func (a Arguments) encode(value func(pair) (string, error)) (_ []byte, err error) {
	members := make([]string, len(a.pairs))
	for i, p := range a.pairs {
		encoded := p.value
		if !p.isJSON {
			if encoded, err = value(p); err != nil {
				return nil, err
			}
		}
		members[i] = quoted(p.name) + ":" + encoded
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// convert returns a value as JSON of one of the types, or of any type if there are none. Where a string
// would do too, only what is spelt exactly as JSON becomes something else: 742, but not 00742.
func convert(p pair, types []string) (string, error) {
	text, takes := strings.TrimSpace(p.value), func(name string) bool { return len(types) == 0 || slices.Contains(types, name) }
	if kind := jsonType(text); kind != "" && kind != "string" && (takes(kind) || kind == "integer" && takes("number")) {
		return text, nil
	}
	if takes("string") {
		return quoted(p.value), nil
	}
	if lower := strings.ToLower(text); takes("boolean") && jsonType(lower) == "boolean" {
		return lower, nil
	}
	if whole, ok := new(big.Int).SetString(strings.TrimSuffix(text, ".0"), 10); ok && (takes("integer") || takes("number")) {
		return whole.String(), nil
	}
	if fraction := strings.Replace(text, ".", "0.", 1); takes("number") && jsonType(fraction) == "number" {
		return fraction, nil // such as .5
	}
	hint := p.name + ":=JSON sends any value, whatever the schema says"
	if takes("array") {
		hint = fmt.Sprintf(`write it as JSON: %s='["a", "b"]'`, p.name)
	} else if takes("object") {
		hint = fmt.Sprintf(`write it as JSON: %s='{"a": 1}'`, p.name)
	}
	return "", result.Failf(result.KindConfig, "%s: got %s, want %s", p.name, quoted(result.Shorten(p.value, 80)), strings.Join(types, " or ")).WithHint(hint)
}

// jsonType returns the JSON Schema type of text, or "" if it is not JSON.
func jsonType(text string) string {
	if !json.Valid([]byte(text)) {
		return ""
	}
	if kind := map[byte]string{'"': "string", '{': "object", '[': "array", 't': "boolean", 'f': "boolean", 'n': "null"}[text[0]]; kind != "" {
		return kind
	}
	if strings.ContainsAny(text, ".eE") {
		return "number"
	}
	return "integer"
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // a string always encodes
	return string(encoded)
}
