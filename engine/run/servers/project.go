package servers

import (
	"os"
	"os/exec"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/text/suggest"
)

// Project is what a project file says of servers. The zero value is no project.
type Project struct {
	// File is the project file, whose folder is the root. EnvFile is that of the chosen environment.
	File, EnvFile string
	HasServers    bool
	// Default is the target of the tests that name no server.
	Default   string
	DefaultAt result.Position
}

// Servers returns those of the project file. The command "mcpe2e" there is this executable, which need not be on the PATH.
func (p Project) Servers(masker *result.Masker) ([]*Server, error) {
	if !p.HasServers {
		return nil, nil
	}
	servers, err := ReadConfig(host.NewGate(host.AllowAll), masker, p.File)
	for _, server := range servers {
		if self, err := os.Executable(); err == nil && server.Config.Command == "mcpe2e" {
			server.Config.Command = self
		}
	}
	return servers, err
}

// defaultServer returns the project's default server. What is wrong with it matters only to a test that connects.
func (d *Directory) defaultServer() *Server {
	server, err := d.usableIn(d.Project.Default, d.root())
	if err == nil {
		return server
	}
	failure := *result.AsFailure(err, result.KindConfig)
	if failure.File == "" {
		failure.Position = d.Project.DefaultAt
	}
	return &Server{Name: d.Project.Default, Err: &failure}
}

// checkSpelling refuses, in a project, a word that is no program and is close to the name of a server.
func (d *Directory) checkSpelling(target string, server *Server) error {
	if d.Project.File == "" || server.Name != "" || server.Config.Command != target {
		return nil
	}
	configured, _ := d.configured()
	var names []string
	for _, known := range configured {
		names = append(names, known.Name)
	}
	if _, err := exec.LookPath(target); err == nil || suggest.Nearest(target, names) == "" {
		return nil
	}
	return result.Failf(result.KindConfig, "there is no server or program %q", target).WithHint(suggest.Hint(target, names, "servers"))
}
