package app

import (
	"context"
	"sync"
	"time"

	"mcpe2e/engine/web/app/fault"
)

// A failed delivery is tried again after firstRetry, and then twice as late each time up to longestRetry,
// until the notice is as old as deliveryTimeout.
const (
	firstRetry      = time.Second
	longestRetry    = 5 * time.Minute
	deliveryTimeout = 24 * time.Hour
)

// delivery is a notice that a channel has yet to accept.
type delivery struct {
	Channel  string `json:"channel"`
	Seq      int64  `json:"seq"`
	Attempts int    `json:"attempts"`
	Notice   Notice `json:"notice"`
}

// deliverDue starts an attempt on each idle channel whose oldest waiting notice is due. So each channel
// gets its notices in order, and none waits for another channel.
func (n *Notices) deliverDue(ctx context.Context, work *sync.WaitGroup, at time.Time) error {
	channels, err := docs[string](ctx, n.db, `SELECT DISTINCT json_quote(channel) FROM deliveries WHERE next_at <= ?`, at.UnixMilli())
	for _, channel := range channels {
		if _, busy := n.sending.LoadOrStore(channel, true); busy {
			continue
		}
		work.Go(func() {
			defer n.sending.Delete(channel)
			if err := n.drain(ctx, channel, at); ctx.Err() == nil {
				logFailure("delivering notices to "+channel, err)
			}
		})
	}
	return err
}

// drain sends a channel's notices until one is not due.
func (n *Notices) drain(ctx context.Context, channel string, at time.Time) error {
	for {
		next, err := doc[delivery](ctx, n.db, nil, `
			SELECT json_object('channel', channel, 'seq', seq, 'attempts', attempts, 'notice', json(doc))
			FROM (SELECT * FROM deliveries WHERE channel = ? AND next_at IS NOT NULL ORDER BY notice LIMIT 1) JOIN notices ON seq = notice
			WHERE next_at <= ?`, channel, at.UnixMilli())
		if err != nil || next.Seq == 0 {
			return err
		}
		if err := n.attempt(ctx, next, at); err != nil {
			return err
		}
	}
}

// attempt sends a notice once, and stores what came of that. One that a shutdown cuts short does not count.
func (n *Notices) attempt(ctx context.Context, d delivery, at time.Time) error {
	failure := n.channels.deliver(ctx, d.Channel, &d.Notice.Notice)
	if failure == nil {
		return exec(context.WithoutCancel(ctx), n.db, `DELETE FROM deliveries WHERE channel = ? AND notice = ?`, d.Channel, d.Seq)
	}
	var retryAt *int64
	if at.Sub(d.Notice.At) < deliveryTimeout {
		retryAt = new(at.Add(min(firstRetry<<min(d.Attempts, 20), longestRetry)).UnixMilli())
	}
	return exec(ctx, n.db, `UPDATE deliveries SET attempts = attempts + 1, next_at = ?, error = ? WHERE channel = ? AND notice = ? AND next_at IS NOT NULL`,
		retryAt, fault.Of(failure).Message, d.Channel, d.Seq)
}
