package run

import (
	"cmp"
	"maps"
	"time"

	"mcpe2e/engine/mcp/oauth"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/system/host"
)

// Target is the one server of a command such as inspect. Its settings override those of a config file.
type Target struct {
	// Words are a command and its arguments, or else one URL, name or command line.
	Words        []string
	Headers, Env map[string]string
	Transport    string
	Timeout      time.Duration
}

// Resolve returns a target's server, with its credentials masked and the Spec's restrictions applied.
// The Spec must have been loaded. It prints the server's warnings, and which deployment is about to be reached.
func (s Spec) Resolve(program *Program, target Target) (*servers.Server, error) {
	directory, err := servers.NewDirectory(s.Servers, program.Masker)
	if err != nil {
		return nil, err
	}
	server := &servers.Server{Config: wire.Server{Command: target.Words[0], Args: target.Words[1:], Protocol: s.Servers.Protocol}}
	if len(target.Words) == 1 {
		if server, err = directory.Usable(target.Words[0]); err != nil {
			return nil, err
		}
	}
	for _, warning := range server.Warnings {
		program.Say("warning: %s", warning)
	}
	server.Warnings = nil // A run would repeat them in every test.
	config := &server.Config
	config.Headers, config.Env = overridden(config.Headers, target.Headers), overridden(config.Env, target.Env)
	config.Transport, config.Timeout = cmp.Or(target.Transport, config.Transport), cmp.Or(target.Timeout, config.Timeout)
	err = directory.Admit(server) // a confinement would not know its own server with a keyring added
	config.Keyring, config.Guard = oauth.NewKeyring(program.Masker, host.NewGate(host.AllowAll)), s.Servers.ReadOnly
	if name := s.Project.Environment; name != "" {
		program.Say("environment %s: %s at %s", view.Environment(name, s.Servers.ReadOnly != nil), server.Label(), config.Target())
	}
	return server, err
}

func overridden(settings, overrides map[string]string) map[string]string {
	if settings == nil {
		return overrides
	}
	maps.Copy(settings, overrides)
	return settings
}
