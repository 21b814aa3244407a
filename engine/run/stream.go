package run

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// writeTimeout is how long a write waits for the reader before it is left to finish in the background.
	writeTimeout = 100 * time.Millisecond
	// flushTimeout is how long an interrupted process waits for a reader that takes nothing.
	flushTimeout = 2 * time.Second
	// chunkSize is small enough for a slow reader to show progress within flushTimeout.
	chunkSize = 4096
)

// Stream is an output that may be a pipe. What its reader is not ready for waits in memory, so
// that a stalled pager or log collector holds up neither the tests, nor their reports, nor an interrupt.
type Stream struct {
	file *os.File
	// written counts the chunks that the reader has taken.
	written atomic.Int64

	mu      sync.Mutex
	pending bytes.Buffer
	// drained is nil while nothing is pending. Otherwise it is closed when that has been written.
	drained chan struct{}
	// err is the error of a write, until Write or Flush has returned it.
	err error
	// abandoned is set once Flush has given up, so that no later call waits again.
	abandoned atomic.Bool
}

// NewStream returns a Stream that writes to file. Flush must be called before the process ends.
func NewStream(file *os.File) *Stream { return &Stream{file: file} }

// Fd returns the file's descriptor, which tells whether it is a terminal.
func (s *Stream) Fd() uintptr { return s.file.Fd() }

// Write returns once the text is written, unless the reader is behind. An error may be that of an earlier write.
func (s *Stream) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil {
		s.pending.Write(text)
	}
	if s.err == nil && s.drained == nil {
		drained := make(chan struct{})
		s.drained = drained
		go s.drain()
		s.mu.Unlock()
		select {
		case <-drained:
		case <-time.After(writeTimeout):
		}
		s.mu.Lock()
	}
	if err := s.takeError(); err != nil {
		return 0, err
	}
	return len(text), nil
}

// Pending returns how many bytes are waiting for the reader.
func (s *Stream) Pending() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pending.Len()
}

func (s *Stream) takeError() (err error) {
	err, s.err = s.err, nil
	return err
}

func (s *Stream) drain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.pending.Len() > 0 && s.err == nil {
		chunk := bytes.Clone(s.pending.Next(chunkSize))
		s.mu.Unlock()
		_, err := s.file.Write(chunk)
		s.written.Add(1)
		s.mu.Lock()
		s.err = err
	}
	s.pending.Reset()
	close(s.drained)
	s.drained = nil
}

// Flush waits until the reader has taken everything. Once ctx has ended, it gives up on a reader that takes nothing.
func (s *Stream) Flush(ctx context.Context) error {
	for !s.abandoned.Load() {
		s.mu.Lock()
		drained, before := s.drained, s.written.Load()
		if drained == nil {
			defer s.mu.Unlock()
			return s.takeError()
		}
		s.mu.Unlock()
		select {
		case <-drained:
		case <-time.After(flushTimeout):
			s.abandoned.Store(ctx.Err() != nil && s.written.Load() == before)
		}
	}
	return fmt.Errorf("the output is incomplete: nothing reads %s", s.file.Name())
}
