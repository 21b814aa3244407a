package recording

import (
	"regexp"
	"strings"
	"testing"
)

var spell = strings.NewReplacer(
	"A", "aaaaaaaa-0000-4000-8000-000000000000", "B", "bbbbbbbb-0000-4000-8000-000000000000", "C", "cccccccc-0000-4000-8000-000000000000",
	"T1", "2026-01-01T10:00:00Z", "T2", "2026-02-02T11:00:00.5+01:00", "T3", "2026-02-02T11:00:01Z",
).Replace

func newBindings() *bindings {
	return (&Tape{run: "now", document: document{Run: "then"}}).newBindings([]*regexp.Regexp{regexp.MustCompile(`"id":(\d+)`)})
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		sent, recorded, present string
		want                    bool
	}{
		{"", "A A", "B B", true},
		{"", "A A", "B C", false},
		{"", "A B", "C C", false},
		{"", "A", "T1", false},
		{"", "T1 T1", "T2 T3", true},
		{"T1", "T1", "T2", false},
		{"A", "A", "B", false},
		{"", "then-1 /tmp/mcpe2e-12/a localhost:80", "now-z /var/t/mcpe2e-9/a 127.0.0.1:81", true},
		{"", "/tmp/mcpe2e-12/a", "/tmp/mcpe2e-12/b", false},
		{"", `{"id":1,"n":1}`, `{"id":2,"n":1}`, true},
		{"", `{"id":1,"n":1}`, `{"id":2,"n":2}`, false},
		{"", "2026-01-01", "2026-01-02", false},
	} {
		b := newBindings()
		if b.pin(spell(c.sent)); b.match(spell(c.recorded), spell(c.present)) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestRebindTakesWholeWordsInOnePass(t *testing.T) {
	b := newBindings()
	b.match(spell(`A B "id":17`), spell(`B C "id":42`))
	if got, want := b.rebind(spell(`x_A\nB 17 170 x17`)), spell(`x_B\nC 42 170 x17`); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPathsOfDifferentTestsDiffer(t *testing.T) {
	seen := map[string]bool{}
	for _, label := range []string{"test_a", "Test_A", "test_a[..]", "../test_a", "test_a~x/y", "test_a~x-y"} {
		path := Path("dir/a_test.star", label)
		if seen[strings.ToLower(path)] || !strings.HasPrefix(path, "dir/__recordings__/a_test.star/test_a") {
			t.Errorf("%s gave %s", label, path)
		}
		seen[strings.ToLower(path)] = true
	}
}
