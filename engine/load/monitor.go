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
	judge  *judge
	tick   time.Duration
	server *serverGauge

	// These are as of the last snapshot.
	taken, ownCPU time.Duration
}

func (p Plan) tick() time.Duration {
	if p.length() < shortLoad {
		return shortTick
	}
	return time.Second
}

func newMonitor(r *run) *monitor {
	m := &monitor{run: r, judge: newJudge(r.plan), tick: r.plan.tick(), server: newServerGauge(r.hooks)}
	if r.hooks.ownCPU == nil {
		r.hooks.ownCPU = processCPU
	}
	m.ownCPU = r.hooks.ownCPU()
	return m
}

// watch returns when the last iteration has ended.
func (m *monitor) watch() *judge {
	m.judge.began = m.began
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
			m.report(true)
			return m.judge
		case <-timeLimit:
			m.halt(result.Failf(result.KindConfig, "the load had not run its %d iterations when it reached the limit of %v", m.plan.Iterations, m.plan.TimeLimit).
				WithHint("raise --max-duration, or ask for fewer iterations"))
		case <-ticker.C:
			m.collect()
			if ticks%int(time.Second/m.tick) == 0 {
				m.report(false)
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
	server := m.server.take()
	m.judge.add(s, server)
	turnarounds := m.turnarounds.take()
	m.judge.turnarounds.merge(turnarounds)
	if m.hooks.Send != nil {
		interval := s.pack(server)
		interval.Proven, interval.Turnarounds, interval.Scenario = m.proven(), turnarounds, m.plan.Scenario
		m.hooks.Send(interval)
	}
	m.passOnCalls(s.every)
}

func (m *monitor) report(last bool) {
	if progress := m.judge.progress(); m.hooks.Progress != nil {
		progress.Last = last
		m.hooks.Progress(progress)
	}
}

// serverGauge follows the processes of Hooks.ServerUsage.
type serverGauge struct {
	read func() (cpu time.Duration, rssBytes int64, ok bool)
	cpu  time.Duration
}

func newServerGauge(hooks Hooks) *serverGauge {
	g := &serverGauge{read: hooks.ServerUsage}
	g.take()
	return g
}

// take gives what the server took since it was last asked.
func (g *serverGauge) take() usage {
	if g.read == nil {
		return usage{}
	}
	cpu, memory, ok := g.read()
	// The total falls when a spawned process is stopped.
	used := max(cpu-g.cpu, 0)
	if g.cpu = cpu; !ok {
		return usage{}
	}
	return usage{known: true, cpu: used, memory: memory}
}
