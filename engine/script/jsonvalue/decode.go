package jsonvalue

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

// maxDigits bounds an integer, whose cost grows with the square of its length.
const maxDigits = 20_000

// Decode reads exactly one JSON value into new, unfrozen dicts, lists and scalars. A number with a
// fraction or an exponent is a float, any other an int. As in encoding/json, the last of a repeated
// key wins, and invalid UTF-8 and lone surrogates become U+FFFD.
func Decode(data []byte) (starlark.Value, error) {
	if err := jsonrpc.CheckSize(data); err != nil {
		return nil, fmt.Errorf("it %w", err)
	}
	if !json.Valid(data) {
		return nil, whyInvalid(data)
	}
	d := decoder{text: string(data)}
	return d.value()
}

func whyInvalid(data []byte) error {
	err := json.Unmarshal(data, new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%w at byte %d", err, syntax.Offset)
	}
	return err
}

// decoder builds values from text that is known to be valid JSON, and within the limits.
type decoder struct {
	text string
	at   int
	// pending holds the elements of the arrays that are still open.
	pending []starlark.Value
}

// next moves to the next value or closing bracket, and gives its first byte.
func (d *decoder) next() byte {
	for ; ; d.at++ {
		if c := d.text[d.at]; c > ' ' && c != ',' && c != ':' {
			return c
		}
	}
}

func (d *decoder) value() (starlark.Value, error) {
	switch d.next() {
	case '"':
		return d.string()
	case '{':
		return d.object()
	case '[':
		return d.array()
	case 't':
		d.at += len("true")
		return starlark.True, nil
	case 'f':
		d.at += len("false")
		return starlark.False, nil
	case 'n':
		d.at += len("null")
		return starlark.None, nil
	}
	return d.number()
}

func (d *decoder) object() (starlark.Value, error) {
	dict := new(starlark.Dict)
	for d.at++; d.next() != '}'; {
		key, err := d.string()
		if err != nil {
			return nil, err
		}
		value, err := d.value()
		if err != nil {
			return nil, err
		}
		if err := dict.SetKey(key, value); err != nil {
			return nil, err
		}
	}
	d.at++
	return dict, nil
}

func (d *decoder) array() (starlark.Value, error) {
	first := len(d.pending)
	for d.at++; d.next() != ']'; {
		element, err := d.value()
		if err != nil {
			return nil, err
		}
		d.pending = append(d.pending, element)
	}
	d.at++
	list := starlark.NewList(slices.Clone(d.pending[first:]))
	d.pending = d.pending[:first]
	return list, nil
}

func (d *decoder) string() (starlark.Value, error) {
	start, escaped := d.at, false
	end := start + 1
	for ; d.text[end] != '"'; end++ {
		if d.text[end] == '\\' {
			escaped = true
			end++
		}
	}
	d.at = end + 1
	if plain := d.text[start+1 : end]; !escaped && utf8.ValidString(plain) {
		return starlark.String(plain), nil
	}
	var unescaped string
	if err := json.Unmarshal([]byte(d.text[start:d.at]), &unescaped); err != nil {
		return nil, err
	}
	return starlark.String(unescaped), nil
}

func (d *decoder) number() (starlark.Value, error) {
	start, whole := d.at, true
	for ; d.at < len(d.text); d.at++ {
		c := d.text[d.at]
		if c == '.' || c == 'e' || c == 'E' {
			whole = false
		} else if (c < '0' || c > '9') && c != '-' && c != '+' {
			break
		}
	}
	text := d.text[start:d.at]
	if !whole {
		f, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return nil, fmt.Errorf("the number %s is too large for a float", result.Shorten(text, 40))
		}
		return starlark.Float(f), nil
	}
	if len(strings.TrimPrefix(text, "-")) > maxDigits {
		return nil, fmt.Errorf("an integer has more than %d digits", maxDigits)
	}
	if small, err := strconv.ParseInt(text, 10, 64); err == nil {
		return starlark.MakeInt64(small), nil
	}
	large, _ := new(big.Int).SetString(text, 10)
	return starlark.MakeBigInt(large), nil
}
