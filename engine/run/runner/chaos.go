package runner

import (
	"fmt"
	"hash/crc32"
	"sync"

	"mcpe2e/engine/mcp/chaos"
	"mcpe2e/engine/mcp/proxy"
	"mcpe2e/engine/mcp/wire"
)

// chaosDice holds the dice of each test and server. A test's connections share theirs, so that a new
// connection does not meet the same faults again, and no test depends on which others run.
type chaosDice struct{ byUse sync.Map }

// standIn gives the way to a proxy that spoils a server's replies by a plan, and that the scope's owner closes.
// Without a plan it gives the server itself.
func (c *chaosDice) standIn(s *Scope, server wire.Server, plan *chaos.Plan) (wire.Server, error) {
	if plan == nil {
		return server, nil
	}
	own := *plan
	own.Seed += int64(crc32.ChecksumIEEE([]byte(s.test.test.ID)))
	dice, err := chaos.New(own)
	if err != nil {
		return server, err
	}
	shared, _ := c.byUse.LoadOrStore(fmt.Sprint(server.Name, own), dice)
	p, err := proxy.New(server, proxy.Options{Chaos: shared.(*chaos.Dice)})
	if err != nil {
		return server, err
	}
	s.Owner.Release(func() error {
		p.Close()
		return nil
	})
	url, err := p.ListenPrivately()
	return wire.Server{
		Name: server.Name, URL: url, Transport: "http", Protocol: server.Protocol, Guard: server.Guard, KeepLogLevel: server.KeepLogLevel,
		Timeout: server.Timeout, StartupTimeout: server.StartupTimeout, MaxMessageBytes: server.MaxMessageBytes,
	}, err
}
