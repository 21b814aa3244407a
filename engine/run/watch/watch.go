// Package watch reruns scripts when the files that they depend on are saved. Each run is a child
// process, so that no script can take the watcher down with it.
package watch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/run/testfiles"
)

const (
	// settleTime lets an editor finish a save, which may take several renames and writes.
	settleTime = 100 * time.Millisecond
	// scanInterval is how soon a change is found that brings no notification, such as one to a link
	// further up a path or on a network drive. It grows where scans would take over a twentieth of the time.
	scanInterval     = time.Second
	pausePerScanTime = 20
)

// Display shows one run.
type Display interface {
	Observe(result.Event)
	Finish(*result.Run)
}

// Options say what to watch and how to run it.
type Options struct {
	// Spec describes every run. Its Paths are watched, and so are its EnvFiles, which concern every script.
	run.Spec
	// A change below one of Folders concerns every script too.
	Folders    []string
	NewDisplay func() Display
	Say        func(line string)
}

// watcher is used by one goroutine.
type watcher struct {
	Options
	files    *fileWatcher
	graph    *graph
	feedback *feedback
	// pending holds the changes that have been found and not yet acted on.
	pending []change
	// ignored holds the files that changed during the latest run, and were taken to be written by it.
	ignored map[string]bool
	// searchError is why the scripts cannot be found at present, or "".
	searchError string
	// due holds the scripts that have not been run to their end since a change concerned them.
	due map[string]bool
	// failing holds the scripts that had a failure when they last ran.
	failing map[string]bool
	current *rerun
	// lastStart is when the latest run started, and lastEnd when one last ran to its end.
	lastStart, lastEnd time.Time
}

// Run runs every script, and then those that each change concerns, until ctx ends.
func Run(ctx context.Context, options Options) error {
	if options.Output.Events != "" || slices.Contains(options.Output.Files(), run.StandardOutput) {
		return errors.New("--watch makes many runs, so it cannot be used with --events or with a report on standard output")
	}
	if err := options.Output.Check(); err != nil {
		return err
	}
	files, err := newFileWatcher(options.Paths, options.Folders, options.EnvFiles)
	if err != nil {
		return err
	}
	defer files.close()
	w := &watcher{
		Options: options, files: files, graph: newGraph(options), feedback: newFeedback(),
		due: map[string]bool{}, failing: map[string]bool{}, ignored: map[string]bool{},
	}
	scripts, err := testfiles.Discover(options.Paths)
	if err != nil {
		return err
	}
	for _, file := range testfiles.Overlooked(files.searched, scripts, os.ReadFile) {
		w.Say(fmt.Sprintf("warning: %s: %s", file.Position, file.Message))
	}
	w.markDue(w.graph.adopt(scripts))
	if err := w.start(); err != nil {
		return err
	}
	defer w.cancel()
	return w.loop(ctx)
}

func (w *watcher) loop(ctx context.Context) error {
	nextScan, notified := time.NewTimer(scanInterval), false
	defer nextScan.Stop()
	var scanTook time.Duration
	for {
		var events <-chan result.Event
		if w.current != nil {
			events = w.current.Messages
		}
		select {
		case <-ctx.Done():
			return nil
		case <-w.files.errors(): // Notifications were lost, and the next scan makes up for them.
		case event := <-w.files.events():
			if w.files.note(event); !notified && event.Op != fsnotify.Chmod {
				notified = true
				nextScan.Reset(max(settleTime, scanTook)) // A busy log must not keep a large tree under constant scan.
			}
		case <-nextScan.C:
			began := time.Now()
			w.pending = append(w.pending, w.files.scan()...)
			scanTook, notified = time.Since(began), false
			nextScan.Reset(max(scanInterval, pausePerScanTime*scanTook))
			if err := w.react(); err != nil {
				return err
			}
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

// react restarts the run where the pending changes concern any script.
func (w *watcher) react() error {
	scripts, err := testfiles.Discover(w.Paths)
	if err != nil {
		// An editor may have moved a script aside to save it. The changes stay pending until it is back.
		if err.Error() != w.searchError {
			w.searchError = err.Error()
			w.Say("Nothing is rerun until this is fixed: " + w.searchError)
		}
		return nil
	}
	w.searchError = ""
	concerned, causes := w.takePending()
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

// takePending returns the scripts that the pending changes concern, and the files that are the cause.
func (w *watcher) takePending() (scripts, causes []string) {
	for _, change := range w.pending {
		concerned := w.graph.concerned(change.path)
		if len(concerned) == 0 {
			continue
		}
		// A server may write as it exits, just after the run's end.
		duringRun := w.current != nil || change.found.Before(w.lastEnd.Add(2*settleTime))
		switch {
		case w.feedback.sameContent(change.path) && duringRun:
		case w.feedback.isEndless(change, duringRun):
			w.ignored[change.path] = true
		default:
			scripts, causes = append(scripts, concerned...), append(causes, change.path)
		}
	}
	w.pending = nil
	if w.current == nil && len(scripts) == 0 && len(w.ignored) > 0 {
		w.Say("This result may be out of date: " + brief(slices.Collect(maps.Keys(w.ignored))) +
			" changes during every run, as if the server wrote it. If the change was yours, save it again.")
		clear(w.ignored)
	}
	return scripts, causes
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
		w.files.add(script)
	}
	w.feedback.runStarts(w.lastEnd.After(w.lastStart))
	w.lastStart = time.Now()
	clear(w.ignored)
	w.current, err = startRerun(w.Spec, scripts, w.NewDisplay())
	return err
}

func (w *watcher) waiting() string {
	if len(w.Folders) == 0 {
		return "Watching the scripts and their data (--watch-path DIR adds the server's source); press Ctrl-C to stop."
	}
	var folders []string
	for _, folder := range w.Folders {
		folders = append(folders, strconv.Quote(folder))
	}
	return "Watching the scripts, their data and the files in " + brief(folders) + "; press Ctrl-C to stop."
}

func (w *watcher) observe(event result.Event) {
	w.current.observe(event)
	if event.Type != result.FileEnded {
		return
	}
	w.graph.learnOutputs(event.Outputs)
	for _, input := range relatives(event.Inputs) {
		w.graph.learnInput(w.current.scripts[event.Slot.File], input)
		// A file that the run read for the first time may have been saved since, while nothing watched it.
		if info := w.files.add(input); info != nil && info.ModTime().After(w.lastStart) && info.ModTime().Before(time.Now()) {
			w.pending = append(w.pending, change{path: input, found: time.Now()})
		}
	}
}

// finish handles the end of a run that was not cancelled.
func (w *watcher) finish() error {
	ended := w.current
	w.current = nil
	run, err := ended.finish()
	w.pending = append(w.pending, w.files.scan()...)
	w.lastEnd = time.Now()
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
	if err := w.react(); err != nil || w.current != nil {
		return err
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
	for event := range w.current.Messages {
		w.observe(event)
	}
	_, _ = w.current.finish() // whatever it says is stale
	w.current = nil
}
