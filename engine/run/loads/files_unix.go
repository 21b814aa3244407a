//go:build unix

package loads

import (
	"math"
	"syscall"
)

// fileLimit returns how many files this process may have open, or 0 if that is unknown.
// Go has raised the soft limit to the hard one at start-up.
func fileLimit() int64 {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return 0
	}
	return int64(min(limit.Cur, math.MaxInt64))
}
