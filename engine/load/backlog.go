package load

import (
	"math"
	"sync"
	"time"

	"mcpe2e/engine/result"
)

const (
	// A queue is growing if iterations took longer by leastTrail of the time that passed, and by leastRise in all.
	// The first is the share by which completions trail starts. The second keeps a short probe from failing on a hiccup.
	leastTrail = 0.03
	leastRise  = 200 * time.Millisecond
	// leastCertainty is how many standard errors the rise must be.
	leastCertainty = 3
)

// Turnarounds sums up how long iterations took from when they were due, by the quarter of the hold in which that was.
// Counting completions would not do: those of a slow server trail its starts even while it keeps up.
type Turnarounds [4]struct{ Count, Sum, Squares float64 }

func (t *Turnarounds) merge(other *Turnarounds) {
	if other == nil {
		return
	}
	for i, quarter := range other {
		t[i].Count, t[i].Sum, t[i].Squares = t[i].Count+quarter.Count, t[i].Sum+quarter.Sum, t[i].Squares+quarter.Squares
	}
}

// growingQueue returns a failure if each quarter was slower than the one before, which a single stall cannot cause.
func (t *Turnarounds) growingQueue(hold time.Duration) *result.Failure {
	var means, variances [len(t)]float64
	for i, quarter := range t {
		if quarter.Count == 0 {
			return nil
		}
		means[i] = quarter.Sum / quarter.Count
		variances[i] = max(quarter.Squares/quarter.Count-means[i]*means[i], 0) / quarter.Count
	}
	const last = len(t) - 1
	rise, passed := means[last]-means[0], hold.Seconds()*float64(last)/float64(len(t))
	least := max(leastTrail*passed, leastRise.Seconds())
	for i := range last {
		if means[i+1]-means[i] < least/float64(2*last) {
			return nil
		}
	}
	if rise < least || rise < leastCertainty*math.Sqrt(variances[0]+variances[last]) {
		return nil
	}
	return result.Failf(result.KindThreshold, "completions trailed starts by %.0f%%, so a queue was growing: iterations went from %.0fms to %.0fms",
		100*rise/(rise+passed), 1000*means[0], 1000*means[last])
}

// turnaroundRecorder gathers the Turnarounds of a capacity search's probe.
type turnaroundRecorder struct {
	mu    sync.Mutex
	sofar Turnarounds
}

func (r *turnaroundRecorder) add(hold span, due, took time.Duration) {
	if due < hold.from {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	part := float64(due-hold.from) / float64(hold.to-hold.from)
	quarter, seconds := &r.sofar[min(int(part*float64(len(r.sofar))), len(r.sofar)-1)], took.Seconds()
	quarter.Count, quarter.Sum, quarter.Squares = quarter.Count+1, quarter.Sum+seconds, quarter.Squares+seconds*seconds
}

// take returns what was added since it was last called. A nil recorder returns nil.
func (r *turnaroundRecorder) take() *Turnarounds {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	taken := r.sofar
	r.sofar = Turnarounds{}
	return &taken
}

// failIfQueueGrew fails a probe at a rate that the server could not have kept up, whatever its rules say.
func (o *Outcome) failIfQueueGrew() {
	failure := o.judge.turnarounds.growingQueue(o.judge.plan.Duration)
	if failure == nil {
		return
	}
	o.findings = append(o.findings, finding{label: "a growing queue", failure: failure})
	o.Report.Passed, o.Report.Reasons = false, append(o.Report.Reasons, failure.Message)
	if o.failure == nil {
		o.failure = failure
	}
}
