package load

import (
	"runtime"
	"strings"
	"sync"
	"time"

	"mcpe2e/engine/result"
)

const (
	batchSize     = 256
	shardsPerCore = 4

	// mostNames bounds the tools, and the steps, that get figures of their own. The rest share otherName.
	mostNames   = 100
	otherName   = "(other)"
	longestName = 200
)

type subject uint8

const (
	aCall subject = iota
	aConnect
	aStep
	aFirstEvent
	anIteration
)

// sample is one measurement on its way to a snapshot.
type sample struct {
	// name is the tool, step or group.
	name string
	// span is when it began and ended. took leaves out the setting up of sessions, and includes waited, a call's wait for a free user.
	span
	took, waited time.Duration
	kind         result.Kind
	// failure is set on a failed iteration.
	failure *result.Failure
	// expectedErrors counts those within the subject. expected says that kind itself is one.
	expectedErrors int64
	expected       bool
	// tolerated says that the subject is, or had, an error that the script took without asking for it.
	tolerated      bool
	subject        subject
	warmup, inHold bool
}

// recorder gathers samples. Users write to shards, which take its lock only once a batch.
type recorder struct {
	shards []*shard
	// maskName may be nil.
	maskName func(string) string

	mu             sync.Mutex
	current, spare *snapshot
	tools, steps   names
	stages         stageRecorder
}

// names maps the names that have figures of their own to how they are shown.
type names map[string]string

func (n names) admit(name string, mask func(string) string) string {
	shown, known := n[name]
	switch {
	case known:
		return shown
	case len(n) >= mostNames:
		return otherName
	}
	name = strings.Clone(name) // It may be a slice of a large reply.
	if shown = name; mask != nil {
		shown = mask(name)
	}
	n[name] = result.Shorten(shown, longestName)
	return n[name]
}

// newRecorder reserves the names that rules concern, so that no rule judges part of its samples.
func newRecorder(rules []Rule) *recorder {
	r := &recorder{current: newSnapshot(), spare: newSnapshot(), tools: names{}, steps: names{}}
	for _, rule := range rules {
		_, within := splitStage(rule.Scope)
		switch kind, name := splitScope(within); kind {
		case scopeTool, scopeFirstEvent:
			r.tools[name] = name
		case scopeStep:
			r.steps[name] = name
		}
	}
	for range shardsPerCore * runtime.GOMAXPROCS(0) {
		r.shards = append(r.shards, &shard{recorder: r, batch: make([]sample, 0, batchSize)})
	}
	return r
}

func (r *recorder) shardOf(nth int) *shard { return r.shards[nth%len(r.shards)] }

func (r *recorder) drop(count int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.current.traffic.dropped += count
}

// take gives what was recorded since the last take. The snapshot is valid until the next.
func (r *recorder) take() *snapshot {
	for _, s := range r.shards {
		s.mu.Lock()
		s.flush()
		s.mu.Unlock()
	}
	r.spare.reset()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.current, r.spare = r.spare, r.current
	return r.spare
}

func (r *recorder) fold(s *sample) {
	into := r.current
	r.stages.fold(into.stages, s)
	switch s.subject {
	case aCall:
		into.traffic.calls++
		if s.kind == "" || s.kind == result.KindTimeout {
			into.latency.add(s.took, 1, coarseDigits)
		}
		into.calls.add(s)
		tool := into.tools.of(r.tools.admit(s.name, r.maskName))
		tool.add(s)
		tool.charted.add(s)
	case aConnect:
		into.connects.add(s)
	case aFirstEvent:
		into.firstEvents.of(r.tools.admit(s.name, r.maskName)).add(s)
	case aStep:
		into.steps.of(r.steps.admit(s.name, r.maskName)).add(s)
	case anIteration:
		into.traffic.iterations++
		group := into.groups.of(s.name)
		group.add(s)
		if s.failure != nil {
			into.traffic.errors++
			group.keepSample(s.failure)
		}
	}
}

// shard buffers the samples of some users.
type shard struct {
	recorder *recorder

	mu       sync.Mutex
	batch    []sample
	effort   effort
	warnings []result.Warning
	picker   callPicker
}

func (s *shard) record(measured sample) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(measured)
}

// add needs the shard's lock held.
func (s *shard) add(measured sample) {
	if s.batch = append(s.batch, measured); len(s.batch) == batchSize {
		s.flush()
	}
}

func (s *shard) account(spent effort) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.effort.merge(spent)
}

func (s *shard) warn(warning result.Warning) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.warnings = addWarnings(s.warnings, warning)
}

// flush needs the shard's lock held.
func (s *shard) flush() {
	r := s.recorder
	r.mu.Lock()
	for i := range s.batch {
		r.fold(&s.batch[i])
	}
	s.picker.flush(r.current)
	r.current.effort.merge(s.effort)
	r.current.warnings = addWarnings(r.current.warnings, s.warnings...)
	r.mu.Unlock()
	s.batch, s.effort, s.warnings = s.batch[:0], effort{}, s.warnings[:0]
}
