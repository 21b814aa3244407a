package result

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMaskHidesEverySpelling(t *testing.T) {
	const secret = `p@ss/wörd "<42>"`
	var masker Masker
	masker.Add(secret)
	once, _ := json.Marshal(secret)
	twice, _ := json.Marshal(string(once))
	for text, want := range map[string]string{
		"key " + secret + "!":           "key ***!",
		string(once):                    `"***"`,
		string(twice):                   `"\"***\""`,
		`p@ss/w\u00f6rd \"<42>\"`:       "***",
		"?k=" + url.QueryEscape(secret): "?k=***",
		"p@ss alone":                    "p@ss alone",
	} {
		if got := masker.Mask(text); got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestMaskHidesOverlappingSecretsWhole(t *testing.T) {
	var masker Masker
	masker.Add("abcdef", "defghi", "xy")
	if got := masker.Mask("1abcdefghi2xy"); got != "1***2***" {
		t.Errorf("got %q", got)
	}
}

func TestMaskSurvivesShorteningAndBase64(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[A-Z]{16,40}`).Draw(t, "secret")
		before := rapid.StringMatching(`[a-z ]{0,20}`).Draw(t, "before")
		var masker Masker
		masker.Add(secret)
		text := before + secret + " after"

		cut := masker.Mask(Shorten(text, rapid.IntRange(0, len(text)).Draw(t, "limit")))
		if strings.Contains(cut, secret[:indexWidth]) {
			t.Fatalf("%q shows the start of the secret", cut)
		}
		encoded := base64.StdEncoding.EncodeToString([]byte(text))
		if hidden := len(encoded) - len(masker.Mask(encoded)) + len(Masked); hidden < len(secret)*4/3-2 {
			t.Fatalf("only %d characters of %q are hidden", hidden, encoded)
		}
	})
}

func TestMaskAllLeavesTheOriginalAndOurOwnWords(t *testing.T) {
	var masker Masker
	masker.Add("failed")
	shared := &Failure{Kind: KindAssertion, Message: "failed", Stderr: []string{"it failed"}}
	test := &Test{Outcome: Outcome{Status: Failed, Error: shared, Loads: []*Load{{Tools: map[string]*Stats{"failed": {}}}}}}
	masked := MaskAll(&masker, test)
	if masked.Status != Failed || masked.Error.Message != Masked || masked.Error.Stderr[0] != "it ***" || masked.Loads[0].Tools[Masked] == nil {
		t.Errorf("masked copy: %+v %+v", masked, masked.Error)
	}
	if shared.Message != "failed" || shared.Stderr[0] != "it failed" {
		t.Errorf("the original changed: %+v", shared)
	}
}

func TestMaskJSONStaysJSON(t *testing.T) {
	var masker Masker
	masker.Add("123456", `a"b`)
	got := string(masker.MaskJSON([]byte(`{"pin":123456,"n":7,"s":"x a\"b y"}`)))
	if want := `{"pin":"***","n":7,"s":"x *** y"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
