package jsonrpc

import (
	"bytes"
	"fmt"
)

// The limits on any JSON that is decoded. Its length alone does not bound its cost: the two bytes "{}" become some 500.
const (
	MaxDepth   = 200
	maxObjects = 1_000_000
	maxValues  = 5_000_000
)

// SizeError says which limit JSON is past. It completes "the message …".
type SizeError string

func (e SizeError) Error() string { return string(e) }

// CheckSize gives a SizeError or nil, and builds nothing. data need not be valid.
func CheckSize(data []byte) error {
	if len(data) <= MaxDepth || len(data) <= maxValues && bytes.Count(data, []byte("{"))+bytes.Count(data, []byte("[")) <= MaxDepth {
		return nil
	}
	var depth, objects, values int
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = endOfString(data, i) - 1
		case '{':
			objects++
			fallthrough
		case '[':
			values++
			if depth++; depth > MaxDepth {
				return SizeError(fmt.Sprintf("is nested more than %d levels deep", MaxDepth))
			}
		case '}', ']':
			depth--
		case ',':
			values++
		}
	}
	if objects > maxObjects || values > maxValues {
		return SizeError(fmt.Sprintf("has more than %d objects or %d values", maxObjects, maxValues))
	}
	return nil
}
