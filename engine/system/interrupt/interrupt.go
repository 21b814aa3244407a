// Package interrupt turns signals into the end of a context.
package interrupt

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"mcpe2e/engine/system/host"
)

// diversion holds the function that the next Ctrl-C calls in place of ending the program's context.
type diversion struct {
	atomic.Pointer[context.CancelFunc]
}

type diversionKey struct{}

// Context returns the program's context. The first signal ends it, so that work stops in good order,
// and a second one ends the process.
func Context() context.Context {
	diverted, signals := new(diversion), make(chan os.Signal, 1)
	ctx, cancel := context.WithCancel(context.WithValue(context.Background(), diversionKey{}, diverted))
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		defer cancel()
		defer signal.Stop(signals)
		for received := range signals {
			stopPart := diverted.Swap(nil)
			if received != os.Interrupt || stopPart == nil {
				return
			}
			(*stopPart)()
		}
	}()
	return ctx
}

// Divert returns a context that the next Ctrl-C ends in place of the program's, until release is called.
func Divert(program context.Context) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancel(program)
	diverted, ok := program.Value(diversionKey{}).(*diversion)
	if !ok {
		return ctx, cancel
	}
	diverted.Store(&cancel)
	return ctx, func() {
		diverted.Store(nil)
		cancel()
	}
}

// ReadStdin reads all of standard input, unless ctx ends first.
func ReadStdin(ctx context.Context) ([]byte, error) {
	content, err := host.Await(ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(os.Stdin, host.MaxFileBytes+1)) })
	if len(content) > host.MaxFileBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d MB", host.MaxFileBytes>>20)
	}
	return content, err
}
