package jsonvalue

import (
	"encoding/json"
	"math/big"
	"strings"
	"testing"

	starjson "go.starlark.net/lib/json"
	startime "go.starlark.net/lib/time"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"
	"pgregory.net/rapid"
)

type ownJSON struct{ starlark.NoneType }

func (ownJSON) AppendJSON(dst []byte) ([]byte, error) { return append(dst, `{"z":1,"a":[]}`...), nil }

type otherMapping struct{ *starlark.Dict }

// eval gives the value of v after the statements have run.
func eval(t testing.TB, statements string) starlark.Value {
	t.Helper()
	row := starlark.NewDict(1)
	if err := row.SetKey(starlark.String("sku"), starlark.String("007")); err != nil {
		t.Fatal(err)
	}
	globals, err := starlark.ExecFileOptions(&syntax.FileOptions{Set: true, TopLevelControl: true, GlobalReassign: true},
		new(starlark.Thread), "f", statements, starlark.StringDict{
			"struct": starlark.NewBuiltin("struct", starlarkstruct.Make), "time": startime.Module,
			"own": ownJSON{}, "row": otherMapping{row},
		})
	if err != nil {
		t.Fatal(err)
	}
	return globals["v"]
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestAppend(t *testing.T) {
	for statements, want := range map[string]string{
		`v = {"b": None, "a": [True, (), {}]}`:          `{"b":null,"a":[true,[],{}]}`,
		`v = [1 << 70, -1, 1.0, -0.0, 2.5, 1e21, 1e-7]`: `[1180591620717411303424,-1,1.0,-0.0,2.5,1e+21,1e-07]`,
		`v = "\"\\\n\x01<é😀" + "é"[:1]`:                 `"\"\\\n\u0001<é😀` + "\ufffd" + `"`,
		`v = [set([2, 1]), range(2), struct(a = 1)]`:    `[[2,1],[0,1],{"a":1}]`,
		`v = [own, row]`:      `[{"z":1,"a":[]},{"sku":"007"}]`,
		`x = [1]; v = [x, x]`: `[[1],[1]]`,
		`v = [time.from_timestamp(1).in_location("UTC"), time.minute]`: `["1970-01-01T00:00:01Z","1m0s"]`,
		"v = []\nfor _ in range(199): v = [v]":                         nested(MaxDepth),
	} {
		if got, err := Append([]byte("x,"), eval(t, statements)); err != nil || string(got) != "x,"+want {
			t.Errorf("%s: got %s, %v, want %s", statements, got, err, want)
		}
	}
}

func TestAppendNamesThePath(t *testing.T) {
	for statements, want := range map[string]string{
		`v = len`:                                 "a value of type builtin_function_or_method cannot be written as JSON",
		`v = {"a": [0, float("nan")]}`:            `at ["a"][1]: nan cannot be written as JSON`,
		`v = struct(a = (float("inf"),))`:         `at .a[0]: +inf cannot be written as JSON`,
		`v = [{1: 2}]`:                            `at [0]: a JSON key must be a string, got int`,
		`v = [b"x"]`:                              `at [0]: a value of type bytes cannot be written as JSON`,
		`v = {"a": []}; v["a"].extend([(v,), v])`: `at ["a"][0][0]: a value that contains itself cannot be written as JSON`,
		"v = []\nfor _ in range(200): v = [v]":    "nested more than 200 levels deep",
	} {
		got, err := Append([]byte("x"), eval(t, statements))
		if err == nil || !strings.HasSuffix(err.Error(), want) || string(got) != "x" {
			t.Errorf("%s: got %q, %v, want %s", statements, got, err, want)
		}
	}
}

func TestAppendAllocatesNothingForASmallDict(t *testing.T) {
	v, buffer := eval(t, `v = {"query": "kettle", "limit": 10, "tags": ["a", 1.5], "page": {"n": None}}`), make([]byte, 0, 256)
	if allocs := testing.AllocsPerRun(100, func() { _, _ = Append(buffer, v) }); allocs != 0 {
		t.Errorf("got %v allocations", allocs)
	}
}

func TestDecode(t *testing.T) {
	for text, want := range map[string]string{
		" {\"b\" : 1,\n\"a\":[ true,false,null,{ } ], \"b\":2} ":  `{"b": 2, "a": [True, False, None, {}]}`,
		`[1.0, 1e2, -0, 9007199254740993, -18446744073709551617]`: `[1.0, 100.0, 0, 9007199254740993, -18446744073709551617]`,
		`["a\\", "\"\u00e9\ud83d\ude00\/", "\ud800", "],:"]`:      `["a\\", "\"é😀/", "` + "\ufffd" + `", "],:"]`,
		"\"\xff\"":       "\"\ufffd\"",
		"7":              "7",
		nested(MaxDepth): nested(MaxDepth),
	} {
		if got, err := Decode([]byte(text)); err != nil || got.String() != want {
			t.Errorf("%s: got %v, %v, want %s", text, got, err, want)
		}
	}
}

func TestDecodeRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"": "unexpected end", "[1,]": "at byte 4", "1 2": "after top-level value", "01": "at byte 2",
		"NaN": "at byte 1", "{'a': 1}": "at byte 2", "\"\n\"": "in string", "1e999": "too large for a float",
		nested(MaxDepth + 1):             "200 levels",
		strings.Repeat(`{"a":`, 100_000): "200 levels",
		strings.Repeat("9", maxDigits+1): "20000 digits",
	} {
		if got, err := Decode([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: got %v, %v, want %s", text, got, err, want)
		}
	}
}

func TestIndent(t *testing.T) {
	v := eval(t, `v = {"b": [1.0, len, float("nan")], "a": own, 3: {}}; v["b"].append(v)`)
	const sorted = `{
  3: {},
  "a": {
    "a": [],
    "z": 1
  },
  "b": [
    1.0,
    <built-in function len>,
    nan,
    <cycle>
  ]
}`
	if got := Indent(v, true); got != sorted {
		t.Errorf("got %s", got)
	}
	if got := Indent(v, false); !strings.HasPrefix(got, "{\n  \"b\": [") {
		t.Errorf("keys moved: %s", got)
	}
}

func drawValue(t *rapid.T, depth int) starlark.Value {
	switch kind := rapid.IntRange(0, 4+min(depth, 1)*3).Draw(t, "kind"); kind {
	case 0:
		return rapid.SampledFrom([]starlark.Value{starlark.None, starlark.True, starlark.False}).Draw(t, "constant")
	case 1:
		return starlark.MakeBigInt(new(big.Int).Lsh(big.NewInt(rapid.Int64().Draw(t, "int")), rapid.UintRange(0, 90).Draw(t, "shift")))
	case 2:
		return starlark.Float(rapid.Float64().Draw(t, "float"))
	case 3, 4:
		return starlark.String(rapid.String().Draw(t, "string"))
	case 5:
		elements := make([]starlark.Value, rapid.IntRange(0, 4).Draw(t, "length"))
		for i := range elements {
			elements[i] = drawValue(t, depth-1)
		}
		return starlark.NewList(elements)
	}
	dict := new(starlark.Dict)
	for _, key := range rapid.SliceOfN(rapid.String(), 0, 4).Draw(t, "keys") {
		if err := dict.SetKey(starlark.String(key), drawValue(t, depth-1)); err != nil {
			t.Fatal(err)
		}
	}
	return dict
}

// TestRoundTrip compares reprs, which unlike == tell 1 from 1.0 and one order of keys from another.
func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := drawValue(t, 4)
		text, err := Append(nil, v)
		if err != nil || !json.Valid(text) {
			t.Fatalf("got %s, %v", text, err)
		}
		for _, text := range []string{string(text), Indent(v, false)} {
			if back, err := Decode([]byte(text)); err != nil || back.String() != v.String() {
				t.Fatalf("%s came back as %v, %v, want %v", text, back, err, v)
			}
		}
	})
}

// BenchmarkJSON sets this package against Starlark's json module.
func BenchmarkJSON(b *testing.B) {
	v := eval(b, `v = [{"sku": "K-%d" % n, "name": "Blue kettle", "price": 24.5, "stock": n} for n in range(150)]`)
	text, err := Append(nil, v)
	if err != nil {
		b.Fatal(err)
	}
	stock := func(name string, arg starlark.Value) func() {
		return func() {
			_, _ = starlark.Call(new(starlark.Thread), starjson.Module.Members[name], starlark.Tuple{arg}, nil)
		}
	}
	buffer := make([]byte, 0, len(text)+1)
	for name, run := range map[string]func(){
		"Append": func() { _, _ = Append(buffer, v) }, "json.encode": stock("encode", v),
		"Decode": func() { _, _ = Decode(text) }, "json.decode": stock("decode", starlark.String(text)),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
		})
	}
}
