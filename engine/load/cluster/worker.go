package cluster

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/crypto/nacl/box"

	"mcpe2e/engine/load"
	"mcpe2e/engine/result"
)

// Worker takes one share after another.
type Worker struct {
	Name, Version string
	// Limits are its own, on its share of any load.
	Limits load.Limits
	// Run carries out a share. It reports that it is ready, waits for start to close, reports each
	// interval, and gives its end. It stops soon after ctx ends.
	Run func(ctx context.Context, task Task, start <-chan struct{}, report func(Report)) End
	Log func(line string)
}

// Serve works until ctx ends. It waits for a server that is not there yet, or that has gone away.
func (w Worker) Serve(ctx context.Context, access Access) error {
	connection, err := connect(access, "mcpe2e worker "+w.Name)
	if errors.Is(err, errUnreachable) {
		w.Log("waiting: " + err.Error())
	}
	for errors.Is(err, errUnreachable) {
		if !pause(ctx, Heartbeat) {
			return nil
		}
		connection, err = connect(access, "mcpe2e worker "+w.Name)
	}
	if err != nil {
		return err
	}
	defer connection.conn.Close()
	opened, err := connection.open(ctx)
	if err != nil {
		return err
	}
	key := workerPrefix + rand.Text()
	// It stays present until it has said how its last share ended.
	present, leave := context.WithCancel(context.WithoutCancel(ctx))
	gone := opened.announce(present, key, member{Name: w.Name, Version: w.Version})
	w.Log("joined as " + w.Name)

	for ctx.Err() == nil {
		message, err := opened.next(ctx)
		if err == nil {
			w.take(ctx, opened, key, message)
		} else if pause(ctx, Heartbeat/10) {
			_, _ = connection.open(ctx) // an embedded server starts empty for each run
		}
	}
	leave()
	<-gone
	return nil
}

func (a *assets) next(ctx context.Context) (jetstream.Msg, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	return a.shares.Next(jetstream.FetchContext(ctx))
}

// take acknowledges a share before it runs it, so that no load is ever sent twice. A share that
// a worker took and never acknowledged goes to another.
func (w Worker) take(ctx context.Context, a *assets, key string, message jetstream.Msg) {
	var assigned assignment
	if json.Unmarshal(message.Data(), &assigned) != nil {
		_ = message.Term()
		return
	}
	sealing, err := a.askForKey(ctx, assigned.Job)
	if errors.Is(err, nats.ErrNoResponders) && !a.isPresent(ctx, coordinatorKey(assigned.Job)) {
		_ = message.Term() // left by a coordinator that is gone
		return
	}
	if err != nil {
		_ = message.NakWithDelay(Heartbeat)
		return
	}
	acknowledging, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if message.DoubleAck(acknowledging) != nil {
		return
	}
	w.Log(fmt.Sprintf("share %d of job %s: begun", assigned.Share+1, assigned.Job))
	outcome := "ended"
	if stop := (&shift{Worker: w, assets: a, assignment: assigned, presenceKey: key, sealing: sealing}).work(ctx); stop != nil {
		outcome = "stopped: " + stop.Message
	}
	w.Log(fmt.Sprintf("share %d of job %s: %s", assigned.Share+1, assigned.Job, outcome))
}

func (a *assets) isPresent(ctx context.Context, key string) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err := a.presence.Get(ctx, key)
	return !errors.Is(err, jetstream.ErrKeyNotFound)
}

func (a *assets) askForKey(ctx context.Context, job string) (*jobKey, error) {
	public, private, err := box.GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	reply, err := a.conn.RequestWithContext(ctx, keySubject(job), public[:])
	if err != nil {
		return nil, err
	}
	opened, ok := box.OpenAnonymous(nil, reply.Data, public, private)
	if !ok || len(opened) != len(jobKey{}) {
		return nil, errors.New("the job's key cannot be opened")
	}
	return (*jobKey)(opened), nil
}

// shift is a worker's time on one share.
type shift struct {
	Worker
	*assets
	assignment
	presenceKey string
	sealing     *jobKey
}

// mostUnsent is more intervals than pile up before a silent broker ends the share.
const mostUnsent = 256

// work runs the share, and gives the reason if it ended early.
func (s *shift) work(ctx context.Context) *result.Failure {
	// heard lasts while there is a coordinator to report to, and running while the share should run.
	heard, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	running, stop := context.WithCancelCause(heard)
	defer stop(nil)
	defer context.AfterFunc(ctx, func() { stop(result.Failf(result.KindWorker, "it was shut down")) })()
	go func() {
		if s.awaitSilence(heard, coordinatorKey(s.Job)) {
			stop(result.Failf(result.KindWorker, "nothing came from the coordinator for %s", Silence))
			abandon()
		}
	}()

	reports := make(chan Report, mostUnsent)
	var sending sync.WaitGroup
	sending.Go(func() { s.send(heard, reports, stop) })
	end := s.run(running, stop, func(report Report) { reports <- report })
	if running.Err() != nil {
		end.Stop = result.Stopped(running)
	}
	reports <- Report{End: &end}
	close(reports)
	sending.Wait()
	return end.Stop
}

// send delivers reports in order. After one that cannot be, the share is stopped, and only its end goes.
func (s *shift) send(ctx context.Context, reports <-chan Report, stop context.CancelCauseFunc) {
	number := 1
	var failure *result.Failure
	for report := range reports {
		if failure != nil {
			if report.End == nil {
				continue
			}
			report.End = &End{Stop: failure}
		}
		sealed := seal(s.sealing, letter{Share: s.Share, Worker: s.Name, Key: s.presenceKey, Number: number, Report: report})
		if err := s.publish(ctx, resultsSubject(s.Job), s.Job+"/"+strconv.Itoa(s.Share)+"/"+s.presenceKey+"/"+strconv.Itoa(number), sealed); err != nil {
			failure = result.Failf(result.KindWorker, "it could not send its figures: %v", err)
			stop(failure)
			continue
		}
		number++
	}
}

func (s *shift) run(ctx context.Context, stop context.CancelCauseFunc, report func(Report)) End {
	task, err := s.fetch(ctx)
	if err != nil {
		return End{Stop: result.AsFailure(err, result.KindWorker)}
	}
	start := make(chan struct{})
	begin := sync.OnceFunc(func() { close(start) })
	err = s.follow(ctx, ordersSubject(s.Job), func(order []byte) {
		if string(order) == orderStart {
			begin()
		} else {
			stop(result.Failf(result.KindCancelled, "the coordinator stopped it"))
		}
	})
	if err != nil {
		return End{Stop: result.AsFailure(err, result.KindWorker)}
	}
	return s.Run(ctx, task, start, report)
}

// fetch gives the share's task, unless this worker must refuse it.
func (s *shift) fetch(ctx context.Context) (task Task, err error) {
	if s.Worker.Version != s.assignment.Version {
		return task, versionMismatch(s.Name, s.Worker.Version, s.assignment.Version)
	}
	sealed, err := s.payloads.GetBytes(ctx, s.Job)
	if err != nil {
		return task, fmt.Errorf("it cannot fetch the script: %w", err)
	}
	job, err := unseal[payload](s.sealing, sealed)
	if err != nil || s.Share < 0 || s.Share >= len(job.Plans) {
		return task, errors.Join(errors.New("it cannot read the job"), err)
	}
	task.Work = job.Work
	task.Plan, err = job.Plans[s.Share].Within(s.Limits)
	return task, err
}
