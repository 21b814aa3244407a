package host

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"mcpe2e/engine/result"
)

// lifetime ends the waits of callers that have no context of their own.
var lifetime = context.Background()

// SetLifetime names the context that a signal to this process cancels, so that no file that
// turns out to be a pipe can keep the process from stopping. Call it before any file is read.
func SetLifetime(ctx context.Context) { lifetime = ctx }

// ReadWith calls read on a file that the command line names. If that is a pipe, a signal ends the wait.
func ReadWith[T any](read func(path string) (T, error), path string) (T, error) {
	return interruptibly(lifetime, path, func() (T, error) { return read(path) })
}

// readAll is os.ReadFile with the limit of MaxFileBytes. It stops waiting for a pipe or a device when ctx ends.
func readAll(ctx context.Context, path string) ([]byte, error) {
	return interruptibly(ctx, path, func() ([]byte, error) { return readLimited(ctx, path) })
}

// interruptibly runs an operation on a file. Opening a pipe blocks until its other end is opened, and
// cannot be cancelled, so an operation on anything but a regular file is left behind when ctx ends.
func interruptibly[T any](ctx context.Context, path string, operation func() (T, error)) (T, error) {
	if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
		return operation()
	}
	content, err := Await(ctx, operation)
	if err != nil && ctx.Err() != nil {
		return *new(T), result.Stopped(ctx)
	}
	return content, err
}

// Await returns what read returns, or ctx's error as soon as that ends. It is for a pipe or standard input,
// where reading cannot be cancelled, so read may still be running afterwards.
func Await[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func readLimited(ctx context.Context, path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	tooLarge := &fs.PathError{Op: "read", Path: path, Err: errors.New("larger than the limit of 256 MB")}
	if info, err := file.Stat(); err == nil && info.Size() > MaxFileBytes {
		return nil, tooLarge
	}
	// A reader that was left behind must not take what is meant for the next.
	defer context.AfterFunc(ctx, func() { _ = file.SetReadDeadline(time.Now()) })()
	// A pipe states no size.
	content, err := io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	if len(content) > MaxFileBytes {
		return nil, tooLarge
	}
	return content, err
}
