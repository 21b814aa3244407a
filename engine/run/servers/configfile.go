package servers

import (
	"cmp"
	"maps"
	"path/filepath"

	"mcpe2e/engine/mcp/serverconfig"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/text/yamlfile"
)

// ReadConfig returns the servers of a Claude, Cursor or VS Code config file, with their
// credentials masked.
func ReadConfig(gate *host.Gate, masker *result.Masker, path string) ([]*Server, error) {
	raw, err := gate.Read(path)
	if err != nil {
		return nil, result.AsFailure(err, result.KindConfig)
	}
	if raw, err = yamlfile.AsJSON(path, raw); err != nil {
		return nil, err
	}
	entries, err := serverconfig.Parse(path, raw, func(name string) (string, bool) {
		value, set, _ := gate.Variable(name) // a variable that the policy hides counts as unset
		return value, set
	})
	if err != nil {
		return nil, err
	}
	project := serverconfig.ProjectFolder(path)
	servers := make([]*Server, len(entries))
	for i, entry := range entries {
		masker.Add(entry.Secrets...)
		config := wire.Server{Command: entry.Command, Args: entry.Args, Env: entry.Env, URL: entry.URL, Transport: entry.Transport, Headers: entry.Headers}
		if entry.Command != "" {
			config.Cwd = within(project, entry.Cwd)
			config.Command = CommandIn(config.Cwd, entry.Command)
		}
		if entry.Err == nil && entry.EnvFile != "" {
			config.Env, entry.Err = withEnvFile(gate, within(project, entry.EnvFile), entry.Env)
			masker.Add(serverconfig.Credentials(config.Env, nil, nil, "")...)
		}
		servers[i] = &Server{Name: entry.Name, Config: config, Warnings: entry.Warnings, Err: cmp.Or(entry.Err, config.Validate())}
	}
	return servers, nil
}

func within(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

func withEnvFile(gate *host.Gate, path string, own map[string]string) (map[string]string, error) {
	raw, err := gate.Read(path)
	if err != nil {
		return nil, result.AsFailure(err, result.KindConfig).WithHint("the server config names this file as a server's envFile")
	}
	env, err := serverconfig.ParseEnv(path, raw)
	if err != nil {
		return nil, err
	}
	maps.Copy(env, own)
	return env, nil
}
