// Package jsonrpc checks a message once, then reads it in place: values are slices of its bytes.
package jsonrpc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// shortString is the length up to which walking a string is quicker than starting a search. Most names are shorter.
const shortString = 16

// Check reports why data is not JSON that is safe to read. Its errors complete "the message …".
func Check(data []byte) error {
	switch err := CheckSize(data); {
	case err != nil:
		return err
	case !gjson.ValidBytes(data):
		return fmt.Errorf("is not valid JSON (%w)", json.Unmarshal(data, new(json.RawMessage)))
	case !utf8.Valid(data):
		return errors.New("is not valid UTF-8")
	}
	return nil
}

// IsObject reports whether a value, with no space before it, is an object.
func IsObject(value []byte) bool { return len(value) > 0 && value[0] == '{' }

// IsArray reports whether a value, with no space before it, is an array.
func IsArray(value []byte) bool { return len(value) > 0 && value[0] == '[' }

// IsString reports whether a value, with no space before it, is a string.
func IsString(value []byte) bool { return len(value) > 1 && value[0] == '"' }

// IsAbsent reports whether a value is missing or null.
func IsAbsent(value []byte) bool { return len(value) == 0 || string(value) == "null" }

// String decodes a string, and gives "" for any other value.
func String(value []byte) string {
	if !IsString(value) {
		return ""
	}
	return string(Unquote(value))
}

// Unquote gives the text of a string value, in place unless it has escapes.
func Unquote(value []byte) []byte {
	if !IsString(value) {
		return nil
	}
	if !hasEscape(value) {
		return value[1 : len(value)-1]
	}
	return decode(value)
}

func hasEscape(value []byte) bool {
	if len(value) <= shortString {
		return slices.Contains(value, '\\')
	}
	return bytes.IndexByte(value, '\\') >= 0
}

func decode(value []byte) []byte {
	var text string
	_ = json.Unmarshal(value, &text) // A broken string reads as empty.
	return []byte(text)
}

// AppendString appends text as a JSON string.
func AppendString(to []byte, text string) []byte { return gjson.AppendJSONString(to, text) }

// Get gives an object's member, or nil.
func Get(object []byte, name string) []byte {
	for key, value := range Members(object) {
		if string(key) == name {
			return value
		}
	}
	return nil
}

// Members yields the names and values of an object, and nothing for any other value.
// On text that failed Check it yields what it can make out.
func Members(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		if !IsObject(object) {
			return
		}
		for key, rest := next(object[1:]); IsString(key); key, rest = next(rest) {
			var value []byte
			if value, rest = next(rest); value == nil || !yield(Unquote(key), value) {
				return
			}
		}
	}
}

// Items yields the items of an array, and nothing for any other value.
func Items(array []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if !IsArray(array) {
			return
		}
		for item, rest := next(array[1:]); item != nil && yield(item); {
			item, rest = next(rest)
		}
	}
}

var separates = [256]bool{' ': true, '\t': true, '\r': true, '\n': true, ',': true, ':': true}

// next cuts the first value from the inside of an object or array. It is nil at the end.
func next(data []byte) (value, rest []byte) {
	for len(data) > 0 && separates[data[0]] {
		data = data[1:]
	}
	if len(data) == 0 || data[0] == '}' || data[0] == ']' {
		return nil, nil
	}
	end := 0
	switch data[0] {
	case '"':
		end = endOfString(data, 0)
	case '{', '[':
		end = endOfContainer(data)
	default:
		for end < len(data) && !separates[data[end]] && data[end] != '}' && data[end] != ']' {
			end++
		}
	}
	return data[:end:end], data[end:]
}

func endOfContainer(data []byte) int {
	for i, depth := 0, 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = endOfString(data, i) - 1
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(data)
}

func endOfString(data []byte, start int) int {
	i := start + 1
	for last := min(i+shortString, len(data)); i < last && data[i] != '\\'; i++ {
		if data[i] == '"' {
			return i + 1
		}
	}
	for ; ; i++ {
		quote := bytes.IndexByte(data[i:], '"')
		if quote < 0 {
			return len(data)
		}
		i += quote
		backslashes := 0
		for data[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i + 1
		}
	}
}
