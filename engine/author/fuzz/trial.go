package fuzz

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/author/chain"
	"mcpe2e/engine/mcp/sample"
	"mcpe2e/engine/result"
)

// step is one call of a sequence. It does not change once it has been run.
type step struct {
	// id numbers the steps of a sequence from 1, and stays the same when others are dropped.
	id       int
	template *template
	args     arguments
	// byStranger is set for a call of the other identity, and racing for one that is sent at once with its racing neighbours.
	byStranger, racing bool
	// edge is the edge value among its arguments, if there is one.
	edge *edge
}

func (s *step) tool() *tool { return s.template.tool }

// trial is one execution of a sequence, with markers of its own.
type trial struct {
	f       *fuzzer
	steps   []*step
	answers map[int]*answer
	markers map[int]string
	// lookups holds, for a step that does not tell the id of what it made, the step that found it.
	lookups map[*step]*step
	// lastStep and lastMarker are the numbers that were last handed out.
	lastStep, lastMarker int
	// replaying is set when a sequence is repeated, which starts no new investigation.
	replaying       bool
	counterexamples []counterexample
	// newOutcome is set once a tool has answered in a new way, and broken once a call has had no proper answer.
	newOutcome, broken bool
}

func (f *fuzzer) newTrial() *trial {
	return &trial{f: f, answers: map[int]*answer{}, markers: map[int]string{}, lookups: map[*step]*step{}}
}

// marker returns the text that a marker's number stands for in this trial.
func (t *trial) marker(number int) string {
	if number != 0 && t.markers[number] == "" {
		t.markers[number] = t.f.markers.next()
	}
	return t.markers[number]
}

// step returns the step with an id, or nil if the sequence has been shrunk to leave it out.
func (t *trial) step(id int) *step {
	if i := slices.IndexFunc(t.steps, func(s *step) bool { return s.id == id }); i >= 0 {
		return t.steps[i]
	}
	return nil
}

// copyOf returns a new step with the same call, or nil for nil.
func (t *trial) copyOf(s *step) *step {
	if s == nil {
		return nil
	}
	t.lastStep++
	repeated := *s
	repeated.id, repeated.args = t.lastStep, slices.Clone(s.args)
	return &repeated
}

// leaf returns what a reference stands for in this trial.
func (t *trial) leaf(v value) (chain.Leaf, bool) {
	found := t.answers[v.step].pick(v.handle.shape, t.marker(v.marker))
	if len(found) == 0 {
		return chain.Leaf{}, false
	}
	return found[v.nth%len(found)], true
}

// encode returns a step's arguments as JSON, or nil if one of them refers to something that is not there.
func (t *trial) encode(s *step) []byte {
	whole := true
	text := s.args.write(s.tool().params[0], notation{
		name: func(name string) string { return sample.Quote(name) + ":" },
		bracket: func(open string, items []string, closing string) string {
			return open + strings.Join(items, ",") + closing
		},
		leaf: func(p *param, v value) string {
			switch v.form {
			case marked:
				return sample.Quote(v.text(t.marker(v.marker)))
			case reference:
				leaf, found := t.leaf(v)
				json := convert(leaf.Value, p)
				whole = whole && found && json != ""
				return json
			default:
				return v.json
			}
		},
	})
	if !whole {
		return nil
	}
	return []byte(text)
}

// convert returns a value as the type of a parameter, or "" if it cannot be that.
func convert(found gjson.Result, p *param) string {
	switch {
	case found.Type != gjson.String && found.Type != gjson.Number:
		return ""
	case !p.isNumber():
		return sample.Quote(found.String())
	}
	number, err := strconv.ParseInt(found.String(), 10, 64)
	if err != nil {
		return ""
	}
	return strconv.FormatInt(number, 10)
}

// do makes one call. The answer is nil if the step is, or if it cannot or may not be sent.
func (t *trial) do(s *step) *answer {
	if s == nil {
		return nil
	}
	t.doAtOnce([]*step{s})
	return t.answers[s.id]
}

// doAtOnce makes calls at the same time.
func (t *trial) doAtOnce(steps []*step) {
	f := t.f
	answers := make([]*answer, len(steps))
	encoded := make([][]byte, len(steps))
	for i, s := range steps {
		if !t.broken && !f.over() && isSafe(s.tool(), s.args) {
			encoded[i] = t.encode(s)
		}
	}
	var calls sync.WaitGroup
	for i, s := range steps {
		call := func() { answers[i] = f.sessionOf(s).call(f.ctx, s.tool(), encoded[i]) }
		switch {
		case encoded[i] == nil:
		case len(steps) == 1:
			call()
		default:
			calls.Go(call)
		}
	}
	calls.Wait()
	for i, s := range steps {
		if answers[i] != nil {
			t.steps, t.answers[s.id] = append(t.steps, s), answers[i]
		}
	}
	for i, s := range steps {
		if answers[i] != nil {
			t.record(s, answers[i])
		}
	}
}

func (f *fuzzer) sessionOf(s *step) *Session {
	if s.byStranger {
		return f.stranger
	}
	return f.owner
}

// record learns from an answer, and runs the checks that every answer must pass.
func (t *trial) record(s *step, a *answer) {
	const slow = 2 * time.Second
	f, tool := t.f, s.tool()
	f.calls++
	if a.abandoned {
		t.broken = true
		return
	}
	if !a.answered() && !t.broken {
		t.broken, a.silent = true, f.recover(f.sessionOf(s), a.failure)
	}
	if a.Duration > slow || a.silent {
		tool.costly++
		if s.edge != nil {
			// One slow answer may be a stall of the machine, which must not change the calls of a seed.
			s.edge.costly, s.edge.wasSlow = s.edge.wasSlow || !a.answered(), true
		}
	}
	if s.byStranger {
		return
	}
	tool.calls++
	if a.worked() {
		tool.successes++
	} else if tool.successes == 0 && s.edge == nil && s.template.depth >= tool.refusalDepth {
		tool.refusal, tool.refusalDepth, tool.blamed = a.refusal, s.template.depth, t.blamed(s)
	}
	if !t.replaying {
		t.newOutcome = f.isNewOutcome(a) || t.newOutcome
		t.inspect(s)
	}
}

// recover makes a server ready for the next call after one has failed. It reports whether the server had stopped answering.
func (f *fuzzer) recover(session *Session, failure *result.Failure) (silent bool) {
	if failure.Kind != result.KindServerExited && session.ping(f.parent) == nil {
		return false
	}
	f.restartOrStop(session)
	return true
}

// restartOrStop restarts a server that has stopped answering, or else ends the run.
func (f *fuzzer) restartOrStop(session *Session) {
	f.stopped = !session.restartable() || !session.restart(f.ctx) && f.ctx.Err() == nil
}

// isNewOutcome reports whether a tool has not answered like this before.
func (f *fuzzer) isNewOutcome(a *answer) bool {
	const mostOutcomes, longest = 5000, 40
	words := strings.FieldsFunc(head(a.refusal), func(r rune) bool { return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') })
	message := strings.Join(filter(words, func(word string) bool { return len(word) > 3 && !strings.Contains(word, markerPrefix) }), " ")
	outcome := a.tool.name + " " + message[:min(len(message), longest)]
	if f.outcomes[outcome] || len(f.outcomes) == mostOutcomes {
		return false
	}
	f.outcomes[outcome] = true
	return true
}

// replay repeats steps with new markers, and waits for pause after the last one that writes.
func (f *fuzzer) replay(steps []*step, pause time.Duration) *trial {
	t := f.newTrial()
	t.replaying = true
	for _, s := range steps {
		t.lastStep = max(t.lastStep, s.id)
		for _, v := range s.args {
			t.lastMarker = max(t.lastMarker, v.marker)
		}
	}
	writes := filter(steps, func(s *step) bool { return s.tool().effect != reads })
	for _, group := range groupsOf(steps) {
		if t.doAtOnce(group); pause > 0 && len(writes) > 0 && slices.Contains(group, writes[len(writes)-1]) {
			sleep(f.ctx, pause)
		}
	}
	return t
}

// groupsOf puts racing neighbours in one group, and every other step in a group of its own.
func groupsOf(steps []*step) (groups [][]*step) {
	for i, s := range steps {
		if i > 0 && s.racing && steps[i-1].racing {
			groups[len(groups)-1] = append(groups[len(groups)-1], s)
		} else {
			groups = append(groups, []*step{s})
		}
	}
	return groups
}

// cleanUp deletes what the trial made, last first, where the run knows how.
// That leaves the server as it was found, and keeps its lists short.
func (t *trial) cleanUp() {
	t.broken = false
	for _, made := range slices.Backward(t.steps) {
		if remover := made.template.remover; remover != nil && t.answers[made.id].worked() && !t.removed(made) {
			if s := t.prepare(remover, created{made.template: made}); s != nil {
				s.byStranger = made.byStranger
				t.do(s)
			}
		}
	}
}

// removed reports whether a step of the trial has deleted what another made.
func (t *trial) removed(made *step) bool {
	return slices.ContainsFunc(t.steps, func(s *step) bool {
		return s.template == made.template.remover && t.answers[s.id].worked() && s.edge == nil && s.byStranger == made.byStranger && s.uses(made)
	})
}

// uses reports whether a step's arguments hold the id or the name of what another step made.
func (s *step) uses(made *step) bool {
	for _, v := range s.args.sent(s.tool()) {
		sharesMarker := v.marker != 0 && slices.ContainsFunc(made.args, func(w value) bool { return w.form == marked && w.marker == v.marker })
		if v.form == reference && v.handle.lookup == nil {
			sharesMarker = v.step == made.id
		}
		if sharesMarker {
			return true
		}
	}
	return false
}
