//go:build unix

package http1

import (
	"errors"
	"syscall"
)

// isEmpty reports, without waiting or taking anything out, that a socket is open and has nothing to read.
func isEmpty(fd uintptr) bool {
	var first [1]byte
	_, _, err := syscall.Recvfrom(int(fd), first[:], syscall.MSG_PEEK)
	return errors.Is(err, syscall.EAGAIN)
}
