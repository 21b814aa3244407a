package result

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// Kind names the cause of a failure. Every failure has exactly one.
type Kind string

// Kinds that say the server or the test is wrong. They make a test "failed".
const (
	KindAssertion    Kind = "assertion"
	KindScript       Kind = "script"
	KindToolError    Kind = "tool_error"
	KindRPCError     Kind = "rpc_error"
	KindInputSchema  Kind = "input_schema"
	KindOutputSchema Kind = "output_schema"
	KindTimeout      Kind = "timeout"
	KindServerExited Kind = "server_exited"
	KindConnect      Kind = "connect"
	KindHTTP         Kind = "http"
	KindRateLimited  Kind = "rate_limited"
	KindAuth         Kind = "auth"
	KindSessionLost  Kind = "session_lost"
	KindProtocol     Kind = "protocol"
	KindTooLarge     Kind = "too_large"
	KindThreshold    Kind = "threshold"
	KindJudge        Kind = "judge"
	KindDrift        Kind = "drift"
)

// Kinds that say nothing was learnt about the server. They make a test "error".
const (
	KindSpawn     Kind = "spawn"
	KindConfig    Kind = "config"
	KindData      Kind = "data"
	KindModel     Kind = "model"
	KindWorker    Kind = "worker"
	KindCancelled Kind = "cancelled"
)

// Kinds lists every kind.
var Kinds = []Kind{
	KindAssertion, KindScript, KindToolError, KindRPCError, KindInputSchema, KindOutputSchema,
	KindTimeout, KindServerExited, KindConnect, KindHTTP, KindRateLimited, KindAuth, KindSessionLost, KindProtocol,
	KindTooLarge, KindThreshold, KindJudge, KindDrift,
	KindSpawn, KindConfig, KindData, KindModel, KindWorker, KindCancelled,
}

// Status is the status of a test that ends with a failure of this kind.
func (k Kind) Status() Status {
	switch k {
	case KindSpawn, KindConfig, KindData, KindModel, KindWorker, KindCancelled:
		return Errored
	default:
		return Failed
	}
}

// Position is a place in a script or data file. Lines and columns count from 1, columns in runes.
type Position struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	// Width is how many runes of Source, from Column on, the caret covers.
	Width int `json:"width,omitempty"`
	// Source is the text of the line.
	Source string `json:"source,omitempty"`
}

// String gives "file:line", or "" for no position.
func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Frame is one call on the way to a failure.
type Frame struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
}

// Call is the request that a failure concerns.
type Call struct {
	Server string `json:"server,omitempty"`
	Method string `json:"method"`
	// Name is the tool, prompt or resource.
	Name string `json:"name,omitempty"`
	// Arguments and Reply are JSON as it crossed the wire, unless Shorten cut them.
	Arguments string `json:"arguments,omitempty"`
	Reply     string `json:"reply,omitempty"`
	TraceID   string `json:"trace_id,omitempty"`
}

// Failure is the one error type of the engine. Reports only render it.
// A Failure may be shared, so change a copy.
type Failure struct {
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
	// Code is the JSON-RPC error code or the HTTP status, where there is one.
	Code int `json:"code,omitempty"`
	// RetryAfter is the pause that an HTTP response asked for, or 0.
	RetryAfter time.Duration `json:"-"`
	Position
	// Stack lists the callers of Position, innermost first.
	Stack []Frame `json:"stack,omitempty"`
	Got   string  `json:"got,omitempty"`
	Want  string  `json:"want,omitempty"`
	// Diff holds lines that start with "-" (want), "+" (got), " " or "@@".
	Diff string `json:"diff,omitempty"`
	Hint string `json:"hint,omitempty"`
	// Step is the step that the test was in.
	Step string `json:"step,omitempty"`
	Call *Call  `json:"call,omitempty"`
	// Stderr holds the last lines that the server's process wrote there.
	Stderr []string `json:"stderr,omitempty"`
	// Findings may be set by a check whose Message and Got say too little, because they name only the
	// first problems, or too much, because they hold a measurement. Identified moves them to Identity.
	Findings []Finding `json:"-"`
	Identity Identity  `json:"identity,omitzero"`
}

// KindUnderLoad returns the kind that a load counts the failure as. Only there does HTTP 429 have a kind of its own:
// scripts that catch one know it as kind http.
func (f *Failure) KindUnderLoad() Kind {
	if f.Kind == KindHTTP && f.Code == http.StatusTooManyRequests {
		return KindRateLimited
	}
	return f.Kind
}

// Failf makes a failure.
func Failf(kind Kind, format string, args ...any) *Failure {
	return &Failure{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

func (f *Failure) Error() string { return f.Message }

// WithHint gives a copy with advice on how to mend it.
func (f *Failure) WithHint(hint string) *Failure {
	hinted := *f
	hinted.Hint = hint
	return &hinted
}

// AsFailure finds the Failure in err, or else makes one of the given kind from its text.
func AsFailure(err error, otherwise Kind) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	return &Failure{Kind: otherwise, Message: err.Error()}
}

// Stopped says why a context that has ended did so: its cause if that is a Failure,
// else a timeout for a deadline, else a cancellation.
func Stopped(ctx context.Context) *Failure {
	cause := context.Cause(ctx)
	if failure, ok := errors.AsType[*Failure](cause); ok {
		return failure
	}
	if errors.Is(cause, context.DeadlineExceeded) {
		return Failf(KindTimeout, "timed out")
	}
	return Failf(KindCancelled, "the run was interrupted")
}

// WarningKind names what a warning is about.
type WarningKind string

// The kinds of warning.
const (
	// WarnProtocol: the server did what the specification forbids, but could be understood.
	WarnProtocol WarningKind = "protocol"
	// WarnScript: the script is probably not doing what its author meant.
	WarnScript WarningKind = "script"
	// WarnConfig: the run is probably not set up as its user meant.
	WarnConfig WarningKind = "config"
	// WarnLoad: a load's figures need care, as when the generator was the limit.
	WarnLoad WarningKind = "load"
)

// Warning is a finding that does not fail a test, except under --strict.
type Warning struct {
	Kind    WarningKind `json:"kind"`
	Message string      `json:"message"`
	// Digests is set where Message sums up a list of findings. It has the digest of each, separated by spaces.
	Digests string `json:"digests,omitempty"`
}

// Warnf makes a warning.
func Warnf(kind WarningKind, format string, args ...any) Warning {
	return Warning{Kind: kind, Message: fmt.Sprintf(format, args...)}
}
