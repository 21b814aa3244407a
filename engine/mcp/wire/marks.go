package wire

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"mcpe2e/engine/mcp/wire/jsonrpc"
)

const markKeyword = "x-mcp-header"

// headerMark says that an argument is repeated in an Mcp-Param header.
type headerMark struct {
	header string
	path   []string
}

// findMarks reads an input schema's marks, or says which is invalid.
func findMarks(inputSchema []byte) ([]headerMark, error) {
	var finder markFinder
	finder.walk(inputSchema, nil, true)
	return finder.marks, finder.err
}

type markFinder struct {
	marks []headerMark
	err   error
}

// walk visits a schema. direct says that it was reached through "properties" alone.
func (f *markFinder) walk(node []byte, path []string, direct bool) {
	for item := range jsonrpc.Items(node) {
		f.walk(item, path, false)
	}
	for keyword, value := range jsonrpc.Members(node) {
		switch string(keyword) {
		case markKeyword:
			f.add(value, node, path, direct && len(path) > 0)
		case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
			for name, member := range jsonrpc.Members(value) {
				f.walk(member, append(slices.Clip(path), string(name)), direct && string(keyword) == "properties")
			}
		case "default", "const", "enum", "examples":
		default:
			f.walk(value, path, false)
		}
	}
}

func (f *markFinder) add(value, property []byte, path []string, direct bool) {
	name := jsonrpc.String(value)
	mark := headerMark{header: "Mcp-Param-" + name, path: path}
	var problem string
	switch {
	case !httpguts.ValidHeaderFieldName(name):
		problem = "is not a header name"
	case !direct:
		problem = "is not on a property that is reached through properties alone"
	case !isScalarType(jsonrpc.Get(property, "type")):
		problem = "is not on a string, integer or boolean"
	case slices.ContainsFunc(f.marks, func(other headerMark) bool { return strings.EqualFold(other.header, mark.header) }):
		problem = "is used twice"
	default:
		f.marks = append(f.marks, mark)
		return
	}
	f.err = fmt.Errorf("its %s %s %s", markKeyword, quote(value), problem)
}

func isScalarType(schemaType []byte) bool {
	types := slices.DeleteFunc(append(texts(schemaType), jsonrpc.String(schemaType)), func(name string) bool { return name == "" || name == "null" })
	return len(types) == 1 && slices.Contains([]string{"string", "integer", "boolean"}, types[0])
}

// headersFor gives the header lines that a call with these arguments needs. The tool may be nil.
func (t *listedTool) headersFor(arguments []byte) []byte {
	if t == nil {
		return nil
	}
	var lines []byte
	for _, mark := range t.marks {
		value := arguments
		for _, name := range mark.path {
			value = jsonrpc.Get(value, name)
		}
		switch number, isInteger := jsonrpc.Integer(value); {
		case jsonrpc.IsAbsent(value), jsonrpc.IsObject(value), jsonrpc.IsArray(value):
		case jsonrpc.IsString(value):
			lines = appendHeader(lines, mark.header, headerSafe(jsonrpc.String(value)))
		case isInteger:
			lines = appendHeader(lines, mark.header, strconv.FormatInt(number, 10))
		default:
			lines = appendHeader(lines, mark.header, string(value))
		}
	}
	return lines
}

// headerSafe wraps a value that a header could not carry unchanged.
func headerSafe(value string) string {
	const opening, closing = "=?base64?", "?="
	if strings.ContainsFunc(value, func(c rune) bool { return c < ' ' || c > '~' }) || strings.TrimSpace(value) != value ||
		strings.HasPrefix(value, opening) && strings.HasSuffix(value, closing) {
		return opening + base64.StdEncoding.EncodeToString([]byte(value)) + closing
	}
	return value
}

func appendHeader(lines []byte, name, value string) []byte {
	return append(append(append(append(lines, name...), ": "...), value...), "\r\n"...)
}
