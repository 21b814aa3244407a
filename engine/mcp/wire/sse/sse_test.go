package sse

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func transcript(stream io.Reader, limit int) string {
	events := NewReader(stream, limit, Position{})
	defer events.Release()
	var text string
	for {
		event, err := events.Next()
		if err != nil {
			return text + fmt.Sprint(events.Position(), err)
		}
		text += fmt.Sprintf("%s:%q:%v ", event.Name, event.Data, event.Unfinished)
	}
}

var streams = map[string]string{
	"\uFEFFdata: a\r\ndata:b\r\n\r\n":                  `:"a\nb":false { 0s} EOF`,
	": hi\rid: 7\rretry: 500\rdata:\r\r":               `{7 500ms} EOF`,
	"event: message\ndata: a\n\nevent: x\ndata: b\n\n": `:"a":false x:"b":false { 0s} EOF`,
	"event: x\n\ndata: a\n\n":                          `:"a":false { 0s} EOF`,
	"id: 1\n\nid: 2\nretry: soon\ndata: cut":           `:"cut":true {1 0s} EOF`,
	"data: cut\r\n":                                    `:"cut":true { 0s} EOF`,
	"data: 12345\ndata: 12345\n\n":                     `{ 0s} event too large`,
	"data: " + strings.Repeat("x", 2*bufferBytes):      `{ 0s} event too large`,
}

func TestEvents(t *testing.T) {
	for stream, want := range streams {
		if got := transcript(strings.NewReader(stream), 10); got != want {
			t.Errorf("%.60q: got %s, want %s", stream, got, want)
		}
	}
}

// FuzzEvents checks that neither the size of reads nor the kind of line break changes the events.
func FuzzEvents(f *testing.F) {
	for stream := range streams {
		f.Add(stream)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		plain := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(stream)
		want := transcript(strings.NewReader(plain), len(stream))
		for _, reader := range []io.Reader{strings.NewReader(stream), iotest.OneByteReader(strings.NewReader(stream))} {
			if got := transcript(reader, len(stream)); got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	})
}
