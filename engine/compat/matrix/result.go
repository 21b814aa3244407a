package matrix

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/compat"
	"mcpe2e/engine/compat/registry"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/sandbox"
	"mcpe2e/engine/text/lazy"
)

// Phases are the parts of a test. One that was not reached, or had nothing to do, is skipped.
type Phases struct {
	Registration Phase `json:"registration"`
	Discovery    Phase `json:"discovery"`
	Invocation   Phase `json:"invocation"`
	Validation   Phase `json:"validation"`
}

// Phase is one of them.
type Phase struct {
	Status     result.Status `json:"status"`
	DurationMs float64       `json:"duration_ms"`
}

// String is its time, where it has one.
func (p Phase) String() string {
	if p.Status == result.Skipped {
		return view.None
	}
	return view.Duration(p.DurationMs)
}

// PhaseNames are those of the phases, in order.
var PhaseNames = []string{"registration", "discovery", "invocation", "validation"}

// InOrder lists the phases.
func (p Phases) InOrder() []Phase {
	return []Phase{p.Registration, p.Discovery, p.Invocation, p.Validation}
}

// Side is where a fault most likely lies.
type Side string

// The sides.
const (
	SideGateway     Side = "gateway"
	SideServer      Side = "server"
	SideProtocol    Side = "protocol"
	SideEnvironment Side = "environment"
)

// Error is why a result is not compatible.
type Error struct {
	// Phase is "preparation" before the first.
	Phase    string      `json:"phase"`
	Side     Side        `json:"side"`
	Kind     result.Kind `json:"kind"`
	Message  string      `json:"message"`
	Expected string      `json:"expected,omitempty"`
	Actual   string      `json:"actual,omitempty"`
	Hint     string      `json:"hint,omitempty"`
	// Call holds the payloads.
	Call       *result.Call `json:"call,omitempty"`
	Stderr     []string     `json:"stderr,omitempty"`
	Repository string       `json:"repository,omitempty"`
}

// Failure gives the error in the form that reports draw.
func (e *Error) Failure() *result.Failure {
	return &result.Failure{Kind: e.Kind, Message: e.Message, Want: e.Expected, Got: e.Actual, Hint: e.Hint, Call: e.Call, Stderr: e.Stderr}
}

var (
	telling = lazy.Regexp(`(?i)error\b|exception\b|` + sandbox.Voice)
	// installedAt is the part of a path that only says where this machine keeps its packages.
	installedAt = lazy.Regexp(`/\S*/(node_modules|site-packages)/`)
	// exitedEarly is how spawn names a web server that exited: by the sandbox's program, and a port that differs each time.
	exitedEarly = lazy.Regexp(`^.* (exited with code \d+) before http://127\.0\.0\.1:\d+/\S* answered`)
)

// Brief is the message, with the line of stderr that most likely says why a server exited.
func (e *Error) Brief() string {
	cause := ""
	if e.Kind == result.KindServerExited {
		for _, line := range e.Stderr {
			if telling().MatchString(line) && !strings.HasPrefix(line, " ") || !telling().MatchString(cause) {
				cause = line
			}
		}
	}
	message := exitedEarly().ReplaceAllString(e.Message, "the server $1 before it listened")
	return view.Brief(strings.TrimSuffix(message+": "+installedAt().ReplaceAllString(strings.TrimSpace(cause), ""), ": "), 240)
}

// Reason says why the result is not compatible, or is "".
func (r *Result) Reason() string {
	if r.Error == nil {
		return r.SkipReason
	}
	return r.Error.Brief()
}

// againStep is the step with which stdlib/compat.star begins another measurement.
const againStep = "again"

// readSteps reads the steps that stdlib/compat.star names: each starts with its phase, and a sample has one of its own.
// It returns the last phase, with its name. Where the result was measured again, each phase keeps its best time.
func (r *Result) readSteps(steps []result.Step) (reached string, last *Phase) {
	phases := []*Phase{&r.Phases.Registration, &r.Phases.Discovery, &r.Phases.Invocation, &r.Phases.Validation}
	for _, phase := range phases {
		*phase = Phase{Status: result.Skipped}
	}
	reached, r.Calls = "preparation", 0
	for i, step := range steps {
		if step.Name == againStep {
			if i == len(steps)-1 {
				break
			}
			earlier := r.Phases.InOrder()
			reached, last = r.readSteps(steps[i+1:])
			for j, phase := range phases {
				phase.DurationMs = min(phase.DurationMs, earlier[j].DurationMs)
			}
			break
		}
		name, _, _ := strings.Cut(step.Name, " ")
		at := max(slices.Index(PhaseNames, name), 0) // An adapter's own step is part of the registration.
		reached, last = PhaseNames[at], phases[at]
		last.Status, last.DurationMs = result.Passed, math.Round((last.DurationMs+step.DurationMs)*1000)/1000
		if name == "invocation" {
			r.Calls++
		}
	}
	return reached, last
}

func drawResult(cell compat.Cell, about registry.About, test *result.Test) *Result {
	r := &Result{test: test, Cell: cell, About: about, DurationMs: test.DurationMs, SkipReason: test.SkipReason, Warnings: test.Warnings}
	reached, last := r.readSteps(test.Steps)
	r.readTrace(test.Trace)
	if r.Flaky = test.Flaky; r.Flaky {
		r.FlakyReason = drawResult(cell, about, &result.Test{Outcome: test.Attempts[0]}).Reason()
	}

	failure := test.Error
	if failure == nil {
		if r.Status = Compatible; test.Status != result.Passed {
			r.Status = Skipped
		}
		if r.Status == Skipped && last != nil {
			*last = Phase{Status: result.Skipped}
		}
		return r
	}
	if last != nil {
		last.Status = test.Status
	}
	if reached == "invocation" {
		r.Calls--
	}
	r.Error = &Error{
		Phase: reached, Side: sideOf(failure), Kind: failure.Kind, Message: failure.Message, Expected: failure.Want, Actual: failure.Got,
		Hint: failure.Hint, Call: failure.Call, Stderr: failure.Stderr, Repository: about.Repository,
	}
	switch {
	case test.Status != result.Failed:
		r.Status, r.SkipReason = Skipped, failure.Message
	case reached == "validation", r.Calls > 0:
		r.Status = Partial
	default:
		r.Status = Incompatible
	}
	return r
}

// readTrace finds the features that were exercised, and takes the revision from the first handshake that worked.
func (r *Result) readTrace(trace []result.Exchange) {
	r.Features = featuresOf(trace)
	for _, exchange := range trace {
		switch {
		case r.Protocol != "" || exchange.Error != "":
		case exchange.Method == "initialize":
			r.Protocol = gjson.Get(exchange.Response, "result.protocolVersion").String()
		case exchange.Method != "server/discover":
			r.Protocol = gjson.Get(exchange.Request, `params._meta.io\.modelcontextprotocol/protocolVersion`).String()
		}
	}
}

// surroundings matches what servers say when they lack a network, a newer runtime or what an install script would have built.
var surroundings = lazy.Regexp(sandbox.Voice + `|ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED|EROFS|ERR_UNKNOWN_BUILTIN_MODULE|` +
	`(?i:fetch failed|name resolution|name or service not known|network is unreachable|connection refused|no such host|` +
	`read-only file system|requires node|cannot find module '.*\.node')`)

func sideOf(failure *result.Failure) Side {
	switch {
	case failure.Kind == result.KindProtocol, failure.Kind == result.KindOutputSchema:
		return SideProtocol
	case failure.Kind.Status() == result.Errored, surroundings().MatchString(failure.Message):
		return SideEnvironment
	// A server that runs may log its failed telemetry, which has no part in a wrong answer.
	case (failure.Kind == result.KindServerExited || failure.Kind == result.KindTimeout) && surroundings().MatchString(strings.Join(failure.Stderr, "\n")):
		return SideEnvironment
	default:
		return SideServer
	}
}

// blameGateway sets the side of a failure through a gateway: the gateway's, unless the server got no further by itself.
func (r *Result) blameGateway(direct *Result) {
	if r.Error == nil || r.Status == Skipped || direct == nil || direct.Status == Skipped {
		return
	}
	r.Error.Side = SideGateway
	if direct.Error != nil && cmp.Or(cmp.Compare(direct.Status.rank(), r.Status.rank()), cmp.Compare(r.Calls, direct.Calls)) >= 0 {
		r.Error.Side = direct.Error.Side
	}
}
