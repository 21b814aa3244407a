package jsonrpc

import "bytes"

// Lines cuts a stream into messages, one a line.
type Lines struct {
	// Limit is the most bytes that a line may have.
	Limit int
	// Unfinished holds what has come since the last line break.
	Unfinished []byte
}

// Feed passes on each line that data completes, trimmed, and valid during the call only. It skips blank ones.
// It reports false as soon as a line is past the limit.
func (l *Lines) Feed(data []byte, each func(line []byte)) bool {
	for len(data) > 0 {
		line, rest, finished := bytes.Cut(data, []byte("\n"))
		if len(l.Unfinished)+len(line) > l.Limit {
			return false
		}
		if !finished {
			l.Unfinished = append(l.Unfinished, line...)
			break
		}
		if l.Unfinished != nil {
			line, l.Unfinished = append(l.Unfinished, line...), nil
		}
		if line = bytes.TrimSpace(line); len(line) > 0 {
			each(line)
		}
		data = rest
	}
	return true
}
