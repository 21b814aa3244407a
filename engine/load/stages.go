package load

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/text/suggest"
)

// mostStages bounds the stages that get figures without a rule that names them.
const mostStages = 50

// The tallies of snapshot.stages each cover a stage, whose part is its number, or one of these sets of stages.
const (
	partHold = "hold"
	// partUnexcused covers the stages that have no rule on errors.
	partUnexcused = "unexcused"
)

// stageForm reads the name of a stage, which a narrower scope may follow: "peak tool:search".
var stageForm = lazy.Regexp(`(?is)^([^:]*?)(?:\s+((?:group|tool|step|first_event)\s*:.*))?$`)

// splitStage returns the stage that a scope is limited to, or "", and the scope within it.
func splitStage(scope string) (stage, within string) {
	kind, name := splitScope(scope)
	parts := stageForm().FindStringSubmatch(name)
	if kind != scopeStage || parts == nil {
		return "", scope
	}
	return parts[1], cmp.Or(parts[2], scopeAll)
}

// namedSegment is a stage with its place in time.
type namedSegment struct {
	segment
	name string
}

// stageList holds a load's stages in order. A ramp that is only a time makes two, "ramp" and "hold". A load with no ramp has none.
type stageList []namedSegment

func (p Plan) stageList() (list stageList) {
	var last segment
	for i, stage := range p.Stages {
		last = segment{span{last.to, last.to + stage.Duration}, last.last, stage.Target}
		list = append(list, namedSegment{last, cmp.Or(stage.Name, strconv.Itoa(i+1))})
	}
	if p.Ramp > 0 {
		last = p.profile()[0]
		list = append(list, namedSegment{last, "ramp"})
	}
	if len(list) > 0 && (p.Duration > 0 || p.Iterations > 0) {
		list = append(list, namedSegment{segment{span{last.to, p.profile().length()}, last.last, last.last}, "hold"})
	}
	return list
}

// find returns the index of the stage that has this name or number, or -1.
func (l stageList) find(name string) int {
	if number, err := strconv.Atoi(name); err == nil && number >= 1 && number <= len(l) {
		return number - 1
	}
	return slices.IndexFunc(l, func(stage namedSegment) bool { return stage.name == name })
}

// held returns the indexes of the stages that keep the highest level that any stage keeps.
func (l stageList) held() (indexes []int) {
	var highest float64
	for i, stage := range l {
		if stage.first != stage.last || stage.from == stage.to || stage.last == 0 || stage.last < highest {
			continue
		}
		if stage.last > highest {
			highest, indexes = stage.last, nil
		}
		indexes = append(indexes, i)
	}
	return indexes
}

// checkStageNames refuses a name that no scope could spell, and a rule on a stage that the load lacks.
func (p Plan) checkStageNames() *result.Failure {
	for _, stage := range p.Stages {
		if _, err := strconv.Atoi(stage.Name); err == nil || strings.Contains(stage.Name, ":") || stage.Name != strings.TrimSpace(stage.Name) {
			return mistake("ramp: %q cannot name a stage", stage.Name).WithHint(`use a word such as "peak": not a number, and with no colon and no space at either end`)
		}
	}
	list := p.stageList()
	names := map[string]bool{}
	for _, stage := range list {
		if names[stage.name] {
			return mistake("ramp: two stages are named %q", stage.name).WithHint(`give each stage a different name; the stage that duration adds is named "hold"`)
		}
		names[stage.name] = true
	}
	for _, rule := range p.Rules {
		switch stage, _ := splitStage(rule.Scope); {
		case stage == "":
		case len(list) == 0:
			return mistake("thresholds: %q names a stage, but the load has no ramp", rule.Scope)
		case list.find(stage) < 0:
			return mistake("thresholds: the load has no stage %q", stage).WithHint(suggest.Hint(stage, slices.Sorted(maps.Keys(names)), "stages"))
		}
	}
	return nil
}

// selector picks samples by their subject and, unless it is "", their name.
type selector struct {
	subject subject
	name    string
}

// selectorsOf returns what a scope counts and times, and what its errors are of.
func selectorsOf(scope string) (work, outcomes selector) {
	kind, name := splitScope(scope)
	if kind == scopeAll {
		return selector{aCall, ""}, selector{anIteration, ""}
	}
	work = selector{map[string]subject{scopeGroup: anIteration, scopeTool: aCall, scopeStep: aStep, scopeFirstEvent: aFirstEvent}[kind], name}
	return work, work
}

// key names the tally of the selected samples in a part of the load.
func (s selector) key(part string) string {
	return part + ":" + strconv.Itoa(int(s.subject)) + ":" + s.name
}

// stageWatch sends the selected samples of a stage to the tally under key.
type stageWatch struct {
	selector
	key string
}

func (w stageWatch) takes(s *sample) bool {
	return w.subject == s.subject && (w.name == "" || w.name == s.name)
}

// stageRecorder tallies samples by stage. Since each tally holds a histogram, it keeps only those that the report or a rule needs.
type stageRecorder struct {
	stages stageList
	// watches has a list for each stage.
	watches [][]stageWatch
}

func newStageRecorder(plan Plan) stageRecorder {
	list := plan.stageList()
	r := stageRecorder{stages: list, watches: make([][]stageWatch, len(list))}
	watch := func(stage int, selected selector, key string) {
		if w := (stageWatch{selected, key}); !slices.Contains(r.watches[stage], w) {
			r.watches[stage] = append(r.watches[stage], w)
		}
	}
	watchScope := func(stage int, scope string) {
		work, outcomes := selectorsOf(scope)
		watch(stage, work, work.key(strconv.Itoa(stage)))
		watch(stage, outcomes, outcomes.key(strconv.Itoa(stage)))
	}
	for stage := range min(len(list), mostStages) {
		watchScope(stage, scopeAll)
	}
	for _, rule := range plan.Rules {
		if stage, within := splitStage(rule.Scope); stage != "" {
			watchScope(list.find(stage), scopeAll)
			watchScope(list.find(stage), within)
		} else if rule.isJudgedOnHold() {
			for _, stage := range list.held() {
				work, _ := selectorsOf(rule.Scope)
				watch(stage, work, work.key(partHold))
			}
		}
	}
	if plan.excusesErrorsByStage() {
		for stage := range list {
			for _, group := range plan.Groups {
				if !plan.excusesErrors(list, stage, group.Name) {
					watch(stage, selector{anIteration, group.Name}, partUnexcused)
				}
			}
		}
	}
	return r
}

// fold counts a sample in the stage in which it began. Only rps counts it in the stage in which it ended.
func (r *stageRecorder) fold(into tallies, s *sample) {
	if len(r.stages) == 0 {
		return
	}
	began := sort.Search(len(r.stages)-1, func(i int) bool { return s.from < r.stages[i].to })
	counted := *s
	counted.inHold = false
	for _, w := range r.watches[began] {
		if w.takes(s) {
			t := into.of(w.key)
			if t.add(&counted); s.failure != nil && w.key == partUnexcused {
				t.keepSample(s.failure)
			}
		}
	}
	if ended := sort.Search(len(r.stages), func(i int) bool { return s.to <= r.stages[i].to }); ended < len(r.stages) {
		for _, w := range r.watches[ended] {
			if w.takes(s) {
				into.of(w.key).inHold++
			}
		}
	}
}

// excusesErrorsByStage reports whether some stage has a rule on errors.
func (p Plan) excusesErrorsByStage() bool {
	return slices.ContainsFunc(p.Rules, func(rule Rule) bool {
		stage, _ := splitStage(rule.Scope)
		return stage != "" && rule.isOnErrors()
	})
}

// excusesErrors reports whether a rule on errors covers the iterations of a group that begin in a stage.
func (p Plan) excusesErrors(list stageList, stage int, group string) bool {
	return slices.ContainsFunc(p.Rules, func(rule Rule) bool {
		name, within := splitStage(rule.Scope)
		return rule.isOnErrors() && (name == "" || list.find(name) == stage) && (within == scopeAll || within == scopeGroup+":"+group)
	})
}

// inPart is judge.scope for a part of the load.
func (j *judge) inPart(part, scope string) (work, outcomes *tally) {
	counted, failing := selectorsOf(scope)
	return cmp.Or(j.total.stages[counted.key(part)], &tally{}), cmp.Or(j.total.stages[failing.key(part)], &tally{})
}

// stageRPS is over as much of the stage as has passed.
func (j *judge) stageRPS(stage int, t *tally) float64 {
	return ratio(float64(t.inHold), (min(j.total.to, j.stages[stage].to) - j.stages[stage].from).Seconds())
}

// stageReports returns the figures of each stage that began, lasted and was recorded.
func (j *judge) stageReports() (reports []result.Stage) {
	for i, stage := range j.stages {
		work, outcomes := j.inPart(strconv.Itoa(i), scopeAll)
		if stage.from >= min(stage.to, j.total.to) || i >= mostStages && work.count+outcomes.count == 0 {
			continue
		}
		report := result.Stage{
			Name: stage.name, StartMs: milliseconds(stage.from), EndMs: milliseconds(min(stage.to, j.total.to)),
			From: stage.first, To: stage.last, Stats: j.stats(work, outcomes),
		}
		report.RPS = j.stageRPS(i, work)
		reports = append(reports, report)
	}
	return reports
}

// isJudgedOnHold reports whether the rule must be kept during the hold as well as over the whole load,
// since the quick calls of a ramp can outnumber the slow ones at full load.
func (r Rule) isJudgedOnHold() bool {
	kind, _ := splitScope(r.Scope)
	return r.isTime() && r.isCeiling() && r.metric != metricMax && kind != scopeStage && kind != scopeConnect
}

// brokenInHold returns the value that a rule concerns during the hold, and whether that breaks it.
func (j *judge) brokenInHold(rule Rule) (value float64, broken bool) {
	if !rule.isJudgedOnHold() {
		return 0, false
	}
	work, _ := j.inPart(partHold, rule.Scope)
	value, samples := rule.timeIn(&work.answered)
	return value, samples > 0 && !rule.holdsFor(value)
}
