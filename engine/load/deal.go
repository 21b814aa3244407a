package load

import (
	"math/rand/v2"
	"sync/atomic"

	"mcpe2e/engine/result"
)

// mixRound is the number of turns after which a mix repeats, and so the finest share that it can give.
const mixRound = 10_000

// mix is an order of groups in which every run of turns from the first is close to the shares asked for.
type mix struct {
	order  [mixRound]uint8
	groups int
}

// newMix gives each turn to the group that is furthest behind its share.
func newMix(shares []float64) *mix {
	m := &mix{groups: len(shares)}
	owed := make([]float64, len(shares))
	for turn := range m.order {
		next := 0
		for group, share := range shares {
			if owed[group] += share; owed[group] > owed[next] {
				next = group
			}
		}
		owed[next]--
		m.order[turn] = uint8(next)
	}
	return m
}

func (m *mix) groupOf(turn int64) int { return int(m.order[turn%mixRound]) }

// turns counts each group's turns among the first n.
func (m *mix) turns(n int64) []int64 {
	turns := make([]int64, m.groups)
	for turn, group := range m.order {
		turns[group] += n / mixRound
		if int64(turn) < n%mixRound {
			turns[group]++
		}
	}
	return turns
}

// dataOf says which set of rows a group draws on, 0 being the load's, and how long it is.
func (p Plan) dataOf(group int) (set, rows int) {
	if own := p.Groups[group].Rows; own > 0 {
		return group + 1, own
	}
	return 0, p.Rows
}

// rowDealer hands out rows. The probes of a capacity search share one, so unique rows stay unique.
type rowDealer struct {
	plan  Plan
	dealt []atomic.Int64
}

func newRowDealer(plan Plan) *rowDealer {
	return &rowDealer{plan: plan, dealt: make([]atomic.Int64, len(plan.Groups)+1)}
}

// deal gives the row for an iteration of group by user vu, or -1 where it takes none.
func (d *rowDealer) deal(group, vu int, random *rand.Rand) (int, *result.Failure) {
	set, rows := d.plan.dataOf(group)
	switch {
	case !d.plan.Groups[group].UsesRows:
		return -1, nil
	case d.plan.DataOrder == OrderPerVU:
		return vu - 1, nil
	case d.plan.DataOrder == OrderRandom:
		return random.IntN(rows), nil
	}
	next := d.plan.Share.nextRow(&d.dealt[set], set)
	if d.plan.DataOrder == OrderUnique && next >= int64(rows) {
		return -1, result.Failf(result.KindData, `data_order "unique" used up the %d rows of %s before the load ended`, rows, d.plan.Groups[group].Name).
			WithHint("add rows, or end the load with iterations = the number of rows")
	}
	return int(next % int64(rows)), nil
}
