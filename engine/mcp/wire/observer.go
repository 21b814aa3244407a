package wire

import (
	"time"

	"mcpe2e/engine/result"
)

// Observer hears what happens on behalf of a request. What belongs to no request goes to the observer of the
// latest one. The pointer and any field may be nil; the functions are called from any goroutine.
type Observer struct {
	Trace func(Exchange)
	Warn  func(result.Warning)
	// Connected follows each attempt to open a session, which is nil if the attempt failed.
	Connected func(s *Session, took time.Duration, err error)
	// Waited follows a wait for another client's handshake, which is mcpe2e's doing and no delay of the server's.
	Waited func(time.Duration)
}

// Exchange is a request with its response, or a notification.
type Exchange struct {
	Start      time.Time
	Duration   time.Duration
	FromServer bool
	// Name is the tool, prompt or resource.
	Method, Name string
	// Request and Response are whole messages, valid during the callback only.
	Request, Response []byte
	Error             result.Kind
}

func (o *Observer) trace(exchange Exchange) {
	if o != nil && o.Trace != nil {
		o.Trace(exchange)
	}
}

func (o *Observer) warnf(format string, args ...any) {
	o.warn(result.Warnf(result.WarnProtocol, format, args...))
}

func (o *Observer) warn(warning result.Warning) {
	if o != nil && o.Warn != nil {
		o.Warn(warning)
	}
}

func (o *Observer) waited(since time.Time) {
	if o != nil && o.Waited != nil {
		o.Waited(time.Since(since))
	}
}

func (o *Observer) connected(session *Session, took time.Duration, err error) {
	if o != nil && o.Connected != nil {
		o.Connected(session, took, err)
	}
}
