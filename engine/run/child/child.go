// Package child runs mcpe2e itself as a child process and reads its events. A script's memory
// cannot be bounded from inside, so whatever must outlive a script runs it this way.
package child

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/proc"
)

const (
	// cleanupPatience is how long an interrupted run has to clean up.
	cleanupPatience = 10 * time.Second
	// memoryInterval is how often the memory limit is checked.
	memoryInterval = 100 * time.Millisecond
)

// Spec says what to run. Zero limits are none.
type Spec struct {
	Args []string
	Dir  string
	// Env is the whole environment. Nil means our own.
	Env   []string
	Stdin []byte
	// Stdout takes the output of a command that prints something other than events.
	Stdout io.Writer
	// MaxMemory is in bytes, for the child with all that it starts. Only Linux enforces it.
	MaxMemory int64
	MaxTime   time.Duration
}

// Process is a running child. Read Events to their end, then call Wait.
type Process struct {
	// Events closes when the child has nothing more to say.
	Events <-chan result.Event

	process *proc.Process
	overrun atomic.Pointer[result.Failure]
}

// Start starts a child.
func Start(spec Spec) (*Process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	process, err := proc.Start(proc.Spec{Command: self, Args: spec.Args, Dir: spec.Dir, Env: spec.Env, Stdin: spec.Stdin != nil, Stdout: spec.Stdout})
	if err != nil {
		return nil, err
	}
	if spec.Stdin != nil {
		go func() {
			_, _ = process.Stdin.Write(spec.Stdin) // a child that did not get it says so
			_ = process.Stdin.Close()
		}()
	}
	events := make(chan result.Event)
	p := &Process{Events: events, process: process}
	go func() {
		defer close(events)
		if spec.Stdout != nil {
			<-process.Done()
			return
		}
		_ = result.ReadEvents(process.Stdout, func(event result.Event) { events <- event }) // a broken stream has no end event
	}()
	go p.enforce(spec)
	return p, nil
}

func (p *Process) enforce(spec Spec) {
	var late, measure <-chan time.Time
	if spec.MaxTime > 0 {
		late = time.After(spec.MaxTime)
	}
	if spec.MaxMemory > 0 {
		measure = time.Tick(memoryInterval)
	}
	for {
		select {
		case <-p.process.Done():
			return
		case <-late:
			p.overrun.Store(result.Failf(result.KindCancelled, "the run passed its time limit of %s", spec.MaxTime))
			p.Interrupt()
		case <-measure:
			if _, used, _ := p.process.Usage(); used > spec.MaxMemory {
				p.overrun.Store(result.Failf(result.KindCancelled, "the run passed its memory limit of %s", humanize.IBytes(uint64(spec.MaxMemory))))
				p.signal(os.Kill)
				return
			}
		}
	}
}

func (p *Process) signal(signal os.Signal) (sent bool) {
	if p.process.ExitCode() >= 0 {
		return false // its id may be another's by now
	}
	process, err := os.FindProcess(p.process.Pid())
	return err == nil && process.Signal(signal) == nil
}

// Interrupt is Ctrl-C where the system has that. Either way the process soon ends.
func (p *Process) Interrupt() {
	patience := cleanupPatience
	if !p.signal(os.Interrupt) {
		patience = 0
	}
	time.AfterFunc(patience, p.process.Stop)
}

// Exit is how a child ended.
type Exit struct {
	// Code is -1 where a signal ended it.
	Code int
	// Overrun is set where a limit ended it.
	Overrun *result.Failure

	text   string
	stderr []string
}

// Wait returns once the child and all that it started are gone.
func (p *Process) Wait() Exit {
	select {
	case <-p.process.Done():
	case <-time.After(cleanupPatience):
	}
	p.process.Stop()
	return Exit{Code: p.process.ExitCode(), Overrun: p.overrun.Load(), text: p.process.ExitText(), stderr: p.process.Stderr()}
}

// Err gives what the child had to say on standard error or, if it did not finish its work, how it ended.
func (e Exit) Err(finished bool) error {
	switch {
	case e.Overrun != nil:
		return e.Overrun
	case len(e.stderr) > 0:
		return errors.New(strings.Join(e.stderr, "\n"))
	case !finished:
		return fmt.Errorf("the run's process %s", e.text)
	}
	return nil
}

// Run waits for a command that has a Stdout, and interrupts it if ctx ends first.
func Run(ctx context.Context, spec Spec) (Exit, error) {
	process, err := Start(spec)
	if err != nil {
		return Exit{}, err
	}
	defer context.AfterFunc(ctx, process.Interrupt)()
	<-process.Events
	return process.Wait(), nil
}
