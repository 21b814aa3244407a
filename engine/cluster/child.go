package cluster

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"mcpe2e/engine/proc"
	"mcpe2e/engine/result"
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
		defer child.Stop()
		go instruct(ctx, child, task, start)

		decoder := json.NewDecoder(child.Stdout)
		for {
			var line Report
			if decoder.Decode(&line) != nil {
				child.Stop()
				failure := result.Failf(result.KindWorker, "the process that ran its share %s", child.ExitText())
				failure.Stderr = child.Stderr()
				return End{Stop: failure}
			}
			if line.End != nil {
				return *line.End
			}
			report(line)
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
	end := run(ctx, task, start, func(report Report) {
		if encoder.Encode(report) != nil {
			stop()
		}
	})
	return encoder.Encode(Report{End: &end})
}
