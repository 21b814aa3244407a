package servers

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"

	"mcpe2e/engine/mcp/oauth"
	"mcpe2e/engine/mcp/serverconfig"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/system/host"
)

// Confinement is the narrow policy, for scripts that are not trusted with the machine. They can
// read one folder and reach some servers and models, and nothing else: no command, variable,
// other address or other file, no change to a server's settings, and no sight of its credentials.
type Confinement struct {
	// Folder holds the scripts and their data.
	Folder string `json:"folder"`
	// Servers are found by their Name.
	Servers []wire.Server `json:"servers"`
	// Use names those of Servers that stand in for the tests' own, as --server would.
	Use []string `json:"use,omitempty"`
	// Secrets are masked, beside the credentials that Servers and Models are seen to hold.
	Secrets []string        `json:"secrets,omitempty"`
	Models  []ConfinedModel `json:"models,omitempty"`
	// AllowLoad lets load() and capacity() run.
	AllowLoad bool `json:"allow_load,omitempty"`
	// ReadOnly, where set, lets through only the tools that are marked read-only, and those that it names.
	ReadOnly *wire.Guard `json:"read_only,omitempty"`
	// Keyring, where set, signs in to Servers, as for a server on the command line. Otherwise no stored login is used.
	Keyring *oauth.Keyring `json:"-"`
}

// ConfinedModel is a model that a confined script may use by its Name, such as "openai/NAME".
type ConfinedModel struct {
	Name    string `json:"name"`
	BaseURL string `json:"base_url,omitempty"`
	APIKey  string `json:"api_key,omitempty"`
	// FromEnvironment takes the address and key from the provider's usual variables instead, as for a model on the command line.
	FromEnvironment bool `json:"-"`
}

// Policy returns the host policy, under which the servers are not reachable by their addresses either.
func (c *Confinement) Policy() host.Policy {
	return func(action host.Action, target string) bool {
		return action == host.ReadFile && c.Folder != "" && isInside(c.Folder, target)
	}
}

// isInside follows links, for as much of the path as exists.
func isInside(folder, path string) bool {
	below, err := filepath.Rel(realPath(folder), realPath(path))
	return err == nil && filepath.IsLocal(below)
}

func realPath(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		if parent := filepath.Dir(path); parent != path && filepath.Base(path) != ".." {
			return filepath.Join(realPath(parent), filepath.Base(path))
		}
		return ""
	}
	here, _ := filepath.Abs(".")
	if !filepath.IsAbs(resolved) {
		return filepath.Join(realPath(here), resolved)
	}
	return resolved
}

// confine makes the confinement's servers the only ones that the directory knows or trusts.
func (d *Directory) confine(c *Confinement) error {
	d.masker.Guard(c.Secrets...)
	for _, model := range c.Models {
		d.masker.Guard(model.APIKey)
	}
	var servers []*Server
	for _, config := range c.Servers {
		d.masker.Guard(serverconfig.Credentials(config.Env, config.Headers, config.Args, config.URL)...)
		d.masker.Guard(config.OAuth.ClientSecret, config.OAuth.PrivateKey)
		server := &Server{Name: config.Name, Config: config}
		if err := d.Admit(server); err != nil {
			return fmt.Errorf("the server %s: %w", config.Name, err)
		}
		servers = append(servers, server)
	}
	d.configured = func() ([]*Server, error) { return servers, nil }
	for _, name := range c.Use {
		i := slices.IndexFunc(servers, func(server *Server) bool { return server.Name == name })
		if i < 0 {
			return fmt.Errorf("the confinement has no server %q to use", name)
		}
		d.replacements = append(d.replacements, servers[i])
	}
	return nil
}

// allows reports whether a server is one of the confinement's, apart from settings that reach nothing.
func (c *Confinement) allows(config wire.Server) bool {
	reach := func(config wire.Server) wire.Server {
		config.Name, config.Protocol, config.Timeout, config.KeepLogLevel = "", "", 0, false
		config.Args = append([]string{}, config.Args...)
		return config
	}
	return slices.ContainsFunc(c.Servers, func(own wire.Server) bool { return reflect.DeepEqual(reach(own), reach(config)) })
}
