package loads

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	// A load should make minGarbage bytes between collections, or garbagePerUser for each user if that
	// is more, but at most maxGarbage, within these values of GOGC.
	minGarbage, garbagePerUser = 16 << 20, 8 << 10
	maxGarbage                 = 96 << 20
	minPercent, maxPercent     = 40, 400
	// More than fewUsers change the heap so much that tuning must wait until they have been made.
	fewUsers = 1000
)

// gcTuner tunes garbage collection for a load. Left alone, a small load would collect a hundred
// times a second, and a large one would double its memory. The zero value is ready.
type gcTuner struct {
	mu                       sync.Mutex
	users, original, current int
}

// tune follows the heap's present size. A GOGC that the user has set stays.
func (c *gcTuner) tune() {
	if os.Getenv("GOGC") != "" {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	sizes := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	metrics.Read(sizes)
	live := max(sizes[0].Value.Uint64()+sizes[1].Value.Uint64(), 1)
	garbage := uint64(min(max(minGarbage, garbagePerUser*c.users), maxGarbage))
	percent := int(min(max(100*garbage/live, minPercent), maxPercent))
	if percent == c.current {
		return // Setting it stops the world.
	}
	if before := debug.SetGCPercent(percent); c.current == 0 {
		c.original = before
	}
	c.current = percent
}

func (c *gcTuner) restore() {
	if c.current != 0 {
		debug.SetGCPercent(c.original)
	}
}
