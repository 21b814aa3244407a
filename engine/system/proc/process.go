// Package proc starts child processes, and sees to it that neither they nor their descendants outlive the run.
package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	stdinGrace = 500 * time.Millisecond // to exit at the end of input
	termGrace  = 2 * time.Second        // to exit once asked to
	drainGrace = 500 * time.Millisecond // for output that a descendant holds open
)

// Spec says what to start.
type Spec struct {
	// Command is a path, relative to Dir, or a name to find on the PATH of Env.
	Command string
	Args    []string
	// Env is the whole environment. Nil means our own.
	Env []string
	Dir string
	// Stdin asks for Process.Stdin. Without it the process reads nothing.
	Stdin bool
	// Stdout and Stderr are written one at a time, and never after Done. With a nil Stdout, read Process.Stdout.
	Stdout, Stderr io.Writer
}

// Process is a child and all that it starts. Call Stop even if it has exited: its descendants may not have.
type Process struct {
	Stdin  io.WriteCloser
	Stdout io.Reader

	cmd     *exec.Cmd
	tree    *tree
	pipes   []*os.File
	exited  chan struct{}
	done    chan struct{}
	stop    sync.Once
	copying sync.WaitGroup
	output  sync.Mutex // held while writing to the Spec's writers, and to close done
	stderr  tail
}

// Start starts a process. Its error is of kind spawn.
func Start(spec Spec) (*Process, error) {
	p := &Process{exited: make(chan struct{}), done: make(chan struct{})}
	if err := p.start(spec); err != nil {
		closeAll(p.pipes)
		return nil, spawnFailure(spec, err)
	}
	go p.wait()
	return p, nil
}

func (p *Process) start(spec Spec) error {
	if spec.Env == nil {
		spec.Env = os.Environ()
	}
	path, err := find(spec)
	if err != nil {
		return err
	}
	var ours, theirs [3]*os.File
	defer func() { closeAll(theirs[:]) }()
	for fd := range ours {
		if ours[fd], theirs[fd], err = os.Pipe(); err != nil {
			return err
		}
		if fd == 0 {
			ours[fd], theirs[fd] = theirs[fd], ours[fd]
		}
		p.pipes = append(p.pipes, ours[fd])
	}
	p.cmd = &exec.Cmd{
		Path: path, Args: append([]string{path}, spec.Args...), Env: spec.Env, Dir: spec.Dir,
		Stdout: theirs[1], Stderr: theirs[2],
	}
	if spec.Stdin {
		p.Stdin, p.cmd.Stdin = ours[0], theirs[0]
	}
	if p.tree, err = startTree(p.cmd); err != nil {
		return err
	}
	if spec.Stdout == nil {
		p.Stdout = ours[1]
	} else {
		p.copying.Go(func() { p.forward(ours[1], spec.Stdout) })
	}
	p.copying.Go(func() { p.forward(io.TeeReader(ours[2], &p.stderr), spec.Stderr) })
	return nil
}

// forward reads to the end whatever becomes of the writer, so that the process never blocks on its output.
func (p *Process) forward(from io.Reader, to io.Writer) {
	buffer := make([]byte, 16<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		p.output.Lock()
		if to != nil && !isClosed(p.done) {
			_, _ = to.Write(buffer[:n])
		}
		p.output.Unlock()
	}
}

func (p *Process) wait() {
	_ = p.cmd.Wait() // ProcessState tells the outcome.
	close(p.exited)
	drained := make(chan struct{})
	go func() {
		p.copying.Wait()
		close(drained)
	}()
	await(drained, drainGrace)
	p.output.Lock()
	defer p.output.Unlock()
	close(p.done)
}

// Pid is the id of the child itself.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Done is closed once the child has exited and its output has been read.
func (p *Process) Done() <-chan struct{} { return p.done }

// ExitCode is -1 while the child runs, and if a signal ended it.
func (p *Process) ExitCode() int {
	if !isClosed(p.exited) {
		return -1
	}
	return p.cmd.ProcessState.ExitCode()
}

// ExitText completes "the process …": "exited with code 1", "was ended by a signal (killed)" or "is still running".
func (p *Process) ExitText() string {
	switch {
	case !isClosed(p.exited):
		return "is still running"
	case p.ExitCode() < 0:
		return fmt.Sprintf("was ended by a signal (%s)", strings.TrimPrefix(p.cmd.ProcessState.String(), "signal: "))
	default:
		return fmt.Sprintf("exited with code %d", p.ExitCode())
	}
}

// Crashed reports whether the child has failed by itself. A signal that asks or forces it to stop does not count,
// whether the child or a wrapper reports it, and nor does code 124, with which timeout and the sandbox report a limit.
func (p *Process) Crashed() bool {
	if !isClosed(p.exited) {
		return false
	}
	const signalled = 128
	code := p.ExitCode()
	if status, ok := p.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		code = signalled + int(status.Signal())
	}
	stops := []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGKILL, syscall.SIGTERM}
	return code != 0 && code != 124 && !slices.Contains(stops, syscall.Signal(code-signalled))
}

// Stderr gives the last lines written there.
func (p *Process) Stderr() []string { return p.stderr.lines() }

// Usage is the processor time and resident memory of the whole tree. It is known on Linux, while the tree lives.
// Once the child has exited, cpu is at least its ExitCPU, even if ok is false.
func (p *Process) Usage() (cpu time.Duration, rssBytes int64, ok bool) {
	cpu, rssBytes, ok = p.tree.usage()
	return max(cpu, p.ExitCPU()), rssBytes, ok
}

// ExitCPU returns the processor time of the child and of the descendants that it waited for, or 0 until it has exited.
func (p *Process) ExitCPU() time.Duration {
	if !isClosed(p.exited) || p.cmd.ProcessState == nil {
		return 0
	}
	return p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()
}

// Stop closes stdin, then asks the whole tree to end, then kills it. It returns when all is over.
func (p *Process) Stop() {
	p.stop.Do(func() {
		if p.Stdin != nil {
			p.tree.remember()
			_ = p.Stdin.Close()
			await(p.exited, stdinGrace)
		}
		p.tree.end()
		await(p.done, termGrace)
		closeAll(p.pipes)
	})
}

func await(event <-chan struct{}, limit time.Duration) {
	select {
	case <-event:
	case <-time.After(limit):
	}
}

func isClosed(event <-chan struct{}) bool {
	select {
	case <-event:
		return true
	default:
		return false
	}
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
