package report

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// How much the console and the summaries show before they count the rest.
const (
	failuresPerTest = 5
	warningsShown   = 20
	failedIDsShown  = 20
	summaryRows     = 20
	uncalledShown   = 10
	serversShown    = 10
	missingShown    = 3
	outputLines     = 200
)

// ConsoleOptions say what the terminal can do and what the user asked for.
type ConsoleOptions struct {
	// Live keeps a status area below the results, and needs a terminal.
	// Verbose gives every case its own line, and shows every failure in full with all the calls of its test.
	Color, Live, Verbose bool
	// Width is in columns, and 0 where it is unknown.
	Width int
}

// Console prints a run as it happens. Results come in slot order however they arrive, except that
// a file's top level, which ends last, is printed last: the file's other tests need not wait for it.
type Console struct {
	w       io.Writer
	options ConsoleOptions

	mu sync.Mutex // The live view redraws on its own goroutine.
	// unwritten is finished output that waits for the next write.
	unwritten bytes.Buffer
	// next is the slot to print next, and waiting holds the results that came before their turn, by file and test.
	next       result.Slot
	waiting    map[int]map[int]*result.Test
	endedFiles map[int]bool
	// files are the run's scripts, and printed holds what their top levels printed, until their turn.
	files   []string
	printed map[int][]string
	// updated holds what --update-snapshots changed, which is printed in full after the file's tests.
	updated map[int][]string
	// heading is the file whose line was printed last.
	heading  string
	cases    caseTally
	progress progress
	live     *liveView
	// spaced says that the last line was empty, or that there was none.
	spaced bool
	// err is the first that a write met.
	err error
}

// NewConsole makes a console that writes to w. Finish must be called.
func NewConsole(w io.Writer, o ConsoleOptions) *Console {
	return &Console{
		w: w, options: o, spaced: true,
		next:       result.Slot{Test: 1},
		waiting:    map[int]map[int]*result.Test{},
		endedFiles: map[int]bool{},
		printed:    map[int][]string{},
		updated:    map[int][]string{},
		progress:   progress{running: map[result.Slot]string{}, loads: map[loadKey]*runningLoad{}},
	}
}

// Observe takes the next event of the run.
func (c *Console) Observe(event result.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress.observe(event)
	switch event.Type {
	case result.RunStarted:
		c.files = event.Header.Files
		if c.options.Live && c.live == nil {
			c.startLive()
		}
	case result.TestEnded:
		if c.waiting[event.Slot.File] == nil {
			c.waiting[event.Slot.File] = map[int]*result.Test{}
		}
		c.waiting[event.Slot.File][event.Slot.Test] = event.Test
		c.printReady()
	case result.Printed:
		c.printed[event.Slot.File] = append(c.printed[event.Slot.File], event.Output...)
		c.printReady()
	case result.Updated:
		c.updated[event.Slot.File] = event.Output
	case result.FileEnded:
		c.endedFiles[event.Slot.File] = true
		c.printReady()
	case result.LoadProgressed:
		if load := c.progress.loads[loadKeyOf(event)]; c.live == nil && load.dueAt(event.AtMs) {
			c.print(2, load.line())
		}
	case result.Progressed:
		if c.live == nil && event.AtMs-c.progress.linePrintedAtMs >= loadLineEveryMs {
			c.progress.linePrintedAtMs = event.AtMs
			c.print(0, view.Line{muted(c.progress.line)})
		}
	case result.RunEnded:
		c.stopLive()
	}
	if c.live == nil {
		c.write()
	}
}

// Finish prints the results that still wait for their turn, then the summary.
func (c *Console) Finish(run *result.Run) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopLive()
	for file := c.next.File; file < len(c.files); file++ {
		c.printTopLevelOutput(file)
		c.printRestOf(file)
	}
	c.printSummary(run)
	c.write()
}

func (c *Console) printReady() {
	for {
		c.printTopLevelOutput(c.next.File)
		tests := c.waiting[c.next.File]
		if test, ok := tests[c.next.Test]; ok {
			delete(tests, c.next.Test)
			c.printTest(test)
			c.next.Test++
			continue
		}
		if !c.endedFiles[c.next.File] {
			return
		}
		c.printRestOf(c.next.File)
		c.next = result.Slot{File: c.next.File + 1, Test: 1}
	}
}

// printRestOf passes over the slots of a file that will never be filled.
func (c *Console) printRestOf(file int) {
	tests := c.waiting[file]
	delete(c.waiting, file)
	for _, slot := range slices.Sorted(maps.Keys(tests)) {
		if slot > 0 {
			c.printTest(tests[slot])
		}
	}
	if topLevel, ok := tests[0]; ok {
		c.printTest(topLevel)
	}
	c.closeCases()
	for _, line := range c.updated[file] {
		c.printHeading(c.files[file])
		c.print(2, view.Line{{Text: view.Field(line)}})
	}
	delete(c.updated, file)
}

func (c *Console) printTopLevelOutput(file int) {
	if output := c.printed[file]; len(output) > 0 {
		delete(c.printed, file)
		c.closeCases()
		c.printHeading(c.files[file])
		c.printOutput(2, output)
	}
}

func (c *Console) print(indent int, lines ...view.Line) {
	for _, line := range lines {
		if c.spaced = len(line) == 0; !c.spaced {
			c.unwritten.WriteString(strings.Repeat(" ", indent) + paint(line, c.options.Color))
		}
		c.unwritten.WriteByte('\n')
	}
}

// space leaves one empty line.
func (c *Console) space() {
	if !c.spaced {
		c.print(0, nil)
	}
}

func (c *Console) write() {
	_, err := c.unwritten.WriteTo(c.w)
	c.err = cmp.Or(c.err, err)
	c.unwritten.Reset()
}

// Err says, after Finish, why some of the output is missing.
func (c *Console) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}
