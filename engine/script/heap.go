package script

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"mcpe2e/engine/result"
)

// heapLimit is the size of the process's heap, in bytes, past which scripts are stopped.
// Half of GOMEMLIMIT leaves room for the time that this takes, and for all that is not heap.
var heapLimit = uint64(min(2<<30, debug.SetMemoryLimit(-1)/2))

const (
	// graceSteps lets a thread that mostly waits for servers outlast another's runaway loop.
	graceSteps  = 10_000
	sampleEvery = time.Millisecond
	// unwindTime lets a stopped thread drop its values before another is blamed for them.
	unwindTime = 100 * time.Millisecond
)

// processHeap is what all threads know of the heap. They take the samples themselves, so nothing
// runs while no script does, and a runaway loop stands still while it is judged.
var processHeap struct {
	size      atomic.Uint64
	sampledAt atomic.Int64 // time since started

	judging  sync.Mutex
	lastStop time.Time
}

var started = time.Now()

// heapWatch is one thread's view of the heap. Starlark does not count memory by thread, so the
// blame falls on a thread that keeps computing while the heap is too large.
type heapWatch struct {
	// overSince is the step at which the thread first saw the heap past its limit, or 0.
	overSince uint64
}

// overrun reports whether the thread, now at the given step, must stop.
func (w *heapWatch) overrun(step uint64) bool {
	size := heapSize()
	switch {
	case size <= heapLimit:
		w.overSince = 0
		return false
	case w.overSince == 0:
		w.overSince = step
		return false
	case step-w.overSince < graceSteps && size < heapLimit+heapLimit/2:
		return false
	}
	w.overSince = 0

	processHeap.judging.Lock()
	defer processHeap.judging.Unlock()
	if since := time.Since(processHeap.lastStop); since >= 0 && since < unwindTime || sampleHeap() <= heapLimit {
		return false
	}
	runtime.GC() // Garbage is nobody's fault.
	if sampleHeap() <= heapLimit {
		return false
	}
	processHeap.lastStop = time.Now()
	return true
}

func heapSize() uint64 {
	now, then := time.Since(started), processHeap.sampledAt.Load()
	if (now-time.Duration(then)).Abs() >= sampleEvery && processHeap.sampledAt.CompareAndSwap(then, int64(now)) {
		return sampleHeap()
	}
	return processHeap.size.Load()
}

var heapSample = struct {
	sync.Mutex
	of [1]metrics.Sample
}{of: [1]metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}}

func sampleHeap() uint64 {
	heapSample.Lock()
	defer heapSample.Unlock()
	metrics.Read(heapSample.of[:])
	size := heapSample.of[0].Value.Uint64()
	processHeap.size.Store(size)
	return size
}

func outOfMemory() *result.Failure {
	return result.Failf(result.KindScript, "the script was stopped: the run holds more than %d MB of memory", heapLimit>>20).
		WithHint("look for an endless loop that adds to a list, dict or string")
}
