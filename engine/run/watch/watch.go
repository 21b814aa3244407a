// Package watch reruns scripts when the files that they depend on are saved. Each run is a child
// process, so that no script can take the watcher down with it.
package watch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/testfiles"
)

// settleTime lets an editor finish a save, which may take several renames and writes.
const settleTime = 100 * time.Millisecond

// Display shows one run.
type Display interface {
	Observe(result.Event)
	Finish(*result.Run)
}

// Options say what to watch and how to run it.
type Options struct {
	// Paths are the arguments of script run, and Flags its flags.
	Paths, Flags []string
	// A change below one of Folders, or to one of the Shared files, concerns every script.
	Folders, Shared []string
	// Outputs are the reports that runs write.
	Outputs    []string
	NewDisplay func() Display
	Say        func(line string)
}

// watcher is used by one goroutine.
type watcher struct {
	Options
	files *fileWatcher
	graph *graph
	// due holds the scripts that have not been run to their end since a change concerned them.
	due map[string]bool
	// failing holds the scripts that had a failure when they last ran.
	failing map[string]bool
	current *rerun
	// lastEnd is when the latest run ended.
	lastEnd time.Time
}

// Run runs every script, and then those that each change concerns, until ctx ends.
func Run(ctx context.Context, options Options) error {
	files, err := newFileWatcher(options.Paths, options.Folders)
	if err != nil {
		return err
	}
	defer files.close()
	w := &watcher{Options: options, files: files, graph: newGraph(options), due: map[string]bool{}, failing: map[string]bool{}}
	for _, path := range options.Shared {
		files.watchFile(path)
	}
	scripts, err := testfiles.Discover(options.Paths)
	if err != nil {
		return err
	}
	w.markDue(w.graph.adopt(scripts))
	if err := w.start(); err != nil {
		return err
	}
	defer w.cancel()
	return w.loop(ctx)
}

func (w *watcher) loop(ctx context.Context) error {
	changed := map[string]bool{}
	var settled <-chan time.Time
	for {
		var events <-chan result.Event
		if w.current != nil {
			events = w.current.Events
		}
		select {
		case <-ctx.Done():
			return nil
		case err := <-w.files.errors():
			w.Say("A change may have been missed: " + err.Error())
		case event := <-w.files.events():
			for _, path := range w.files.changedBy(event) {
				if len(changed) == 0 {
					settled = time.After(settleTime)
				}
				changed[path] = true
			}
		case <-settled:
			if err := w.react(slices.Sorted(maps.Keys(changed))); err != nil {
				return err
			}
			clear(changed)
		case event, more := <-events:
			if more {
				w.observe(event)
			} else if err := w.finish(); err != nil {
				return err
			}
		}
	}
}

func (w *watcher) markDue(scripts []string) {
	for _, script := range scripts {
		w.due[script] = true
	}
}

// react restarts the run where the changes concern any script.
func (w *watcher) react(changed []string) error {
	scripts, err := testfiles.Discover(w.Paths)
	if err != nil {
		return nil //nolint:nilerr // a named script is missing for now, and its return is a change too
	}
	concerned, causes := w.graph.concerned(changed, w.current != nil || time.Since(w.lastEnd) < 2*settleTime)
	if added := w.graph.adopt(scripts); len(added) > 0 {
		concerned, causes = append(concerned, added...), append(causes, added...)
	}
	if len(concerned) == 0 {
		return nil
	}
	w.cancel()
	w.markDue(concerned)
	w.Say(fmt.Sprintf("\n%s  changed: %s", time.Now().Format(time.TimeOnly), brief(causes)))
	return w.start()
}

func brief(paths []string) string {
	const most = 3
	if paths = slices.Compact(slices.Sorted(slices.Values(paths))); len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
	}
	return strings.Join(paths, ", ")
}

func (w *watcher) start() (err error) {
	scripts := slices.DeleteFunc(slices.Clone(w.graph.scripts), func(script string) bool { return !w.due[script] })
	if len(scripts) == 0 {
		w.sayStillFailing(nil)
		w.Say("Nothing to rerun. " + w.waiting())
		return nil
	}
	for _, script := range scripts {
		w.files.watchFile(script)
	}
	w.graph.takeUnclaimed() // this run will read them as they are now
	w.current, err = startRerun(w.Flags, scripts, w.NewDisplay())
	return err
}

func (w *watcher) waiting() string {
	if len(w.Folders) == 0 {
		return "Watching the scripts and their data (--watch-path DIR adds the server's source); Ctrl-C ends."
	}
	return "Watching the scripts, their data and " + brief(w.Folders) + "; Ctrl-C ends."
}

func (w *watcher) observe(event result.Event) {
	w.current.observe(event)
	if event.Type == result.FileEnded {
		w.graph.learn(w.current.scripts[event.Slot.File], event.Inputs, event.Outputs)
		for _, input := range event.Inputs {
			w.files.watchFile(input)
		}
	}
}

// finish takes the end of a run that nobody cancelled.
func (w *watcher) finish() error {
	ended := w.current
	w.current, w.lastEnd = nil, time.Now()
	run, err := ended.finish()
	if err != nil {
		w.Say(err.Error())
	}
	// Where a script does not compile none has run, so all are still due.
	if err == nil && len(run.Errors) == 0 {
		clear(w.due)
		for _, script := range ended.scripts {
			w.failing[script] = slices.ContainsFunc(run.Tests, func(test *result.Test) bool { return test.File == script && view.Gating(test) })
		}
		w.sayStillFailing(ended.scripts)
	}
	// A file that the run read for the first time may have been saved before anyone knew to care.
	if missed := w.graph.takeUnclaimed(); len(missed) > 0 {
		if err := w.react(missed); err != nil || w.current != nil {
			return err
		}
	}
	w.Say(w.waiting())
	return nil
}

// sayStillFailing keeps a green run of some scripts from being taken for one of all.
func (w *watcher) sayStillFailing(justRun []string) {
	others := slices.DeleteFunc(slices.Clone(w.graph.scripts), func(script string) bool { return !w.failing[script] || slices.Contains(justRun, script) })
	if len(others) > 0 {
		w.Say("Still failing, and not rerun: " + brief(others))
	}
}

// cancel ends a stale run, and lets it clean up.
func (w *watcher) cancel() {
	if w.current == nil {
		return
	}
	w.current.Interrupt()
	for event := range w.current.Events {
		w.observe(event)
	}
	_, _ = w.current.finish() // whatever it says is stale
	w.current = nil
}
