package load

import (
	"encoding/json"
	"sync/atomic"

	"mcpe2e/engine/result"
)

// Share is one worker's part of a load. The shares of a plan add up to exactly that plan: users
// are dealt out in turn, and starts in turn to the users. Both keep the numbers that they have in the whole.
// The zero value is the whole.
type Share struct {
	// Index counts from 0, below Count.
	Index, Count int
	// FirstTurn is where in the mix the share begins. Where the number of iterations is known
	// beforehand, each share takes a stretch of them.
	FirstTurn int64
	// FirstRows holds, for each set of rows, the first that the share deals. It goes on by RowStep.
	FirstRows []int64
	RowStep   int64
}

func (s Share) step() int { return max(s.Count, 1) }

// Of says how many of total things, dealt out in turn, fall to the share.
func (s Share) Of(total int) int { return (total - s.Index + s.step() - 1) / s.step() }

// startsOf says how many of a load's starts fall to the share, where the load has so many users.
func (s Share) startsOf(starts int64, users int) int64 {
	return starts/int64(users)*int64(s.Of(users)) + int64(s.Of(int(starts%int64(users))))
}

// start gives the number in the whole load of the share's nth start, both from 0.
func (s Share) start(nth int64, users int) int64 {
	own := int64(s.Of(users))
	return nth/own*int64(users) + int64(s.VU(int(nth%own))-1)
}

// VU gives the number, from 1, of the share's nth user, from 0.
func (s Share) VU(nth int) int { return nth*s.step() + s.Index + 1 }

// Nth is the inverse of VU.
func (s Share) Nth(vu int) int { return (vu - 1) / s.step() }

// split gives at most so many shares, each with some work, and moves rows on past what they may deal.
func (p Plan) split(workers int, rows *rowDealer) []Plan {
	count, starts := min(workers, p.VUs), p.Starts()
	if starts > 0 {
		count = int(min(int64(count), starts))
	}
	order := newMix(p.shares())
	plans := make([]Plan, count)
	var turn int64
	for i := range plans {
		share := Share{Index: i, Count: count, FirstTurn: turn, FirstRows: p.rowsUsed(order, turn), RowStep: 1}
		for set := range share.FirstRows {
			share.FirstRows[set] += rows.dealt[set].Load()
			if starts == 0 {
				share.FirstRows[set], share.RowStep = int64(i), int64(count)
			}
		}
		if turn += share.startsOf(starts, p.VUs); starts == 0 {
			turn++ // or a short load on many workers would run only the mix's first turns
		}
		// Only the coordinator sees enough to give up.
		plans[i] = p
		plans[i].Share, plans[i].AbortOnFail = share, false
	}
	for set, used := range p.rowsUsed(order, starts) {
		rows.dealt[set].Add(used)
	}
	return plans
}

// rowsUsed counts, for each set of rows, how many the first turns take.
func (p Plan) rowsUsed(order *mix, turns int64) []int64 {
	used := make([]int64, len(p.Groups)+1)
	for group, count := range order.turns(turns) {
		if set, _ := p.dataOf(group); p.Groups[group].UsesRows {
			used[set] += count
		}
	}
	return used
}

// nextRow counts off one row of a set.
func (s Share) nextRow(dealt *atomic.Int64, set int) int64 {
	next := dealt.Add(1) - 1
	if s.Count == 0 {
		return next
	}
	return s.FirstRows[set] + next*s.RowStep
}

// UnmarshalJSON reads a rule again from its scope and text, so that a Plan can travel.
func (r *Rule) UnmarshalJSON(data []byte) error {
	var written struct{ Scope, Text string }
	err := json.Unmarshal(data, &written)
	if err == nil {
		*r, err = ParseRule(written.Scope, written.Text)
	}
	return err
}

// Parts returns the shares that a worker's plan holds: itself, or one for each of its scenarios.
func (p Plan) Parts() []Plan {
	if len(p.Scenarios) == 0 {
		return []Plan{p}
	}
	return p.Scenarios
}

// Within checks a worker's plan against that worker's own limits.
func (p Plan) Within(limits Limits) (Plan, error) {
	parts, users := p.Parts(), 0
	for i := range parts {
		part := &parts[i]
		if users += part.Share.Of(part.VUs); limits.MaxDuration == 0 {
			continue
		}
		if length := part.Start + part.length(); length > limits.MaxDuration {
			return p, result.Failf(result.KindWorker, "the load's %v is past its --max-duration of %v", length, limits.MaxDuration)
		}
		part.TimeLimit = min(part.TimeLimit, limits.MaxDuration-part.Start)
	}
	if limits.MaxVUs > 0 && users > limits.MaxVUs {
		return p, result.Failf(result.KindWorker, "its share of %d users is past its --max-vus of %d", users, limits.MaxVUs).WithHint("add workers, or lower vus")
	}
	if len(p.Scenarios) == 0 {
		return parts[0], nil
	}
	return p, nil
}
