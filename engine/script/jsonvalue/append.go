// Package jsonvalue converts between Starlark values and JSON. It keeps the order of keys,
// integers exact and floats as floats. Its errors are plain ones, because only the caller
// knows whether the script or the server is at fault.
package jsonvalue

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	startime "go.starlark.net/lib/time"
	"go.starlark.net/starlark"

	"mcpe2e/engine/mcp/wire/jsonrpc"
)

// MaxDepth is how many arrays and objects may stand inside one another.
const MaxDepth = jsonrpc.MaxDepth

// maxBytes bounds the output: a list that holds another twice doubles its text at each level.
const maxBytes = 256 << 20

var (
	errTooDeep  = fmt.Errorf("nested more than %d levels deep", MaxDepth)
	errTooLarge = fmt.Errorf("more than %d MB of JSON", maxBytes>>20)
	errCycle    = errors.New("a value that contains itself cannot be written as JSON")
)

// appender is a value that writes its own JSON.
type appender interface {
	AppendJSON(dst []byte) ([]byte, error)
}

// Append adds v to dst as compact JSON. Besides JSON's own types it takes any mapping with string
// keys, any sequence, structs, times (RFC 3339), durations ("1m30s") and values with a method
// AppendJSON(dst []byte) ([]byte, error). Invalid UTF-8 becomes U+FFFD. An error names the path
// to the value at fault, and comes with dst as it was.
func Append(dst []byte, v starlark.Value) ([]byte, error) {
	out, err := appendValue(dst, v, 0)
	if err != nil {
		return dst, err
	}
	return out, nil
}

func appendValue(dst []byte, v starlark.Value, depth int) ([]byte, error) {
	if len(dst) > maxBytes {
		return nil, errTooLarge
	}
	switch v := v.(type) {
	case starlark.String:
		return appendString(dst, string(v)), nil
	case starlark.Int:
		if small, ok := v.Int64(); ok {
			return strconv.AppendInt(dst, small, 10), nil
		}
		return v.BigInt().Append(dst, 10), nil
	case starlark.Float:
		return appendFloat(dst, v)
	case starlark.Bool:
		return strconv.AppendBool(dst, bool(v)), nil
	case starlark.NoneType:
		return append(dst, "null"...), nil
	case appender:
		return v.AppendJSON(dst)
	case startime.Time:
		return append(time.Time(v).AppendFormat(append(dst, '"'), time.RFC3339Nano), '"'), nil
	case startime.Duration:
		return appendString(dst, v.String()), nil
	case starlark.IterableMapping, Record:
		return appendObject(dst, v, depth+1)
	case starlark.Sequence:
		return appendArray(dst, v, depth+1)
	}
	return nil, fmt.Errorf("a value of type %s cannot be written as JSON", v.Type())
}

func appendObject(dst []byte, object starlark.Value, depth int) (_ []byte, err error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	dst = append(dst, '{')
	if dict, ok := object.(*starlark.Dict); ok { // The common case, without a copy of its items.
		dst, err = appendDictMembers(dst, dict, depth)
	} else {
		for _, item := range members(object) {
			if dst, err = appendMember(dst, object, item[0], item[1], depth); err != nil {
				break
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return closeWith(dst, '}'), nil
}

// appendDictMembers looks each key up, because a loop over Dict.Entries moves its variables to the heap.
func appendDictMembers(dst []byte, dict *starlark.Dict, depth int) ([]byte, error) {
	keys := dict.Iterate()
	defer keys.Done()
	var key starlark.Value
	for keys.Next(&key) {
		value, _, err := dict.Get(key)
		if err != nil {
			return nil, err
		}
		if dst, err = appendMember(dst, dict, key, value, depth); err != nil {
			return nil, err
		}
	}
	return dst, nil
}

// Record is a struct, whether a script or a builtin made it.
type Record interface {
	starlark.Value
	Len() int
	AttrAt(i int) (string, starlark.Value)
}

// members gives the key and value pairs of a mapping or a struct, in a new slice.
func members(object starlark.Value) []starlark.Tuple {
	record, ok := object.(Record)
	if !ok {
		return object.(starlark.IterableMapping).Items()
	}
	items := make([]starlark.Tuple, record.Len())
	for i := range items {
		name, value := record.AttrAt(i)
		items[i] = starlark.Tuple{starlark.String(name), value}
	}
	return items
}

func appendMember(dst []byte, object, key, value starlark.Value, depth int) ([]byte, error) {
	name, ok := key.(starlark.String)
	if !ok {
		return nil, fmt.Errorf("a JSON key must be a string, got %s", key.Type())
	}
	dst, err := appendValue(append(appendString(dst, string(name)), ':'), value, depth)
	if err != nil {
		return nil, within(object, key, err)
	}
	return append(dst, ','), nil
}

func appendArray(dst []byte, array starlark.Sequence, depth int) (_ []byte, err error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	dst = append(dst, '[')
	elements := indexable(array)
	for i := range elements.Len() {
		if dst, err = appendValue(dst, elements.Index(i), depth); err != nil {
			return nil, within(array, starlark.MakeInt(i), err)
		}
		dst = append(dst, ',')
	}
	return closeWith(dst, ']'), nil
}

func indexable(array starlark.Sequence) starlark.Indexable {
	if elements, ok := array.(starlark.Indexable); ok {
		return elements
	}
	elements := make(starlark.Tuple, 0, array.Len())
	for element := range starlark.Elements(array) {
		elements = append(elements, element)
	}
	return elements
}

// closeWith ends an array or object whose every member was followed by a comma.
func closeWith(dst []byte, bracket byte) []byte {
	if last := len(dst) - 1; dst[last] == ',' {
		dst = dst[:last]
	}
	return append(dst, bracket)
}

func appendFloat(dst []byte, v starlark.Float) ([]byte, error) {
	f := float64(v)
	size := math.Abs(f)
	switch {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return nil, fmt.Errorf("%s cannot be written as JSON", v)
	case size >= 1e21 || size != 0 && size < 1e-6:
		return strconv.AppendFloat(dst, f, 'e', -1, 64), nil
	case f == math.Trunc(f):
		return append(strconv.AppendFloat(dst, f, 'f', -1, 64), ".0"...), nil
	}
	return strconv.AppendFloat(dst, f, 'f', -1, 64), nil
}

func appendString(dst []byte, text string) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	copied := 0
	for i := 0; i < len(text); {
		c := text[i]
		if c >= ' ' && c < utf8.RuneSelf && c != '"' && c != '\\' {
			i++
			continue
		}
		if _, size := utf8.DecodeRuneInString(text[i:]); size > 1 {
			i += size
			continue
		}
		dst = append(dst, text[copied:i]...)
		switch {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case c == '\n':
			dst = append(dst, `\n`...)
		case c == '\r':
			dst = append(dst, `\r`...)
		case c == '\t':
			dst = append(dst, `\t`...)
		case c < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
		default:
			dst = utf8.AppendRune(dst, utf8.RuneError)
		}
		i++
		copied = i
	}
	return append(append(dst, text[copied:]...), '"')
}
