// Package host is the one gate between a script and the machine that it runs on. Every process,
// file, variable and address that a script reaches for is put to a Policy first.
package host

import (
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"mcpe2e/engine/result"
)

// MaxFileBytes is the largest file that a script may read.
const MaxFileBytes = 256 << 20

// Action is a way of touching the host.
type Action string

// The actions, worded to follow "may not".
const (
	ReadFile     Action = "read the file"
	WriteFile    Action = "write the file"
	ReadVariable Action = "read the variable"
	RunCommand   Action = "run the command"
	Reach        Action = "connect to"
)

// Policy says whether a script may take an action on a path, variable, command or URL.
type Policy func(action Action, target string) bool

// AllowAll is the policy of the command line.
func AllowAll(Action, string) bool { return true }

// SigningIn is the policy of OAuth for a server that a confined script was given: it may reach the server's
// issuer, wherever that is, and read no stored login.
func SigningIn(action Action, _ string) bool { return action == Reach }

// Gate applies a policy for one script, and remembers the files that it touched.
type Gate struct {
	policy Policy
	// provided holds files, by Key, that are read in place of the disk's.
	provided map[string][]byte
	lookup   func(name string) (value string, set bool)

	mu      sync.Mutex
	read    map[string]bool
	written map[string]bool
}

// NewGate makes a gate.
func NewGate(policy Policy) *Gate {
	return &Gate{policy: policy, lookup: os.LookupEnv, read: map[string]bool{}, written: map[string]bool{}}
}

// Providing makes a new gate read these files, by Key, from memory.
func (g *Gate) Providing(files map[string][]byte) *Gate {
	g.provided = files
	return g
}

// Seeing makes a new gate read these variables in place of the environment.
func (g *Gate) Seeing(variables map[string]string) *Gate {
	g.lookup = func(name string) (string, bool) {
		value, set := variables[name]
		return value, set
	}
	return g
}

// Key spells a path as Touched does.
func Key(path string) string { return filepath.ToSlash(filepath.Clean(path)) }

// Permit gives a config failure where the policy refuses.
func (g *Gate) Permit(action Action, target string) error {
	if !g.policy(action, target) {
		return result.Failf(result.KindConfig, "this script may not %s %s", action, target)
	}
	return nil
}

// Variable reads the environment.
func (g *Gate) Variable(name string) (value string, set bool, err error) {
	if err := g.Permit(ReadVariable, name); err != nil {
		return "", false, err
	}
	value, set = g.lookup(name)
	return value, set, nil
}

// Read is ReadContext for a caller that has no timeout of its own.
func (g *Gate) Read(path string) ([]byte, error) { return g.ReadContext(lifetime, path) }

// ReadContext returns a file's bytes. A missing file is an error that matches fs.ErrNotExist.
func (g *Gate) ReadContext(ctx context.Context, path string) ([]byte, error) {
	if content, provided := g.provided[Key(path)]; provided {
		return content, nil
	}
	if err := g.touch(ReadFile, path, g.read); err != nil {
		return nil, err
	}
	return readAll(ctx, path)
}

// Write is WriteContext for a caller that has no timeout of its own.
func (g *Gate) Write(path string, content []byte) error {
	return g.WriteContext(lifetime, path, content)
}

// WriteContext replaces a file as a whole or not at all, and makes its folder where that is missing.
func (g *Gate) WriteContext(ctx context.Context, path string, content []byte) error {
	if err := g.touch(WriteFile, path, g.written); err != nil {
		return err
	}
	_, err := interruptibly(ctx, path, func() ([]byte, error) {
		return nil, Replace(path, func(w io.Writer) error {
			_, err := w.Write(content)
			return err
		})
	})
	return err
}

// mostRemembered bounds the paths that a gate keeps, since a load may touch one an iteration.
const mostRemembered = 10_000

func (g *Gate) touch(action Action, path string, touched map[string]bool) error {
	if err := g.Permit(action, path); err != nil {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(touched) < mostRemembered {
		touched[Key(path)] = true
	}
	return nil
}

// Touched lists the files that were only read, or looked for, and those that were written.
func (g *Gate) Touched() (inputs, outputs []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	inputs = slices.DeleteFunc(slices.Sorted(maps.Keys(g.read)), func(path string) bool { return g.written[path] })
	return inputs, slices.Sorted(maps.Keys(g.written))
}
