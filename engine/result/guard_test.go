package result

import "testing"

func TestGuardHidesRightAndWrongGuessesAlike(t *testing.T) {
	var masker Masker
	masker.Guard("sk-live 4242", " ")
	masker.Add("key=s", "pin=x")
	for text, want := range map[string]string{
		`"sk-live 4…(+3 bytes)`:      `"***…(+3 bytes)`,
		`"sk-live 5…(+3 bytes)`:      `"***…(+3 bytes)`,
		`"sk-live 4242…(+3 bytes)`:   `"***…(+3 bytes)`,
		"key=sk-live 4242":           "key=***",
		"pin=sk-live 4242":           "pin=***",
		`{"a":…(+3 bytes), sk-live.`: `{"a":…(+3 bytes), sk-live.`,
	} {
		got, concealed := masker.Mask(text), masker.Conceal(text, func(string) string { return "?" })
		if got != want || concealed != want || masker.Mask(got) != want {
			t.Errorf("%s: got %s and %s, want %s", text, got, concealed, want)
		}
	}
}
