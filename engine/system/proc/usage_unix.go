//go:build linux || darwin

package proc

import (
	"sync"
	"time"
)

// tableLife lets a load with a process for each user measure them all in one reading of the table.
const tableLife = 100 * time.Millisecond

var recent struct {
	sync.Mutex
	table []entry
	read  time.Time
}

// recentTable gives a table that was read after the given time.
func recentTable(after time.Time) []entry {
	recent.Lock()
	defer recent.Unlock()
	if time.Since(recent.read) > tableLife || recent.read.Before(after) {
		recent.read = time.Now()
		recent.table = processTable()
	}
	return recent.table
}

// usage looks for no marks, which would mean reading every other process's environment.
func (t *tree) usage() (cpu time.Duration, rssBytes int64, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, member := range t.find(recentTable(t.began), func(int) bool { return false }) {
		cpu += member.cpu
		rssBytes += member.rssBytes
	}
	return cpu, rssBytes, rssBytes > 0
}
