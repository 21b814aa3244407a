package mutation

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"go.starlark.net/starlark"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/record"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
)

// A Tape records what the builtins return to one execution of a test, or returns that again to a replay.
// It takes the place of the scope's Recorder, so loads and shared fixtures, which have their own, never meet it.
type Tape struct {
	record.Recorder
	*recording
	// replay is nil while the tape records.
	replay *replay
}

type recording struct {
	mu         sync.Mutex
	entries    []*entry
	connection *servers.Connection
	fixtures   map[*runner.Fixture]bool
	// unsupported names the first builtin that cannot be replayed.
	unsupported string
}

// entry is one call of a builtin.
type entry struct {
	key    string
	value  starlark.Value
	err    error
	checks int
	// answer is nil unless the call was a request that the server answered.
	answer *Answer
}

// Answer is a server's answer to a request of the test.
type Answer struct {
	Server, Method string
	// Name is the tool, the prompt, the resource's URI, or else the method.
	Name         string
	Reply        wire.Reply
	OutputSchema []byte
	// Value is what the script got, or nil if the answer was an error that the request raised.
	Value    starlark.Value
	Position result.Position

	inCleanup bool
}

type replay struct {
	// byKey is shared by the replays of a test, and used counts what this one has taken from it.
	byKey map[string][]*entry
	used  map[string]int
	// changed gets reply in place of its own. It is nil in a replay that changes nothing.
	changed *Answer
	reply   wire.Reply
	// diverged is set once the test asks for something that was not recorded, and divergedInCleanup once a clean-up does.
	diverged, divergedInCleanup atomic.Bool
}

// TapeOf returns the scope's tape, or nil in a run without --mutate.
func TapeOf(s *runner.Scope) *Tape {
	tape, _ := s.Recorder.(*Tape)
	return tape
}

// Replaying reports whether the scope is a replay's. The tape may be nil.
func (t *Tape) Replaying() bool { return t != nil && t.replay != nil }

type treatment int

const (
	// unsupported is the default, so that a new builtin is never repeated by mistake.
	unsupported treatment = iota
	// rerun is for builtins that reach nothing outside the script, and for those that use the tape themselves.
	rerun
	// recorded builtins return in a replay what they returned the first time, and skipped ones do nothing.
	recorded
	skipped
)

// treatments is by a builtin's name, or else by its module or type.
var treatments = func() map[string]treatment {
	all := map[string]treatment{}
	for kind, names := range map[treatment]string{
		rerun: `assert like json re match base64 elicit result skip fail eventually parallel cleanup sum round struct digest url_quote
			url_unquote env var secret ctx.randint ctx.choice client.call client.read client.prompt client.request mcp.connect`,
		recorded: `client mcp http process csv exec spawn free_port read_file write_file file_exists glob tmpdir uuid mask ctx.unique`,
		skipped:  `sleep step`,
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = kind
		}
	}
	return all
}()

// Builtin runs, records or replays a call of a builtin. key returns the call with its arguments as text.
func (t *Tape) Builtin(s *runner.Scope, name string, key func() string, run func() (starlark.Value, error)) (starlark.Value, error) {
	kind, known := treatments[name]
	if !known {
		owner, _, _ := strings.Cut(name, ".")
		kind = treatments[owner]
	}
	switch {
	case kind == recorded:
		return t.Once(s, key(), run)
	case kind == skipped && t.Replaying():
		return starlark.None, nil
	case kind == unsupported && t.Replaying():
		return nil, t.diverge(s)
	case kind == unsupported:
		t.mu.Lock()
		if t.unsupported == "" {
			t.unsupported = name
		}
		t.mu.Unlock()
		defer t.suspend(s)()
	}
	return run()
}

// suspend takes the tape out of the scope, for work that a replay leaves out as a whole.
func (t *Tape) suspend(s *runner.Scope) (resume func()) {
	s.Recorder = t.Recorder
	return func() { s.Recorder = t }
}

// Once calls run and records what it returns. In a replay it returns that instead.
func (t *Tape) Once(s *runner.Scope, key string, run func() (starlark.Value, error)) (starlark.Value, error) {
	return t.Request(s, key, nil, func() (starlark.Value, *Answer, error) {
		value, err := run()
		return value, nil, err
	})
}

// Request is Once for a request to a server. If send returns an Answer, a replay returns what settle makes of
// that answer's reply, which may have been changed.
func (t *Tape) Request(s *runner.Scope, key string, settle func(*Answer, wire.Reply) (starlark.Value, error),
	send func() (starlark.Value, *Answer, error),
) (starlark.Value, error) {
	if !t.Replaying() {
		defer t.suspend(s)()
		checks := s.Checks
		value, answer, err := send()
		if answer != nil {
			answer.inCleanup = s.Place == runner.InCleanup
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		t.entries = append(t.entries, &entry{key: key, value: clone(value), err: err, checks: s.Checks - checks, answer: answer})
		return value, err
	}
	t.mu.Lock()
	entries, next := t.replay.byKey[key], t.replay.used[key]
	t.replay.used[key]++
	t.mu.Unlock()
	if next >= len(entries) {
		return nil, t.diverge(s)
	}
	switch e := entries[next]; e.answer {
	case nil:
		s.Checks += e.checks
		return clone(e.value), e.err
	case t.replay.changed:
		return settle(e.answer, t.replay.reply)
	default:
		return settle(e.answer, e.answer.Reply)
	}
}

var errDiverged = result.Failf(result.KindScript, "it asked for something that it had not asked for the first time")

func (t *Tape) diverge(s *runner.Scope) error {
	if s.Place == runner.InCleanup {
		t.replay.divergedInCleanup.Store(true)
	} else {
		t.replay.diverged.Store(true)
	}
	return new(*errDiverged)
}

// UseFixture returns an error if a replay asks for a fixture that the test did not use, which would be set up for real.
// The tape may be nil.
func (t *Tape) UseFixture(s *runner.Scope, fixture *runner.Fixture) error {
	if t == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.Replaying() && !t.fixtures[fixture] {
		return t.diverge(s)
	}
	t.fixtures[fixture] = true
	return nil
}

// Mark returns a function that forgets what has been recorded since. With it eventually() keeps only its
// last try, which is the only one that a replay makes. The tape may be nil.
func (t *Tape) Mark() (rewind func()) {
	if t == nil || t.Replaying() {
		return func() {}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	length := len(t.entries)
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.entries = t.entries[:min(length, len(t.entries))]
	}
}

// StandIn returns what a replay uses for a recorded connection. Its fields, such as info, need no handshake.
func (t *Tape) StandIn(s *runner.Scope, recorded *servers.Connection) *servers.Connection {
	connection := &servers.Connection{Client: recorded.Client, Server: recorded.Server, Label: recorded.Label, Holder: t}
	connection.Value = s.Run.Language.Client(connection)
	return connection
}

// Handshake implements servers.Holder for a stand-in.
func (t *Tape) Handshake(connection *servers.Connection) (*wire.Session, error) {
	if session := connection.Client.LatestSession(); session != nil {
		return session, nil
	}
	t.replay.diverged.Store(true)
	return nil, new(*errDiverged)
}

// clone copies the lists and dicts of a value, which the script may change.
func clone(value starlark.Value) starlark.Value {
	switch value := value.(type) {
	case *starlark.List:
		items := slices.Collect(value.Elements())
		for i, item := range items {
			items[i] = clone(item)
		}
		return starlark.NewList(items)
	case *starlark.Dict:
		copied := starlark.NewDict(value.Len())
		for key, item := range value.Entries() {
			_ = copied.SetKey(key, clone(item)) // the key has been hashed before
		}
		return copied
	default:
		return value
	}
}
