// Package fuzz finds a server's bugs with no script and no model.
//
// A run first studies the tools: which arguments each accepts, whose answers supply its ids, and which
// tools show what it wrote (study.go, views.go). It then repeats probes (explore.go). A probe makes a
// short sequence of calls on data of its own, and checks a property of the answers (check_*.go).
// A sequence holds markers and references rather than values, so a broken property can be repeated with
// new data, shrunk (shrink.go) and written as a script (script.go).
package fuzz

import (
	"context"
	"math/rand/v2"
	"time"

	"mcpe2e/engine/result"
)

// Kind names a sort of fault.
type Kind string

// The kinds of finding. docs/fuzz.md describes each.
const (
	Crash          Kind = "crash"
	StackTrace     Kind = "stack_trace"
	OutputSchema   Kind = "output_schema"
	AcceptsInvalid Kind = "accepts_invalid"
	ErrorAsSuccess Kind = "error_as_success"
	LostWrite      Kind = "lost_write"
	RoundTrip      Kind = "round_trip"
	FailedWrite    Kind = "failed_write"
	ReadOnly       Kind = "read_only"
	Idempotent     Kind = "idempotent"
	AfterDelete    Kind = "after_delete"
	Paging         Kind = "paging"
	Isolation      Kind = "isolation"
	Cancel         Kind = "cancel"
	Invariant      Kind = "invariant"
)

// Kinds lists every kind.
var Kinds = []Kind{
	Crash, StackTrace, OutputSchema, AcceptsInvalid, ErrorAsSuccess, LostWrite, RoundTrip,
	FailedWrite, ReadOnly, Idempotent, AfterDelete, Paging, Isolation, Cancel, Invariant,
}

// DefaultMaxTime is the length of a run whose user sets none.
const DefaultMaxTime = time.Minute

// Options say what a run may do.
type Options struct {
	// AllowWrites allows every tool. Without it, only the read-only tools and those of AllowTools are called.
	AllowWrites           bool
	AllowTools, SkipTools []string
	// Given holds values for arguments, by "NAME" or "TOOL.NAME". Each is JSON, or else plain text.
	Given map[string][]string
	// Scratch is the absolute path of the folder that path arguments stay below, or "".
	Scratch string
	// Known names the findings that are expected, as "KIND" or "KIND@TOOL".
	Known []string
	Seed  int64
	// MaxTime bounds the run, and so does MaxCalls unless it is 0.
	MaxTime  time.Duration
	MaxCalls int
	// MayRestart lets the run restart a healthy server process, to see that a finding needs no earlier state.
	MayRestart bool
	Rules      []Rule
	// Progress, unless nil, gets a line about once a second.
	Progress func(line string)
}

// Rule is an invariant of the user's own, which must hold after every sequence of calls.
type Rule struct {
	Name string
	// Broken returns how the rule is broken, or "". An error ends the run.
	Broken func() (string, error)
}

// fuzzer is the state of one run.
type fuzzer struct {
	Options
	owner, stranger *Session
	// parent outlives ctx, which ends at MaxTime.
	parent, ctx context.Context
	random      *rand.Rand
	markers     markerSource
	tools       []*tool
	// templates are in the order in which they were found.
	templates []*template

	// edges holds the edge values of each template.
	edges map[*template][]*edge

	started, exploreUntil, reportedAt time.Time
	calls, sequences                  int
	// outcomes holds the distinct ways in which tools have answered.
	outcomes map[string]bool
	// uncleaned are the trials of the study, whose data is deleted once the study knows how.
	uncleaned []*trial
	studying  bool

	findings []*Finding
	// investigations counts how often each KIND@TOOL has been investigated.
	investigations map[string]int
	checked        map[Kind]bool
	notes          []string
	// stopped is set once the server is gone for good, and err once the run cannot go on for another reason.
	stopped bool
	err     error
}

// Run fuzzes the owner's server. stranger, unless nil, is a session of another identity on the same server.
// An error means that there is no verdict.
func Run(ctx context.Context, owner, stranger *Session, options Options) (*Report, error) {
	f := &fuzzer{
		Options: options, owner: owner, stranger: stranger, parent: ctx, markers: newMarkerSource(),
		random:   rand.New(rand.NewPCG(uint64(options.Seed), 0)),
		outcomes: map[string]bool{}, investigations: map[string]int{}, checked: map[Kind]bool{}, edges: map[*template][]*edge{},
	}
	if err := f.chooseTools(ctx); err != nil {
		return nil, err
	}
	if stranger != nil {
		if _, err := stranger.Client.Connect(ctx, stranger.Observer); err != nil {
			return nil, result.Failf(result.KindConfig, "the stranger cannot connect: %v", err)
		}
		stranger.fitTimeout(f.MaxTime)
	}
	owner.fitTimeout(f.MaxTime)
	if err := checkRules(f.Rules); err != nil {
		return nil, err
	}

	const maxCancelTime = 10 * time.Second
	var cancel context.CancelFunc
	f.started = time.Now()
	f.reportedAt, f.exploreUntil = f.started, f.started.Add(f.MaxTime-min(f.MaxTime/4, maxCancelTime))
	f.ctx, cancel = context.WithTimeout(ctx, f.MaxTime)
	defer cancel()

	f.study()
	f.explore()
	f.probeCancelling() // This comes last, since a server that fails it may be gone for good.
	switch {
	case ctx.Err() != nil:
		return nil, result.Stopped(ctx)
	case f.err != nil:
		return nil, f.err
	default:
		return f.report()
	}
}

// over reports whether no further call can be made.
func (f *fuzzer) over() bool { return f.stopped || f.err != nil || f.ctx.Err() != nil }

// exploring reports whether another sequence may begin.
func (f *fuzzer) exploring() bool {
	return !f.over() && time.Now().Before(f.exploreUntil) && (f.MaxCalls == 0 || f.calls < f.MaxCalls)
}

// chance returns true once in n times.
func (f *fuzzer) chance(n int) bool { return f.random.IntN(n) == 0 }

// pickOne returns one of the items, of which there must be at least one.
func pickOne[T any](f *fuzzer, items []T) T { return items[f.random.IntN(len(items))] }

// filter returns the items that keep accepts.
func filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// first returns at most n items.
func first[T any](items []T, n int) []T { return items[:min(len(items), n)] }
