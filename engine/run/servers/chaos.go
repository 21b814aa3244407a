package servers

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

// proxy returns the address of a proxy that injects a plan's faults into a server's replies, and a function that stops it.
// Without a plan it returns the server itself.
func (c *chaosDice) proxy(testID string, server wire.Server, plan *chaos.Plan) (_ wire.Server, stop func(), err error) {
	if plan == nil {
		return server, func() {}, nil
	}
	own := *plan
	own.Seed += int64(crc32.ChecksumIEEE([]byte(testID)))
	dice, err := chaos.New(own)
	if err != nil {
		return server, nil, err
	}
	shared, _ := c.byUse.LoadOrStore(fmt.Sprint(server.Name, own), dice)
	unguarded := server
	unguarded.Guard = nil // The proxy's only client has the guard.
	p, err := proxy.New(unguarded, proxy.Options{Chaos: shared.(*chaos.Dice)})
	if err != nil {
		return server, nil, err
	}
	url, err := p.ListenPrivately()
	if err != nil {
		p.Close()
	}
	return wire.Server{
		Name: server.Name, URL: url, Transport: "http", Protocol: server.Protocol, Guard: server.Guard, KeepLogLevel: server.KeepLogLevel,
		Timeout: server.Timeout, StartupTimeout: server.StartupTimeout, MaxMessageBytes: server.MaxMessageBytes,
	}, p.Close, err
}
