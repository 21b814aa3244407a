package textfile

import (
	"strings"
	"testing"
)

func TestDecodeGivesUTF8WithNoMark(t *testing.T) {
	for _, raw := range []string{"é\n", "\xef\xbb\xbfé\n", "\xff\xfe\xe9\x00\n\x00", "\xfe\xff\x00\xe9\x00\n"} {
		if got, err := Decode([]byte(raw)); err != nil || string(got) != "é\n" {
			t.Errorf("Decode(%q) = %q, %v", raw, got, err)
		}
	}
	for _, raw := range []string{"", "a"} {
		if got, err := Decode([]byte(raw)); err != nil || string(got) != raw {
			t.Errorf("Decode(%q) = %q, %v", raw, got, err)
		}
	}
}

func TestDecodeNamesTheLineThatIsNotText(t *testing.T) {
	for raw, want := range map[string]string{
		"a\ncaf\xe9\nb":                        "line 2 ",
		"a\r\nb\rcaf\xe9":                      "line 3 ",
		"\xef\xbb\xbfa\n\xff":                  "line 2 ",
		"a\x00\n\x00":                          "line 1 ",
		strings.Repeat("row\n", 9999) + "\xff": "line 10000 ",
	} {
		if _, err := Decode([]byte(raw)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("Decode(%.20q): got %v, want %q", raw, err, want)
		}
	}
}
