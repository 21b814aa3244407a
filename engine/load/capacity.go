package load

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"mcpe2e/engine/result"
)

const (
	defaultPrecision = 0.05
	finestPrecision  = 0.001
	// firstProbe is the share of MaxRate that a search begins at, so that it comes at the server from below.
	firstProbe = 1.0 / 16
	// slowdown is how many times longer than at the lowest rate iterations must take for a
	// shortage of users to be the server's doing.
	slowdown = 1.5
)

// Search asks for the highest rate at which a plan passes.
type Search struct {
	// Plan is each probe's, but for its rate.
	Plan Plan
	// MinRate defaults to 1. MaxRate is required.
	MinRate, MaxRate float64
	// Precision is the widest gap to leave between the rates that passed and failed, as a share of the latter.
	Precision float64
	// TargetRate, unless 0, is the rate to count the users needed for.
	TargetRate float64
}

// Resolve is as Plan.Resolve. Limits.MaxDuration bounds the whole search.
func (s Search) Resolve(limits Limits) (Search, error) {
	s.MinRate = cmp.Or(s.MinRate, min(1, s.MaxRate))
	s.Precision = cmp.Or(s.Precision, defaultPrecision)
	if failure := s.check(); failure != nil {
		return Search{}, failure
	}
	s.Plan.Name = cmp.Or(s.Plan.Name, "capacity")
	s.Plan.Rate = s.MaxRate
	plan, err := s.Plan.Resolve(limits)
	if err != nil {
		return Search{}, err
	}
	s.Plan = plan
	s.Plan.Rate = 0
	return s, nil
}

func (s Search) check() *result.Failure {
	switch {
	case !isAmount(s.MaxRate) || s.MaxRate == 0:
		return mistake("max_rate: want the highest rate to try, a number above 0")
	case !isAmount(s.MinRate) || s.MinRate > s.MaxRate:
		return mistake("min_rate: got %v, want a number from 0 to max_rate (%v)", s.MinRate, s.MaxRate)
	case !(s.Precision >= finestPrecision && s.Precision < 1):
		return mistake("precision: got %v, want a share from %v to below 1", s.Precision, finestPrecision).WithHint("0.05 finds the rate to within 5%")
	case !isAmount(s.TargetRate) || s.TargetRate > MostRate:
		return mistake("target_rate: got %v, want a number from 0 to %d", s.TargetRate, MostRate)
	case s.Plan.Rate != 0 || s.Plan.Iterations != 0 || len(s.Plan.Stages) > 0:
		return mistake("a capacity search chooses its own rates, and takes no rate, iterations or stages")
	}
	for _, rule := range s.Plan.Rules {
		if (rule.metric == metricRPS || rule.metric == metricCount) && !rule.isCeiling() {
			return mistake("threshold %q would fail the low rates of a capacity search", rule).WithHint("check the rate that the search returns instead")
		}
	}
	return nil
}

// next gives the rate to try, given the highest that passed and the lowest that failed, each 0 for none.
func (s Search) next(passed, failed float64) (rate float64, ok bool) {
	switch {
	case passed == 0 && failed == 0:
		return max(s.MinRate, s.MaxRate*firstProbe), true
	case failed == 0:
		return min(2*passed, s.MaxRate), passed < s.MaxRate
	case passed == 0:
		return max(failed/4, s.MinRate), failed > s.MinRate
	default:
		return (passed + failed) / 2, failed-passed > s.Precision*failed
	}
}

// trial is what a search keeps of a probe.
type trial struct {
	result.Probe
	meanBusy   float64
	reading    reading
	noSpareCPU bool
	// serverErred says that it failed on errors which no lack of users or CPU explains.
	serverErred, generatorShort, usersShort bool
}

func newTrial(rate float64, o *Outcome) trial {
	report := o.Report
	t := trial{
		Probe: result.Probe{
			Rate: rate, Passed: report.Passed, Broken: []string{},
			RPS: report.RPS, ErrorRate: report.ErrorRate, P95Ms: report.P95Ms, Dropped: report.Dropped,
		},
		meanBusy: o.judge.total.effort.meanBusy(), generatorShort: len(o.judge.generatorWarnings()) > 0, usersShort: !report.Sizing.Enough,
	}
	t.reading, t.noSpareCPU = o.judge.wholeReading(rate), o.judge.hadNoSpareCPU()
	servers := report.Errors - report.ErrorsByKind[result.KindTimeout] - o.judge.total.effort.exhausted
	for _, found := range o.findings {
		t.Broken = append(t.Broken, found.label)
		t.serverErred = t.serverErred || found.onErrors && 2*servers > report.Errors
	}
	return t
}

// limiter says what, other than the server, made the probe fail. lightest is the probe of the lowest rate.
func (t trial) limiter(lightest trial) result.Limiter {
	switch {
	case t.Passed || t.serverErred:
		return ""
	case t.generatorShort:
		return result.LimitedByGenerator
	case t.usersShort && t.meanBusy < slowdown*lightest.meanBusy:
		return result.LimitedByUsers
	}
	return ""
}

// Capacity runs a resolved search: it doubles the rate until a probe fails, then halves the gap.
// The outcome is that of the best probe that passed, else of the last, with Report.Capacity set.
func Capacity(ctx context.Context, search Search, hooks Hooks) *Outcome {
	var (
		best, last     *Outcome
		trials         []trial
		passed, failed float64
		stop           *result.Failure
	)
	began, rows := time.Now(), newRowDealer(search.Plan)
	recovery := newRecovery(search.Plan, hooks, rows)
	for rate, more := search.next(0, 0); more; rate, more = search.next(passed, failed) {
		plan := search.Plan
		plan.Probe, plan.Rate, plan.Name = true, rate, fmt.Sprintf("%s at %s/s", plan.Name, number(rate))
		if last != nil && !last.Report.Passed {
			recovery.await(ctx, last.judge.plan, plan.TimeLimit-time.Since(began)-plan.length())
		}
		if last != nil && time.Since(began)+plan.length() > plan.TimeLimit {
			stop = result.Failf(result.KindConfig, "the capacity search needs more than the %v that --max-duration allows", plan.TimeLimit).
				WithHint("raise it, shorten duration, or narrow min_rate and max_rate")
			break
		}
		last = runWithRows(ctx, plan, hooks, rows)
		if failure := last.failure; failure != nil && (ctx.Err() != nil || last.Void()) {
			stop = failure
			break
		}
		last.failIfQueueGrew()
		recovery.note(last.Report)
		trials = append(trials, newTrial(rate, last))
		if last.Report.Passed {
			best, passed = last, rate
		} else {
			failed = rate
		}
	}
	o := cmp.Or(best, last)
	o.Report.Name = search.Plan.Name
	o.Report.Warnings = append(o.Report.Warnings, recovery.givenUp...)
	search.summarise(o, trials, passed, failed)
	if stop != nil {
		o.stop(stop)
	} else if best == nil {
		o.failure = reworded(o.failure, "no rate passed, down to %s a second: %s", number(failed), o.failure.Message)
	}
	return o
}

func (s Search) summarise(o *Outcome, trials []trial, passed, failed float64) {
	report := o.Report
	found := &result.Capacity{Rate: passed, Broken: []string{}, Probes: []result.Probe{}}
	report.Capacity, report.Curves = found, curvesOfProbes(trials)
	for _, t := range trials {
		t.LimitedBy = t.limiter(slices.MinFunc(trials, func(a, b trial) int { return cmp.Compare(a.Rate, b.Rate) }))
		found.Probes = append(found.Probes, t.Probe)
		if t.Rate != failed {
			continue
		}
		if found.LimitedBy = t.LimitedBy; t.LimitedBy == "" {
			found.BreakingRate, found.Broken = new(failed), t.Broken
		}
	}
	switch found.LimitedBy {
	case result.LimitedByUsers:
		report.Warnings = append(report.Warnings, loadWarning("the server's breaking point was not found: at %s a second all %d users were busy, though it had not slowed; raise vus", number(failed), s.Plan.VUs))
	case result.LimitedByGenerator:
		report.Warnings = append(report.Warnings, loadWarning("the server's breaking point was not found: at %s a second mcpe2e itself was the limit", number(failed)))
	}
	if passed == 0 {
		return
	}
	found.VUsNeeded = o.judge.usersFor(cmp.Or(s.TargetRate, passed))
	if s.TargetRate > passed {
		report.Warnings = append(report.Warnings, loadWarning("target_rate %s is above the highest rate that passed, %s; vus_needed supposes that the server would be no slower there", number(s.TargetRate), number(passed)))
	}
}
