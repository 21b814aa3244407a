package textfile

import (
	"strings"
	"testing"
)

func TestRewrite(t *testing.T) {
	const excel = "\xef\xbb\xbfsku,note\r\n1,\"two\nlines\"\r\n"
	for _, c := range []struct{ raw, old, new, want string }{
		{excel, "", "", excel},
		{excel, "two", "three\nnew", "\xef\xbb\xbfsku,note\r\n1,\"three\nnew\nlines\"\r\n"},
		{excel, "note\n", "note\n0,x\n", "\xef\xbb\xbfsku,note\r\n0,x\r\n1,\"two\nlines\"\r\n"},
		{"a\nb\r\nc\rd", "", "", "a\nb\r\nc\rd"},
		{"a\nb\r\nc\rd", "a\n", "", "b\r\nc\rd"},
		{"a\r\nb", "b", "b\n\"c\nd\"\n", "a\r\nb\r\n\"c\r\nd\"\r\n"},
		{"\xff\xfea\x00\r\x00\n\x00", "a", "ü", "\xff\xfe\xfc\x00\r\x00\n\x00"},
		{"\xfe\xff\x00a", "a", "b", "\xfe\xff\x00b"},
		{"", "", "a\n", "a\n"},
	} {
		text, err := Decode([]byte(c.raw))
		if err != nil {
			t.Fatal(err)
		}
		got, err := Rewrite([]byte(c.raw), strings.Replace(string(WithLF(text)), c.old, c.new, 1))
		if string(got) != c.want || err != nil {
			t.Errorf("%q with %q for %q: got %q, %v", c.raw, c.new, c.old, got, err)
		}
	}
}
