package load

import (
	"maps"
	"math"
	"slices"
	"time"

	"mcpe2e/engine/result"
)

// headroom is how many more users than the mean need are advised, since iterations vary.
const headroom = 1.25

func loadWarning(format string, args ...any) result.Warning {
	return result.Warnf(result.WarnLoad, format, args...)
}

// usersFor says how many users keep up a rate, if iterations take as long as they did here.
func (j *judge) usersFor(rate float64) int {
	const roundingError = 1e-9
	return max(int(math.Ceil(rate*j.total.effort.meanBusy()*headroom-roundingError)), 1)
}

// sizing counts the users too few where all were taken, and a start was dropped or over one in a hundred waited.
func (j *judge) sizing() *result.Sizing {
	if j.plan.Rate == 0 {
		return nil
	}
	total, needed := j.total, j.usersFor(j.plan.Rate)
	short := total.traffic.dropped > 0 || total.effort.starved*100 > total.traffic.iterations
	if short && total.peakVUs >= j.plan.VUs {
		return &result.Sizing{PeakVUs: total.peakVUs, VUsNeeded: max(needed, j.plan.VUs+1)}
	}
	return &result.Sizing{PeakVUs: total.peakVUs, VUsNeeded: min(needed, total.peakVUs), Enough: true}
}

func (j *judge) hadNoSpareCPU() bool { return j.total.saturated >= max(time.Second, j.total.to/4) }

// generatorWarnings say how mcpe2e itself was the limit, if it was.
func (j *judge) generatorWarnings() []result.Warning {
	const fewestLate = 10
	var warnings []result.Warning
	total := j.total
	if j.hadNoSpareCPU() {
		warnings = append(warnings, loadWarning("mcpe2e had no CPU to spare for %.0f%% of the load, so the server may be faster than the figures say; give it more cores",
			100*total.saturated.Seconds()/total.to.Seconds()))
	}
	if late := total.effort.late; late >= fewestLate && late*20 > total.traffic.iterations {
		warnings = append(warnings, loadWarning("mcpe2e began %d of %d iterations over %v late, so this machine was too busy to keep time and the figures include its delays",
			late, total.traffic.iterations, lateStart))
	}
	if total.effort.exhausted > 0 {
		warnings = append(warnings, loadWarning("%d connections failed because this machine ran out of file descriptors or ports; raise ulimit -n, or use fewer sessions",
			total.effort.exhausted))
	}
	return warnings
}

func (j *judge) warnings() []result.Warning {
	total := j.total
	warnings := append([]result.Warning{}, total.warnings...)
	warnings = append(warnings, j.generatorWarnings()...)
	if sizing := j.sizing(); sizing != nil && !sizing.Enough {
		warnings = append(warnings, loadWarning("vus = %d was too few for %s iterations a second, so iterations had to wait; it takes about %d, unless the server is already at its limit",
			j.plan.VUs, number(j.plan.Rate), sizing.VUsNeeded))
	}
	if j.plan.unreachedRate > 0 {
		warnings = append(warnings, loadWarning("the stages reached only %s iterations a second, not rate = %s: with rate, each stage's target is a rate, not a number of users",
			number(j.plan.Rate), number(j.plan.unreachedRate)))
	}
	if share := ratio(total.effort.backedOff, float64(total.peakVUs)*total.to.Seconds()); share >= 0.01 {
		warnings = append(warnings, loadWarning("users spent %.0f%% of their time holding back from a server that was down, so error_rate understates the outage; a load with a rate does not",
			100*min(share, 1)))
	}
	for _, group := range j.plan.Groups {
		if group.Weight > 0 && total.groups[group.Name].count == 0 && total.effort.completed > 0 {
			warnings = append(warnings, loadWarning("group %q never ran: the load was too short for its share of the mix", group.Name))
		}
	}
	if slips := j.iterations(everyGroup).byKind[result.KindScript]; slips > 0 && j.unexcused().errors == 0 {
		warnings = append(warnings, loadWarning("a rule on errors covers %d iterations that ended in a script error; see whether the answers or the script were wrong", slips))
	}
	warnings = append(warnings, j.outOfOrderWarnings()...)
	warnings = append(warnings, j.toleratedWarnings()...)
	if total.tools[otherName] != nil || total.steps[otherName] != nil {
		warnings = append(warnings, loadWarning("only %d tools and %d steps get figures of their own; the rest are under %q", mostNames, mostNames, otherName))
	}
	return append(warnings, j.leakWarning()...)
}

// outOfOrderWarnings name the groups, or else the tools, that failed every time. A rule on all errors
// lets that pass where their share of the mix is small.
func (j *judge) outOfOrderWarnings() (warnings []result.Warning) {
	if all := j.iterations(everyGroup); all.errors == all.count || j.unexcused().errors > 0 {
		return nil
	}
	for _, kind := range []string{scopeGroup, scopeTool} {
		failing, tallies := false, j.talliesOf(kind)
		for _, name := range slices.Sorted(maps.Keys(tallies)) {
			t, scope := tallies[name], kind+":"+name
			if t.errors == 0 || t.errors < t.count {
				continue
			}
			failing = true
			if !j.hasErrorRule(scope) {
				warnings = append(warnings, loadWarning("%s %q never succeeded (0 of %d); give %q a rule on errors of its own", kind, name, t.count, scope))
			}
		}
		if failing {
			break
		}
	}
	return warnings
}

// leakWarning speaks only of a long and level load. It passes over the first third of the hold, in which
// caches and heaps settle, and follows the least memory of each stretch, which garbage does not move.
func (j *judge) leakWarning() []result.Warning {
	const (
		shortestHold = 5 * time.Minute
		stretches    = 5
		leastStep    = 1.02
		leastGrowth  = 32 << 20
	)
	from := j.plan.hold().from
	if len(j.plan.Stages) > 0 || j.total.to-from < shortestHold {
		return nil
	}
	from += (j.total.to - from) / 3
	var memory []int64
	for _, p := range j.series.points {
		if p.from >= from && p.server.known {
			memory = append(memory, p.server.memory)
		}
	}
	if len(memory) < stretches {
		return nil
	}
	var floors [stretches]int64
	for i := range floors {
		floors[i] = slices.Min(memory[i*len(memory)/stretches : (i+1)*len(memory)/stretches])
		if i > 0 && float64(floors[i]) < leastStep*float64(floors[i-1]) {
			return nil
		}
	}
	first, last := floors[0], floors[stretches-1]
	if last-first < leastGrowth {
		return nil
	}
	return []result.Warning{loadWarning("the server's memory grew steadily under a level load, from %d MB to %d MB; it may be leaking", first>>20, last>>20)}
}
