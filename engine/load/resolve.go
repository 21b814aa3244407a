package load

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

const (
	defaultDuration     = 10 * time.Second
	defaultGracefulStop = 30 * time.Second
	defaultStartTimeout = 30 * time.Second

	// Under a rate, users are made only when needed, so the default can be generous:
	// enough for iterations that take slowIteration, within these bounds.
	slowIteration              = 5 * time.Second
	fewestRateVUs, mostRateVUs = 10, 1000
)

var dataOrders = []string{OrderCycle, OrderRandom, OrderUnique, OrderPerVU}

// Resolve fills in the defaults and checks the plan. A contradiction is a failure of kind script,
// too few rows of kind data, and a load past a limit of kind config.
func (p Plan) Resolve(limits Limits) (Plan, error) {
	p.Groups = slices.Clone(p.Groups)
	if len(p.Groups) == 1 && p.Groups[0].Weight == 0 {
		p.Groups[0].Weight = 1
	}
	p.Name = cmp.Or(p.Name, "load")
	p.DataOrder = cmp.Or(p.DataOrder, OrderCycle)
	p.GracefulStop = cmp.Or(p.GracefulStop, new(defaultGracefulStop))
	p.StartTimeout = min(cmp.Or(p.StartTimeout, defaultStartTimeout), LongestLoad)
	p.TimeLimit = min(cmp.Or(limits.MaxDuration, LongestLoad), LongestLoad)
	if p.Duration == 0 && p.Iterations == 0 && len(p.Stages) == 0 {
		p.Duration = defaultDuration
	}
	if failure := cmp.Or(p.checkNumbers(), p.checkTimes(), p.checkGroups(), p.checkStages(), p.checkRules()); failure != nil {
		return Plan{}, failure
	}
	p.fillLevel(limits)
	p.Rotate = p.Rotate || p.DataOrder == OrderPerVU && slices.ContainsFunc(p.Groups, func(group Group) bool { return group.UsesRows })
	if failure := cmp.Or(p.checkLimits(limits), p.checkStageNames()); failure != nil {
		return Plan{}, failure
	}
	if failure := p.checkRows(); failure != nil {
		return Plan{}, failure
	}
	return p, nil
}

func mistake(format string, args ...any) *result.Failure {
	return result.Failf(result.KindScript, format, args...)
}

// isAmount says whether x is a number, finite and not negative.
func isAmount(x float64) bool { return x >= 0 && !math.IsInf(x, 1) }

func (p Plan) checkNumbers() *result.Failure {
	switch {
	case p.VUs < 0:
		return mistake("vus: got %d, want 1 or more", p.VUs)
	case p.Iterations < 0:
		return mistake("iterations: got %d, want 1 or more", p.Iterations)
	case !isAmount(p.Rate):
		return mistake("rate: got %v, want a number above 0", p.Rate)
	case p.Iterations > 0 && p.Duration > 0:
		return mistake("duration and iterations both say when the load ends").WithHint("set either duration or iterations")
	case !slices.Contains(dataOrders, p.DataOrder):
		return mistake("data_order: there is no order %q", p.DataOrder).WithHint(suggest.Hint(p.DataOrder, dataOrders, "orders"))
	}
	return nil
}

func checkTime(name string, d time.Duration) *result.Failure {
	switch {
	case d < 0:
		return mistake("%s: got %v, want a duration that is not negative", name, d)
	case d > LongestLoad:
		return result.Failf(result.KindConfig, "%s: %v is more than the %v that a load can last", name, d, LongestLoad)
	}
	return nil
}

func (t Think) check() *result.Failure {
	if t.Max < t.Min {
		return mistake("think: got (%v, %v), want the shorter time first", t.Min, t.Max)
	}
	return cmp.Or(checkTime("think", t.Min), checkTime("think", t.Max))
}

func (p Plan) checkTimes() *result.Failure {
	return cmp.Or(checkTime("start", p.Start), checkTime("duration", p.Duration), checkTime("ramp", p.Ramp), checkTime("warmup", p.Warmup),
		checkTime("graceful_stop", *p.GracefulStop), checkTime("timeout", p.StartTimeout), p.Think.check())
}

func (p Plan) groupNames() []string {
	names := make([]string, len(p.Groups))
	for i, group := range p.Groups {
		names[i] = group.Name
	}
	return names
}

func (p Plan) checkGroups() *result.Failure {
	if len(p.Groups) > MostGroups {
		return result.Failf(result.KindConfig, "mix: %d groups are more than the %d that a load can have", len(p.Groups), MostGroups)
	}
	names := p.groupNames()
	var sum float64
	for i, group := range p.Groups {
		sum += group.Weight
		if !isAmount(group.Weight) || !isAmount(sum) {
			return mistake("mix: the weight of %q is %v, want a number that is not negative", group.Name, group.Weight)
		}
		if slices.Contains(names[:i], group.Name) {
			return mistake("mix: two groups are named %q", group.Name).WithHint("name one with scenario(fn, name = ...)")
		}
		if failure := p.thinkOf(i).check(); failure != nil {
			return failure
		}
	}
	if sum == 0 {
		return mistake("mix: there is nothing to run").WithHint("give a function, or {function: weight} with a weight above 0")
	}
	return nil
}

func (p Plan) checkStages() *result.Failure {
	if len(p.Stages) == 0 {
		return nil
	}
	var length time.Duration
	for _, stage := range p.Stages {
		length += stage.Duration
		if failure := cmp.Or(checkTime("ramp", stage.Duration), checkTime("ramp", length)); failure != nil {
			return failure
		}
		if !isAmount(stage.Target) {
			return mistake("ramp: a stage's target is %v, want a number that is not negative", stage.Target)
		}
		if p.Rate == 0 && stage.Target != math.Trunc(stage.Target) {
			return mistake("ramp: a stage's target is %v, want a whole number of users", stage.Target)
		}
	}
	switch {
	case p.Ramp > 0:
		return mistake("ramp: give a duration or stages, not both")
	case p.Iterations > 0:
		return mistake("the stages of ramp and iterations both say when the load ends").WithHint("set either duration or iterations")
	case p.profile().area() == 0:
		return mistake("ramp: these stages run nothing").WithHint("at least one stage needs a duration and a target above 0")
	case p.Warmup >= length+p.Duration:
		return mistake("warmup: %v leaves nothing of a load that lasts %v", p.Warmup, length+p.Duration)
	case p.Rate == 0 && p.VUs > 0 && p.peak() > float64(p.VUs):
		return mistake("ramp: a stage climbs to %v users, but vus is %d", p.peak(), p.VUs).WithHint("remove vus: the stages set the number of users")
	}
	return nil
}

func (p Plan) checkRules() *result.Failure {
	names := p.groupNames()
	for _, rule := range p.Rules {
		if _, within := splitStage(rule.Scope); strings.HasPrefix(within, scopeFirstEvent) && !p.FirstEvents {
			return mistake("thresholds: %q needs progress = True", rule.Scope)
		}
		_, within := splitStage(rule.Scope)
		if kind, name := splitScope(within); kind == scopeGroup && !slices.Contains(names, name) {
			return mistake("thresholds: the mix has no group %q", name).WithHint(suggest.Hint(name, names, "groups"))
		}
	}
	return nil
}

// fillLevel sets Rate and VUs to the most that the load will reach.
func (p *Plan) fillLevel(limits Limits) {
	switch {
	case len(p.Stages) > 0 && p.Rate > 0:
		if p.Rate > p.peak() {
			p.unreachedRate = p.Rate
		}
		p.Rate = p.peak()
	case len(p.Stages) > 0:
		p.VUs = int(min(p.peak(), math.MaxInt32))
	case p.Rate == 0:
		p.VUs = max(p.VUs, 1)
	}
	if p.VUs > 0 {
		return
	}
	wanted := math.Ceil(p.Rate * (slowIteration + p.MeanThink()).Seconds())
	p.VUs = min(int(min(max(wanted, fewestRateVUs), mostRateVUs)), cmp.Or(limits.MaxVUs, MostVUs))
	for _, group := range p.Groups {
		if rows := cmp.Or(group.Rows, p.Rows); p.DataOrder == OrderPerVU && group.UsesRows && rows > 0 {
			p.VUs = min(p.VUs, rows)
		}
	}
}

func (p Plan) checkLimits(limits Limits) *result.Failure {
	refuse := func(format string, args ...any) *result.Failure {
		return result.Failf(result.KindConfig, format, args...)
	}
	switch length := p.Start + max(p.length(), p.Warmup); {
	case limits.MaxVUs > 0 && p.VUs > limits.MaxVUs:
		return refuse("the load asks for %d users, and --max-vus allows %d", p.VUs, limits.MaxVUs)
	case p.VUs > MostVUs:
		return refuse("the load asks for %d users, and one process runs at most %d", p.VUs, MostVUs)
	case p.Rate > MostRate:
		return refuse("the load asks for %s iterations a second, and one process starts at most %d", number(p.Rate), MostRate)
	case length > LongestLoad:
		return refuse("the load would last more than the %v that a load can", LongestLoad)
	case length > p.TimeLimit:
		return refuse("the load would last %v, and --max-duration allows %v", length, p.TimeLimit)
	}
	return nil
}

func (p Plan) checkRows() *result.Failure {
	var turns []int64
	if p.DataOrder == OrderUnique {
		turns = newMix(p.shares()).turns(p.Starts())
	}
	needed := make([]int64, len(p.Groups)+1)
	for i, group := range p.Groups {
		if !group.UsesRows || group.Weight == 0 {
			continue
		}
		set, rows := p.dataOf(i)
		switch {
		case rows == 0:
			return result.Failf(result.KindData, "%s takes a row, but the load has no data", group.Name).WithHint("pass rows to the load or to its scenario(), as in data = csv.read(...)")
		case p.DataOrder == OrderPerVU && rows < p.VUs:
			return result.Failf(result.KindData, `data_order "per_vu" needs a row for each of %d users, and the data of %s has %d`, p.VUs, group.Name, rows)
		case p.DataOrder == OrderUnique:
			needed[set] += turns[i]
		}
	}
	for i, group := range p.Groups {
		if set, rows := p.dataOf(i); group.UsesRows && needed[set] > int64(rows) {
			return result.Failf(result.KindData, `data_order "unique" needs %d rows, and the data of %s has %d`, needed[set], group.Name, rows)
		}
	}
	return nil
}

// number writes x with at most three decimals.
func number(x float64) string {
	return fmt.Sprintf("%.15g", math.Round(x*1000)/1000)
}
