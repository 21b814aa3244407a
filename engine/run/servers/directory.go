package servers

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mcpe2e/engine/mcp/serverconfig"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/text/lazy"
)

// DemoName is the target that means the built-in demo server.
const DemoName = "demo"

// usualConfigs are where editors keep a project's servers. The first that exists is the default.
var usualConfigs = []string{".mcp.json", "mcp.json", ".cursor/mcp.json", ".vscode/mcp.json"}

// Options are a run's settings for servers.
type Options struct {
	// Replacements are the values of --server: "TARGET" or "NAME=TARGET".
	Replacements []string
	ConfigFile   string
	// Folder is where the command lines among Replacements run, or "" for the working directory.
	Folder string
	// Project and ReadOnly come from the project file, which each process reads for itself.
	// ReadOnly, where set, guards every connection and forbids loads.
	Project  Project     `json:"-"`
	ReadOnly *wire.Guard `json:"-"`
	// Protocol pins the revision of each server that does not pin its own.
	Protocol string
	// Confinement, where set, takes the place of the config file.
	Confinement *Confinement
}

// Directory turns targets and names into servers.
type Directory struct {
	Options
	masker     *result.Masker
	configured func() ([]*Server, error)
	fallback   func() *Server
	// replacements stand in for the tests' servers, and named for the server of that name.
	replacements []*Server
	named        map[string]*Server
	namesUsed    sync.Map
}

var namedTarget = lazy.Regexp(`(?s)^([\pL\pN_.@-]+)=(.*)$`)

// NewDirectory checks the options. Its error is a mistake in the command line.
func NewDirectory(options Options, masker *result.Masker) (*Directory, error) {
	if options.Protocol != "" && !slices.Contains(wire.Revisions, options.Protocol) {
		return nil, fmt.Errorf("--protocol: got %q, want one of %s", options.Protocol, strings.Join(wire.Revisions, ", "))
	}
	d := &Directory{Options: options, masker: masker, named: map[string]*Server{}}
	d.configured, d.fallback = sync.OnceValues(d.readConfig), sync.OnceValue(d.defaultServer)
	if options.Confinement != nil {
		if err := d.confine(options.Confinement); err != nil {
			return nil, err
		}
	} else if options.ConfigFile != "" {
		if _, err := d.configured(); err != nil {
			return nil, err
		}
	}
	named := map[string]*Server{}
	for _, flag := range options.Replacements {
		name, target := "", flag
		if match := namedTarget().FindStringSubmatch(flag); match != nil {
			name, target = match[1], match[2]
		}
		server, err := d.Usable(target)
		if err != nil {
			return nil, fmt.Errorf("--server: %w", err)
		}
		server.Name, server.Trusted = cmp.Or(name, server.Name), options.Confinement == nil || server.Trusted
		switch {
		case name == "":
			d.replacements = append(d.replacements, server)
		case named[name] != nil:
			return nil, fmt.Errorf("--server names %s twice", name)
		default:
			named[name] = server
		}
	}
	d.named = named
	return d, nil
}

// Config returns the path of the server config in use, or "".
func (o Options) Config() string {
	if o.ConfigFile != "" || o.Confinement != nil {
		return o.ConfigFile
	}
	for _, name := range usualConfigs {
		path := filepath.Join(o.root(), name)
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// root returns the project's root, or else the working directory.
func (o Options) root() string { return filepath.Dir(o.Project.File) }

// readConfig reads files that the user named, not the script, so no policy applies. Of servers with
// one name the first counts: that of --config, else the project file's, else an editor's.
func (d *Directory) readConfig() ([]*Server, error) {
	own, err := d.Project.Servers(d.masker)
	path := d.Config()
	if path == "" || err != nil {
		return own, err
	}
	others, err := ReadConfig(host.NewGate(host.AllowAll), d.masker, path)
	if d.ConfigFile != "" {
		return append(others, own...), err
	}
	return append(own, others...), err
}

// Inputs returns the files that the directory reads.
func (d *Directory) Inputs() (paths []string) {
	for _, path := range []string{d.Config(), d.Project.File, d.Project.EnvFile} {
		if path != "" {
			paths = append(paths, filepath.ToSlash(path))
		}
	}
	return paths
}

// Usable returns the server for a target on the command line, checked and with its secrets masked.
func (d *Directory) Usable(target string) (*Server, error) {
	return d.usableIn(target, cmp.Or(d.Folder, "."))
}

func (d *Directory) usableIn(target, folder string) (*Server, error) {
	server, err := d.Lookup(target, folder)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(server.Err, d.checkSpelling(target, server)); err != nil {
		return nil, err
	}
	server.Config.Protocol = cmp.Or(server.Config.Protocol, d.Protocol)
	return server, d.Admit(server)
}

// Lookup reads a target: a URL, a name from the server config, "demo", or a command line that
// runs in folder. The caller may change the server that it returns.
func (d *Directory) Lookup(target, folder string) (*Server, error) {
	target = strings.TrimSpace(target)
	if scheme, _, isURL := strings.Cut(target, "://"); isURL && !strings.ContainsAny(scheme, " \t") {
		return &Server{Config: wire.Server{URL: target}}, nil
	}
	if d.named[target] != nil {
		return &Server{Name: target}, nil // Replacement returns its settings
	}
	configured, configErr := d.configured()
	for _, server := range configured {
		if server.Name == target {
			found := *server
			return &found, nil
		}
	}
	if target == DemoName {
		return Demo()
	}
	if configErr != nil && !strings.ContainsAny(target, ` /\`) {
		return nil, configErr // the target may be a name in the file that could not be read
	}
	if hostAndPort().MatchString(target) {
		return nil, result.Failf(result.KindConfig, "the target %q has no scheme", target).WithHint("write it as http://" + target)
	}
	words, err := serverconfig.SplitCommand(target)
	if err != nil {
		return nil, err
	}
	return &Server{Config: wire.Server{Command: CommandIn(folder, words[0]), Args: words[1:], Cwd: folder}}, nil
}

var hostAndPort = lazy.Regexp(`^[\w.-]+:\d+(/\S*)?$`)

// CommandIn makes a command such as ./server independent of the folder that it will run in.
func CommandIn(folder, command string) string {
	if filepath.IsAbs(command) || filepath.Base(command) == command {
		return command
	}
	if absolute, err := filepath.Abs(filepath.Join(folder, command)); err == nil {
		return absolute
	}
	return command
}

// Demo returns the built-in demo server: this executable, over stdio.
func Demo() (*Server, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, result.Failf(result.KindSpawn, "cannot find mcpe2e's own executable: %v", err)
	}
	return &Server{Name: DemoName, BuiltIn: true, Config: wire.Server{Command: self, Args: []string{"demo"}}}, nil
}

// Admit must be called for every server that a script defines or varies. It masks its credentials, decides
// whether a confinement trusts it, and checks its settings.
func (d *Directory) Admit(server *Server) error {
	config := server.Config
	d.masker.Add(serverconfig.Credentials(config.Env, config.Headers, config.Args, config.URL)...)
	if c := d.Confinement; c != nil {
		server.BuiltIn, server.Confined, server.Trusted = false, true, c.allows(config)
	}
	if server.Err == nil && server.Function == nil {
		return config.Validate()
	}
	return nil
}

// Replacement returns the server that --server put in place of the one of this name, or nil.
func (d *Directory) Replacement(name string) *Server {
	server := d.named[name]
	if server != nil {
		d.namesUsed.Store(name, true)
	}
	return server
}

// UnusedReplacements returns each NAME of --server NAME=TARGET that no script defined.
func (d *Directory) UnusedReplacements() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.named)), func(name string) bool {
		_, used := d.namesUsed.Load(name)
		return used
	})
}

// ForTests returns the servers that a test runs on, given those that its script names.
func (d *Directory) ForTests(declared []*Server) []*Server {
	if len(d.replacements) > 0 {
		return d.replacements
	}
	if len(declared) > 0 || d.Project.Default == "" {
		return declared
	}
	if replacement := d.Replacement(d.Project.Default); replacement != nil {
		return []*Server{replacement}
	}
	return []*Server{d.fallback()}
}

// Replacing reports whether --server replaces the servers of all tests.
func (d *Directory) Replacing() bool { return len(d.replacements) > 0 }

// Names holds the servers that a script can use by name.
type Names struct {
	// Configured are those of the config file, and Replaced those of --server NAME=TARGET.
	Configured []*Server
	Replaced   map[string]*Server
}

// Map returns the names with each server passed through change.
func (n Names) Map(change func(*Server) *Server) Names {
	changed := Names{Replaced: map[string]*Server{}}
	for _, server := range n.Configured {
		changed.Configured = append(changed.Configured, change(server))
	}
	for name, server := range n.Replaced {
		changed.Replaced[name] = change(server)
	}
	return changed
}

// Names returns the usable servers that have names. A config file that cannot be read has none.
func (d *Directory) Names() Names {
	configured, _ := d.configured()
	return Names{slices.DeleteFunc(slices.Clone(configured), func(server *Server) bool { return server.Err != nil }), d.named}
}

// UseNames makes the directory answer as the one that names came from, as a worker's must.
func (d *Directory) UseNames(names Names) {
	if d.named = names.Replaced; d.Confinement == nil {
		d.configured = func() ([]*Server, error) { return names.Configured, nil }
	}
}

// MaskCredentials masks those settings, such as the values of --var, whose names look like credentials.
func (d *Directory) MaskCredentials(settings map[string]string) {
	d.masker.Add(serverconfig.Credentials(settings, nil, nil, "")...)
}
