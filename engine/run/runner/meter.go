package runner

import (
	"sync"
	"time"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/system/proc"
)

// Spawned hands the scope's owner a background process, which counts as the server under test
// in the loads of this file.
func (s *Scope) Spawned(process *proc.Process) {
	spawned := &s.File.spawned
	spawned.Store(process, true)
	s.Owner.Release(func() error {
		spawned.Delete(process)
		process.Stop()
		return nil
	})
}

// serverMeter adds up what a load's servers take of the machine, where mcpe2e started them.
type serverMeter struct {
	file *File

	mu        sync.Mutex
	endpoints map[*wire.Endpoint]bool
}

func (m *serverMeter) watch(connection *Connection) {
	if !connection.Server.Config.IsStdio() {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.endpoints == nil {
		m.endpoints = map[*wire.Endpoint]bool{}
	}
	if len(m.endpoints) < mostServers {
		m.endpoints[connection.endpoint] = true
	}
}

func (m *serverMeter) usage() (cpu time.Duration, rssBytes int64, measured bool) {
	var sources []func() (time.Duration, int64, bool)
	m.mu.Lock()
	for endpoint := range m.endpoints {
		sources = append(sources, endpoint.Usage)
	}
	m.mu.Unlock()
	for process := range m.file.spawned.Range {
		sources = append(sources, process.(*proc.Process).Usage)
	}
	for _, source := range sources {
		if itsCPU, itsBytes, ok := source(); ok {
			cpu, rssBytes, measured = cpu+itsCPU, rssBytes+itsBytes, true
		}
	}
	return cpu, rssBytes, measured
}
