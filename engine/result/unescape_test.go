package result

import (
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMaskUndoesEscapes(t *testing.T) {
	const secret = `it's "é😀"+<x>/y`
	var masker Masker
	masker.Add(secret)
	for text, want := range map[string]string{
		`key 'it\'s "é😀"+<x>/y' is wrong`:                                `key '***' is wrong`,
		`"it\u0027s \u0022\u00E9\uD83D\uDE00\u0022\u002B\u003Cx>\/y"`:    `"***"`,
		`b'it\'s "\xc3\xa9\xf0\x9f\x98\x80"+<x>/y'`:                      `b'***'`,
		`?a=%20&k=it's%20%22%c3%a9%f0%9f%98%80%22%2b%3cx%3e/y&b=%20`:     `?a=%20&k=***&b=%20`,
		`&lt;p&gt;it&#x27;s &quot;&eacute;😀&quot;+&lt;x&gt;/y&lt;/p&gt;`: `&lt;p&gt;***&lt;/p&gt;`,
		`values ('it''s "é😀"+<x>/y')`:                                    `values ('***')`,
		`it\'s something else, 100% \ & more\`:                           `it\'s something else, 100% \ & more\`,
	} {
		if got := masker.Mask(text); got != want {
			t.Errorf("Mask(%s) = %s, want %s", text, got, want)
		}
	}
}

func TestMaskSeesThroughNestedQuoting(t *testing.T) {
	quoters := []func(string) string{
		strconv.Quote, strconv.QuoteToASCII, regexp.QuoteMeta,
		func(text string) string { quoted, _ := json.Marshal(text); return string(quoted) },
		func(text string) string { return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text) + "'" },
	}
	innermost := []func(string) string{strings.Clone, html.EscapeString, url.QueryEscape}
	rapid.Check(t, func(t *rapid.T) {
		secret := "QQQQ" + rapid.StringMatching(`['"\\/<&%é😀 n41]{1,6}`).Draw(t, "middle") + "ZZZZ"
		var masker Masker
		masker.Add(secret)
		text := rapid.SampledFrom(innermost).Draw(t, "innermost")("before " + secret + " after")
		for _, quote := range rapid.SliceOfN(rapid.SampledFrom(quoters), 0, 5).Draw(t, "quoters") {
			text = quote(text)
		}
		before, _, _ := strings.Cut(text, "QQQQ")
		_, after, _ := strings.Cut(text, "ZZZZ")
		want := before + Masked + after
		if got := masker.Mask(text); got != want {
			t.Fatalf("Mask(%s) = %s, want %s", text, got, want)
		}
		if cut := masker.Mask(Shorten(text, rapid.IntRange(0, len(text)).Draw(t, "limit"))); strings.Contains(cut, "QQQQ") {
			t.Fatalf("%s shows the start of the secret", cut)
		}
	})
}

func TestGuardAnswersNoEscapedGuess(t *testing.T) {
	var masker Masker
	masker.Guard("pass'word")
	right, wrong := masker.Mask("pass&#39;"+cutMark), masker.Mask("pass&#40;"+cutMark)
	if strings.Contains(right, Masked) != strings.Contains(wrong, Masked) {
		t.Errorf("a right guess gives %s, and a wrong one %s", right, wrong)
	}
}
