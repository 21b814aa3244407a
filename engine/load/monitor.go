package load

import (
	"runtime"
	"time"

	"mcpe2e/engine/result"
)

const (
	// A load shorter than shortLoad, or of unknown length, is sampled every shortTick, so that its charts have a shape.
	shortLoad = 10 * time.Second
	shortTick = 250 * time.Millisecond
	// saturation is the share of its cores from which the generator counts as having no CPU to spare.
	saturation = 0.9
)

// monitor carries snapshots from a run to its judge.
type monitor struct {
	*run
	judge *judge
	tick  time.Duration

	// These are as of the last snapshot.
	taken, ownCPU, serverCPU time.Duration
}

func (p Plan) tick() time.Duration {
	if p.length() < shortLoad {
		return shortTick
	}
	return time.Second
}

func newMonitor(r *run) *monitor {
	m := &monitor{run: r, judge: newJudge(r.plan), tick: r.plan.tick()}
	if r.hooks.ownCPU == nil {
		r.hooks.ownCPU = processCPU
	}
	m.ownCPU = r.hooks.ownCPU()
	m.serverUsage()
	return m
}

// watch returns when the last iteration has ended.
func (m *monitor) watch() *judge {
	ticker := time.NewTicker(m.tick)
	defer ticker.Stop()
	var timeLimit <-chan time.Time
	if m.plan.Iterations > 0 {
		timeLimit = time.After(m.plan.TimeLimit + timerGrain)
	}
	for ticks := 1; ; {
		select {
		case <-m.ended:
			m.collect()
			m.report()
			return m.judge
		case <-timeLimit:
			m.halt(result.Failf(result.KindConfig, "the load had not run its %d iterations when it reached the limit of %v", m.plan.Iterations, m.plan.TimeLimit).
				WithHint("raise --max-duration, or ask for fewer iterations"))
		case <-ticker.C:
			m.collect()
			if ticks%int(time.Second/m.tick) == 0 {
				m.report()
			}
			ticks++
			if m.plan.AbortOnFail && m.ctx.Err() == nil {
				if failure := m.judge.hopeless(); failure != nil {
					m.halt(failure)
				}
			}
		}
	}
}

func (m *monitor) collect() {
	s := m.recorder.take()
	now, cpu := m.now(), m.hooks.ownCPU()
	s.span, s.peakVUs = span{m.taken, now}, m.active.takePeak()
	if elapsed := now - m.taken; float64(cpu-m.ownCPU) >= saturation*float64(elapsed)*float64(runtime.GOMAXPROCS(0)) {
		s.saturated = elapsed
	}
	m.taken, m.ownCPU = now, cpu
	server := m.serverUsage()
	m.judge.add(s, server)
	if m.hooks.Send != nil {
		m.hooks.Send(s.pack(server))
	}
}

func (m *monitor) report() {
	if progress := m.judge.progress(); m.hooks.Progress != nil {
		m.hooks.Progress(progress)
	}
}

// serverUsage gives what the server took since it was last asked.
func (m *monitor) serverUsage() usage {
	if m.hooks.ServerUsage == nil {
		return usage{}
	}
	cpu, memory, ok := m.hooks.ServerUsage()
	if !ok {
		return usage{}
	}
	// The total falls when a process ends.
	used := max(cpu-m.serverCPU, 0)
	m.serverCPU = cpu
	return usage{known: true, cpu: used, memory: memory}
}
