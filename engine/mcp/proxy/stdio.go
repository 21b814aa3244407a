package proxy

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

const (
	maxMessageBytes = 64 << 20
	// codeNoReply is the JSON-RPC error with which the proxy says that the server gave no reply.
	codeNoReply = -32000
)

// ServeStdio serves one session, a message a line. It gives nil when in or ctx ends, and otherwise says
// why the session did.
func (p *Proxy) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	serving, end := context.WithCancelCause(ctx)
	defer end(nil)
	var writing sync.Mutex
	s, err := p.open(func(o outgoing) {
		writing.Lock()
		defer writing.Unlock()
		if line := asLine(o); serving.Err() == nil && line != nil {
			if _, err := out.Write(line); err != nil {
				end(err)
			} else if o.cut {
				end(result.Failf(result.KindServerExited, "the stream was cut, as the chaos plan asks"))
			}
		}
	}, false)
	if err != nil {
		return err
	}
	defer s.close()
	inputEnded := make(chan error, 1)
	go func() { inputEnded <- s.sendLines(serving, in) }()
	select {
	case err = <-inputEnded:
	case <-s.done:
		err = s.link.Err()
	case <-serving.Done():
		err = context.Cause(serving)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// sendLines passes on what the client writes, and then gives the server time for the replies that it owes.
func (s *session) sendLines(ctx context.Context, in io.Reader) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxMessageBytes)
	for lines.Scan() {
		if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 {
			// Over stdio there is no way to say that a notification was not taken.
			if _, err := s.send(bytes.Clone(line)); err != nil && s.link.Err() == nil {
				s.proxy.fail(err)
			}
		}
	}
	deadline := time.Now().Add(s.proxy.endpoint.Server().CallTimeout())
	for s.owesReplies() && ctx.Err() == nil && time.Now().Before(deadline) {
		time.Sleep(10 * time.Millisecond)
	}
	return lines.Err()
}

// asLine spells a delivery for stdio, where a failure of HTTP can only be told as an error reply.
func asLine(o outgoing) []byte {
	data := bytes.TrimSpace(o.Data)
	switch isReply := jsonrpc.Check(data) == nil && envelopeOf(data).id == o.answers && jsonrpc.Get(data, "error") != nil; {
	case o.cut:
		return oneLine(data)
	case o.Broken != nil:
		data = errorReply(o.answers, codeNoReply, "mcpe2e proxy: "+o.Broken.Error())
	case o.Status != 0 && !isReply:
		data = errorReply(o.answers, codeNoReply, fmt.Sprintf("mcpe2e proxy: the server answered HTTP %d: %s", o.Status, result.Shorten(data, 500)))
	}
	return append(oneLine(data), '\n')
}

// oneLine takes the line breaks out of JSON, in which they can only be white space.
func oneLine(message []byte) []byte {
	return bytes.ReplaceAll(bytes.ReplaceAll(message, []byte("\r"), nil), []byte("\n"), nil)
}

func errorReply(id string, code int, message string) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, cmp.Or(id, "null"), code, jsonrpc.AppendString(nil, message))
}
