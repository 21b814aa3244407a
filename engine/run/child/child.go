// Package child runs mcpe2e itself as a child process. A script's memory cannot be bounded from
// inside, so whatever must outlive a script runs it this way.
//
// The parent writes a job to the child's standard input, as a line of JSON, and may write a second
// line to let it proceed. The child writes messages to its standard output, a line of JSON each.
// An interrupt, or the end of its input, tells the child to stop.
package child

import (
	"cmp"
	"context"
	"encoding/json"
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
	// defaultStopTimeout is how long an interrupted child has to clean up.
	defaultStopTimeout = 10 * time.Second
	// memoryInterval is how often the memory limit is checked.
	memoryInterval = 100 * time.Millisecond
)

// Command says what to run. Zero limits are none.
type Command struct {
	Args []string
	Dir  string
	// Env is the whole environment. Nil means our own.
	Env []string
	// Job is sent as JSON, so it may hold credentials: no list of processes shows it.
	Job any
	// Stdout takes the output of a command that prints something other than messages.
	Stdout io.Writer
	// MaxMemory is in bytes, for the child with all that it starts. Only Linux enforces it.
	MaxMemory int64
	MaxTime   time.Duration
	// StopTimeout, where set, replaces defaultStopTimeout.
	StopTimeout time.Duration
}

// Process is a running child. Read Messages to their end and call Wait, or else call Stop.
type Process[Message any] struct {
	// Messages closes when the child has nothing more to say.
	Messages <-chan Message

	process     *proc.Process
	stopTimeout time.Duration
	overrun     atomic.Pointer[result.Failure]
}

// Start starts a child.
func Start[Message any](command Command) (*Process[Message], error) {
	self, err := os.Executable()
	job, jobErr := json.Marshal(command.Job)
	if err = cmp.Or(err, jobErr); err != nil {
		return nil, err
	}
	process, err := proc.Start(proc.Spec{Command: self, Args: command.Args, Dir: command.Dir, Env: command.Env, Stdin: true, Stdout: command.Stdout})
	if err != nil {
		return nil, err
	}
	messages := make(chan Message)
	p := &Process[Message]{Messages: messages, process: process, stopTimeout: cmp.Or(command.StopTimeout, defaultStopTimeout)}
	go func() {
		defer close(messages)
		_, _ = process.Stdin.Write(append(job, '\n')) // a child that did not get it says so
		if command.Stdout != nil {
			<-process.Done()
			return
		}
		for decoder := json.NewDecoder(process.Stdout); ; {
			var message Message
			if decoder.Decode(&message) != nil {
				return // the reader notices that the last message is missing
			}
			messages <- message
		}
	}()
	go p.enforce(command)
	return p, nil
}

// Proceed closes the channel that Serve gave the child. It must follow the child's first message.
func (p *Process[Message]) Proceed() { _, _ = io.WriteString(p.process.Stdin, "true\n") }

// Serve is the child's side. It reads the job, and calls work with a context that ends with the input.
func Serve[Job any](ctx context.Context, work func(ctx context.Context, job Job, proceed <-chan struct{}) error) error {
	decoder := json.NewDecoder(os.Stdin)
	var job Job
	if err := decoder.Decode(&job); err != nil {
		return fmt.Errorf("reading the job: %w", err)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	proceed := make(chan struct{})
	go func() {
		defer stop()
		if decoder.Decode(new(bool)) == nil {
			close(proceed)
			_, _ = io.Copy(io.Discard, os.Stdin)
		}
	}()
	return work(ctx, job, proceed)
}

func (p *Process[Message]) enforce(command Command) {
	var late, measure <-chan time.Time
	if command.MaxTime > 0 {
		late = time.After(command.MaxTime)
	}
	if command.MaxMemory > 0 {
		measure = time.Tick(memoryInterval)
	}
	for {
		select {
		case <-p.process.Done():
			return
		case <-late:
			p.overrun.Store(result.Failf(result.KindCancelled, "the run passed its time limit of %s", command.MaxTime))
			p.Interrupt()
		case <-measure:
			if _, used, _ := p.process.Usage(); used > command.MaxMemory {
				p.overrun.Store(result.Failf(result.KindCancelled, "the run passed its memory limit of %s", humanize.IBytes(uint64(command.MaxMemory))))
				p.signal(os.Kill)
				return
			}
		}
	}
}

func (p *Process[Message]) signal(signal os.Signal) (sent bool) {
	if p.process.ExitCode() >= 0 {
		return false // its id may be another's by now
	}
	process, err := os.FindProcess(p.process.Pid())
	return err == nil && process.Signal(signal) == nil
}

// Interrupt asks the child to stop, and ends it if it takes too long.
func (p *Process[Message]) Interrupt() {
	if !p.signal(os.Interrupt) {
		_ = p.process.Stdin.Close()
	}
	time.AfterFunc(p.stopTimeout, p.process.Stop)
}

// Exit is how a child ended.
type Exit struct {
	// Code is -1 where a signal ended it.
	Code int
	// Overrun is set where a limit ended it.
	Overrun *result.Failure
	// Text completes "the process ...", and Stderr holds the last lines that it wrote there.
	Text   string
	Stderr []string
}

// Wait returns once the child and all that it started are gone.
func (p *Process[Message]) Wait() Exit {
	select {
	case <-p.process.Done():
	case <-time.After(p.stopTimeout):
	}
	return p.Stop()
}

// Stop ends the child and all that it started, and discards its remaining messages.
func (p *Process[Message]) Stop() Exit {
	p.process.Stop()
	for range p.Messages { //nolint:revive // The loop only lets the reading goroutine end.
	}
	return Exit{Code: p.process.ExitCode(), Overrun: p.overrun.Load(), Text: p.process.ExitText(), Stderr: p.process.Stderr()}
}

// Err returns what the child had to say on standard error or, if it did not finish its work, how it ended.
func (e Exit) Err(finished bool) error {
	switch {
	case e.Overrun != nil:
		return e.Overrun
	case len(e.Stderr) > 0:
		return errors.New(strings.Join(e.Stderr, "\n"))
	case !finished:
		return fmt.Errorf("the run's process %s", e.Text)
	}
	return nil
}

// Run waits for a command that has a Stdout, and interrupts it if ctx ends first.
func Run(ctx context.Context, command Command) (Exit, error) {
	process, err := Start[struct{}](command)
	if err != nil {
		return Exit{}, err
	}
	defer context.AfterFunc(ctx, process.Interrupt)()
	<-process.Messages
	return process.Wait(), nil
}
