package cluster

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/crypto/nacl/box"

	"mcpe2e/engine/load"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/proc"
)

// Coordinator hands loads to workers.
type Coordinator struct {
	*assets
	CoordinatorOptions
	local []*proc.Process
}

// CoordinatorOptions say what a coordinator asks of its workers.
type CoordinatorOptions struct {
	Workers int
	Version string
	// Wait is how long workers have to join, and then to get ready.
	Wait time.Duration
}

// Coordinate connects to a NATS server.
func Coordinate(ctx context.Context, access Access, options CoordinatorOptions) (*Coordinator, error) {
	connection, err := connect(access, "mcpe2e coordinator")
	if err != nil {
		return nil, err
	}
	opened, err := connection.open(ctx)
	if err != nil {
		connection.conn.Close()
		return nil, err
	}
	return &Coordinator{assets: opened, CoordinatorOptions: options}, nil
}

// Close stops the local workers, and disconnects.
func (c *Coordinator) Close() {
	c.stopLocal()
	c.conn.Close()
}

// Fleet gives the means to run loads of one piece of work. ended is told how each share ended,
// before its load returns.
func (c *Coordinator) Fleet(work json.RawMessage, ended func(End)) load.Fleet {
	return fleet{c, work, ended}
}

type fleet struct {
	*Coordinator
	work  json.RawMessage
	ended func(End)
}

func (f fleet) Size() int { return f.Workers }

func (f fleet) Start(ctx context.Context, plans []load.Plan) (<-chan load.Dispatch, error) {
	if err := f.awaitWorkers(ctx); err != nil {
		return nil, err
	}
	// A job outlives ctx, to collect what its workers have measured.
	lifetime, end := context.WithCancel(context.WithoutCancel(ctx))
	j := &job{fleet: f, id: rand.Text(), key: newJobKey(), lifetime: lifetime, shares: make([]shareProgress, len(plans)), letters: make(chan letter), lost: make(chan int)}
	gone := f.announce(lifetime, coordinatorKey(j.id), member{Version: f.Version})
	finish := func() {
		end()
		<-gone
		j.tidy()
	}
	err := j.offer(ctx, plans)
	if err == nil {
		err = j.awaitReady(ctx)
	}
	if err == nil {
		err = j.order(orderStart)
	}
	if err != nil {
		_ = j.order(orderStop) // workers that miss it notice that the coordinator is gone
		finish()
		return nil, err
	}
	dispatches := make(chan load.Dispatch)
	go func() {
		defer close(dispatches)
		defer finish()
		j.collect(ctx, dispatches)
	}()
	return dispatches, nil
}

// awaitWorkers refuses a cluster with too few workers, or with one that might measure differently.
func (c *Coordinator) awaitWorkers(ctx context.Context) error {
	for deadline := time.Now().Add(c.Wait); ; {
		present, err := c.workers(ctx)
		for _, worker := range present {
			if worker.Version != c.Version {
				return versionMismatch(worker.Name, worker.Version, c.Version)
			}
		}
		switch ended := c.localEnd(); {
		case len(present) >= c.Workers:
			return nil
		case ctx.Err() != nil:
			return result.Stopped(ctx)
		case ended != nil:
			return ended
		case time.Now().Before(deadline):
			pause(ctx, Heartbeat/10)
		case err != nil:
			return result.Failf(result.KindWorker, "cannot list the workers: %v", err)
		default:
			return result.Failf(result.KindWorker, "%d of %d workers joined within %s", len(present), c.Workers, c.Wait).
				WithHint("start more with mcpe2e worker --nats URL, or raise --worker-wait")
		}
	}
}

func versionMismatch(worker, its, coordinators string) *result.Failure {
	return result.Failf(result.KindWorker, "worker %s is mcpe2e %s, and the coordinator is %s", worker, its, coordinators).WithHint("install the same version of mcpe2e on every machine")
}

// offer stores the job, listens for its workers, and queues its shares.
func (j *job) offer(ctx context.Context, plans []load.Plan) error {
	ctx, cancel := context.WithTimeout(ctx, j.Wait)
	defer cancel()
	keys, err := j.conn.Subscribe(keySubject(j.id), j.handOverKey)
	if err != nil {
		return err
	}
	context.AfterFunc(j.lifetime, func() { _ = keys.Unsubscribe() })
	if _, err := j.payloads.PutBytes(ctx, j.id, seal(j.key, payload{Work: j.work, Plans: plans})); err != nil {
		return result.Failf(result.KindWorker, "cannot store the script for the workers: %v", err)
	}
	err = j.follow(j.lifetime, resultsSubject(j.id), func(sealed []byte) {
		if received, err := unseal[letter](j.key, sealed); err == nil && received.Share >= 0 && received.Share < len(j.shares) {
			select {
			case j.letters <- received:
			case <-j.lifetime.Done():
			}
		}
	})
	for share := 0; share < len(plans) && err == nil; share++ {
		err = j.publish(ctx, queueSubject, j.id+"/"+strconv.Itoa(share), encode(assignment{Job: j.id, Share: share, Version: j.Version}))
	}
	return err
}

// handOverKey answers a worker's public key with the job's key, sealed for that worker alone.
func (j *job) handOverKey(request *nats.Msg) {
	if len(request.Data) != len(jobKey{}) {
		return
	}
	if sealed, err := box.SealAnonymous(nil, j.key[:], (*[32]byte)(request.Data), rand.Reader); err == nil {
		_ = request.Respond(sealed) // the worker asks again
	}
}
