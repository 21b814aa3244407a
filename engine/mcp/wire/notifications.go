package wire

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

const methodProgress = "notifications/progress"

// A client keeps its latest notifications, and a request its latest progress and logs, within these bounds.
const (
	maxNotifications     = 1000
	maxNotificationBytes = 16 << 20
)

// Notification is one that the server sent.
type Notification struct {
	Method string
	Params []byte
}

type keptNotification struct {
	Notification
	waitedFor bool
}

// inbox keeps a client's notifications, across its connections.
type inbox struct {
	mu      sync.Mutex
	kept    []keptNotification
	bytes   int
	arrival chan struct{} // closed by the next one, if anyone waits
}

func (b *inbox) add(notification Notification) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.kept, b.bytes = append(b.kept, keptNotification{Notification: notification}), b.bytes+len(notification.Params)
	for len(b.kept) > maxNotifications || b.bytes > maxNotificationBytes && len(b.kept) > 1 {
		b.bytes -= len(b.kept[0].Params)
		b.kept[0], b.kept = keptNotification{}, b.kept[1:]
	}
	if b.arrival != nil {
		close(b.arrival)
		b.arrival = nil
	}
}

// take gives the oldest that has not been waited for, or else a channel that closes when to look again.
func (b *inbox) take(method string) (Notification, <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for i := range b.kept {
		if kept := &b.kept[i]; kept.Method == method && !kept.waitedFor {
			kept.waitedFor = true
			return kept.Notification, nil
		}
	}
	if b.arrival == nil {
		b.arrival = make(chan struct{})
	}
	return Notification{}, b.arrival
}

// Notifications gives the latest that the server sent, oldest first.
func (c *Client) Notifications() []Notification {
	c.inbox.mu.Lock()
	defer c.inbox.mu.Unlock()
	all := make([]Notification, len(c.inbox.kept))
	for i, kept := range c.inbox.kept {
		all[i] = kept.Notification
	}
	return all
}

// ForgetNotifications drops those kept so far.
func (c *Client) ForgetNotifications() {
	c.inbox.mu.Lock()
	defer c.inbox.mu.Unlock()
	c.inbox.kept, c.inbox.bytes = nil, 0
}

// WaitFor gives the oldest notification of a method that has not been waited for. Zero is the server's timeout.
func (c *Client) WaitFor(ctx context.Context, observer *Observer, method string, timeout time.Duration) (Notification, error) {
	if !c.KeepsNotifications() {
		return Notification{}, result.Failf(result.KindScript, "notifications are not kept under load, so %s cannot be waited for", method)
	}
	conn, err := c.connection(ctx, observer)
	if err != nil {
		return Notification{}, err
	}
	timeout = cmp.Or(timeout, c.endpoint.server.CallTimeout())
	expired := time.After(timeout)
	for {
		notification, arrival := c.inbox.take(method)
		if arrival == nil {
			return notification, nil
		}
		if err != nil {
			return Notification{}, conn.describe(err, &query{method: method}, nil)
		}
		select {
		case <-arrival:
		case <-conn.over:
			err = conn.whyEnded()
		case <-expired:
			err = result.Failf(result.KindTimeout, "no %s notification came within %v", method, timeout).WithHint(c.hintOtherMethods(method))
		case <-ctx.Done():
			return Notification{}, result.Stopped(ctx)
		}
	}
}

func (c *Client) hintOtherMethods(method string) string {
	var others []string
	for _, notification := range c.Notifications() {
		if notification.Method != method && !slices.Contains(others, notification.Method) {
			others = append(others, notification.Method)
		}
	}
	return suggest.Hint(method, others, "other notifications so far")
}

func (c *connection) receiveNotification(data []byte, m jsonrpc.Message, owner *request) {
	keeps := c.client.KeepsNotifications()
	if !keeps && !c.client.options.Progress {
		return
	}
	method, observer := jsonrpc.String(m.Method), c.observerFor(owner)
	if !keeps && method != methodProgress {
		return
	}
	switch method {
	case methodAcknowledged:
		c.acknowledge(m.Params, owner)
		return
	case "notifications/tools/list_changed":
		c.tools.changes.Add(1)
	case methodProgress:
		if !c.keepProgress(m.Params) {
			observer.warnf("the server's progress notifications do not increase")
		}
	case "notifications/message":
		c.keepLog(m.Params, owner)
	}
	if keeps {
		observer.trace(Exchange{Start: time.Now(), FromServer: true, Method: method, Request: data})
		c.client.inbox.add(Notification{Method: method, Params: m.Params})
	}
}

// keepProgress reports false for progress that is no more than its request's last.
func (c *connection) keepProgress(params []byte) bool {
	amount := func(params []byte) float64 {
		value, _ := strconv.ParseFloat(string(jsonrpc.Get(params, "progress")), 64)
		return value
	}
	token := jsonrpc.Get(params, "progressToken")
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range c.pending {
		if len(token) > 0 && bytes.Equal(r.token, token) {
			increased := len(r.progress) == 0 || amount(params) > amount(r.progress[len(r.progress)-1])
			if len(r.progress) == 0 {
				r.progressAt = time.Now()
			}
			r.progress = r.keep(r.progress, params)
			return increased
		}
	}
	return true
}

// keepLog gives a log message to the request that it came with, or else to all that are pending.
func (c *connection) keepLog(params []byte, owner *request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range c.pending {
		if params != nil && r.subscription == nil && (owner == nil || owner == r) {
			r.logs = r.keep(r.logs, params)
		}
	}
}

func (r *request) keep(list [][]byte, params []byte) [][]byte {
	list, r.keptBytes = append(list, params), r.keptBytes+len(params)
	for len(list) > maxNotifications || r.keptBytes > maxNotificationBytes && len(list) > 1 {
		r.keptBytes -= len(list[0])
		list[0], list = nil, list[1:]
	}
	return list
}
