package fuzz

import (
	"iter"
	"slices"
	"time"
)

// shrink returns the smallest form of a counterexample that it finds to fail in the same way.
func (f *fuzzer) shrink(original counterexample) counterexample {
	shrunk := f.shrinkWith(original, func() bool { return true })
	valid, isOneAnswer := original.property.(validAnswer)
	if !isOneAnswer || len(shrunk.steps) == len(original.steps) || !original.trial.leftData() {
		return shrunk
	}
	// A plain call that used to be answered well now fails because of what is stored.
	// What the first trial left behind may have stood in for the steps that were dropped.
	if last := shrunk.trial.step(valid.step); last.edge != nil || !last.template.works || slices.ContainsFunc(shrunk.steps, func(s *step) bool { return s.edge != nil }) {
		return shrunk
	}
	if !f.MayRestart || !f.owner.restartable() {
		return original
	}
	restart := func() bool { return f.owner.restart(f.ctx) }
	if !restart() {
		return shrunk
	}
	if again, failed := f.repeat(shrunk, 0); failed {
		return again
	}
	return f.shrinkWith(original, restart)
}

// leftData reports whether the trial wrote something that the run cannot delete.
func (t *trial) leftData() bool {
	return slices.ContainsFunc(t.steps, func(s *step) bool {
		return s.template.writes() && s.template.subject() == nil && t.answers[s.id].worked() && !t.removed(s)
	})
}

// shrinkWith takes each simplification that still fails, until none does or it has had its share of the time left.
// It calls reset before each try.
func (f *fuzzer) shrinkWith(s counterexample, reset func() bool) counterexample {
	const mostTries, shareOfRest = 150, 6
	deadline, tries := time.Now().Add((f.MaxTime-time.Since(f.started))/shareOfRest), 0
	fails := func(candidate counterexample) (counterexample, bool) {
		again, failed := f.repeat(candidate, 0)
		if failed && candidate.races() {
			return f.repeat(again, 0) // A race must stay easy to lose, or its script would pass by luck.
		}
		return again, failed
	}
	// After a success, the simplifications that came before it are not tried again until the next pass.
	for skip, improved := 0, true; improved || skip > 0; {
		if !improved {
			skip = 0
		}
		improved = false
		index := 0
		for steps := range simplifications(s) {
			if index++; index <= skip {
				continue
			}
			if tries++; tries > mostTries || f.over() || time.Now().After(deadline) || !reset() {
				return s
			}
			candidate := s
			candidate.steps = steps
			if simpler, failed := fails(candidate); failed {
				s, skip, improved = simpler, index-1, true
				break
			}
		}
	}
	return s
}

// simplifications yields the sequences that are simpler than a counterexample's: with most steps dropped, with one dropped, and then with a simpler value.
func simplifications(s counterexample) iter.Seq[[]*step] {
	return func(yield func([]*step) bool) {
		if s.keepSteps {
			return
		}
		for _, kept := range s.fewerSteps() {
			if len(kept) < len(s.steps) && !yield(kept) {
				return
			}
		}
		for i, changed := range s.steps {
			for p, v := range changed.args.sent(changed.tool()) {
				for _, simpler := range simplerValues(changed.template, p, v) {
					if !yield(withValue(s.steps, i, p, simpler)) {
						return
					}
				}
			}
		}
	}
}

// fewerSteps lists sequences that lack some of a counterexample's steps, the boldest first.
func (s counterexample) fewerSteps() (sequences [][]*step) {
	valid, isOneAnswer := s.property.(validAnswer)
	if racing := filter(s.steps, func(s *step) bool { return s.racing }); len(racing) > 2 {
		sequences = append(sequences, without(s.steps, func(other *step) bool {
			return slices.ContainsFunc(racing[2:], func(racer *step) bool { return racer == other || !other.racing && other.usesOnly(racer) })
		}))
	} else if isOneAnswer {
		sequences = append(sequences, without(s.steps, func(step *step) bool { return step.id != valid.step }))
	}
	for _, dropped := range slices.Backward(s.steps) {
		if !isOneAnswer || dropped.id != valid.step {
			sequences = append(sequences, without(s.steps, func(step *step) bool { return step == dropped }))
		}
	}
	return sequences
}

// usesOnly reports whether a step works on what another step made, and not just on something that the two share.
func (s *step) usesOnly(made *step) bool {
	return slices.ContainsFunc(s.args, func(v value) bool {
		return v.form == reference && v.step == made.id || v.form == marked && slices.ContainsFunc(made.template.freshParams(), func(p *param) bool { return made.args[p.index] == v })
	})
}

// without returns the steps less those that drop accepts, but keeps any whose answer a remaining step refers to.
func without(steps []*step, drop func(*step) bool) (kept []*step) {
	for _, s := range slices.Backward(steps) {
		isUsed := slices.ContainsFunc(kept, func(later *step) bool {
			return slices.ContainsFunc(later.args, func(v value) bool { return v.form == reference && v.step == s.id })
		})
		if isUsed || !drop(s) {
			kept = append(kept, s)
		}
	}
	slices.Reverse(kept)
	return kept
}

// simplerValues lists what could stand in for a value, the simplest first.
func simplerValues(r *template, p *param, v value) (values []value) {
	if !p.required && !v.given && p.role != durationRole {
		values = append(values, value{})
	}
	switch usual := r.args[p.index]; {
	case v.form == literal && usual.form == literal && usual != v && !v.given:
		values = append(values, usual)
	case v.form == marked && v.fill != "":
		values = append(values, v.plain())
		if open := v; v.closed {
			open.closed = false
			values = append(values, open)
		}
		for _, repeat := range slices.Compact([]int{1, v.repeat / 2, v.repeat * 7 / 8}) {
			if 0 < repeat && repeat < v.repeat {
				shorter := v
				shorter.repeat = repeat
				values = append(values, shorter)
			}
		}
	}
	return values
}

// withValue returns the steps with one parameter changed. A marked text changes wherever it is used, so that a name still names the same thing.
func withValue(steps []*step, index int, p *param, simpler value) []*step {
	old := steps[index].args[p.index]
	steps = slices.Clone(steps)
	for i, s := range steps {
		changed := *s
		changed.args = slices.Clone(s.args)
		for j, v := range s.args {
			if i == index && j == p.index || v == old && old.form == marked && simpler.form == marked {
				changed.args[j] = simpler
			}
		}
		steps[i] = &changed
	}
	return steps
}
