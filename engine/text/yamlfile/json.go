package yamlfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/textfile"
)

// maxBytes bounds a file, and what its aliases expand to.
const maxBytes = 8 << 20

// IsYAML reports whether a file is named as YAML.
func IsYAML(file string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(path.Ext(file)))
}

// AsJSON returns a YAML file as JSON with each value on the line that it had, and any other file as it is.
// Numbers become strings, so that 00742 and 1.10 stay as they were typed.
func AsJSON(file string, raw []byte) ([]byte, error) { return asJSON(file, raw, false) }

// AsTypedJSON is like AsJSON, but an unquoted number stays a number, as it was typed, if JSON can spell it so: 1.10 does, and 00742 does not.
func AsTypedJSON(file string, raw []byte) ([]byte, error) { return asJSON(file, raw, true) }

func asJSON(file string, raw []byte, typed bool) ([]byte, error) {
	if !IsYAML(file) {
		return raw, nil
	}
	text, err := Decode(file, raw)
	if err != nil {
		return nil, err
	}
	documents, mistake := Documents(text)
	if mistake != nil {
		return nil, FailAt(file, mistake.Line, "this is not valid YAML: %s", mistake.Message).WithHint(mistake.Hint)
	}
	if len(documents) != 1 {
		return nil, FailAt(file, 1, "the file holds %d YAML documents, want one", len(documents))
	}
	w := &jsonWriter{file: file, typed: typed, line: 1, anchors: map[string]ast.Node{}}
	w.write(documents[0], 0)
	return w.out.Bytes(), w.err
}

// Decode returns the text of a YAML or JSON file as UTF-8 with line feeds. It refuses an empty or oversized file.
func Decode(file string, raw []byte) ([]byte, error) {
	if len(raw) > maxBytes {
		return nil, FailAt(file, 1, "the file is larger than the limit of %d MB", maxBytes>>20)
	}
	text, err := textfile.Decode(raw)
	if notText, ok := errors.AsType[*textfile.NotTextError](err); ok {
		return nil, FailAt(file, notText.Line, "this is not UTF-8 text; save the file as UTF-8")
	}
	if err == nil && len(bytes.TrimSpace(text)) == 0 {
		return nil, FailAt(file, 1, "the file is empty")
	}
	return textfile.WithLF(text), err
}

// FailAt returns a failure about a line of a file of settings.
func FailAt(file string, line int, format string, args ...any) *result.Failure {
	failure := result.Failf(result.KindConfig, format, args...)
	failure.Position = result.Position{File: file, Line: line}
	return failure
}

// jsonWriter keeps the first thing that is wrong.
type jsonWriter struct {
	file    string
	typed   bool
	out     bytes.Buffer
	line    int
	anchors map[string]ast.Node
	err     error
}

const maxDepth = 50

func (w *jsonWriter) fail(format string, args ...any) {
	if w.err == nil {
		w.err = FailAt(w.file, w.line, format, args...)
	}
}

// resolve returns the node behind any anchor, alias or tag, having moved to its line.
func (w *jsonWriter) resolve(node ast.Node) ast.Node {
	for ; w.line < node.GetToken().Position.Line; w.line++ {
		w.out.WriteByte('\n')
	}
	switch node := node.(type) {
	case *ast.AnchorNode:
		value := w.resolve(node.Value)
		w.anchors[node.Name.GetToken().Value] = value
		return value
	case *ast.TagNode:
		return w.resolve(node.Value)
	case *ast.AliasNode:
		if anchored, ok := w.anchors[node.Value.GetToken().Value]; ok {
			return anchored
		}
		w.fail("%s has no anchor above it", node)
	}
	return node
}

func (w *jsonWriter) write(node ast.Node, depth int) {
	if depth > maxDepth || w.out.Len() > maxBytes {
		w.fail("the file is nested too deep, or its aliases expand too far")
	}
	if w.err != nil {
		return
	}
	switch node := w.resolve(node).(type) {
	case *ast.MappingNode:
		w.out.WriteByte('{')
		w.writeMembers(node, map[string]bool{}, depth)
		w.out.WriteByte('}')
	case *ast.SequenceNode:
		w.out.WriteByte('[')
		for i, element := range node.Values {
			if i > 0 {
				w.out.WriteByte(',')
			}
			w.write(element, depth+1)
		}
		w.out.WriteByte(']')
	case *ast.NullNode:
		w.out.WriteString("null")
	case *ast.BoolNode:
		w.out.WriteString(strings.ToLower(node.GetToken().Value))
	case *ast.IntegerNode, *ast.FloatNode:
		if number := node.GetToken().Value; w.typed && json.Valid([]byte(number)) {
			w.out.WriteString(number)
		} else {
			w.writeString(number)
		}
	case *ast.LiteralNode:
		w.writeString(node.Value.Value)
	default:
		if cutAtNumberSign(node.GetToken()) {
			w.fail(`YAML takes the rest of this line, from the "#", for a comment: put the text in quotes, or a space after the "#"`)
		}
		w.writeString(node.GetToken().Value)
	}
}

// cutAtNumberSign spots the likes of `expected: Order #12 is paid`, which would expect only "Order".
func cutAtNumberSign(value *token.Token) bool {
	next := value.Next
	return value.Type == token.StringType && next != nil && next.Type == token.CommentType &&
		next.Position.Line == value.Position.Line && strings.IndexAny(next.Value, "0123456789") == 0
}

// writeMembers writes a mapping's own members, then those that "<<" adds to them.
func (w *jsonWriter) writeMembers(mapping *ast.MappingNode, written map[string]bool, depth int) {
	var merged ast.Node
	for _, member := range mapping.Values {
		if member.Key.IsMergeKey() {
			merged = member.Value
			continue
		}
		if key := w.resolve(member.Key).GetToken().Value; !written[key] {
			if len(written) > 0 {
				w.out.WriteByte(',')
			}
			written[key] = true
			w.writeString(key)
			w.out.WriteByte(':')
			w.write(member.Value, depth+1)
		}
	}
	if merged == nil {
		return
	}
	if other, ok := w.resolve(merged).(*ast.MappingNode); ok && depth < maxDepth {
		w.writeMembers(other, written, depth+1)
	} else {
		w.fail("<< takes one mapping")
	}
}

func (w *jsonWriter) writeString(text string) {
	encoded, _ := json.Marshal(text) // a string always encodes
	w.out.Write(encoded)
}
