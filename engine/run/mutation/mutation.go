// Package mutation measures whether tests would notice a wrong answer. It records what the builtins return to each
// test, and reruns the test against that recording, with one answer changed each time.
package mutation

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"time"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
)

const (
	// A test is replayed with at most mostChanges. One with large answers gets fewer, so that its replays
	// read about replayedBytes in all, but never fewer than leastChanges.
	mostChanges   = 2000
	leastChanges  = 50
	replayedBytes = 100 << 20
	// replayTimeout stops a loop that a change has made endless. A test gets no more changes after mostTimeouts of those.
	replayTimeout = 10 * time.Second
	mostTimeouts  = 3
)

// Mutator is the runner.Replayer of a run with --mutate.
type Mutator struct {
	ignored []*regexp.Regexp
	// schemas holds each *outputSchema by its JSON.
	schemas sync.Map
	// measured holds each test's *result.Mutation by its id.
	measured sync.Map
}

// New returns a Mutator that leaves out the named fields and all inside them. In a name, * stands for any text.
func New(ignore []string) *Mutator {
	m := &Mutator{}
	for _, name := range ignore {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimSpace(name), "*")), `\*`, ".*")
		m.ignored = append(m.ignored, regexp.MustCompile("^"+pattern+`($|[.\[])`))
	}
	return m
}

// Record implements runner.Replayer.
func (m *Mutator) Record(s *runner.Scope) {
	tape := &Tape{Recorder: s.Recorder, recording: &recording{fixtures: map[*runner.Fixture]bool{}}}
	connect := s.Actor.Connect
	s.Recorder, s.Actor.Connect = tape, func(s *runner.Scope) (*servers.Connection, error) {
		if TapeOf(s) != nil { // A replay does not run the server function.
			defer tape.suspend(s)()
		}
		connection, err := connect(s)
		tape.mu.Lock()
		defer tape.mu.Unlock()
		tape.connection = connection
		return connection, err
	}
}

// Replay implements runner.Replayer.
func (m *Mutator) Replay(s *runner.Scope, rerun runner.Rerun) {
	if _, done := m.measured.Load(s.Test().ID()); done { // in an earlier trial
		return
	}
	test := &replayer{recording: TapeOf(s).recording, rerun: rerun, byKey: map[string][]*entry{}}
	for _, e := range test.entries {
		test.byKey[e.key] = append(test.byKey[e.key], e)
	}
	measured, reason := m.measure(test, s.Test().ID(), s.Run.Header.ID, s.Run.Masker)
	if reason != "" {
		measured = &result.Mutation{NotMeasured: []result.UnmeasuredTest{{ID: s.Test().ID(), Reason: reason}}}
	}
	m.measured.Store(s.Test().ID(), measured)
}

// measure returns what one test catches, or else the reason why that cannot be known.
func (m *Mutator) measure(test *replayer, testID, runID string, masker *result.Masker) (_ *result.Mutation, reason string) {
	if test.unsupported != "" {
		return nil, "it uses " + test.unsupported + "(), which cannot be replayed"
	}
	changes, leftOut, size := m.changesOf(test.entries, runID)
	if reason := test.control(); reason != "" {
		return nil, reason
	}
	measured := &result.Mutation{Tests: 1, LeftOut: leftOut}
	limit := min(max(replayedBytes/max(size, 1), leastChanges), mostChanges)
	caught, tried := map[changeKey]bool{}, map[changeKey]bool{}
	checked := false
	refused := 0 // It costs about as much to hold a change to the schema as to replay it.
	for _, c := range changes {
		if caught[c.key()] {
			continue
		}
		if measured.Replays == limit || refused == limit || test.timeouts == mostTimeouts {
			measured.Sampled = []string{testID}
			break
		}
		reply, fits := c.apply()
		if !fits {
			refused++
			continue
		}
		measured.Replays++
		outcome, failure := test.run(&replay{changed: c.answer, reply: reply})
		if outcome == result.ChangeCaught && failure.Kind != result.KindScript {
			checked = true
		} else if outcome == result.ChangeCaught && c.kind == filled {
			outcome = result.ChangeMissed // The script tripped over the made-up item, as it would not over a real one.
		}
		if caught[c.key()] = outcome == result.ChangeCaught; caught[c.key()] || !tried[c.key()] {
			measured.Changes = append(measured.Changes, c.describe(outcome, masker))
		}
		tried[c.key()] = true
	}
	if measured.Replays == 0 {
		return nil, "none of the answers that it got has a value to change"
	}
	// A test that depends on the clock, or on what it left behind, may have begun to fail for that reason.
	if reason := test.control(); reason != "" {
		return nil, reason
	}
	if !checked {
		measured.CatchNothing = []string{testID}
	}
	return measured, ""
}

// replayer replays one test.
type replayer struct {
	*recording
	rerun runner.Rerun
	byKey map[string][]*entry
	// timeouts counts the replays that were stopped.
	timeouts int
}

// control replays the test with nothing changed, and returns "" if it passes.
func (r *replayer) control() (reason string) {
	outcome, failure := r.run(&replay{})
	if outcome == result.ChangeMissed && failure == nil {
		return ""
	}
	return "its replay fails even with unchanged answers: " + result.Shorten(cmp.Or(failure, errDiverged).Message, 200)
}

func (r *replayer) run(state *replay) (result.ChangeOutcome, *result.Failure) {
	state.byKey, state.used = r.byKey, map[string]int{}
	timedOut := false
	failure := r.rerun(replayTimeout, func(s *runner.Scope, body func() error) error {
		tape := &Tape{Recorder: s.Recorder, recording: r.recording, replay: state}
		standIn := sync.OnceValue(func() *servers.Connection { return tape.StandIn(s, r.connection) })
		s.Recorder, s.Actor.Connect = tape, func(s *runner.Scope) (*servers.Connection, error) {
			if r.connection == nil {
				return nil, tape.diverge(s)
			}
			return standIn(), nil
		}
		defer func() { timedOut = s.Ctx.Err() != nil }()
		return body()
	})
	switch {
	case timedOut || failure != nil && failure.Kind == result.KindTimeout: // A clean-up has a timeout of its own.
		r.timeouts++
		return result.ChangeMissed, failure
	case state.diverged.Load(),
		state.divergedInCleanup.Load() && (failure == nil || strings.HasPrefix(failure.Message, "clean-up failed")):
		return result.ChangeDiverged, failure
	case failure != nil:
		return result.ChangeCaught, failure
	default:
		return result.ChangeMissed, nil
	}
}

// Result joins the measurements of the tests that passed. Those in quarantine do not count, since their failures fail no run.
func (m *Mutator) Result(run *result.Run) *result.Mutation {
	var parts []*result.Mutation
	for _, test := range run.Tests {
		measured, found := m.measured.Load(test.ID)
		var reason string
		switch {
		case test.Status == result.Skipped:
			continue
		case test.Status != result.Passed:
			reason = "it did not pass"
		case test.Quarantine != "":
			reason = "it is in quarantine"
		case !found:
			reason = "a file's top level is not replayed; move its calls into a test function"
		default:
			parts = append(parts, measured.(*result.Mutation))
			continue
		}
		parts = append(parts, &result.Mutation{NotMeasured: []result.UnmeasuredTest{{ID: test.ID, Reason: reason}}})
	}
	return cmp.Or(result.JoinMutations(parts), &result.Mutation{Changes: []result.AnswerChange{}})
}
