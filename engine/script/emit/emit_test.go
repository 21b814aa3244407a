package emit_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	starlarkjson "go.starlark.net/lib/json"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
	"pgregory.net/rapid"

	"mcpe2e/engine/script/emit"
)

// anyText mixes arbitrary characters and bytes with those that mean something in source.
var anyText = rapid.Custom(func(t *rapid.T) string {
	special := rapid.SampledFrom([]string{`"`, `"""`, `'`, `\`, "\n", "\r", "\x00", "#", "load(", "\u2028", "\uFEFF", "\uFFFD", `\x`, "%s"})
	raw := rapid.Map(rapid.Byte(), func(b byte) string { return string([]byte{b}) })
	return strings.Join(rapid.SliceOf(rapid.OneOf(special, rapid.String(), raw)).Draw(t, "parts"), "")
})

func evaluate(t *rapid.T, source string) starlark.Value {
	globals, err := starlark.ExecFileOptions(&syntax.FileOptions{}, new(starlark.Thread), "emitted.star", source, nil)
	if err != nil || len(globals) != 1 {
		t.Fatalf("%s defines %v: %v", source, globals, err)
	}
	return globals["value"]
}

func TestAnyTextRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := anyText.Draw(t, "text")
		source := emit.Comment(text) + "\nvalue = " + emit.String(text) + "  " + emit.Comment(text) + "\n"
		if got, want := evaluate(t, source), starlark.String(strings.ToValidUTF8(text, "\uFFFD")); got != want || strings.Count(source, "\n") != 2 {
			t.Fatalf("%s is %s, want %s on the second of two lines", source, got, want)
		}
	})
}

func TestListsRoundTripAtEitherWidth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOf(anyText).Draw(t, "texts")
		var want []starlark.Value
		for _, text := range texts {
			want = append(want, starlark.String(strings.ToValidUTF8(text, "\uFFFD")))
		}
		for _, source := range []string{emit.Wrapped.Strings(texts), emit.OneLine.Strings(texts)} {
			if same, _ := starlark.Equal(evaluate(t, "value = "+source), starlark.NewList(want)); !same {
				t.Fatalf("%s is not %v", source, want)
			}
		}
		if source := emit.OneLine.Strings(texts); strings.Contains(source, "\n") {
			t.Fatalf("%s has several lines", source)
		}
	})
}

func anyJSON(depth int) *rapid.Generator[any] {
	kinds := []*rapid.Generator[any]{rapid.Just[any](nil), rapid.Bool().AsAny(), rapid.Int64().AsAny(), rapid.Float64().AsAny(), anyText.AsAny()}
	if depth > 0 {
		inner := anyJSON(depth - 1)
		kinds = append(kinds, rapid.SliceOfN(inner, 0, 4).AsAny(), rapid.MapOfN(rapid.String(), inner, 0, 4).AsAny())
	}
	return rapid.OneOf(kinds...)
}

func TestJSONMeansWhatItsDecoderSays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		encoded, _ := json.Marshal(anyJSON(3).Draw(t, "value"))
		want, err := starlark.Call(new(starlark.Thread), starlarkjson.Module.Members["decode"], starlark.Tuple{starlark.String(encoded)}, nil)
		if err != nil {
			t.Fatal(err)
		}
		source := emit.Wrapped.JSON("", gjson.ParseBytes(encoded), emit.String, func(_ string, value gjson.Result) string { return emit.Scalar(value) })
		if same, _ := starlark.Equal(evaluate(t, "value = "+source), want); !same {
			t.Fatalf("%s is not %s", source, encoded)
		}
	})
}
