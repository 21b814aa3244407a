//go:build unix

package load

import (
	"syscall"
	"time"
)

// processCPU gives the CPU time that this process has used, or 0 where the system will not say.
func processCPU() time.Duration {
	var used syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &used) != nil {
		return 0
	}
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}
