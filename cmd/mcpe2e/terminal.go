package main

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"syscall"

	"golang.org/x/term"

	"mcpe2e/engine/report"
)

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func hasColor(file *os.File) bool {
	forced := os.Getenv("FORCE_COLOR")
	return os.Getenv("NO_COLOR") == "" && (isTerminal(file) || forced != "" && forced != "0")
}

func newConsole(file *os.File, verbose bool) *report.Console {
	width, _, _ := term.GetSize(int(file.Fd())) // 0, for no terminal, means the default
	return report.NewConsole(file, report.ConsoleOptions{Color: hasColor(file), Live: isTerminal(file), Verbose: verbose, Width: width})
}

// consoleError says that a console could not be written. A reader that has seen enough, as head has, is no error.
func consoleError(console *report.Console) error {
	if err := console.Err(); !errors.Is(err, syscall.EPIPE) {
		return err
	}
	return nil
}

func printJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
