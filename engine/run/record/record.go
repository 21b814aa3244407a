package record

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/servers"
)

// The limits on what a report keeps of one test.
const (
	// Past maxExchanges, the first half and the latest half are kept.
	maxExchanges     = 200
	maxExchangeBytes = 16 << 10
	maxSteps         = 1000
	maxWarnings      = 50
	maxOutputLines   = 1000
)

// Test is the Recorder of a test.
type Test struct {
	Start time.Time
	run   *result.Stream

	mu        sync.Mutex
	outcome   result.Outcome
	stepStart time.Time
	step      string
	observers map[*servers.Connection]*wire.Observer
	closed    bool
}

// New starts the record of a test in a run. A warning that comes after the record has closed goes to the run.
func New(run *result.Stream) *Test {
	start := time.Now()
	return &Test{run: run, Start: start, outcome: result.Outcome{
		StartMs: run.Since(start), Warnings: []result.Warning{}, Trace: []result.Exchange{}, Loads: []*result.Load{},
	}}
}

// Edit changes the outcome, unless it has been reported: a client may outlive its last requester.
func (r *Test) Edit(change func(*result.Outcome)) (done bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.closed {
		change(&r.outcome)
	}
	return !r.closed
}

// Observer implements Recorder.
func (r *Test) Observer(connection *servers.Connection) *wire.Observer {
	r.mu.Lock()
	observer, known := r.observers[connection]
	if !known {
		observer = &wire.Observer{
			Warn:  r.Warn,
			Trace: func(exchange wire.Exchange) { r.trace(connection, exchange) },
			Connected: func(session *wire.Session, _ time.Duration, _ error) {
				connection.NoteSession(session)
			},
		}
		if r.observers == nil {
			r.observers = map[*servers.Connection]*wire.Observer{}
		}
		r.observers[connection] = observer
	}
	r.mu.Unlock()
	if !known {
		connection.WarnOfSettings(r.Warn)
	}
	return observer
}

func (r *Test) trace(connection *servers.Connection, exchange wire.Exchange) {
	connection.NoteExchange(exchange)
	entry := result.Exchange{
		StartMs: result.Ms(exchange.Start.Sub(r.Start)), DurationMs: result.Ms(exchange.Duration),
		Server: connection.Label, FromServer: exchange.FromServer, Error: exchange.Error,
		Method: result.Shorten(exchange.Method, result.LongestValue), Name: result.Shorten(exchange.Name, result.LongestValue),
		Request: result.Shorten(exchange.Request, maxExchangeBytes), Response: result.Shorten(exchange.Response, maxExchangeBytes),
	}
	r.Edit(func(o *result.Outcome) {
		if len(o.Trace) == maxExchanges {
			o.Trace = slices.Delete(o.Trace, maxExchanges/2, maxExchanges/2+1)
			o.TraceDropped++
		}
		o.Trace = append(o.Trace, entry)
	})
}

// Called implements Recorder.
func (r *Test) Called(call Called) {
	if call.ToolOn != nil {
		call.ToolOn.NoteCall(call.Name, call.Took, call.Kind)
	}
	r.Edit(func(o *result.Outcome) { o.Calls++ })
}

// Checked implements Recorder.
func (r *Test) Checked() { r.Edit(func(o *result.Outcome) { o.Checks++ }) }

// Step implements Recorder.
func (r *Test) Step(name string) {
	r.Edit(func(o *result.Outcome) {
		now := time.Now()
		if r.step != "" && len(o.Steps) < maxSteps {
			o.Steps = append(o.Steps, result.Step{Name: r.step, StartMs: result.Ms(r.stepStart.Sub(r.Start)), DurationMs: result.Ms(now.Sub(r.stepStart))})
		}
		r.step, r.stepStart = name, now
	})
}

// EndSteps ends the open step, and returns its name.
func (r *Test) EndSteps() string {
	defer r.Step("")
	return r.OpenStep()
}

// OpenStep returns the name of the step that the test is in, or "".
func (r *Test) OpenStep() (name string) {
	r.Edit(func(*result.Outcome) { name = r.step })
	return name
}

// Warn implements Recorder.
func (r *Test) Warn(warning result.Warning) {
	warning.Message = result.Shorten(warning.Message, result.LongestValue)
	noted := r.Edit(func(o *result.Outcome) {
		if len(o.Warnings) < maxWarnings && !slices.Contains(o.Warnings, warning) {
			o.Warnings = append(o.Warnings, warning)
		}
	})
	if !noted {
		r.run.Emit(result.Event{Type: result.Warned, Warning: &warning})
	}
}

// Print implements Recorder.
func (r *Test) Print(line string) {
	r.Edit(func(o *result.Outcome) {
		switch {
		case len(o.Output) < maxOutputLines:
			o.Output = append(o.Output, result.Shorten(line, maxExchangeBytes))
		case len(o.Output) == maxOutputLines:
			o.Output = append(o.Output, fmt.Sprintf("(output past %d lines is left out)", maxOutputLines))
		}
	})
}

// Idle reports whether the test made no call and no check.
func (r *Test) Idle() (idle bool) {
	r.Edit(func(o *result.Outcome) {
		idle = o.Calls+o.Checks+len(o.Loads)+len(o.Conversations)+len(o.Evaluations) == 0
	})
	return idle
}

// Close returns the outcome, and ignores all later changes.
func (r *Test) Close() result.Outcome {
	r.mu.Lock()
	defer r.mu.Unlock()
	outcome := r.outcome
	r.closed, r.outcome, r.observers = true, result.Outcome{}, nil
	slices.SortStableFunc(outcome.Trace, func(a, b result.Exchange) int { return cmp.Compare(a.StartMs, b.StartMs) })
	return outcome
}

// The bytes of trace that a run keeps. Passing tests cannot use up what failing ones need.
const (
	passedTraceBytes = 16 << 20
	failedTraceBytes = 64 << 20
)

// TraceBudget bounds the trace of a whole run.
type TraceBudget struct{ passed, failed atomic.Int64 }

// Charge drops an outcome's trace where the run has kept enough.
func (b *TraceBudget) Charge(outcome *result.Outcome) {
	size := 0
	for _, exchange := range outcome.Trace {
		size += len(exchange.Request) + len(exchange.Response)
	}
	spent, limit := &b.passed, int64(passedTraceBytes)
	if outcome.Error != nil {
		spent, limit = &b.failed, failedTraceBytes
	}
	if spent.Add(int64(size)) > limit {
		outcome.TraceDropped += len(outcome.Trace)
		outcome.Trace = []result.Exchange{}
	}
}
