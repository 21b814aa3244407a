package result

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"
)

// Stream is the one way out of a run: it masks each event, folds it, and hands it to the
// listeners, one event at a time.
type Stream struct {
	masker    *Masker
	listeners []func(Event)
	start     time.Time

	mu   sync.Mutex
	fold Fold
}

// NewStream starts a run's stream, and its clock.
func NewStream(header Header, masker *Masker, listeners ...func(Event)) *Stream {
	s := &Stream{masker: masker, listeners: listeners, start: time.Now()}
	header.StartedAt = s.start.UTC().Truncate(time.Millisecond)
	s.Emit(Event{Type: RunStarted, Header: &header})
	return s
}

// Since gives the milliseconds from the start of the run to t.
func (s *Stream) Since(t time.Time) float64 { return Ms(t.Sub(s.start)) }

// Emit sends an event. What it points to must not change afterwards.
func (s *Stream) Emit(event Event) {
	event = MaskAll(s.masker, event)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fold.end == nil {
		s.send(event)
	}
}

func (s *Stream) send(event Event) {
	event.Format, event.AtMs = Format, s.Since(time.Now())
	s.fold.Add(event)
	for _, listen := range s.listeners {
		listen(event)
	}
}

// SoFar gives the document as it would be if the run ended now.
func (s *Stream) SoFar() *Run {
	s.mu.Lock()
	defer s.mu.Unlock()
	run := s.fold.Run()
	run.Judge()
	return run
}

// End closes the stream and gives the run's document.
func (s *Stream) End(interrupted bool) *Run {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fold.end = &End{Interrupted: interrupted}
	run := s.fold.Run()
	s.send(Event{Type: RunEnded, End: &End{Interrupted: interrupted, Status: run.Status, Summary: run.Summary}})
	run.DurationMs = s.fold.lastMs
	return run
}

// EventWriter writes events as JSON lines, each as it comes.
type EventWriter struct {
	encoder *json.Encoder
	err     error
}

// NewEventWriter writes to w.
func NewEventWriter(w io.Writer) *EventWriter {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return &EventWriter{encoder: encoder}
}

// Write is a listener for a Stream. After an error it writes nothing more, so that a stream
// with a gap has no end event.
func (w *EventWriter) Write(event Event) {
	if w.err == nil {
		w.err = w.encoder.Encode(event)
	}
}

// Err gives the first error that Write met.
func (w *EventWriter) Err() error { return w.err }

// ReadEvents hands each event of a stream to listen, until the stream ends.
func ReadEvents(r io.Reader, listen func(Event)) error {
	decoder := json.NewDecoder(r)
	for {
		var event Event
		if err := decoder.Decode(&event); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading events: %w", err)
		}
		if event.Format != Format {
			return fmt.Errorf("reading events: got format %d, want %d", event.Format, Format)
		}
		listen(event)
	}
}
