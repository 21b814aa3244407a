package sandbox

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

// mostLoggedBytes bounds what one server adds to its log.
const mostLoggedBytes = 64 << 20

// transcript logs a server's input and output as JSON lines. It takes whole lines, so that no
// secret is split before it is masked. A nil one logs nothing.
type transcript struct {
	masker *result.Masker

	mu      sync.Mutex
	file    *os.File
	streams []*stream
	taken   int
}

type stream struct {
	*transcript
	name  string
	lines jsonrpc.Lines
}

func openLog(path string, masker *result.Masker) (*transcript, error) {
	if path == "" {
		return nil, nil
	}
	if err := host.MakeFolder(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	return &transcript{masker: masker, file: file}, err
}

func (t *transcript) stream(name string) io.Writer {
	if t == nil {
		return io.Discard
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	s := &stream{transcript: t, name: name, lines: jsonrpc.Lines{Limit: mostLoggedBytes}}
	t.streams = append(t.streams, s)
	return s
}

// Write never fails: a full disk is no reason to end the server.
func (s *stream) Write(chunk []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.taken > mostLoggedBytes {
		return len(chunk), nil
	}
	if s.taken += len(chunk); s.taken > mostLoggedBytes {
		s.add([]byte(Voice + "the log is full, and the rest is left out"))
	} else {
		s.lines.Feed(chunk, s.add)
	}
	return len(chunk), nil
}

func (s *stream) add(line []byte) {
	_ = json.NewEncoder(s.file).Encode(struct {
		Time   time.Time `json:"time"`
		Stream string    `json:"stream"`
		Text   string    `json:"text"`
	}{time.Now().UTC(), s.name, s.masker.Mask(string(line))})
}

func (t *transcript) close() {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range t.streams {
		if len(s.lines.Unfinished) > 0 {
			s.add(s.lines.Unfinished)
		}
	}
	_ = t.file.Close()
}
