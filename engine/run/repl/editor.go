package repl

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/peterh/liner"
	"golang.org/x/term"

	"mcpe2e/engine/result"
	"mcpe2e/engine/script"
	"mcpe2e/engine/system/host"
)

func hasTerminal() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

// editor reads inputs from the terminal, whose mode it changes until it is closed.
type editor struct {
	terminal *liner.State
	masker   *result.Masker
	warn     func(string)
	// unsaved holds the lines that are not in the history file yet. noFile is set once that could not be used.
	unsaved []string
	noFile  bool
}

// openEditor takes a function that splits the text before the cursor into a part that stays and candidates for the rest.
func openEditor(masker *result.Masker, warn func(string), complete func(head string) (kept string, candidates []string)) *editor {
	e := &editor{terminal: liner.NewLiner(), masker: masker, warn: warn}
	e.terminal.SetCtrlCAborts(true)
	e.terminal.SetMultiLineMode(true)
	e.terminal.SetTabCompletionStyle(liner.TabPrints)
	e.terminal.SetWordCompleter(func(line string, cursor int) (string, []string, string) {
		runes := []rune(line)
		kept, candidates := complete(string(runes[:cursor]))
		return kept, candidates, string(runes[cursor:])
	})
	lines, err := readHistory(masker)
	for _, line := range lines {
		e.terminal.AppendHistory(line)
	}
	e.noteHistoryError(err)
	return e
}

// read returns one whole input, which may take several lines. Ctrl-C discards it and starts again.
func (e *editor) read(ctx context.Context, label string) (string, error) {
	var lines []string
	for len(lines) == 0 || script.Unfinished(lines) {
		shown := label
		if len(lines) > 0 {
			shown = strings.Repeat(" ", len(label)-len("... ")) + "... "
		}
		line, err := host.Await(ctx, func() (string, error) { return e.terminal.Prompt(shown) })
		switch {
		case errors.Is(err, liner.ErrPromptAborted):
			lines = nil
			continue
		case err != nil:
			return "", err
		case strings.TrimSpace(line) != "":
			e.terminal.AppendHistory(line)
			e.unsaved = append(e.unsaved, line)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n"), nil
}

func (e *editor) save() {
	if !e.noFile && len(e.unsaved) > 0 {
		e.noteHistoryError(appendHistory(e.masker, slices.Compact(e.unsaved)))
	}
	e.unsaved = nil
}

func (e *editor) noteHistoryError(err error) {
	if e.noFile = err != nil; e.noFile {
		e.warn("what you type will not be saved: " + err.Error())
	}
}

func (e *editor) close() { _ = e.terminal.Close() } // It only restores the terminal's mode.
