// Package sandbox runs a server with no network, a scratch home and limits on what it may use.
//
// A sealed server is an ordinary command, "mcpe2e sandbox ... -- COMMAND", so whatever can start a
// server can start a sealed one. That command is Supervise. It stays outside, enforces the limits and
// keeps the log, while bubblewrap or Docker holds the server.
package sandbox

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
)

const (
	// CommandName is the subcommand of mcpe2e that calls Supervise.
	CommandName = "sandbox"
	// InsideName is the one that calls Inside.
	InsideName = "sandbox-inside"
	// Home is the server's home: empty, writable, and gone when the server ends. So is /tmp.
	Home = "/home/sandbox"
	// Voice starts each line that the sandbox itself writes to the server's stderr.
	Voice = "mcpe2e sandbox: "
	// VariablePrefix marks the variables that are meant for the server. It keeps one such as
	// LD_PRELOAD from acting on the processes outside.
	VariablePrefix = "MCPE2E_SEALED_"
	// secretPrefix marks the variables that hold Options.Secrets. They stay outside the sandbox.
	secretPrefix = "MCPE2E_SECRET_"
	// exportsVariable names the file in which a setup command leaves NAME=VALUE lines for the server,
	// such as the port that the system assigned to a service.
	exportsVariable = "MCPE2E_EXPORTS=/tmp/.mcpe2e-exports"
)

// The limits where Options has none.
const (
	DefaultMemoryMB = 1024
	DefaultCPU      = 5 * time.Minute
	DefaultTime     = 30 * time.Minute
)

// The exit codes that are not the server's own.
const (
	ExitLimit  = 124
	ExitBroken = 125
)

// Options say what a sealed server gets. Zero values mean defaults.
type Options struct {
	// MemoryMB bounds the resident memory of all its processes together, and apart from that each scratch folder.
	MemoryMB int
	// CPU bounds their processor time, and Time how long they live.
	CPU, Time time.Duration
	// Read and Write are the files and folders of this machine that it may use, at their own paths.
	Read, Write []string
	// Setup holds shell commands that run inside first. What they leave running ends with the server.
	Setup []string
	// Scratch starts it in Home. Otherwise it starts in the working folder, which it may read.
	Scratch bool
	// Publish is a port that it listens on, to be reached at the same port of this machine's loopback.
	Publish int
	// Proxy serves a stdio server at the Publish port, by a proxy inside, so that its sessions share one sandbox.
	Proxy bool
	// Log is a file to which all its input and output is added.
	Log string
	// Secrets are masked in the log, besides the values that look like credentials.
	Secrets []string
	// Network gives it this machine's network, in place of a loopback of its own.
	Network bool
	// Image is a Docker image to run it in, in place of bubblewrap.
	Image string
}

func (o Options) withDefaults() Options {
	o.MemoryMB, o.CPU, o.Time = cmp.Or(o.MemoryMB, DefaultMemoryMB), cmp.Or(o.CPU, DefaultCPU), cmp.Or(o.Time, DefaultTime)
	return o
}

// Available gives a config failure where this machine cannot make such a sandbox.
func (o Options) Available() error {
	if o.Image == "" {
		return bubblewrapWorks()
	}
	return dockerWorks()
}

// Seal gives the server that runs this one in a sandbox. Under Docker an empty command means the image's own.
func Seal(server wire.Server, options Options) (wire.Server, error) {
	switch {
	case !server.IsStdio():
		return server, result.Failf(result.KindConfig, "a sandbox holds a command, and %s is a URL", server.Target())
	case IsSealed(server):
		return server, result.Failf(result.KindConfig, "the server is in a sandbox already")
	}
	self, err := os.Executable()
	if err != nil {
		return server, result.Failf(result.KindSpawn, "cannot find mcpe2e's own executable: %v", err)
	}
	args, err := options.flags()
	if err != nil {
		return server, result.AsFailure(err, result.KindConfig)
	}
	if args = append(args, "--"); server.Command != "" {
		args = append(args, server.Command)
	}
	server.Command, server.Args = self, append(args, server.Args...)
	env := map[string]string{}
	maps.Copy(env, server.Env)
	for i, secret := range options.Secrets {
		env[secretPrefix+strconv.Itoa(i)] = secret
	}
	server.Env = env
	return PassVariables(server)
}

// IsSealed reports whether Seal made the server.
func IsSealed(server wire.Server) bool {
	self, _ := os.Executable()
	return server.Command == self && len(server.Args) > 0 && server.Args[0] == CommandName
}

// Blame makes a spawn failure of the exit of a sandbox that could not start its server, as that says nothing of the server.
func Blame(failure *result.Failure) {
	if failure.Kind != result.KindServerExited || !strings.Contains(failure.Message, "code "+strconv.Itoa(ExitBroken)) {
		return
	}
	for _, line := range failure.Stderr {
		if why, ours := strings.CutPrefix(line, Voice); ours {
			failure.Kind, failure.Message = result.KindSpawn, "the sandbox could not start the server: "+why
		}
	}
}

// PassVariables hands a sealed server the variables that were added to it since it was sealed.
func PassVariables(server wire.Server) (wire.Server, error) {
	if server.InheritEnv {
		return server, result.Failf(result.KindConfig, "a server in a sandbox cannot inherit the environment").WithHint("list the variables that it needs in env")
	}
	env := map[string]string{}
	for name, value := range server.Env {
		if !strings.HasPrefix(name, VariablePrefix) {
			env[VariablePrefix+name] = value
		} else if _, replaced := env[name]; !replaced {
			env[name] = value
		}
	}
	server.Env = env
	return server, nil
}

// flags spells the options as the sandbox command reads them, whatever folder that runs in.
func (o Options) flags() (flags []string, err error) {
	flags = []string{CommandName}
	add := func(name, value string, given bool) {
		if given {
			flags = append(flags, "--"+name+"="+value)
		}
	}
	addPaths := func(name string, paths ...string) {
		for _, path := range paths {
			absolute, failed := filepath.Abs(path)
			err = cmp.Or(err, failed)
			add(name, absolute, path != "")
		}
	}
	add("memory-mb", strconv.Itoa(o.MemoryMB), o.MemoryMB != 0)
	add("cpu", o.CPU.String(), o.CPU != 0)
	add("time", o.Time.String(), o.Time != 0)
	add("publish", strconv.Itoa(o.Publish), o.Publish != 0)
	add("proxy", "true", o.Proxy)
	add("scratch", "true", o.Scratch)
	add("network", "true", o.Network)
	add("image", o.Image, o.Image != "")
	addPaths("read", o.Read...)
	addPaths("write", o.Write...)
	addPaths("log", o.Log)
	for _, line := range o.Setup {
		add("setup", line, true)
	}
	return flags, err
}

// Variables gives those of this process's variables that are meant for the server, by their own names.
func Variables() map[string]string {
	variables := map[string]string{}
	for _, entry := range os.Environ() {
		if entry, meant := strings.CutPrefix(entry, VariablePrefix); meant {
			name, value, _ := strings.Cut(entry, "=")
			variables[name] = value
		}
	}
	return variables
}

// WithSetup gives a command that runs the setup first, with stdin and stdout kept for the server.
func WithSetup(setup, command []string) []string {
	if len(setup) == 0 {
		return command
	}
	script := `while [ "$1" != -- ]; do
  sh -ec "$1" </dev/null >&2 || { printf '` + Voice + `the setup failed: %s\n' "$(printf %s "$1" | tr '\n' ' ')" >&2; exit ` + strconv.Itoa(ExitBroken) + `; }
  shift
done
shift
[ ! -f "$MCPE2E_EXPORTS" ] || while IFS= read -r line || [ -n "$line" ]; do
  case $line in [A-Za-z_]*=*) export "$line" ;; esac
done < "$MCPE2E_EXPORTS"
exec "$@"`
	return append(append(append([]string{"/bin/sh", "-c", script, "setup"}, setup...), "--"), command...)
}
