package matrix

import (
	"cmp"
	"math"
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
	return view.Brief(strings.TrimSuffix(e.Message+": "+installedAt().ReplaceAllString(strings.TrimSpace(cause), ""), ": "), 240)
}

// Reason says why the result is not compatible, or is "".
func (r *Result) Reason() string {
	if r.Error == nil {
		return r.SkipReason
	}
	return r.Error.Brief()
}

// drawResult reads the steps that stdlib/compat.star names: each starts with its phase, and a sample has one of its own.
func drawResult(cell compat.Cell, about registry.About, test *result.Test) *Result {
	r := &Result{test: test, Cell: cell, About: about, DurationMs: test.DurationMs, SkipReason: test.SkipReason, Warnings: test.Warnings}
	phases := map[string]*Phase{"registration": &r.Phases.Registration, "discovery": &r.Phases.Discovery, "invocation": &r.Phases.Invocation, "validation": &r.Phases.Validation}
	for _, phase := range phases {
		phase.Status = result.Skipped
	}
	reached := "preparation"
	for _, step := range test.Steps {
		name, _, _ := strings.Cut(step.Name, " ")
		phase := phases[name]
		if phase == nil { // an adapter's own step
			name, phase = "registration", &r.Phases.Registration
		}
		reached, phase.Status, phase.DurationMs = name, result.Passed, math.Round((phase.DurationMs+step.DurationMs)*1000)/1000
		if name == "invocation" {
			r.Calls++
		}
	}
	r.readTrace(test.Trace)

	failure := test.Error
	if failure == nil {
		if r.Status = Compatible; test.Status != result.Passed {
			r.Status = Skipped
		}
		return r
	}
	if phase := phases[reached]; phase != nil {
		phase.Status = test.Status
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

// readTrace takes the revision from the first handshake that worked.
func (r *Result) readTrace(trace []result.Exchange) {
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
