package loads

import (
	"bufio"
	"encoding/json"
	"io"
	"sync"

	"mcpe2e/engine/result"
)

// SamplesOpening is how a file of samples starts.
const SamplesOpening = `{"test":`

// SampleWriter writes every call of a run's loads as a line of JSON, with secrets masked.
type SampleWriter struct {
	masker *result.Masker

	mu sync.Mutex
	// out keeps its first error, and writes nothing after it.
	out *bufio.Writer
}

type sampleLine struct {
	Test string `json:"test"`
	Load string `json:"load"`
	result.LoadCall
}

// NewSampleWriter returns a writer to w.
func NewSampleWriter(w io.Writer, masker *result.Masker) *SampleWriter {
	return &SampleWriter{masker: masker, out: bufio.NewWriterSize(w, 64<<10)}
}

func (w *SampleWriter) write(test, load string, calls []result.LoadCall) {
	w.mu.Lock()
	defer w.mu.Unlock()
	encoder := json.NewEncoder(w.out)
	encoder.SetEscapeHTML(false)
	for _, call := range calls {
		_ = encoder.Encode(result.MaskAll(w.masker, sampleLine{test, load, call}))
	}
	_ = w.out.Flush()
}

// Err returns the first error of writing.
func (w *SampleWriter) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Flush()
}
