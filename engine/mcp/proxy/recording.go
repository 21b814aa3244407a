package proxy

import (
	"bytes"
	"encoding/json"
	"io"
	"time"

	"mcpe2e/engine/mcp/chaos"
	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/textfile"
)

// recordingFormat is the version of a recording.
const recordingFormat = 1

// Side is who sent a message.
type Side string

// The sides.
const (
	Client Side = "client"
	Server Side = "server"
)

// Entry is one message, as the server got or sent it.
type Entry struct {
	Time time.Time `json:"time"`
	// Session counts from 1. Ids are unique only within one.
	Session int             `json:"session"`
	From    Side            `json:"from"`
	Message json.RawMessage `json:"message,omitempty"`
	// Text stands in for Message where that was no JSON, or says why no reply came.
	Text string `json:"text,omitempty"`
	// Status is that of an HTTP response that was no success.
	Status int `json:"status,omitempty"`
	// Fault is what chaos did to the message on its way to the client.
	Fault chaos.Kind `json:"fault,omitempty"`
}

func newEntry(session int, from Side, data []byte) Entry {
	if jsonrpc.Check(data) != nil {
		return Entry{Session: session, From: from, Text: string(data)}
	}
	return Entry{Session: session, From: from, Message: data}
}

// Header is the first line of a recording.
type Header struct {
	Format int `json:"mcpe2e_recording"`
	// Target is the server's URL or command line.
	Target string `json:"target"`
}

// Recorder writes a recording: a Header and then an Entry a line, with secrets masked.
type Recorder struct {
	encoder *json.Encoder
	masker  *result.Masker
	err     error
}

// NewRecorder writes the header.
func NewRecorder(w io.Writer, target string, masker *result.Masker) *Recorder {
	r := &Recorder{encoder: json.NewEncoder(w), masker: masker}
	r.encoder.SetEscapeHTML(false)
	r.err = r.encoder.Encode(Header{Format: recordingFormat, Target: masker.Mask(target)})
	return r
}

// Add serves as Options.Observe.
func (r *Recorder) Add(entry Entry) {
	if r.err == nil {
		r.err = r.encoder.Encode(result.MaskAll(r.masker, entry))
	}
}

// Err gives the first error in writing. Ask once the proxy is closed.
func (r *Recorder) Err() error { return r.err }

// Recording is what a Recorder wrote.
type Recording struct {
	Header
	Entries []Entry
}

// ReadRecording reads the content of the file called name. Its errors are of kind data.
func ReadRecording(name string, content []byte) (*Recording, error) {
	content, err := textfile.Decode(content)
	if err != nil {
		return nil, result.Failf(result.KindData, "%s: %v", name, err)
	}
	var recording Recording
	for i, line := range bytes.Split(content, []byte("\n")) {
		var entry Entry
		switch {
		case len(bytes.TrimSpace(line)) == 0:
		case recording.Format == 0:
			if json.Unmarshal(line, &recording.Header) != nil || recording.Format == 0 {
				return nil, notARecording(name)
			} else if recording.Format != recordingFormat {
				return nil, result.Failf(result.KindData, "%s is a recording of format %d, and this version reads format %d", name, recording.Format, recordingFormat)
			}
		case json.Unmarshal(line, &entry) != nil, entry.From != Client && entry.From != Server:
			return nil, result.Failf(result.KindData, "%s:%d: the line is not an entry of a recording", name, i+1)
		default:
			recording.Entries = append(recording.Entries, entry)
		}
	}
	if recording.Format == 0 {
		return nil, notARecording(name)
	}
	return &recording, nil
}

func notARecording(name string) error {
	return result.Failf(result.KindData, "%s is not a recording", name).WithHint("make one with mcpe2e proxy TARGET --record FILE")
}
