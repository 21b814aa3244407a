package schema

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"mcpe2e/engine/mcp/wire/jsonrpc"
)

func FuzzDecodeAgreesWithTheValidatorsOwn(f *testing.F) {
	f.Add([]byte(` {"a": [1, -2.50e3, true, false, null, {}, []], "a\u0062\"": "a string that is \\\\\"long\" \ud800", "c": 1, "c": ""} `))
	f.Add([]byte(`"0123456789abcde\\"`))
	f.Fuzz(func(t *testing.T, value []byte) {
		if jsonrpc.Check(value) != nil {
			return
		}
		want, err := jsonschema.UnmarshalJSON(bytes.NewReader(value))
		if got := decode(bytes.TrimSpace(value)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, want %#v, %v", got, want, err)
		}
	})
}
