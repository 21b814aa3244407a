package app

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"mcpe2e/engine/mcp/oauth"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

// The limits on the connections that are kept for tried calls. Each may be a process.
const (
	keptConnectionIdle = 10 * time.Minute
	maxKeptConnections = 16
)

// keptConnection is one user's connection to one target.
type keptConnection struct {
	user string
	// settings are the target's when the connection was made, without a keyring.
	settings wire.Server
	endpoint *wire.Endpoint
	client   *wire.Client
	// tokens masks those that the connection has been issued.
	tokens *result.Masker
	idle   *time.Timer
}

// keptConnections lets a user's tried calls share a server's state. The zero value is ready.
type keptConnections struct {
	mu sync.Mutex
	// open has the one that was used last at its end.
	open []*keptConnection
}

// take returns a user's connection to a server, and makes one if there is none with these settings.
func (k *keptConnections) take(user string, server wire.Server) (*keptConnection, error) {
	server.Keyring = nil
	k.closeWhere(func(c *keptConnection) bool {
		return c.settings.Name == server.Name && !reflect.DeepEqual(c.settings, server)
	})
	k.mu.Lock()
	defer k.mu.Unlock()
	if i := slices.IndexFunc(k.open, func(c *keptConnection) bool { return c.user == user && c.settings.Name == server.Name }); i >= 0 {
		kept := k.open[i]
		kept.idle.Reset(keptConnectionIdle)
		k.open = append(slices.Delete(k.open, i, i+1), kept)
		return kept, nil
	}
	made := &keptConnection{user: user, settings: server, tokens: new(result.Masker)}
	server.Keyring = oauth.NewKeyring(made.tokens, host.NewGate(host.SigningIn))
	var err error
	if made.endpoint, err = wire.NewEndpoint(server); err != nil {
		return nil, err
	}
	made.client, made.idle = made.endpoint.NewClient(wire.Options{}), time.AfterFunc(keptConnectionIdle, func() { k.close(made) })
	if k.open = append(k.open, made); len(k.open) > maxKeptConnections {
		k.open[len(k.open)-maxKeptConnections-1].idle.Reset(0)
	}
	return made, nil
}

func (k *keptConnections) close(connection *keptConnection) {
	k.closeWhere(func(c *keptConnection) bool { return c == connection })
}

// closeWhere does not hold the lock while it waits for servers to exit.
func (k *keptConnections) closeWhere(chosen func(*keptConnection) bool) {
	k.mu.Lock()
	closing := slices.DeleteFunc(slices.Clone(k.open), func(c *keptConnection) bool { return !chosen(c) })
	k.open = slices.DeleteFunc(k.open, chosen)
	k.mu.Unlock()
	for _, c := range closing {
		c.idle.Stop()
		c.endpoint.Close()
	}
}

// TryCallInTurn calls a tool on a connection that is kept for the actor, so that the call finds what earlier ones left.
// With anew it first closes that connection.
func (t *Targets) TryCallInTurn(ctx context.Context, actor Actor, target string, call Call, anew bool) (CallResult, error) {
	return t.try(ctx, actor, target, call, func(ctx context.Context, server wire.Server) CallResult {
		t.kept.closeWhere(func(c *keptConnection) bool { return anew && c.user == actor.Email && c.settings.Name == target })
		kept, err := t.kept.take(actor.Email, server)
		if err != nil {
			return CallResult{Failure: result.AsFailure(err, result.KindConfig)}
		}
		outcome, answered := call.send(ctx, kept.client)
		if !answered { // the connection may be broken
			t.kept.close(kept)
		}
		return result.MaskAll(kept.tokens, outcome)
	})
}
