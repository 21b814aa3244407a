package run

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpe2e/engine/load/cluster"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/child"
	"mcpe2e/engine/run/loads"
)

// ShareInChild is a cluster.Worker's Run. It runs each share in a child process, which calls ServeShare.
func ShareInChild(ctx context.Context, task cluster.Task, start <-chan struct{}, report func(cluster.Report)) cluster.End {
	// A script has no business with the token.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, cluster.TokenVariable+"=") })
	process, err := child.Start[cluster.Report](child.Command{Args: []string{"worker", "share"}, Env: env, Job: task, StopTimeout: 5 * time.Second})
	if err != nil {
		return cluster.End{Stop: result.AsFailure(err, result.KindWorker)}
	}
	defer context.AfterFunc(ctx, process.Interrupt)()
	var silent <-chan time.Time // until its first message, the coordinator's wait bounds it
	for {
		select {
		case <-start:
			start = nil
			process.Proceed()
		case <-silent:
			go process.Stop() // a frozen process is slow to stop, and the coordinator must hear now
			return cluster.End{Lost: true, Stop: result.Failf(result.KindWorker, "the process that ran its share was silent for %s", cluster.Silence)}
		case message, more := <-process.Messages:
			switch {
			case !more:
				exit := process.Stop()
				failure := result.Failf(result.KindWorker, "the process that ran its share %s", exit.Text)
				failure.Stderr = exit.Stderr
				return cluster.End{Stop: failure, Lost: ctx.Err() == nil}
			case message.End != nil:
				process.Stop()
				if stop := message.End.Stop; stop != nil && stop.Kind == result.KindCancelled {
					message.End.Stop = result.Failf(result.KindWorker, "the process that ran its share was told to end")
				}
				return *message.End
			case message != cluster.Report{}:
				report(message)
			}
			silent = time.After(cluster.Silence)
		}
	}
}

// ServeShare is the child's side of ShareInChild.
func (p *Program) ServeShare(ctx context.Context) error {
	return child.Serve(ctx, func(ctx context.Context, task cluster.Task, start <-chan struct{}) error {
		var writing sync.Mutex
		write := func(report cluster.Report) error {
			writing.Lock()
			defer writing.Unlock()
			return json.NewEncoder(os.Stdout).Encode(report)
		}
		// The heartbeat lasts as long as the process, since cleaning up takes time too.
		go func() {
			for write(cluster.Report{}) == nil {
				time.Sleep(cluster.Heartbeat)
			}
		}()
		// A write fails only once the parent is gone, which ends ctx too.
		end := loads.Share(ctx, p.readWorkerSpec, p.ReadTable, p.Masker, task, start, func(report cluster.Report) { _ = write(report) })
		return write(cluster.Report{End: &end})
	})
}

// ChildCommand names the hidden command that calls ServeRun.
const ChildCommand = "child-run"

// Start executes a Spec in a child process, whose messages are the run's events.
func Start(spec Spec, command child.Command) (*child.Process[result.Event], error) {
	spec.Output.Events, spec.Output.Quiet = StandardOutput, true
	command.Args, command.Job = []string{ChildCommand}, spec
	return child.Start[result.Event](command)
}

// ServeRun is the child's side of Start.
func (p *Program) ServeRun(ctx context.Context) error {
	return child.Serve(ctx, func(ctx context.Context, spec Spec, _ <-chan struct{}) error {
		return (&Pipeline{Program: p, Spec: spec}).Execute(ctx)
	})
}
