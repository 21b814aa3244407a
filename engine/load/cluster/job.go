package cluster

import (
	"context"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"mcpe2e/engine/load"
	"mcpe2e/engine/result"
)

// stopPatience is how long workers have to send their last figures once told to stop.
const stopPatience = 8 * time.Second

// job is one load as its coordinator sees it. One goroutine at a time reads its letters.
type job struct {
	fleet
	id       string
	key      *jobKey
	lifetime context.Context
	shares   []shareProgress
	letters  chan letter
	// lost carries each share whose worker has fallen silent.
	lost chan int
}

type shareProgress struct {
	worker, key string
	// received counts the letters that were taken.
	received int
	ended    bool
}

// accept says whether a letter is the next of its share. A retry may have stored one twice.
func (j *job) accept(received letter) bool {
	share := &j.shares[received.Share]
	if share.ended || received.Number != share.received+1 || share.received > 0 && received.Key != share.key {
		return false
	}
	if share.received++; share.received == 1 {
		share.worker, share.key = received.Worker, received.Key
		go func() {
			if j.awaitSilence(j.lifetime, received.Key) {
				select {
				case j.lost <- received.Share:
				case <-j.lifetime.Done():
				}
			}
		}()
	}
	return true
}

func (j *job) loss(share int) *result.Failure {
	return result.Failf(result.KindWorker, "worker %s was lost: nothing came from it for %s", j.shares[share].worker, Silence).
		WithHint("it was killed, or it or this process lost the NATS server")
}

// awaitReady waits until each share has a worker that has read the script and opened its sessions.
func (j *job) awaitReady(ctx context.Context) error {
	deadline := time.After(j.Wait)
	for ready := 0; ready < len(j.shares); {
		select {
		case received := <-j.letters:
			if !j.accept(received) {
				continue
			}
			if received.End != nil {
				return onWorker(received)
			}
			ready++
		case share := <-j.lost:
			return j.loss(share)
		case <-deadline:
			return result.Failf(result.KindWorker, "%d of %d workers were ready within %s", ready, len(j.shares), j.Wait).
				WithHint("the others are busy with another run, or slow to start their servers; --worker-wait gives them longer")
		case <-ctx.Done():
			return result.Stopped(ctx)
		}
	}
	return nil
}

// onWorker gives the failure that ended a share early, saying where, or nil.
func onWorker(received letter) *result.Failure {
	if received.End.Stop == nil {
		return nil
	}
	failure := *received.End.Stop
	failure.Message = "on worker " + received.Worker + ": " + failure.Message
	return &failure
}

func (j *job) order(order string) error {
	ctx, cancel := context.WithTimeout(j.lifetime, Silence)
	defer cancel()
	return j.publish(ctx, ordersSubject(j.id), j.id+"/"+order, []byte(order))
}

// collect passes on what the shares send, until each has ended or is lost.
func (j *job) collect(ctx context.Context, dispatches chan<- load.Dispatch) {
	running, stopping := len(j.shares), ctx.Done()
	var givenUp <-chan time.Time
	end := func(share int, stop *result.Failure, lost bool) {
		if progress := &j.shares[share]; !progress.ended {
			progress.ended, running = true, running-1
			dispatches <- load.Dispatch{Share: share, Worker: progress.worker, Stop: stop, Lost: lost}
		}
	}
	for running > 0 {
		select {
		case received := <-j.letters:
			switch {
			case !j.accept(received):
			case received.End != nil:
				j.ended(*received.End)
				end(received.Share, onWorker(received), received.End.Lost)
			case received.Interval != nil:
				dispatches <- load.Dispatch{Share: received.Share, Worker: received.Worker, Interval: received.Interval}
			}
		case share := <-j.lost:
			end(share, j.loss(share), true)
		case <-stopping:
			stopping, givenUp = nil, time.After(stopPatience)
			go j.order(orderStop) //nolint:errcheck // workers that miss it notice that the coordinator is gone
		case <-givenUp:
			for share := range j.shares {
				end(share, j.loss(share), true)
			}
		}
	}
}

// tidy removes what the job stored. Whatever it cannot remove expires.
func (j *job) tidy() {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_ = j.payloads.Delete(ctx, j.id)
	_ = j.jobs.Purge(ctx, jetstream.WithPurgeSubject(resultsSubject(j.id)))
}
