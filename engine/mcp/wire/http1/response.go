package http1

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpe2e/engine/result"
)

const (
	maxHeadBytes   = 256 << 10
	shortestStatus = "HTTP/1.1 200"
)

var (
	// ErrMalformed is wrapped by errors about a response that is not HTTP as we know it.
	ErrMalformed = errors.New("unreadable HTTP response")
	// ErrTooLarge is the error for a body past the limit.
	ErrTooLarge = errors.New("body too large")
)

// Response belongs to its connection: neither it nor the bytes that it gives may be used after Close.
type Response struct {
	Status int
	// MediaType is the Content-Type in lower case, without parameters.
	MediaType []byte
	// Waited is the time spent on the end of the previous response, which is no part of this exchange.
	Waited time.Duration
	// SetsCookie reports whether there is a Set-Cookie header.
	SetsCookie bool

	conn      *conn
	head      []byte
	body      body
	keepAlive bool
	idleLimit time.Duration // after which the connection is not used again
	gzipped   bool
	unzipped  *gzip.Reader
}

func malformed(what string, text []byte) error {
	return fmt.Errorf("%w: %s %q", ErrMalformed, what, result.Shorten(bytes.TrimSpace(text), 100))
}

func (r *Response) readHead() error {
	for r.Status < http.StatusOK {
		line, err := r.body.reader.ReadSlice('\n')
		if len(line) < len(shortestStatus) || !bytes.HasPrefix(line, []byte("HTTP/1.")) {
			if err != nil && (errors.Is(err, io.EOF) || strings.HasPrefix(shortestStatus, string(line))) {
				return err
			}
			return malformed("it starts with", line)
		}
		if r.Status, err = strconv.Atoi(string(line[9:12])); err != nil || r.Status == http.StatusSwitchingProtocols {
			return malformed("it starts with", line)
		}
		r.keepAlive = line[7] == '1'
		if r.head, err = readFields(r.body.reader, r.head[:0]); err != nil {
			return err
		}
	}
	return r.interpretHead()
}

// readFields appends lines up to an empty one.
func readFields(reader *bufio.Reader, fields []byte) ([]byte, error) {
	for lineStart := len(fields); len(fields) <= maxHeadBytes; {
		piece, err := reader.ReadSlice('\n')
		fields = append(fields, piece...)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case err != nil:
			return nil, unexpected(err)
		case len(bytes.TrimSpace(fields[lineStart:])) == 0:
			return fields[:lineStart], nil
		default:
			lineStart = len(fields)
		}
	}
	return nil, fmt.Errorf("%w: its headers are longer than %d bytes", ErrMalformed, maxHeadBytes)
}

func is(text []byte, word string) bool {
	return len(text) == len(word) && bytes.EqualFold(text, []byte(word))
}

func (r *Response) interpretHead() error {
	length := int64(-1)
	r.idleLimit = defaultIdleLimit
	for name, value := range r.fields() {
		switch {
		case is(name, "Content-Type"):
			media, _, _ := bytes.Cut(value, []byte(";"))
			if r.MediaType = bytes.TrimSpace(media); bytes.ContainsFunc(media, func(c rune) bool { return 'A' <= c && c <= 'Z' }) {
				r.MediaType = bytes.ToLower(r.MediaType)
			}
		case is(name, "Content-Length"):
			stated, err := strconv.ParseUint(string(value), 10, 63)
			if err != nil || length >= 0 && length != int64(stated) {
				return malformed("its Content-Length is", value)
			}
			length = int64(stated)
		case is(name, "Transfer-Encoding"):
			if r.body.chunked = is(value, "chunked"); !r.body.chunked {
				return malformed("its Transfer-Encoding is", value)
			}
		case is(name, "Content-Encoding"):
			if r.gzipped = is(value, "gzip") || is(value, "x-gzip"); !r.gzipped && len(value) > 0 && !is(value, "identity") {
				return malformed("its Content-Encoding is", value)
			}
		case is(name, "Set-Cookie"):
			r.SetsCookie = true
		case is(name, "Keep-Alive"):
			r.idleLimit = idleLimit(value)
		case is(name, "Connection"):
			r.keepAlive = is(value, "keep-alive") || r.keepAlive && !bytes.Contains(bytes.ToLower(value), []byte("close"))
		}
	}
	switch {
	case r.Status == http.StatusNoContent, r.Status == http.StatusNotModified:
		r.body.finished = true
	case r.body.chunked:
	case length >= 0:
		r.body.remaining, r.body.finished = length, length == 0
	default:
		r.body.untilClose, r.keepAlive = true, false
	}
	return nil
}

// idleLimit reads a Keep-Alive header, such as "timeout=5, max=100". It stops short of the timeout,
// because a request that crosses the server's closing fails, and a call is never sent twice.
func idleLimit(header []byte) time.Duration {
	for parameter := range bytes.SplitSeq(header, []byte(",")) {
		name, value, _ := bytes.Cut(parameter, []byte("="))
		if !is(bytes.TrimSpace(name), "timeout") {
			continue
		}
		if seconds, err := strconv.ParseUint(string(bytes.Trim(value, ` "`)), 10, 31); err == nil {
			timeout := time.Duration(seconds) * time.Second
			return max(timeout-time.Second, timeout/2)
		}
	}
	return defaultIdleLimit
}

func (r *Response) fields() iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for line := range bytes.Lines(r.head) {
			if name, value, found := bytes.Cut(line, []byte(":")); found && !yield(name, bytes.TrimSpace(value)) {
				return
			}
		}
	}
}

// Get gives a header's first value, or "".
func (r *Response) Get(header string) string {
	for name, value := range r.fields() {
		if is(name, header) {
			return string(value)
		}
	}
	return ""
}

// Header gives a copy of all headers.
func (r *Response) Header() http.Header {
	header := http.Header{}
	for name, value := range r.fields() {
		header.Add(string(name), string(value))
	}
	return header
}

// Read reads the body, decompressed.
func (r *Response) Read(into []byte) (n int, err error) {
	if !r.gzipped {
		return r.body.Read(into)
	}
	if r.unzipped == nil {
		r.unzipped, err = gzip.NewReader(&r.body)
	}
	if err == nil {
		n, err = r.unzipped.Read(into)
	}
	if err != nil && !errors.Is(err, io.EOF) && r.body.err == nil {
		err = fmt.Errorf("%w: its gzip encoding is broken: %w", ErrMalformed, err)
	}
	return n, err
}

// AppendBody appends the whole body, or as much as came before an error. Past limit bytes that is ErrTooLarge.
func (r *Response) AppendBody(to []byte, limit int) ([]byte, error) {
	for start := len(to); ; {
		to = slices.Grow(to, 512)
		n, err := r.Read(to[len(to):cap(to)])
		to = to[:len(to)+n]
		switch {
		case len(to)-start > limit, r.body.remaining > int64(limit):
			return to, ErrTooLarge
		case errors.Is(err, io.EOF):
			return to, nil
		case err != nil:
			return to, err
		}
	}
}

// SetDeadline replaces the request's deadline for what is left to read.
func (r *Response) SetDeadline(deadline time.Time) {
	r.conn.mu.Lock()
	defer r.conn.mu.Unlock()
	select {
	case <-r.conn.watched:
	default:
		_ = r.conn.socket.SetDeadline(deadline)
	}
}

// Close never waits. If the body has not ended, the connection's next request awaits that briefly.
func (r *Response) Close() {
	r.unzipped = nil
	r.conn.release()
}
