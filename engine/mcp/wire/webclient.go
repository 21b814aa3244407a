package wire

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"mcpe2e/engine/mcp/wire/http1"
	"mcpe2e/engine/mcp/wire/sse"
	"mcpe2e/engine/result"
)

const (
	// The pauses before a stream is opened again, unless the server names one.
	resumePause   = 100 * time.Millisecond
	relistenPause = time.Second
	// maxIdleResumes bounds the resumptions in a row that bring nothing new, from a server that named no pause.
	maxIdleResumes = 3
)

// webClient sends the HTTP requests of one session, and reads and resumes its event streams.
// A client's transports and a Link both use it, so they follow the same rules.
type webClient struct {
	endpoint *Endpoint
	// revision returns the one that has been agreed, or "".
	revision func() string
	pool     http1.Pool
	session  atomic.Pointer[webSession]
	cookies  *sessionCookies
}

func (c *connection) newWebClient() webClient {
	return webClient{endpoint: c.client.endpoint, revision: c.revision, cookies: &c.cookies}
}

func (c *webClient) newRequest(verb string, deadline time.Time) webRequest {
	revision := c.revision()
	return webRequest{verb: verb, route: c.endpoint.web.home, deadline: deadline, session: c.session.Load(), revision: revision, modern: revision == modernRevision}
}

func (c *webClient) keepSession(observer *Observer, response *http1.Response, from *http1.Route) {
	id := response.Get("Mcp-Session-Id")
	if strings.ContainsFunc(id, func(c rune) bool { return c <= ' ' || c > '~' }) {
		observer.warnf("the server's session id has characters other than visible ASCII")
	}
	if id != "" && !strings.ContainsRune(id, '\r') {
		c.session.Store(&webSession{id, from.Origin})
		c.cookies.pinned.Store(true)
	}
}

func (c *webClient) do(ctx context.Context, r *webRequest) (*http1.Response, error) {
	r.cookies = c.cookies
	return c.endpoint.web.do(ctx, &c.pool, r)
}

// readStream lets read take a response's events, and closes the response. If read fails, at is set to how far it got.
func (c *webClient) readStream(response *http1.Response, at *sse.Position, read func(*sse.Reader) error) error {
	defer response.Close()
	events := sse.NewReader(response, c.endpoint.messageLimit(), *at)
	defer events.Release()
	err := read(events)
	if err != nil {
		*at = events.Position()
	}
	return err
}

// followStream reads the event stream that answers post until read returns nil. When the stream ends or breaks
// first, it continues on the one that reopen returns, provided that the revision and the server allow that.
// It returns io.EOF for a stream that ended in good order and cannot be resumed.
func (c *webClient) followStream(ctx context.Context, post *webRequest, response *http1.Response,
	read func(*sse.Reader) error, reopen func(lastEventID string) (*http1.Response, error),
) error {
	var at sse.Position
	for idle := 0; ; {
		from := at.LastID
		err := c.readStream(response, &at, read)
		if err == nil || isKind(err, result.KindHTTP) {
			return err
		}
		if !errors.Is(err, io.EOF) {
			if err = post.readFailure(c.endpoint, err); !isKind(err, result.KindConnect) {
				return err
			}
		}
		if idle++; at.LastID != from || at.Retry > 0 {
			idle = 0
		}
		if at.LastID == "" || post.modern || idle >= maxIdleResumes {
			return err
		}
		pause := cmp.Or(at.Retry, resumePause)
		if left := time.Until(post.deadline); !post.deadline.IsZero() && left <= pause {
			sleep(ctx, left)
			return errDeadline
		}
		if !sleep(ctx, pause) {
			return errDeadline
		}
		if response, err = reopen(at.LastID); err != nil {
			return err
		}
	}
}

// openStream sends a GET, and fails unless an event stream answers.
func (c *webClient) openStream(ctx context.Context, lastEventID string) (*http1.Response, error) {
	get := c.newRequest(http.MethodGet, time.Time{})
	get.lastEventID = lastEventID
	response, err := c.do(ctx, &get)
	if err == nil && !isEventStream(response) {
		defer response.Close()
		failure := result.Failf(result.KindConnect, "the server opened no event stream: HTTP %d", response.Status)
		failure.Code = response.Status
		return nil, failure
	}
	return response, err
}

// keepListening reads the stream of messages that belong to no request, and reopens it until over is closed or
// the server offers none. It passes answered the outcome of each attempt. A failure means that the session must end.
func (c *webClient) keepListening(ctx context.Context, over <-chan struct{}, answered func(error), receive func(sse.Event)) *result.Failure {
	var at sse.Position
	for {
		response, err := c.openStream(ctx, at.LastID)
		if answered(err); err != nil {
			return nil //nolint:nilerr // A session goes on without the stream.
		}
		if errors.Is(c.readStream(response, &at, func(events *sse.Reader) error { return events.Each(receive) }), sse.ErrTooLarge) {
			return c.endpoint.tooLarge()
		}
		if await(over, max(cmp.Or(at.Retry, relistenPause), resumePause)) {
			return nil
		}
	}
}

// endSession sends a DELETE if there is a session that the server still knows, and closes the connections.
// The session is over for us whatever the server answers.
func (c *webClient) endSession(why error) {
	defer c.pool.Close()
	request := c.newRequest(http.MethodDelete, time.Now().Add(errandTimeout))
	if request.session == nil || isKind(why, result.KindSessionLost) {
		return
	}
	if response, err := c.do(context.Background(), &request); err == nil {
		response.Close()
	}
}
