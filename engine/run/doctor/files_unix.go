//go:build unix

package doctor

import (
	"fmt"
	"syscall"
)

// ampleOpenFiles is enough for a load of 10,000 users over HTTP.
const ampleOpenFiles = 10_240

func openFiles() []Finding {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return []Finding{{Note, "open files", err.Error()}}
	}
	if limit.Cur < ampleOpenFiles {
		return []Finding{{Note, "open files", fmt.Sprintf("at most %d, and each virtual user of an HTTP load test needs one; raise the limit with ulimit -n", limit.Cur)}}
	}
	return []Finding{{Fine, "open files", fmt.Sprintf("at most %d", limit.Cur)}}
}
