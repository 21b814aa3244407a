package jsonrpc

import (
	"errors"
	"fmt"
	"math"
	"strconv"
)

// Message holds the raw members of a message. An absent one is nil.
type Message struct {
	Version, ID, Method, Params, Result, Error []byte
}

// Split finds the members of a message that passed Check. Its errors complete "the message …".
func Split(data []byte) (Message, error) {
	var m Message
	if !IsObject(data) {
		return m, errors.New("is not a JSON object")
	}
	var err error
	for key, value := range Members(data) {
		var member *[]byte
		switch string(key) {
		case "jsonrpc":
			member = &m.Version
		case "id":
			member = &m.ID
		case "method":
			member = &m.Method
		case "params":
			member = &m.Params
		case "result":
			member = &m.Result
		case "error":
			member = &m.Error
		default:
			continue
		}
		if *member != nil {
			err = fmt.Errorf("has %q twice", key)
		}
		*member = value
	}
	return m, err
}

// Integer reads a whole number, however it is spelt: 7, 7.0 or "7".
func Integer(value []byte) (int64, bool) {
	if IsString(value) {
		value = Unquote(value)
	}
	if number, err := strconv.ParseInt(string(value), 10, 53); err == nil {
		return number, true
	}
	number, err := strconv.ParseFloat(string(value), 64)
	if err != nil || number != math.Trunc(number) || math.Abs(number) >= 1<<53 {
		return 0, false
	}
	return int64(number), true
}
