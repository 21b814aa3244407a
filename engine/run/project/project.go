// Package project finds and reads mcpe2e.yaml, which names a project's servers, environments and default flags.
package project

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"mcpe2e/engine/mcp/serverconfig"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/text/suggest"
)

// Choice is the project and the environment of a command. The zero value is no project.
type Choice struct {
	// File is the path of the project file.
	File string
	// Environment is "" for the file's default.
	Environment string
}

// Project is the content of a project file.
type Project struct {
	Path string
	// Server is the target of the tests that name none.
	Server Setting
	// HasServers reports whether the file lists any. They are read as those of any server config are.
	HasServers   bool
	Default      Setting
	Environments map[string]*Environment
	Flags        []Flag
}

// Setting is a value with its place in the file.
type Setting struct {
	Value string
	At    result.Position
}

// Failf returns a failure that points at the setting.
func (s Setting) Failf(format string, args ...any) *result.Failure {
	failure := result.Failf(result.KindConfig, format, args...)
	failure.Position = s.At
	return failure
}

// Flag is a default for the flag that its Value names. A flag that can be repeated may have several Values.
type Flag struct {
	Setting
	Values []string
}

// Environment is one deployment of a project's servers. The zero value stands for none.
type Environment struct {
	Name string
	Env  map[string]Setting
	// EnvFile is relative to the working directory.
	EnvFile Setting
	// Guard is set if the environment is read-only.
	Guard *wire.Guard
	Flags []Flag
}

// Open reads the chosen project, and finds the chosen environment in it. Both are empty where none was chosen.
func (c Choice) Open() (*Project, *Environment, error) {
	if c.File == "" {
		return new(Project), new(Environment), nil
	}
	project, err := Read(c.File)
	if err != nil {
		return nil, nil, err
	}
	name := cmp.Or(c.Environment, project.Default.Value)
	if name == "" {
		return project, new(Environment), nil
	}
	if environment := project.Environments[name]; environment != nil {
		return project, environment, nil
	}
	return nil, nil, result.Failf(result.KindConfig, "--environment: %s has no environment %q", c.File, name).WithHint(project.hint(name))
}

func (p *Project) hint(environment string) string {
	return suggest.Hint(environment, slices.Sorted(maps.Keys(p.Environments)), "environments")
}

// Variables are those that a command sets before it starts work.
type Variables struct {
	Values map[string]string
	// Secrets are the values to mask, and Notes say which values were overridden. A note shows no value.
	Secrets, Notes []string
}

func (v *Variables) note(format string, args ...any) {
	v.Notes = append(v.Notes, fmt.Sprintf(format, args...))
}

// Variables works out the variables of the environment and of some --env-file flags. From the strongest
// to the weakest they come from its env, the last of envFiles to the first, and its env_file. The shell
// wins over envFiles, but never sets a variable that the environment has, since a stale one could name another deployment.
func (e *Environment) Variables(projectFile string, envFiles []string) (Variables, error) {
	found := Variables{Values: map[string]string{}}
	source := map[string]string{}
	read := func(path string, unreadable func(error) error) error {
		raw, err := host.ReadWith(os.ReadFile, path)
		if err != nil {
			return unreadable(err)
		}
		values, err := serverconfig.ParseEnv(path, raw)
		for name, value := range values {
			found.Values[name], source[name] = value, path
		}
		found.Secrets = append(found.Secrets, serverconfig.Credentials(values, nil, nil, "")...)
		return err
	}
	if e.EnvFile.Value != "" {
		if err := read(e.EnvFile.Value, func(err error) error {
			return e.EnvFile.Failf("the env_file of the environment %s: %v", e.Name, err).WithHint("create the file; it can be empty if the variables are set in the shell")
		}); err != nil {
			return found, err
		}
	}
	inEnvFile := maps.Clone(source)
	for _, path := range envFiles {
		if err := read(path, func(err error) error { return fmt.Errorf("--env-file: %w", err) }); err != nil {
			return found, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(found.Values)) {
		shell, inShell := os.LookupEnv(name)
		shellWins := inShell && inEnvFile[name] == ""
		switch _, inEnv := e.Env[name]; {
		case inEnv:
			found.note("the environment %s sets %s, which overrides the value in %s", e.Name, name, source[name])
		case !inShell || shell == found.Values[name]:
		case shellWins:
			found.note("the shell's %s overrides the value in %s; unset it to use the file's", name, source[name])
		default:
			found.note("%s sets %s, which overrides the shell's", source[name], name)
		}
		if shellWins {
			delete(found.Values, name)
		}
	}
	return found, e.expand(projectFile, &found)
}

// expand adds the environment's env, whose placeholders refer to the shell and the files.
func (e *Environment) expand(projectFile string, found *Variables) error {
	lookup := func(name string) (string, bool) {
		if value, inFile := found.Values[name]; inFile {
			return value, true
		}
		return os.LookupEnv(name)
	}
	own := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		value, secrets, unset := serverconfig.Expand(projectFile, e.Env[name].Value, lookup)
		if unset != nil {
			return e.Env[name].Failf("%s of the environment %s %s", name, e.Name, unset.Message).WithHint(unset.Hint)
		}
		if shell, inShell := os.LookupEnv(name); inShell && shell != value && !strings.Contains(e.Env[name].Value, "${"+name) {
			found.note("the environment %s sets %s, which overrides the shell's", e.Name, name)
		}
		own[name], found.Secrets = value, append(found.Secrets, secrets...)
	}
	found.Secrets = append(found.Secrets, serverconfig.Credentials(own, nil, nil, "")...)
	maps.Copy(found.Values, own)
	return nil
}
