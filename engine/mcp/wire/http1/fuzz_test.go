package http1

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"
)

const fuzzLimit = 4 << 10

type outcome struct {
	status int
	body   string
}

func readResponse(stream io.Reader) (outcome, error) {
	response := Response{body: body{reader: bufio.NewReader(stream)}}
	if err := response.readHead(); err != nil {
		return outcome{}, err
	}
	_ = response.Header()
	content, err := response.AppendBody(nil, fuzzLimit)
	return outcome{response.Status, string(content)}, err
}

var foldedLine = regexp.MustCompile(`\n[ \t]`)

// readWithStandardLibrary reports false where net/http refuses the response, or is known to read it differently:
// it joins folded headers, leaves content encodings to its client, and ignores Transfer-Encoding in HTTP/1.0.
func readWithStandardLibrary(text []byte) (outcome, bool) {
	reader := bufio.NewReader(bytes.NewReader(text))
	response, err := http.ReadResponse(reader, nil)
	for err == nil && response.StatusCode/100 == 1 {
		response, err = http.ReadResponse(reader, nil)
	}
	if err != nil {
		return outcome{}, false
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	alike := response.StatusCode >= http.StatusOK && response.ProtoAtLeast(1, 1) && response.Header["Content-Encoding"] == nil && !foldedLine.Match(text)
	return outcome{response.StatusCode, string(content)}, err == nil && alike
}

func FuzzResponse(f *testing.F) {
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	if _, err := writer.Write([]byte(`{"id":1}`)); errors.Join(err, writer.Close()) != nil {
		f.Fatal("cannot compress the sample")
	}
	for _, seed := range []string{
		"HTTP/1.1 200 OK\r\nContent-Type: Application/JSON; charset=utf-8\r\nContent-Length: 2\r\n\r\n{}HTTP/1.1",
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2;x=y\r\n{}\r\n1\r\n\n\r\n0\r\nTrailer: 1\r\n\r\n",
		"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 204 No Content\r\nConnection: close\r\nContent-Length: 5\r\n\r\n",
		"HTTP/1.1 200 OK\r\nContent-Length: 9\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n",
		"HTTP/1.0 404 Not Found\nConnection: keep-alive\n\nuntil the end",
		"HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab",
		"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\ncut",
		"HTTP/1.1 200 OK\r\n\r\n" + strings.Repeat("x", fuzzLimit+1),
		fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: %d\r\n\r\n%s", zipped.Len(), &zipped),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		whole, err := readResponse(bytes.NewReader(text))
		pieces, piecesErr := readResponse(iotest.OneByteReader(bytes.NewReader(text)))
		if (err == nil) != (piecesErr == nil) || err == nil && whole != pieces {
			t.Fatalf("read at once it is %v (%v), and byte by byte %v (%v)", whole, err, pieces, piecesErr)
		}
		if err != nil {
			return
		}
		if len(whole.body) > fuzzLimit {
			t.Fatalf("a body of %d bytes passed the limit", len(whole.body))
		}
		if want, ok := readWithStandardLibrary(text); ok && whole != want {
			t.Fatalf("got %v, and net/http reads %v", whole, want)
		}
	})
}
