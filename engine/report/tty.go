package report

import (
	"io"
	"os"

	"golang.org/x/term"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// File is an *os.File, or something that writes to one.
type File interface {
	io.Writer
	Fd() uintptr
}

func isTerminal(file File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// HasColor reports whether text for a file should be coloured.
func HasColor(file File) bool {
	forced := os.Getenv("FORCE_COLOR")
	return os.Getenv("NO_COLOR") == "" && (isTerminal(file) || forced != "" && forced != "0")
}

// NewConsoleOn returns a console that suits what the file is.
func NewConsoleOn(file File, verbose bool) *Console {
	width, _, _ := term.GetSize(int(file.Fd())) // 0, for no terminal, means the default
	return NewConsole(file, ConsoleOptions{Color: HasColor(file), Live: isTerminal(file), Verbose: verbose, Width: width})
}

// DisableLive leaves out the status area, for a run that shares the terminal with a prompt. It must precede the first event.
func (c *Console) DisableLive() { c.options.Live = false }

// Replay shows a run that has ended.
func (c *Console) Replay(run *result.Run) {
	header := run.Header
	header.Files = nil
	var events []result.Event
	for tests := range view.Files(run.Tests) {
		file := len(header.Files)
		header.Files = append(header.Files, tests[0].File)
		for i, test := range tests {
			events = append(events, result.Event{Type: result.TestEnded, Slot: &result.Slot{File: file, Test: i + 1}, Test: test})
		}
		events = append(events, result.Event{Type: result.FileEnded, Slot: &result.Slot{File: file}})
	}
	c.Observe(result.Event{Type: result.RunStarted, Header: &header})
	for _, event := range events {
		c.Observe(event)
	}
	c.Finish(run)
}
