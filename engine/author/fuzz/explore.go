package fuzz

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

// task is a probe of one template.
type task struct {
	template *template
	// variants is how many runs it takes to try all that the probe has to try.
	variants int
	probe    func(t *trial, run int)

	runs int
	// progress is the number of times that the task has been through its variants, weighted by what it has cost and found.
	progress float64
}

// shortTask is the most variants that a short task has.
const shortTask = 8

// explore runs tasks until the time is up, always the one that has come least far.
// A task that brings out a new outcome runs again sooner, and one whose tool is slow runs less often.
// Every task gets an early run, and short ones finish their first pass early, since a slow server may allow no more.
func (f *fuzzer) explore() {
	var tasks []*task
	for _, r := range f.templates {
		f.edges[r] = f.edgesOf(r)
		for _, plan := range []func(*template) *task{
			f.planEdges, f.planWalk, f.planStates, f.planRace, f.planOverwrite, f.planRoundTrip, f.planWatch, f.planDelete, f.planPaging, f.planIsolation,
		} {
			if planned := plan(r); planned != nil {
				planned.template, planned.progress = r, f.random.Float64()/100
				tasks = append(tasks, planned)
			}
		}
	}
	const costlyFactor, mostIdle = 200, 1000
	for idle := 0; f.exploring() && len(tasks) > 0 && idle < mostIdle; {
		next, t := slices.MinFunc(tasks, func(a, b *task) int { return cmp.Compare(a.progress, b.progress) }), f.newTrial()
		if next.template.tool.isCostly() && next.progress < 1 {
			next.progress++ // Let the other tools have their first turn.
			continue
		}
		next.probe(t, next.runs)
		if idle++; len(t.steps) > 0 {
			idle = 0
		}
		cost := 1.0
		for _, s := range t.steps {
			if s.tool().isCostly() {
				cost = costlyFactor
			}
		}
		if t.newOutcome || next.runs+1 < next.variants && next.variants <= shortTask {
			cost /= 4
		}
		f.finish(t)
		next.runs, next.progress = next.runs+1, next.progress+cost/float64(next.variants)
	}
}

// finish ends a trial: it checks the user's rules, cleans up, and investigates what looked wrong.
func (f *fuzzer) finish(t *trial) {
	if len(t.steps) == 0 {
		return
	}
	f.sequences++
	for _, rule := range f.Rules {
		t.assert(testCase{property: holdsRule{rule}})
	}
	if f.studying && len(t.counterexamples) == 0 {
		f.uncleaned = append(f.uncleaned, t)
	} else {
		t.cleanUp()
	}
	for _, s := range t.counterexamples {
		f.investigate(s)
	}
	f.owner.Client.ForgetNotifications()
	f.showProgress()
}

func (f *fuzzer) showProgress() {
	if f.Progress == nil || time.Since(f.reportedAt) < time.Second {
		return
	}
	f.reportedAt = time.Now()
	reached := len(filter(f.tools, func(t *tool) bool { return t.successes > 0 }))
	f.Progress(fmt.Sprintf("fuzzing: %s calls, %d of %d tools reached, %d found, %s left", humanize.Comma(int64(f.calls)),
		reached, len(f.tools), len(f.findings), max(f.MaxTime-time.Since(f.started), 0).Round(time.Second)))
}

// planEdges sends each edge value in turn, first with the required arguments and then with all, and reads what it wrote.
func (f *fuzzer) planEdges(r *template) *task {
	edges := f.edges[r]
	if len(edges) == 0 {
		return nil
	}
	forms := min(len(r.options), 1) + 1
	variants := forms * len(edges)
	if !r.works {
		variants = 1 + variants/4
	}
	return &task{variants: variants, probe: func(t *trial, run int) {
		args := r.args
		if run%forms == 1 {
			args = f.varied(r, 1+run/variants%2)
		}
		e, have := edges[run/forms%len(edges)], created{}
		s := t.prepareEdge(r, args, e, have)
		switch a, subject := t.do(s), r.subject(); {
		case a.worked():
			t.readAllViews(s)
		case a.answered() && r.tool.effect != reads && subject != nil && len(subject.views) > 0 && a.invalidity() == nil:
			// The tool's own code refused it, perhaps after it had begun to write. The same write would change nothing more, so repeat it on new data.
			tries := []arguments{args}
			if run%forms == 0 && !e.param.selects() {
				tries = append(tries, f.inEachState(r, args, e.param)...)
			}
			for _, try := range tries {
				untouched := created{}
				again := t.prepareEdge(r, try, e, untouched)
				t.watch(FailedWrite, subject.views[0], untouched[subject], again)
			}
		}
	}}
}

// readAllViews reads what a step wrote through the first few of its views.
func (t *trial) readAllViews(written *step) {
	const mostViews = 4
	for _, v := range first(written.template.views, mostViews) {
		t.readView(v, written)
	}
}

// planWalk makes something, does a random series of things to it, and reads it.
func (f *fuzzer) planWalk(r *template) *task {
	const longestWalk, variantsPerDependent = 12, 4
	dependents := f.dependents(r)
	if !r.works && len(r.sources) == 0 {
		return &task{variants: mostAttempts, probe: func(t *trial, run int) {
			t.do(t.prepareWith(r, f.boundArguments(r.tool, nil, 1+run%(2*mostAttempts)), created{}))
		}}
	}
	if !r.writes() || len(dependents) == 0 {
		return &task{variants: 1 + len(r.options), probe: func(t *trial, _ int) { t.do(t.prepareWith(r, f.varied(r, 2), created{})) }}
	}
	return &task{variants: variantsPerDependent * len(dependents), probe: func(t *trial, _ int) {
		have := created{}
		made := t.prepareWith(r, f.varied(r, 2), have)
		if t.do(made).worked() {
			have[r] = made
			t.walk(have, r, 2+f.random.IntN(longestWalk), true)
			t.readAllViews(made)
		}
	}}
}

// dependents lists the templates that work on what a template makes, directly or through another.
func (f *fuzzer) dependents(r *template) []*template {
	return filter(f.templates, func(other *template) bool {
		return slices.ContainsFunc(other.sources, func(source *template) bool { return source == r || slices.Contains(source.sources, r) })
	})
}

// walk makes random calls on what a template made. An unrestricted walk also deletes, and sends edge values.
// Each walk keeps to a random few of the tools, so that it repeats them often enough to reach deep states.
func (t *trial) walk(have created, made *template, length int, unrestricted bool) {
	f := t.f
	choices := filter(f.dependents(made), func(r *template) bool {
		switch {
		case r.tool.isCostly() && !f.chance(10):
			return false
		case r.tool.effect == deletes:
			return unrestricted && f.chance(4)
		case r.tool.effect == reads:
			return unrestricted && f.chance(3)
		default:
			return !f.chance(3)
		}
	})
	for ; length > 0 && len(choices) > 0; length-- {
		r := pickOne(f, choices)
		var s *step
		if edges := f.edges[r]; unrestricted && len(edges) > 0 && f.chance(8) {
			s = t.prepareEdge(r, f.varied(r, 3), pickOne(f, edges), have)
		} else {
			s = t.prepareWith(r, f.varied(r, 3), have)
		}
		switch a := t.do(s); {
		case !a.answered() || s.edge != nil || r.tool.effect == reads:
		case a.worked() && r.writes():
			have[r] = s
		case !a.worked() && unrestricted && len(made.views) > 0 && f.chance(2):
			// The data is in a state that refuses the call, which is the time to see that a refusal changes nothing.
			t.watch(FailedWrite, made.views[0], have[made], t.prepare(r, have))
		}
	}
}
