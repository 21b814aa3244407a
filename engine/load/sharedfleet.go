package load

import (
	"context"
	"sync"
	"time"
)

// sharedFleet runs the shares of several scenarios as one job, since a worker takes one job at a time.
// Each scenario's coordinator sees a Fleet of its own: a lane.
type sharedFleet struct {
	Fleet
	lanes []*lane
	// offered counts the lanes that have yet to hand over their shares.
	offered sync.WaitGroup
	// started closes once the workers have begun, or err says why they could not.
	started chan struct{}
	err     error
}

type lane struct {
	*sharedFleet
	delay      time.Duration
	shares     []Plan
	dispatches chan Dispatch
	// running maps each worker's number to that of its share of this scenario, until the share ends.
	running map[int]int
}

func newSharedFleet(fleet Fleet, plans []Plan) *sharedFleet {
	f := &sharedFleet{Fleet: fleet, started: make(chan struct{})}
	f.offered.Add(len(plans))
	for _, plan := range plans {
		f.lanes = append(f.lanes, &lane{sharedFleet: f, delay: plan.Start, dispatches: make(chan Dispatch), running: map[int]int{}})
	}
	return f
}

// Start returns when the scenario's own time has come.
func (l *lane) Start(ctx context.Context, shares []Plan) (<-chan Dispatch, error) {
	l.shares = shares
	l.offered.Done()
	if <-l.started; l.err != nil {
		return nil, l.err
	}
	new(alarm).wait(ctx, l.delay, nil)
	return l.dispatches, nil
}

// run starts the workers, and passes what they send to the lanes. If one ends early, it stops them all.
func (f *sharedFleet) run(ctx context.Context, stop context.CancelCauseFunc) {
	f.offered.Wait()
	var dispatches <-chan Dispatch
	dispatches, f.err = f.Fleet.Start(ctx, f.deal())
	if close(f.started); f.err != nil {
		return
	}
	for dispatch := range dispatches {
		if dispatch.Stop != nil {
			stop(dispatch.Stop)
		}
		for scenario, lane := range f.lanes {
			if dispatch.Interval == nil || dispatch.Interval.Scenario == scenario {
				lane.pass(dispatch)
			}
		}
	}
}

// deal returns one plan for each worker. The shares go round, so that small scenarios do not all fall to the first.
func (f *sharedFleet) deal() (jobs []Plan) {
	var dealt int
	for _, lane := range f.lanes {
		for i, share := range lane.shares {
			worker := dealt % f.Size()
			if dealt++; worker == len(jobs) {
				jobs = append(jobs, Plan{})
			}
			jobs[worker].Scenarios, lane.running[worker] = append(jobs[worker].Scenarios, share), i
		}
	}
	return jobs
}

func (l *lane) pass(dispatch Dispatch) {
	share, running := l.running[dispatch.Share]
	if !running {
		return
	}
	if dispatch.Interval == nil || dispatch.Interval.Finished {
		dispatch.Interval = nil
		delete(l.running, dispatch.Share)
	}
	dispatch.Share = share
	if l.dispatches <- dispatch; len(l.running) == 0 {
		close(l.dispatches)
	}
}
