package mutation

import (
	"strings"
	"testing"
	"time"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
)

// measureAnswer measures a test that got one answer, and that ends with failure whenever the answer is changed.
func measureAnswer(t *testing.T, data, schema string, failure *result.Failure) *result.Mutation {
	t.Helper()
	answer := &Answer{Method: "tools/call", Name: "t", OutputSchema: []byte(schema), Reply: wire.Reply{Result: []byte(`{"structuredContent":` + data + `}`)}}
	test := &replayer{recording: &recording{entries: []*entry{{answer: answer}}}}
	test.rerun = func(_ time.Duration, around func(*runner.Scope, func() error) error) *result.Failure {
		s := &runner.Scope{Ctx: t.Context(), Actor: &runner.Actor{}}
		if err := around(s, func() error { return nil }); err != nil {
			t.Fatal(err)
		}
		if TapeOf(s).replay.changed == nil {
			return nil
		}
		return failure
	}
	measured, reason := New(nil).measure(test, "test", "run-id", &result.Masker{})
	if reason != "" {
		t.Fatal(reason)
	}
	return result.JoinMutations([]*result.Mutation{measured})
}

func TestEndlessReplaysAreLimitedAndCatchNothing(t *testing.T) {
	got := measureAnswer(t, `{"a":1,"b":2,"c":3}`, `{}`, result.Failf(result.KindTimeout, "clean-up failed: it did not end"))
	if got.Replays != mostTimeouts || got.Caught != 0 || len(got.Sampled) != 1 {
		t.Errorf("got %+v, want a sample of %d replays that catch nothing", got, mostTimeouts)
	}
}

func TestChangesThatTheSchemaRefusesAreLimited(t *testing.T) {
	// The padding brings the limit down to about 200, and the schema refuses 300 changes.
	data := `{"id":"` + strings.Repeat("x", replayedBytes/200) + `","items":[` + strings.Repeat(`{"on":true},`, 299) + `{"on":true}]}`
	got := measureAnswer(t, data, `{"properties":{"items":{"items":{"required":["on"]}}}}`, result.Failf(result.KindAssertion, "wrong"))
	if len(got.Sampled) != 1 || got.Caught != 4 {
		t.Errorf("got %+v, want a sample with 4 changes caught", got)
	}
}

func TestEmptyingAListRemovesOnlyItsOwnBlocks(t *testing.T) {
	const note = `{"type":"text","text":"note"}`
	blocks, items := strings.Repeat(`{"type":"text","text":"{\"a\":1}"},`, 5000), strings.Repeat(`{"a":1},`, 4999)+`{"a":1}`
	whole := `{"content":[` + blocks + note + `],"structuredContent":{"result":[` + items + `]}}`
	data := subjectsOf(&Answer{Method: "tools/call", Reply: wire.Reply{Result: []byte(whole)}})[0]
	if got, want := data.change(whole, []step{member("result")}, "[]"), `{"content":[`+note+`],"structuredContent":{"result":[]}}`; got != want {
		t.Errorf("got %.200s, want %s", got, want)
	}
}
