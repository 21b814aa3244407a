package http1

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
)

// body undoes a response's framing.
type body struct {
	reader              *bufio.Reader
	chunked, untilClose bool
	remaining           int64 // of the body, or of the chunk
	afterChunk          bool  // a line break comes before the next size
	finished            bool
	err                 error
}

func (b *body) Read(into []byte) (n int, err error) {
	if b.chunked && b.remaining == 0 && !b.finished && b.err == nil {
		b.err = b.nextChunk()
	}
	switch {
	case b.err != nil:
		return 0, b.err
	case b.finished:
		return 0, io.EOF
	case b.untilClose:
		if n, err = b.reader.Read(into); !errors.Is(err, io.EOF) {
			b.err = err
		}
		return n, err
	}
	n, err = b.reader.Read(into[:min(int64(len(into)), b.remaining)])
	if b.remaining -= int64(n); b.remaining > 0 {
		b.err = unexpected(err)
	}
	b.finished = b.remaining == 0 && !b.chunked
	return n, b.err
}

func (b *body) nextChunk() error {
	line, err := b.reader.ReadSlice('\n')
	if err == nil && b.afterChunk {
		if len(bytes.TrimSpace(line)) > 0 {
			return malformed("a chunk runs on with", line)
		}
		line, err = b.reader.ReadSlice('\n')
	}
	if err != nil {
		return unexpected(err)
	}
	digits, _, _ := bytes.Cut(line, []byte(";"))
	size, err := strconv.ParseUint(string(bytes.TrimSpace(digits)), 16, 63)
	if err != nil {
		return malformed("a chunk's size is", line)
	}
	if b.remaining, b.afterChunk = int64(size), true; size == 0 {
		var trailers [8]byte
		_, err = readFields(b.reader, trailers[:0])
		b.finished = err == nil
	}
	return err
}

// finishIfBuffered takes the last chunk if it is all that is left and has come already.
func (b *body) finishIfBuffered() {
	if !b.chunked || b.finished || b.remaining > 0 || b.err != nil {
		return
	}
	if rest, _ := b.reader.Peek(b.reader.Buffered()); string(bytes.TrimLeft(rest, "\r\n")) == "0\r\n\r\n" {
		b.err = b.nextChunk()
	}
}

func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
