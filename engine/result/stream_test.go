package result

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func emitTests(stream *Stream, statuses ...Status) {
	for i, status := range statuses {
		stream.Emit(Event{Type: TestEnded, Slot: &Slot{Test: len(statuses) - i}, Test: &Test{Outcome: Outcome{Status: status}}})
	}
}

func TestExitCodes(t *testing.T) {
	for name, c := range map[string]struct {
		statuses []Status
		want     int
	}{
		"a pass beside a skip":       {[]Status{Passed, Skipped}, ExitPassed},
		"a failure outranks errors":  {[]Status{Passed, Errored, Failed}, ExitFailed},
		"an error beside a pass":     {[]Status{Passed, Errored}, ExitNoVerdict},
		"only skips":                 {[]Status{Skipped}, ExitNoVerdict},
		"nothing":                    {nil, ExitNoVerdict},
		"a status that is not known": {[]Status{Passed, ""}, ExitNoVerdict},
	} {
		stream := NewStream(Header{}, &Masker{})
		emitTests(stream, c.statuses...)
		if got := stream.End(false).ExitCode(); got != c.want {
			t.Errorf("%s: exit code %d, want %d", name, got, c.want)
		}
	}
}

func TestAWrittenStreamFoldsToTheSameRunAndNeverPassesWithoutItsEnd(t *testing.T) {
	var lines bytes.Buffer
	stream := NewStream(Header{ID: "r"}, &Masker{}, NewEventWriter(&lines).Write)
	emitTests(stream, Skipped, Passed)
	unfinished := bytes.Clone(lines.Bytes())
	want := stream.End(false)
	if want.Tests[0].Status != Passed {
		t.Error("tests are not in slot order")
	}

	var whole, cut Fold
	if err := ReadEvents(&lines, whole.Add); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, whole.Run()); diff != "" {
		t.Error(diff)
	}
	if err := ReadEvents(bytes.NewReader(unfinished), cut.Add); err != nil {
		t.Fatal(err)
	}
	if got := cut.Run().Status; got != Interrupted {
		t.Errorf("a stream with no end folds to %q", got)
	}
}
