package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

const (
	redrawEvery = 100 * time.Millisecond
	// loadLineEveryMs paces a load's progress where nothing can be redrawn.
	loadLineEveryMs = 10_000
	// loadOverAfterMs of silence mean that a load has ended while its test goes on.
	loadOverAfterMs = 5_000
	runningShown    = 4
)

// progress is how far the run has come.
type progress struct {
	planned int
	done    result.Summary
	running map[result.Slot]string
	loads   map[loadKey]*runningLoad
	// line is the latest progress message of work that runs alone, such as fuzzing.
	line            string
	linePrintedAtMs float64
}

// loadKey tells running loads apart. A test has one at a time, unless they are scenarios.
type loadKey struct {
	slot     result.Slot
	scenario string
}

func loadKeyOf(event result.Event) loadKey {
	if event.Progress.Concurrent {
		return loadKey{*event.Slot, event.Progress.Name}
	}
	return loadKey{slot: *event.Slot}
}

func (p *progress) observe(event result.Event) {
	if event.Type == result.FilePlanned || event.Type == result.TestEnded {
		p.line = ""
	}
	switch event.Type {
	case result.Progressed:
		p.line = view.Brief(strings.Join(event.Output, " "), 300)
	case result.FilePlanned:
		p.planned += event.Planned
	case result.TestStarted:
		p.running[*event.Slot] = event.TestID
	case result.TestEnded:
		if event.Slot.Test == 0 {
			p.planned++
		}
		view.AddTo(&p.done, event.Test)
		delete(p.running, *event.Slot)
		maps.DeleteFunc(p.loads, func(key loadKey, _ *runningLoad) bool { return key.slot == *event.Slot })
	case result.FileEnded:
		// A top level that turned out to be no test has no end of its own.
		delete(p.running, result.Slot{File: event.Slot.File})
	case result.LoadProgressed:
		load := p.loads[loadKeyOf(event)]
		if load == nil {
			load = &runningLoad{testID: event.TestID, printedAtMs: event.AtMs - event.Progress.Interval.EndMs}
			p.loads[loadKeyOf(event)] = load
		}
		load.LoadProgress, load.seenAtMs = *event.Progress, event.AtMs
	}
}

func (p *progress) lines(elapsed time.Duration) []view.Line {
	if p.line != "" {
		return []view.Line{nil, {plain(p.line)}}
	}
	head := view.Line{{Text: view.Count(p.done.Total) + "/" + view.Count(p.planned) + " tests", Tone: view.Strong}}
	if broken := p.done.Failed + p.done.Errors - p.done.Quarantined; broken > 0 {
		head = append(head, view.Span{Text: "  " + view.Count(broken) + " failed", Tone: view.Bad})
	}
	lines := []view.Line{nil, append(head, muted("  "+elapsed.Truncate(time.Second).String()))}
	// A load runs alone: the other tests that have started are only waiting for it.
	if len(p.loads) > 0 {
		latest := slices.MaxFunc(slices.Collect(maps.Values(p.loads)), func(a, b *runningLoad) int { return cmp.Compare(a.seenAtMs, b.seenAtMs) })
		if result.Ms(elapsed)-latest.seenAtMs < loadOverAfterMs {
			shown := slices.DeleteFunc(slices.Collect(maps.Values(p.loads)), func(l *runningLoad) bool { return l != latest && (!l.Concurrent || l.Last) })
			slices.SortFunc(shown, func(a, b *runningLoad) int { return cmp.Compare(a.Name, b.Name) })
			for _, load := range shown[:min(len(shown), runningShown)] {
				lines = append(lines, view.Line{muted("  " + load.title())}, append(view.Line{plain("  ")}, load.figures()...))
			}
			return lines
		}
	}
	slots := slices.SortedFunc(maps.Keys(p.running), result.Slot.Compare)
	for _, slot := range slots[:min(len(slots), runningShown)] {
		lines = append(lines, view.Line{muted("  running " + view.Brief(p.running[slot], 300))})
	}
	if more := len(slots) - runningShown; more > 0 {
		lines = append(lines, view.Line{muted("  and " + view.Count(more) + " more")})
	}
	return lines
}

type runningLoad struct {
	result.LoadProgress
	testID                string
	seenAtMs, printedAtMs float64
}

// dueAt says whether it is time for another plain line, and takes it as printed.
func (l *runningLoad) dueAt(atMs float64) bool {
	const jitterMs = 100
	if atMs-l.printedAtMs < loadLineEveryMs-jitterMs {
		return false
	}
	l.printedAtMs = atMs
	return true
}

func (l *runningLoad) title() string {
	return view.Titled("load", l.Name) + " in " + view.Brief(l.testID, 300)
}

func (l *runningLoad) line() view.Line {
	return append(view.Line{muted(l.title() + ": ")}, l.figures()...)
}

func (l *runningLoad) figures() view.Line {
	now := l.Interval
	errors := plain(view.Plural(l.Errors, "error"))
	if l.Dropped > 0 {
		errors.Text += ", " + view.Count(l.Dropped) + " dropped"
	}
	if l.Errors+l.Dropped > 0 {
		errors.Tone = view.Bad
	}
	left := "finishing"
	switch {
	case l.Shape.PlannedMs == 0:
		left = view.Count(l.Iterations) + "/" + view.Plural(l.Shape.Iterations, "iteration")
	case now.EndMs < l.Shape.PlannedMs:
		left = view.Clock(l.Shape.PlannedMs-now.EndMs) + " left"
	}
	if now.Warmup {
		left += " (warming up)"
	}
	return view.Line{
		plain(fmt.Sprintf("%s, %s calls/s, p95 %s, ", view.Plural(now.VUs, "user"), view.Number(now.RPS), view.Latency(now.P95Ms))),
		errors, plain(", " + left),
	}
}

// liveView is the status area. While it exists, only its ticks write to the terminal.
type liveView struct {
	started time.Time
	stop    chan struct{}
	// drawn is the status area as it stands on the screen.
	drawn string
}

func (c *Console) startLive() {
	live := &liveView{started: time.Now(), stop: make(chan struct{})}
	c.live = live
	go func() {
		ticker := time.NewTicker(redrawEvery)
		defer ticker.Stop()
		for {
			select {
			case <-live.stop:
				return
			case <-ticker.C:
				c.mu.Lock()
				if c.live == live {
					c.redraw(c.status())
				}
				c.mu.Unlock()
			}
		}
	}()
}

func (c *Console) stopLive() {
	if c.live != nil {
		close(c.live.stop)
		c.redraw("")
		c.live = nil
	}
}

// status keeps each line short of the width, since one that wrapped could not be erased.
func (c *Console) status() string {
	var text strings.Builder
	for _, line := range c.progress.lines(time.Since(c.live.started)) {
		text.WriteString(ansi.Truncate(paint(line, c.options.Color), cmp.Or(c.options.Width, 80)-1, "…") + "\n")
	}
	return text.String()
}

// redraw replaces the status area with the results since the last redraw and a new status, in one write.
func (c *Console) redraw(status string) {
	if status == c.live.drawn && c.unwritten.Len() == 0 {
		return
	}
	results := c.unwritten.String()
	c.unwritten.Reset()
	if height := strings.Count(c.live.drawn, "\n"); height > 0 {
		c.unwritten.WriteString("\r" + ansi.CursorUp(height) + ansi.EraseScreenBelow)
	}
	c.unwritten.WriteString(results + status)
	c.live.drawn = status
	c.write()
}
