package load

import (
	"cmp"
	"context"
	"slices"
	"time"

	"mcpe2e/engine/result"
)

// Shares may begin so long apart, or a tenth of the load's time if that is more.
const toleratedSkew = 2 * time.Second

// Fleet runs the shares of a load on workers.
type Fleet interface {
	// Size is how many shares it can run at once.
	Size() int
	// Start returns once all shares have begun together. The channel then carries each share's
	// dispatches in order and once each, and closes after the last has ended, which all soon do
	// when ctx ends.
	Start(ctx context.Context, shares []Plan) (<-chan Dispatch, error)
}

// Dispatch is news of one share: an interval or, where there is none, its end.
type Dispatch struct {
	Share    int
	Worker   string
	Interval *Interval
	// Stop says why the share ended early, if it did. Lost adds that nothing more was heard of it.
	Stop *result.Failure
	Lost bool
}

// coordinator merges the intervals of a load's shares, and hands them to a judge as those of one.
type coordinator struct {
	judge  *judge
	hooks  Hooks
	tick   time.Duration
	shares []shareState
	merged *snapshot
	began  time.Time
	// server follows the processes that were started here, and not by a worker.
	server *serverGauge
	// proven says of each group whether it has succeeded in any share.
	proven []bool
	// judgedTo is the end of what the judge has, and reportedTo of what progress was last told.
	judgedTo, reportedTo time.Duration
}

type shareState struct {
	result.Worker
	// waiting holds the intervals that some other share has yet to match.
	waiting []*Interval
	heardTo time.Duration
	// lag is how long after the coordinator the share began, plus the quickest delivery of an interval.
	lag     time.Duration
	ended   bool
	traffic traffic
	latency timing
	// memory and memoryBefore are the last two readings of the servers that the share started.
	memory, memoryBefore int64
}

func coordinate(ctx context.Context, plan Plan, hooks Hooks, rows *rowDealer) *Outcome {
	plans := plan.split(hooks.Fleet.Size(), rows)
	c := &coordinator{judge: newJudge(plan), hooks: hooks, tick: plan.tick(), shares: make([]shareState, len(plans)), merged: newSnapshot()}
	running, halt := context.WithCancel(ctx)
	defer halt()
	dispatches, err := hooks.Fleet.Start(running, plans)
	if err != nil {
		return c.judge.conclude(result.AsFailure(err, result.KindWorker))
	}

	c.began, c.server, c.proven = time.Now(), newServerGauge(hooks), make([]bool, len(plan.Groups))
	c.judge.began = c.began
	var stop *result.Failure
	for dispatch := range dispatches {
		if dispatch.Interval != nil && len(dispatch.Interval.Every) > 0 {
			hooks.Calls(plan.Name, dispatch.Interval.Every)
			continue
		}
		c.take(dispatch)
		switch {
		case dispatch.Lost:
			stop = dispatch.Stop // whatever else happened, the figures have a hole
		case running.Err() == nil:
			stop = dispatch.Stop
		}
		if c.release() && plan.AbortOnFail && stop == nil {
			stop = c.judge.hopeless()
		}
		if stop != nil {
			if hooks.stopping != nil {
				hooks.stopping(stop)
			}
			halt()
		}
	}
	c.progress(true)
	stop = cmp.Or(stop, c.straggler(), c.judge.brokenScript(c.proven))
	if ctx.Err() != nil {
		stop = result.Stopped(ctx)
	}
	outcome := c.judge.conclude(stop)
	c.describeWorkers(outcome.Report)
	return outcome
}

func (c *coordinator) take(dispatch Dispatch) {
	share := &c.shares[dispatch.Share]
	share.Name, share.Lost = dispatch.Worker, dispatch.Lost
	interval := dispatch.Interval
	if share.ended = interval == nil; share.ended {
		return
	}
	if lag := time.Since(c.began) - interval.To; share.heardTo == 0 || lag < share.lag {
		share.lag = lag
	}
	for group, proven := range interval.Proven {
		c.proven[group] = c.proven[group] || proven
	}
	c.judge.turnarounds.merge(interval.Turnarounds)
	share.waiting, share.heardTo = append(share.waiting, interval), interval.To
	share.PeakVUs = max(share.PeakVUs, interval.PeakVUs)
	share.traffic.merge(interval.traffic())
	share.latency.absorb(interval.Latency, coarseDigits)
}

// straggler voids a load whose shares did not run side by side: its figures would add up to a
// load that the server never had.
func (c *coordinator) straggler() *result.Failure {
	byLag := func(a, b shareState) int { return cmp.Compare(a.lag, b.lag) }
	first, last := slices.MinFunc(c.shares, byLag), slices.MaxFunc(c.shares, byLag)
	skew := last.lag - first.lag
	if skew <= max(toleratedSkew, c.judgedTo/10) {
		return nil
	}
	return result.Failf(result.KindWorker, "worker %s began about %s after worker %s, so the server did not get the load asked for", last.Name, skew.Round(100*time.Millisecond), first.Name).
		WithHint("it was stalled, or had lost the NATS server; run the load again")
}

// slot numbers the tick that ended nearest to a time. Shares tick alike, but not to the microsecond.
func (c *coordinator) slot(at time.Duration) int64 { return int64((at + c.tick/2) / c.tick) }

// release gives the judge each tick that every running share has reported, and says whether there was one.
func (c *coordinator) release() (released bool) {
	for {
		next, complete := c.slot(forever), c.slot(forever)
		for i := range c.shares {
			if share := &c.shares[i]; len(share.waiting) > 0 {
				next = min(next, c.slot(share.waiting[0].To))
			} else if !share.ended {
				complete = min(complete, c.slot(share.heardTo))
			}
		}
		if next > complete || next == c.slot(forever) {
			return released
		}
		c.mergeSlot(next)
		if released = true; c.judgedTo-c.reportedTo > time.Second-c.tick/2 {
			c.progress(false)
		}
	}
}

func (c *coordinator) mergeSlot(slot int64) {
	c.merged.reset()
	c.merged.span = span{c.judgedTo, c.judgedTo}
	servers := c.server.take()
	for i := range c.shares {
		share := &c.shares[i]
		var users int
		// A share that has finished keeps its memory in the sum, since a fall would hide a leak on the other
		// workers. Its last reading may have been taken while its servers were exiting.
		memory := max(share.memory, share.memoryBefore)
		for ; len(share.waiting) > 0 && c.slot(share.waiting[0].To) <= slot; share.waiting = slices.Delete(share.waiting, 0, 1) {
			interval := share.waiting[0]
			c.merged.absorb(interval)
			c.merged.to, users = max(c.merged.to, interval.To), max(users, interval.PeakVUs)
			if used := interval.Server; used != nil {
				servers.known, servers.cpu, memory = true, servers.cpu+used.CPU, used.Memory
				share.memory, share.memoryBefore = used.Memory, share.memory
			}
		}
		c.merged.peakVUs, servers.memory = c.merged.peakVUs+users, servers.memory+memory
	}
	c.judgedTo = c.merged.to
	c.judge.add(c.merged, servers)
}

func (c *coordinator) progress(last bool) {
	c.reportedTo = c.judgedTo
	if progress := c.judge.progress(); c.hooks.Progress != nil {
		progress.Last = last
		c.hooks.Progress(progress)
	}
}

func (c *coordinator) describeWorkers(report *result.Load) {
	for i := range c.shares {
		share := &c.shares[i]
		worker, all := share.Worker, share.traffic
		worker.Calls, worker.Iterations, worker.Errors, worker.Dropped = all.calls, all.iterations, all.errors, all.dropped
		worker.P95Ms, worker.HeardToMs = share.latency.percentile(95), milliseconds(share.heardTo)
		report.Workers = append(report.Workers, worker)
		if worker.Lost {
			report.Warnings = append(report.Warnings, loadWarning("the figures lack what worker %s did after %s of the load", worker.Name, share.heardTo.Round(100*time.Millisecond)))
		}
	}
	slices.SortStableFunc(report.Workers, func(a, b result.Worker) int { return cmp.Compare(a.Name, b.Name) })
}
