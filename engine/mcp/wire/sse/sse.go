// Package sse reads server-sent events.
package sse

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"sync"
	"time"
)

const (
	bufferBytes = 4 << 10
	// fieldBytes is room on a line for the field's name and the line break.
	fieldBytes = 16
)

// ErrTooLarge is the error for an event past the limit.
var ErrTooLarge = errors.New("event too large")

// Event is valid until the next call to its Reader.
type Event struct {
	// Name is empty for the default, "message".
	Name, Data []byte
	// Unfinished marks what was left when the stream ended without a blank line. It may be cut short.
	Unfinished bool
}

// Position is what a client needs to resume a stream.
type Position struct {
	LastID string
	// Retry is how long the server wants the client to wait first; 0 if it has not said.
	Retry time.Duration
}

// Reader reads the events of one stream.
type Reader struct {
	scanner  bufio.Scanner
	split    bufio.SplitFunc
	buffer   []byte
	limit    int
	searched int  // bytes already known to hold no line break
	afterCR  bool // so an LF that comes next ends no line
	started  bool

	name, data, id, lastID []byte
	retry                  time.Duration
}

var readers = sync.Pool{New: func() any {
	r := &Reader{buffer: make([]byte, bufferBytes)}
	r.split = r.cutLine
	return r
}}

// NewReader reads events of at most limit bytes from a stream that begins at a position. Release it afterwards.
func NewReader(stream io.Reader, limit int, from Position) *Reader {
	r := readers.Get().(*Reader)
	r.scanner = *bufio.NewScanner(stream)
	r.scanner.Buffer(r.buffer, limit+fieldBytes)
	r.scanner.Split(r.split)
	r.limit, r.searched, r.afterCR, r.started, r.retry = limit, 0, false, false, from.Retry
	r.id, r.lastID = append(r.id[:0], from.LastID...), append(r.lastID[:0], from.LastID...)
	return r
}

// Release gives the reader's buffers back for reuse.
func (r *Reader) Release() {
	if r.scanner = (bufio.Scanner{}); cap(r.data) > 16*bufferBytes {
		r.data = nil
	}
	readers.Put(r)
}

// Position says how far the stream has been read.
func (r *Reader) Position() Position { return Position{string(r.lastID), r.retry} }

// Next gives the next event that has data, or io.EOF.
func (r *Reader) Next() (Event, error) {
	r.name, r.data = r.name[:0], r.data[:0]
	for r.scanner.Scan() {
		line := r.scanner.Bytes()
		if !r.started {
			line, r.started = bytes.TrimPrefix(line, []byte("\uFEFF")), true
		}
		if len(line) > 0 {
			if r.field(line); len(r.data)-1 > r.limit {
				return Event{}, ErrTooLarge
			}
			continue
		}
		r.lastID = append(r.lastID[:0], r.id...)
		if event := r.event(); len(event.Data) > 0 {
			return event, nil
		}
		r.name, r.data = r.name[:0], r.data[:0]
	}
	switch err, event := r.scanner.Err(), r.event(); {
	case errors.Is(err, bufio.ErrTooLong):
		return Event{}, ErrTooLarge
	case err != nil:
		return Event{}, err
	case len(event.Data) > 0:
		event.Unfinished = true
		return event, nil
	}
	return Event{}, io.EOF
}

// Each passes on every event that is left, and returns the error that ended them.
func (r *Reader) Each(receive func(Event)) error {
	event, err := r.Next()
	for ; err == nil; event, err = r.Next() {
		receive(event)
	}
	return err
}

func (r *Reader) event() Event {
	if string(r.name) == "message" {
		r.name = r.name[:0]
	}
	return Event{Name: r.name, Data: bytes.TrimSpace(r.data)}
}

func (r *Reader) field(line []byte) {
	name, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimPrefix(value, []byte(" "))
	switch string(name) {
	case "data":
		r.data = append(append(r.data, value...), '\n')
	case "event":
		r.name = append(r.name[:0], value...)
	case "id":
		if bytes.IndexByte(value, 0) < 0 {
			r.id = append(r.id[:0], value...)
		}
	case "retry":
		if ms, err := strconv.ParseUint(string(value), 10, 32); err == nil {
			r.retry = time.Duration(ms) * time.Millisecond
		}
	}
}

// cutLine ends a line at CR, LF or both, without waiting to see what follows a CR.
func (r *Reader) cutLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	start := 0
	if r.afterCR && len(data) > 0 && data[0] == '\n' {
		start = 1
	}
	from := max(start, min(r.searched, len(data))) // At the end the scanner drops an LF that it had shown.
	length := bytes.IndexByte(data[from:], '\n')
	if length < 0 {
		length = len(data) - from
	}
	if cr := bytes.IndexByte(data[from:from+length], '\r'); cr >= 0 {
		length = cr
	}
	switch end := from + length; {
	case end < len(data):
		r.searched, r.afterCR = 0, data[end] == '\r'
		return end + 1, data[start:end], nil
	case atEOF && start < end:
		r.searched, r.afterCR = 0, false
		return end, data[start:], nil
	}
	r.searched = len(data)
	return 0, nil, nil
}
