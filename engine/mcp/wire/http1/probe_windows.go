package http1

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// pollReadable is POLLRDNORM of winsock2.h. A closed or broken socket is reported without being asked for.
const pollReadable = 0x100

var wsaPoll = windows.NewLazySystemDLL("ws2_32.dll").NewProc("WSAPoll")

// isEmpty reports, without waiting or taking anything out, that a socket is open and has nothing to read.
func isEmpty(fd uintptr) bool {
	poll := struct {
		socket        uintptr
		asked, occurs int16
	}{socket: fd, asked: pollReadable}
	ready, _, _ := wsaPoll.Call(uintptr(unsafe.Pointer(&poll)), 1, 0)
	return int32(ready) == 0
}
