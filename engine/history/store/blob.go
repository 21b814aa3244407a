package store

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
)

// pack gives gzipped JSON lines, and holds only one of them uncompressed at a time. No values give no bytes.
func pack[T any](values ...T) ([]byte, error) {
	if len(values) == 0 {
		return []byte{}, nil
	}
	var blob bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&blob, gzip.BestSpeed) // the level is valid
	buffered := bufio.NewWriterSize(zipper, 64<<10)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	for _, value := range values {
		if err := encoder.Encode(value); err != nil {
			return nil, err
		}
	}
	err := errors.Join(buffered.Flush(), zipper.Close())
	return blob.Bytes(), err
}

func unpack[T any](blob []byte) ([]T, error) {
	values := []T{}
	if len(blob) == 0 {
		return values, nil
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(blob))
	if err != nil {
		return nil, err
	}
	for decoder := json.NewDecoder(unzipped); ; {
		var value T
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
}
