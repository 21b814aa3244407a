package loads

import (
	"bytes"
	"encoding/json"
	"io"
	"sync"

	"mcpe2e/engine/load"
	"mcpe2e/engine/result"
)

// SamplesOpening is how a file of samples starts.
const SamplesOpening = `{"test":`

// SampleWriter writes every call of a run's loads as a line of JSON, with secrets masked.
type SampleWriter struct {
	masker *result.Masker

	mu  sync.Mutex
	out io.Writer
	// err is the first error, after which nothing is written.
	err error
}

type sampleLine struct {
	Test string `json:"test"`
	Load string `json:"load"`
	result.LoadCall
}

// NewSampleWriter returns a writer to w. If w queues what it cannot write yet, it must have a method Pending,
// which returns the queue's size in bytes.
func NewSampleWriter(w io.Writer, masker *result.Masker) *SampleWriter {
	return &SampleWriter{masker: masker, out: w}
}

// write reports false if it left the calls out because too many are waiting to be written.
func (w *SampleWriter) write(test, name string, calls []result.LoadCall) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if queue, ok := w.out.(interface{ Pending() int }); ok && queue.Pending() > load.MostUnwritten {
		return false
	}
	if w.err != nil {
		return true
	}
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, call := range calls {
		_ = encoder.Encode(result.MaskAll(w.masker, sampleLine{test, name, call}))
	}
	_, w.err = w.out.Write(lines.Bytes())
	return true
}

// Err returns the first error of writing.
func (w *SampleWriter) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}
