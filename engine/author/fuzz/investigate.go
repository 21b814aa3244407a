package fuzz

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// The bounds on the work that one kind of fault in one tool may cause.
const (
	mostInvestigations = 8
	mostCauses         = 3
	// settlingTime is how long a server may take to bring its indexes and caches up to date.
	settlingTime = time.Second
)

// isWorthInvestigating reports whether a violation could add to the findings.
func (f *fuzzer) isWorthInvestigating(b *violation) bool {
	same := filter(f.findings, func(found *Finding) bool {
		return found.Kind == b.kind && found.Tool == b.tool && (found.Proven || b.unproven)
	})
	// The wording of failures varies too much to tell their causes apart.
	if b.kind == ErrorAsSuccess && len(same) > 0 {
		return false
	}
	isKnown := slices.ContainsFunc(same, func(found *Finding) bool { return found.cause == b.cause })
	return !isKnown && len(same) < mostCauses && f.investigations[b.name()] < mostInvestigations
}

// investigate repeats a counterexample, and if it fails again shrinks it and makes it a finding.
func (f *fuzzer) investigate(s counterexample) {
	if !f.isWorthInvestigating(s.violation) {
		return
	}
	f.investigations[s.violation.name()]++
	tookServerDown := s.violation.kind == Cancel || slices.ContainsFunc(s.steps, func(step *step) bool { return s.trial.answers[step.id].silent })
	confirmed, isConfirmed := f.confirm(s)
	switch {
	case isConfirmed && len(confirmed.steps) <= 2 && f.hasCause(s.violation):
		f.add(confirmed, "") // It is short and will be merged, so it is not worth shrinking.
	case isConfirmed:
		f.add(f.shrink(confirmed), "")
	case tookServerDown && f.stopped:
		f.add(s, "The server did not come back, so this was not reproduced or reduced to fewer calls.")
	case s.violation.crashed:
		// A known crash of another tool may be the cause, if it comes after that tool's answer.
		s.violation.unproven = slices.ContainsFunc(f.Known, func(name string) bool { return strings.HasPrefix(name, string(Crash)+"@") })
		f.add(s, "It did not happen again, so an earlier call may be the cause.")
	case tookServerDown || s.violation.kind == Invariant:
		s.violation.unproven = s.violation.kind == Crash
		f.add(s, "It was seen once, and is not shrunk.")
	case f.over():
		f.note(fmt.Sprintf("%s was seen once, too late to be repeated; a longer --max-time may confirm it", s.violation.name()))
	}
}

// hasCause reports whether a finding that is not known has the same cause as a violation.
func (f *fuzzer) hasCause(b *violation) bool {
	return b.cause != "" && slices.ContainsFunc(f.findings, func(found *Finding) bool {
		return found.Kind == b.kind && found.cause == b.cause && found.Proven != b.unproven && !found.Known
	})
}

func (f *fuzzer) note(text string) {
	if !slices.Contains(f.notes, text) {
		f.notes = append(f.notes, text)
	}
}

// confirm reports whether a counterexample fails again on new data, and for the reason that its property supposes.
func (f *fuzzer) confirm(s counterexample) (counterexample, bool) {
	const triesOfRace = 6
	needed, tries, pause := 2, 2, time.Duration(0)
	switch {
	case s.violation.kind == Cancel || s.trial.wasCostly():
		needed, tries = 1, 1
	case s.races():
		tries = triesOfRace
	}
	for ; needed > 0 && tries >= needed; tries-- {
		if s.eventual && needed == 1 {
			pause = settlingTime
		}
		if again, failed := f.repeat(s, pause); failed {
			s, needed = again, needed-1
		}
	}
	if needed > 0 {
		return s, false
	}
	// If the same calls lose a write when they are made in turn, the view leaves things out, and there is no race.
	for i := 0; i < 2 && s.violation.kind == LostWrite && s.races(); i++ {
		if _, failed := f.repeat(s.sequential(), 0); failed {
			return s, false
		}
	}
	return s, true
}

// wasCostly reports whether a call of the trial timed out or took the server down, which is slow to repeat.
func (t *trial) wasCostly() bool {
	return slices.ContainsFunc(t.steps, func(s *step) bool { return t.answers[s.id].silent || t.answers[s.id].Duration > settlingTime })
}

// sequential returns the counterexample with no calls made at once.
func (s counterexample) sequential() counterexample {
	s.steps = slices.Clone(s.steps)
	for i, racing := range s.steps {
		alone := *racing
		alone.racing, s.steps[i] = false, &alone
	}
	return s
}

// repeat runs a counterexample's steps on new data. If they break its property in the same way, it returns the counterexample with the new evidence.
func (f *fuzzer) repeat(s counterexample, pause time.Duration) (counterexample, bool) {
	if f.over() || s.violation.kind == Invariant && !f.restoreRule(s.property) {
		return s, false
	}
	t := f.replay(s.steps, pause)
	b, steps := s.property.violation(t), slices.Clone(t.steps)
	t.cleanUp()
	if b == nil || b.name() != s.violation.name() || b.cause != s.violation.cause || b.unproven && !s.violation.unproven {
		return s, false
	}
	s.steps, s.violation, s.trial = steps, b, t
	return s, true
}

// restoreRule reports whether an invariant holds before a sequence is repeated, since otherwise any sequence would seem to break it.
func (f *fuzzer) restoreRule(rule property) bool {
	return rule.violation(f.newTrial()) == nil || f.owner.restartable() && f.MayRestart && f.owner.restart(f.ctx) && rule.violation(f.newTrial()) == nil
}
