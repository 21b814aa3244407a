package host

import (
	"errors"
	"io"
	"os"
	"slices"
	"testing"

	"mcpe2e/engine/result"
)

func TestARefusalIsAConfigErrorAndTouchesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	gate := NewGate(func(Action, string) bool { return false })
	_, readErr := gate.Read("a")
	_, _, variableErr := gate.Variable("PATH")
	for _, err := range []error{readErr, variableErr, gate.Write("a", nil)} {
		if err == nil || result.AsFailure(err, result.KindScript).Kind != result.KindConfig {
			t.Errorf("got %v, want a config failure", err)
		}
	}
	if entries, _ := os.ReadDir("."); len(entries) > 0 {
		t.Errorf("wrote %v", entries)
	}
}

func TestAWrittenFileIsNoInput(t *testing.T) {
	t.Chdir(t.TempDir())
	gate := NewGate(AllowAll)
	if err := gate.Write("out/a", []byte("x")); err != nil {
		t.Fatal(err)
	}
	_, _ = gate.Read("out/a")
	_, _ = gate.Read("./missing")
	inputs, outputs := gate.Touched()
	if !slices.Equal(inputs, []string{"missing"}) || !slices.Equal(outputs, []string{"out/a"}) {
		t.Errorf("inputs %v, outputs %v", inputs, outputs)
	}
}

func TestAFailedReplaceKeepsTheOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("a", []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := Replace("a", func(io.Writer) error { return errors.New("disk full") })
	content, _ := os.ReadFile("a")
	if entries, _ := os.ReadDir("."); err == nil || string(content) != "old" || len(entries) != 1 {
		t.Errorf("error %v, content %q, folder %v", err, content, entries)
	}
}
