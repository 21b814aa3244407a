package jsonrpc

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSizeLimits(t *testing.T) {
	nested := func(depth int) []byte {
		return []byte(strings.Repeat("[", depth) + `"[[["` + strings.Repeat("]", depth))
	}
	listOf := func(item string) func(int) []byte {
		return func(count int) []byte { return []byte("[" + strings.Repeat(item+",", count-1) + item + "]") }
	}
	for limit, text := range map[int]func(int) []byte{MaxDepth: nested, maxObjects: listOf("{}"), maxValues: listOf("1")} {
		if atLimit, past := CheckSize(text(limit)), Check(text(limit+1)); atLimit != nil || !errors.As(past, new(SizeError)) {
			t.Errorf("at the limit of %d: %v; past it: %v", limit, atLimit, past)
		}
	}
}

// FuzzFrame holds the reading of a message to encoding/json.
func FuzzFrame(f *testing.F) {
	for _, seed := range []string{`{"id":1,"result":{"a":["}\\",2e3]}}`, `{ "\u0069d" : "\"" , "":null}`, `[1 , {"a":[]}]`, `{"a":NaN}`, `{"a":"`, `{"`, "\"\xe9\""} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		data = bytes.TrimSpace(data)
		members := map[string]json.RawMessage{}
		for key, value := range Members(data) {
			members[string(key)] = value
		}
		items := slices.Collect(Items(data))
		_, _ = Split(data)
		err := Check(data)
		if valid := json.Valid(data) && utf8.Valid(data); valid != (err == nil) && CheckSize(data) == nil {
			t.Fatalf("Check gave %v, but validity is %v", err, valid)
		}
		var object map[string]json.RawMessage
		var array []json.RawMessage
		_, _ = json.Unmarshal(data, &object), json.Unmarshal(data, &array)
		sameMembers := maps.EqualFunc(members, object, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) })
		if err == nil && (!sameMembers || !slices.EqualFunc(items, array, func(a []byte, b json.RawMessage) bool { return bytes.Equal(a, b) })) {
			t.Fatalf("got %s and %s, want %s and %s", members, items, object, array)
		}
	})
}

// FuzzLines checks that lines are the same however the stream is cut into reads.
func FuzzLines(f *testing.F) {
	f.Add([]byte("a\r\n\n bc\nrest"), uint8(2))
	f.Add([]byte("a\nfar too long a line\nb\n"), uint8(0))
	f.Fuzz(func(t *testing.T, stream []byte, size uint8) {
		const limit = 8
		var got, want []string
		lines, fitted, fits := Lines{Limit: limit}, true, true
		for piece := range slices.Chunk(stream, int(size)+1) {
			fitted = fitted && lines.Feed(piece, func(line []byte) { got = append(got, string(line)) })
		}
		for line := range strings.Lines(string(stream)) {
			text, finished := strings.CutSuffix(line, "\n")
			if fits = fits && len(text) <= limit; fits && finished && strings.TrimSpace(text) != "" {
				want = append(want, strings.TrimSpace(text))
			}
		}
		if fitted != fits || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v; want %q, %v", got, fitted, want, fits)
		}
	})
}
