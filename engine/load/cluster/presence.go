package cluster

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"
)

// member is what a worker or a coordinator says of itself.
type member struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

const workerPrefix = "worker."

func coordinatorKey(job string) string { return "coordinator." + job }

// announce keeps a key alive until ctx ends, and then removes it. done closes after that.
func (a *assets) announce(ctx context.Context, key string, self member) (done <-chan struct{}) {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for more := true; more; more = pause(ctx, Heartbeat) {
			attempt, cancel := context.WithTimeout(ctx, patience)
			_, _ = a.presence.Put(attempt, key, encode(self)) // the next beat tries again
			cancel()
		}
		attempt, cancel := context.WithTimeout(context.WithoutCancel(ctx), Heartbeat)
		defer cancel()
		_ = a.presence.Delete(attempt, key) // otherwise it expires
	}()
	return ended
}

// awaitSilence says true once a key has not been renewed for too long, whatever the reason, or
// false when ctx ends. It goes by revisions and its own clock, so clocks need not agree.
func (a *assets) awaitSilence(ctx context.Context, key string) bool {
	var revision uint64
	for heard := time.Now(); time.Since(heard) < Silence; {
		if !pause(ctx, Heartbeat) {
			return false
		}
		attempt, cancel := context.WithTimeout(ctx, patience)
		if entry, err := a.presence.Get(attempt, key); err == nil && entry.Revision() != revision {
			revision, heard = entry.Revision(), time.Now()
		}
		cancel()
	}
	return true
}

// workers lists those that are present.
func (a *assets) workers(ctx context.Context) (present []member, err error) {
	ctx, cancel := context.WithTimeout(ctx, Silence)
	defer cancel()
	watcher, err := a.presence.Watch(ctx, workerPrefix+"*")
	if err != nil {
		return nil, err
	}
	defer watcher.Stop() //nolint:errcheck // it ends with ctx anyway
	byKey := map[string]member{}
	for entry := range watcher.Updates() {
		if entry == nil { // all that there was at the start has come
			break
		}
		var worker member
		if delete(byKey, entry.Key()); json.Unmarshal(entry.Value(), &worker) == nil {
			byKey[entry.Key()] = worker
		}
	}
	return slices.Collect(maps.Values(byKey)), nil
}
