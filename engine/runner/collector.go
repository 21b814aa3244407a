package runner

import "runtime"

// ballastBytes counts as live heap, so a load makes that much more garbage between collections.
const ballastBytes = 16 << 20

// relaxCollector spares a small load hundreds of collections a second. A higher GOGC would do that
// too, but would also multiply the memory of a large one.
func relaxCollector() (restore func()) {
	ballast := make([]byte, ballastBytes)
	return func() { runtime.KeepAlive(ballast) }
}
