//go:build !race

package http1

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"
)

// directSocket reads and writes without telling Go's scheduler of each system call. The socket never blocks, so
// the scheduler has nothing to do, yet being told wakes its monitor thread, at a tenth of the cost of a call.
// The race detector needs the ordinary path, which tells it that a read follows a write.
type directSocket struct {
	*net.TCPConn
	raw              syscall.RawConn
	reading, writing transfer
}

// transfer is the state of a read or a write, kept here so that neither allocates.
type transfer struct {
	call   uintptr
	buffer []byte
	count  int
	errno  syscall.Errno
	try    func(fd uintptr) (done bool)
}

// direct returns a stream on socket. As with TLS, it takes one reader and one writer at a time.
func direct(socket net.Conn) net.Conn {
	s := &directSocket{TCPConn: socket.(*net.TCPConn)}
	s.raw, _ = s.SyscallConn() // It fails only for a nil connection.
	s.reading.call, s.reading.try = syscall.SYS_READ, s.reading.attempt
	s.writing.call, s.writing.try = syscall.SYS_WRITE, s.writing.attempt
	return s
}

func (t *transfer) attempt(fd uintptr) (done bool) {
	count, _, errno := syscall.RawSyscall(t.call, fd, uintptr(unsafe.Pointer(&t.buffer[0])), uintptr(len(t.buffer)))
	if errno == syscall.EINTR {
		return t.attempt(fd)
	}
	t.count, t.errno = int(count), errno
	return errno != syscall.EAGAIN
}

// run makes one system call, once wait has found the socket ready for it. Its errors are those of a net.Conn.
func (t *transfer) run(name string, wait func(func(uintptr) bool) error, buffer []byte) (int, error) {
	t.buffer = buffer
	err := wait(t.try)
	if t.buffer = nil; err != nil {
		return 0, err
	}
	if t.errno != 0 {
		return 0, &net.OpError{Op: name, Net: "tcp", Err: os.NewSyscallError(name, t.errno)}
	}
	return t.count, nil
}

func (s *directSocket) Read(into []byte) (int, error) {
	if len(into) == 0 {
		return 0, nil
	}
	count, err := s.reading.run("read", s.raw.Read, into)
	if count == 0 && err == nil {
		return 0, io.EOF
	}
	return count, err
}

func (s *directSocket) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		var count int
		count, err = s.writing.run("write", s.raw.Write, data[written:])
		written += count
	}
	return written, err
}
