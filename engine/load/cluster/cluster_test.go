package cluster

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"mcpe2e/engine/load"
	"mcpe2e/engine/result"
)

const testToken = "test-token"

// serveWorkers runs workers until the test ends.
func serveWorkers(t testing.TB, url string, workers ...Worker) {
	ctx, stop := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	t.Cleanup(func() {
		stop()
		serving.Wait()
	})
	for _, worker := range workers {
		worker.Log = func(string) {}
		serving.Go(func() {
			if err := worker.Serve(ctx, Access{URL: url, Token: testToken}); err != nil {
				t.Error(err)
			}
		})
	}
}

func embed(t testing.TB, workers int) (url string, fleet load.Fleet) {
	server, err := Embed("", Access{Token: testToken})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	access := server.Access(testToken)
	coordinator, err := Coordinate(t.Context(), access, CoordinatorOptions{Workers: workers, Version: "v1", Wait: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(coordinator.Close)
	return access.URL, coordinator.Fleet([]byte("{}"), func(End) {})
}

func TestAWorkerOfAnotherVersionIsRefused(t *testing.T) {
	url, fleet := embed(t, 1)
	serveWorkers(t, url, Worker{Name: "old", Version: "v0"})
	_, err := fleet.Start(t.Context(), []load.Plan{{}})
	if err == nil || result.AsFailure(err, "").Kind != result.KindWorker || !strings.Contains(err.Error(), "worker old is mcpe2e v0") {
		t.Errorf("got %v", err)
	}
}

func TestALetterIsTakenOnceAndInOrder(t *testing.T) {
	lifetime, end := context.WithCancel(t.Context())
	end()
	j := &job{fleet: fleet{Coordinator: &Coordinator{}}, lifetime: lifetime, shares: make([]shareProgress, 1)}
	for i, c := range []struct {
		letter letter
		want   bool
	}{{letter{Number: 1}, true}, {letter{Number: 1}, false}, {letter{Number: 3}, false}, {letter{Number: 2, Key: "another worker"}, false}, {letter{Number: 2}, true}} {
		if got := j.accept(c.letter); got != c.want {
			t.Errorf("letter %d: taken %v, want %v", i+1, got, c.want)
		}
	}
}
