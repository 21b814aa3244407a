// Package chaos decides, from a seed, what goes wrong with each reply of a server.
package chaos

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

// Kind is what happens to a reply. The request always reaches the server.
type Kind string

// The kinds of fault.
const (
	// Drop loses the reply.
	Drop Kind = "drop"
	// Cut ends the stream in the middle of the reply.
	Cut Kind = "cut"
	// Malformed puts something that is no valid reply in its place.
	Malformed Kind = "malformed"
)

// DefaultMethods leave handshakes and lists alone, so that a client gets as far as its work.
var DefaultMethods = []string{"tools/call", "resources/read", "prompts/get"}

// knownMethods are the requests that the specification lets a client send.
var knownMethods = append(strings.Fields(`initialize server/discover ping tools/list prompts/list resources/list resources/templates/list
	resources/subscribe resources/unsubscribe completion/complete logging/setLevel tasks/get tasks/result tasks/list tasks/cancel tasks/update`), DefaultMethods...)

// Plan says how often each fault strikes. The zero Plan does no harm.
type Plan struct {
	// Each reply is held back for a time from MinLatency to MaxLatency.
	MinLatency, MaxLatency time.Duration
	// Drop, Cut and Malformed are shares of the replies, from 0 to 1. A reply suffers one at most.
	Drop, Cut, Malformed float64
	// Methods are those whose replies are at risk; DefaultMethods if empty.
	Methods []string
	Seed    int64
}

// Fault is the fate of one reply.
type Fault struct {
	Delay time.Duration
	// Kind is "" for a reply that arrives whole.
	Kind Kind

	variant int
}

// Dice deal a plan's faults. They are safe for concurrent use, and nil Dice deal none.
type Dice struct {
	plan Plan

	mu     sync.Mutex
	thrown map[uint64]uint64
}

// New checks a plan.
func New(plan Plan) (*Dice, error) {
	const rounding = 1e-9
	switch {
	case !(min(plan.Drop, plan.Cut, plan.Malformed) >= 0 && plan.Drop+plan.Cut+plan.Malformed <= 1+rounding):
		return nil, result.Failf(result.KindConfig, "drop, cut and malformed are shares from 0 to 1, and must add up to 1 at most")
	case plan.MinLatency < 0 || plan.MaxLatency < plan.MinLatency:
		return nil, result.Failf(result.KindConfig, "the latency cannot run from %s to %s", plan.MinLatency, plan.MaxLatency)
	}
	// A slip here would spare every reply, and a test of faults would pass without meeting one.
	for _, method := range plan.Methods {
		if !slices.Contains(knownMethods, method) {
			return nil, result.Failf(result.KindConfig, "%q is no request of the protocol; %s", method, suggest.Hint(method, knownMethods, "methods"))
		}
	}
	if len(plan.Methods) == 0 {
		plan.Methods = DefaultMethods
	}
	return &Dice{plan: plan, thrown: map[uint64]uint64{}}, nil
}

// Throw gives the fate of a request's reply. name is its tool or prompt. Under one seed the nth request of a
// method and name always meets the same fate, however other requests fall around it.
func (d *Dice) Throw(method, name string) Fault {
	if d == nil || !slices.Contains(d.plan.Methods, method) {
		return Fault{}
	}
	hash := fnv.New64a()
	fmt.Fprintln(hash, d.plan.Seed, method, name)
	series := hash.Sum64()
	d.mu.Lock()
	d.thrown[series]++
	nth := d.thrown[series]
	d.mu.Unlock()

	const spread = 0x9e3779b97f4a7c15 // keeps neighbouring counts from giving related numbers
	random, plan := rand.New(rand.NewPCG(series, nth*spread)), d.plan
	fault := Fault{variant: random.Int()}
	switch share := random.Float64(); {
	case share < plan.Drop:
		fault.Kind = Drop
	case share < plan.Drop+plan.Cut:
		fault.Kind = Cut
	case share < plan.Drop+plan.Cut+plan.Malformed:
		fault.Kind = Malformed
	}
	fault.Delay = plan.MinLatency + time.Duration(random.Float64()*float64(plan.MaxLatency-plan.MinLatency))
	return fault
}

// Spoil gives what the client gets of a reply, whose id is given as JSON.
func (f Fault) Spoil(reply []byte, id string) []byte {
	switch f.Kind {
	case Drop:
		return nil
	case Cut:
		return reply[:len(reply)/2]
	case Malformed:
		endings := []string{`,"result":{"content":[`, `,"result":"malformed"}`, `}`}
		return []byte(`{"jsonrpc":"2.0","id":` + id + endings[f.variant%len(endings)])
	default:
		return reply
	}
}
