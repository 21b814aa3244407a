package runner

import (
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/run/selection"
	"mcpe2e/engine/run/servers"

	"go.starlark.net/starlark"
)

// Actor is the test or virtual user that runs a function. It supplies the function's client, row
// and ctx parameters. Its fields change only between a user's iterations.
type Actor struct {
	// Server is nil where there is none.
	Server *servers.Server
	// Row is nil where there is none.
	Row       starlark.Value
	Shared    starlark.Value
	VU        int
	Iteration int64
	Trial     int
	// LoadOptions apply to every client that a virtual user opens.
	LoadOptions wire.LoadOptions

	Run *Run
	// Name seeds this actor's random numbers, so that they differ from every other's.
	Name string
	// Connect returns the connection that the client parameter stands for.
	Connect func(*Scope) (*servers.Connection, error)
	value   starlark.Value
	clients actorClients

	mu          sync.Mutex
	state       *starlark.Dict
	stateFrozen atomic.Bool
	random      *rand.Rand
	// fixtures holds the values of the fixtures that are made for each test or iteration.
	fixtures map[*Fixture]*memo
}

// State is the dict that a virtual user keeps from one iteration to the next.
func (a *Actor) State() *starlark.Dict {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.state == nil {
		a.state = new(starlark.Dict)
	}
	return a.state
}

// NoteStateFrozen records that threads now share the state, which is frozen for the rest of the iteration.
func (a *Actor) NoteStateFrozen() { a.stateFrozen.Store(true) }

func (a *Actor) memoOf(f *Fixture) *memo {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.fixtures == nil {
		a.fixtures = map[*Fixture]*memo{}
	}
	if a.fixtures[f] == nil {
		a.fixtures[f] = &memo{done: make(chan struct{})}
	}
	return a.fixtures[f]
}

// BeginIteration forgets the last iteration's fixtures, and makes the state writable again.
func (a *Actor) BeginIteration() {
	a.fixtures = nil
	if a.stateFrozen.Load() {
		a.state = a.State().Union(new(starlark.Dict))
		a.stateFrozen.Store(false)
	}
}

// RandomBelow returns a number from 0 to n-1 that follows from the run's seed and the actor alone,
// however tests are scheduled.
func (a *Actor) RandomBelow(n uint64) uint64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.random == nil {
		a.random = rand.New(rand.NewPCG(uint64(a.Run.Header.Seed), selection.Hash(a.Name)+uint64(a.VU)))
	}
	return a.random.Uint64N(n)
}

func (a *Actor) drewRandom() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.random != nil
}

// Unique returns text that no other call or run returns.
func (a *Actor) Unique() string {
	return a.Run.Header.ID + "-" + strconv.FormatInt(a.Run.uniqueCount.Add(1), 36)
}

func (a *Actor) contextValue() starlark.Value {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.value == nil {
		a.value = a.Run.Language.Context(a)
	}
	return a.value
}
