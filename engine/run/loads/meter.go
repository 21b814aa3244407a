package loads

import (
	"sync"
	"time"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/system/proc"
)

// spawnedProcesses holds each *proc.Process of a file or a run that spawn() started and that has not been stopped.
type spawnedProcesses struct{ sync.Map }

// Spawned makes the scope's owner stop a background process. Until then it counts as the server under test
// in the loads of this file, or of every file if a fixture of the run started it.
func Spawned(s *runner.Scope, process *proc.Process) {
	spawned := runner.Value[spawnedProcesses](&s.File.Values)
	if s.Lifetime() == runner.PerRun {
		spawned = runner.Value[spawnedProcesses](&s.Run.Values)
	}
	spawned.Store(process, true)
	s.Owner.Release(func() error {
		spawned.Delete(process)
		process.Stop()
		return nil
	})
}

// serverMeter adds up what a load's servers take of the machine, where mcpe2e started them.
type serverMeter struct {
	file *runner.File

	mu        sync.Mutex
	endpoints map[*wire.Endpoint]bool
	// earlierCPU is what the endpoints had used before the load reached them.
	earlierCPU time.Duration
}

func (m *serverMeter) watch(connection *servers.Connection) {
	if !connection.Server.Config.IsStdio() {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.endpoints == nil {
		m.endpoints = map[*wire.Endpoint]bool{}
	}
	if !m.endpoints[connection.Endpoint] && len(m.endpoints) < servers.Most {
		cpu, _, _ := connection.Endpoint.Usage()
		m.endpoints[connection.Endpoint], m.earlierCPU = true, m.earlierCPU+cpu
	}
}

func (m *serverMeter) usage() (cpu time.Duration, rssBytes int64, measured bool) {
	var sources []func() (time.Duration, int64, bool)
	m.mu.Lock()
	for endpoint := range m.endpoints {
		sources = append(sources, endpoint.Usage)
	}
	cpu = -m.earlierCPU
	m.mu.Unlock()
	for _, values := range []*runner.Values{&m.file.Values, &m.file.Run.Values} {
		for process := range runner.Value[spawnedProcesses](values).Range {
			sources = append(sources, process.(*proc.Process).Usage)
		}
	}
	for _, source := range sources {
		itsCPU, itsBytes, ok := source()
		cpu, rssBytes, measured = cpu+itsCPU, rssBytes+itsBytes, measured || ok
	}
	return cpu, rssBytes, measured
}
