package cluster

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/proc"
)

// childPatience is how long a child that was told to stop has to clean up.
const childPatience = 5 * time.Second

// InChild gives a Worker.Run that runs each share in a new process of this program, started with
// args, since a script's memory cannot be bounded from inside. That process calls ServeTask.
func InChild(args ...string) func(context.Context, Task, <-chan struct{}, func(Report)) End {
	return func(ctx context.Context, task Task, start <-chan struct{}, report func(Report)) End {
		// A script has no business with the token.
		env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, TokenVariable+"=") })
		child, err := startSelf(proc.Spec{Args: args, Env: env, Stdin: true})
		if err != nil {
			return End{Stop: result.AsFailure(err, result.KindWorker)}
		}
		go instruct(ctx, child, task, start)
		return listen(ctx, child, report)
	}
}

// listen passes on what a child reports until it ends, dies or falls silent, and stops it.
func listen(ctx context.Context, child *proc.Process, report func(Report)) End {
	lines, over := make(chan Report), make(chan struct{})
	defer close(over)
	go readLines(child.Stdout, lines, over)
	var silent <-chan time.Time // until its first line, the coordinator's wait bounds it
	for {
		select {
		case <-silent:
			go child.Stop() // a frozen process is slow to stop, and the coordinator must hear now
			return End{Lost: true, Stop: result.Failf(result.KindWorker, "the process that ran its share was silent for %s", silence)}
		case line, more := <-lines:
			switch {
			case !more:
				child.Stop()
				failure := result.Failf(result.KindWorker, "the process that ran its share %s", child.ExitText())
				failure.Stderr = child.Stderr()
				return End{Stop: failure, Lost: ctx.Err() == nil}
			case line.End != nil:
				child.Stop()
				if stop := line.End.Stop; stop != nil && stop.Kind == result.KindCancelled {
					line.End.Stop = result.Failf(result.KindWorker, "the process that ran its share was told to end")
				}
				return *line.End
			case line != Report{}:
				report(line)
			}
			silent = time.After(silence)
		}
	}
}

func readLines(from io.Reader, lines chan<- Report, over <-chan struct{}) {
	defer close(lines)
	for decoder := json.NewDecoder(from); ; {
		var line Report
		if decoder.Decode(&line) != nil {
			return
		}
		select {
		case lines <- line:
		case <-over:
			return
		}
	}
}

func startSelf(spec proc.Spec) (_ *proc.Process, err error) {
	if spec.Command, err = os.Executable(); err != nil {
		return nil, err
	}
	return proc.Start(spec)
}

// instruct writes to a child. If that fails the child has died, which its reader reports.
func instruct(ctx context.Context, child *proc.Process, task Task, start <-chan struct{}) {
	_, _ = child.Stdin.Write(append(encode(task), '\n'))
	for {
		select {
		case <-start:
			_, _ = io.WriteString(child.Stdin, "true\n")
			start = nil
		case <-child.Done():
			return
		case <-ctx.Done():
			_ = child.Stdin.Close()
			time.AfterFunc(childPatience, child.Stop)
			return
		}
	}
}

// ServeTask is the child's side of InChild.
func ServeTask(ctx context.Context, in io.Reader, out io.Writer, run func(context.Context, Task, <-chan struct{}, func(Report)) End) error {
	decoder, encoder := json.NewDecoder(in), json.NewEncoder(out)
	var task Task
	if err := decoder.Decode(&task); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	start := make(chan struct{})
	go func() {
		defer stop()
		var order bool
		if decoder.Decode(&order) == nil {
			close(start)
			_, _ = io.Copy(io.Discard, in)
		}
	}()
	var writing sync.Mutex
	write := func(report Report) error {
		writing.Lock()
		defer writing.Unlock()
		return encoder.Encode(report)
	}
	// The beat outlasts ctx, since cleaning up takes time too.
	alive, die := context.WithCancel(context.WithoutCancel(ctx))
	defer die()
	go func() {
		for more := true; more; {
			more = write(Report{}) == nil && pause(alive, heartbeat)
		}
	}()
	end := run(ctx, task, start, func(report Report) {
		if write(report) != nil {
			stop()
		}
	})
	return write(Report{End: &end})
}
