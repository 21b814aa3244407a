package load

import (
	"math"
	"time"
)

// forever is later than any load ends, and far from overflowing.
const forever = 100 * LongestLoad

// span is a stretch of time, counted from the start of the load.
type span struct{ from, to time.Duration }

// segment is a span over which the level, users or rate, moves in a straight line.
type segment struct {
	span
	first, last float64
}

func (s segment) seconds() float64 { return (s.to - s.from).Seconds() }
func (s segment) area() float64    { return (s.first + s.last) / 2 * s.seconds() }

func (s segment) after(seconds float64) time.Duration {
	return min(s.from+time.Duration(math.Round(seconds*float64(time.Second))), s.to)
}

// profile is the level over time. Its methods are pure, so pacing never drifts.
type profile []segment

func (p Plan) profile() profile {
	stages, hold := p.Stages, p.Duration
	if len(stages) == 0 {
		level := p.Rate
		if level == 0 {
			level = float64(p.VUs)
		}
		stages = []Stage{{Duration: p.Ramp, Target: level}}
		hold += max(p.Warmup-p.Ramp, 0)
	}
	if p.Iterations > 0 {
		hold = forever
	}
	var segments profile
	var at time.Duration
	var level float64
	add := func(stage Stage) {
		if stage.Duration > 0 {
			segments = append(segments, segment{span{at, at + stage.Duration}, level, stage.Target})
		}
		at, level = at+stage.Duration, stage.Target
	}
	for _, stage := range stages {
		add(stage)
	}
	add(Stage{Duration: hold, Target: level})
	return segments
}

func (p profile) length() time.Duration { return p[len(p)-1].to }

func (p profile) area() (area float64) {
	for _, s := range p {
		area += s.area()
	}
	return area
}

// starts is how many iterations a rate of this shape schedules.
func (p profile) starts() int64 {
	const roundingError = 1e-12
	return int64(math.Ceil(p.area() * (1 - roundingError)))
}

// startOf is when iteration n, from 0, is due: when the area under the rate passes n.
func (p profile) startOf(n int64) time.Duration {
	left := float64(n)
	for _, s := range p {
		if area := s.area(); left >= area {
			left -= area
			continue
		}
		if left == 0 {
			return s.from
		}
		// The root of first*t + slope*t*t/2 = left, in the form that holds for a slope of 0 too.
		slope := (s.last - s.first) / s.seconds()
		return s.after(2 * left / (s.first + math.Sqrt(max(s.first*s.first+2*slope*left, 0))))
	}
	return p.length()
}

// shiftsOf lists the spans in which user vu, from 1, is at work: while the level is above vu-1.
func (p profile) shiftsOf(vu int) []span {
	floor := float64(vu - 1)
	var shifts []span
	for _, s := range p {
		if s.first <= floor && s.last <= floor {
			continue
		}
		shift := s.span
		if s.first <= floor || s.last <= floor {
			crossing := s.after(s.seconds() * (floor - s.first) / (s.last - s.first))
			if s.first <= floor {
				shift.from = crossing
			} else {
				shift.to = crossing
			}
		}
		if last := len(shifts) - 1; last >= 0 && shifts[last].to == shift.from {
			shifts[last].to = shift.to
		} else {
			shifts = append(shifts, shift)
		}
	}
	return shifts
}
