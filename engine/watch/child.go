package watch

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"mcpe2e/engine/proc"
	"mcpe2e/engine/result"
)

// cleanupPatience is how long a cancelled run has to clean up.
const cleanupPatience = 10 * time.Second

// child is one run.
type child struct {
	scripts []string
	process *proc.Process
	display Display
	fold    result.Fold
	started bool
	// events closes when the process has nothing more to say.
	events chan result.Event
}

func startChild(flags, scripts []string, display Display) (*child, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	process, err := proc.Start(proc.Spec{Command: self, Args: slices.Concat([]string{"script", "run", "--quiet", "--events=-"}, flags, []string{"--"}, scripts)})
	if err != nil {
		return nil, err
	}
	c := &child{scripts: scripts, process: process, display: display, events: make(chan result.Event)}
	go func() {
		defer close(c.events)
		_ = result.ReadEvents(process.Stdout, func(event result.Event) { c.events <- event }) // a broken stream has no end event
	}()
	return c, nil
}

func (c *child) observe(event result.Event) {
	c.started = true
	c.fold.Add(event)
	c.display.Observe(event)
}

// interrupt is Ctrl-C where the system has that. Either way the process soon ends.
func (c *child) interrupt() {
	patience := cleanupPatience
	if process, err := os.FindProcess(c.process.Pid()); err != nil || process.Signal(os.Interrupt) != nil {
		patience = 0
	}
	time.AfterFunc(patience, c.process.Stop)
}

// finish shows the summary. Its error holds what a process that went wrong had to say.
func (c *child) finish() (*result.Run, error) {
	select {
	case <-c.process.Done():
	case <-time.After(cleanupPatience):
	}
	c.process.Stop()
	run := c.fold.Run()
	if c.started {
		c.display.Finish(run)
	}
	if stderr := c.process.Stderr(); len(stderr) > 0 {
		return run, errors.New(strings.Join(stderr, "\n"))
	}
	if run.Status == result.Interrupted {
		return run, fmt.Errorf("the run's process %s", c.process.ExitText())
	}
	return run, nil
}
