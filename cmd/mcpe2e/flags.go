package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"mcpe2e/engine/author/generate"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/run/project"
	"mcpe2e/engine/run/servers"
)

// serverFlags are those of every command that reaches a server.
type serverFlags struct {
	run.Spec
	confine string
}

func (f *serverFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.Servers.ConfigFile, "config", "", "read named servers from this Claude, Cursor or VS Code config `FILE` (default: .mcp.json or the like)")
	flags.StringVar(&f.Servers.Protocol, "protocol", "", "use this protocol `REVISION` for every server that does not set its own")
	flags.StringArrayVar(&f.EnvFiles, "env-file", nil, "read environment variables from this .env `FILE`; those set in the shell win (repeatable)")
	flags.StringVar(&f.Project.Environment, "environment", "", "use the environment with this `NAME` from mcpe2e.yaml (default: the file's default environment)")
	command.PersistentPreRunE = f.chooseProject
	flags.StringVar(&f.confine, "confine", "", "allow only the folder, servers and models that this JSON `FILE` names (- for standard input)")
	_ = command.RegisterFlagCompletionFunc("protocol", cobra.FixedCompletions(wire.Revisions, cobra.ShellCompDirectiveNoFileComp))
}

// readConfinement is as strict as a policy must be: a misspelt field is an error.
func (f *serverFlags) readConfinement() (err error) {
	if f.confine == "" {
		return nil
	}
	file := os.Stdin
	if f.confine != "-" {
		if file, err = os.Open(f.confine); err != nil {
			return fmt.Errorf("--confine: %w", err)
		}
		defer file.Close()
	}
	decoder := json.NewDecoder(file)
	decoder.DisallowUnknownFields()
	f.Servers.Confinement = new(servers.Confinement)
	if err := decoder.Decode(f.Servers.Confinement); err != nil {
		return fmt.Errorf("--confine: %w", err)
	}
	return nil
}

// targetFlags are those of a command that takes one server as its argument.
type targetFlags struct {
	serverFlags
	headers, env []string
	transport    string
	timeout      time.Duration
}

// targetHelp ends the help of such a command.
const targetHelp = `TARGET is a URL, a name from mcpe2e.yaml or the server config, "demo", or a command line: in quotes, or after --.`

func (f *targetFlags) register(command *cobra.Command) {
	f.serverFlags.register(command)
	flags := command.Flags()
	f.registerCredentials(command)
	flags.StringVar(&f.transport, "transport", "", "use this `TRANSPORT` instead of detecting it: stdio, http, sse or ws")
	flags.DurationVar(&f.timeout, "timeout", 0, "timeout for each request (default 30s)")
}

func (f *targetFlags) registerCredentials(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVarP(&f.headers, "header", "H", nil, "send this `'NAME: VALUE'` header (repeatable)")
	flags.StringArrayVarP(&f.env, "env", "e", nil, "set the environment variable `NAME=VALUE` for the server's process (repeatable)")
}

// place returns what a script in folder needs in order to name the server.
func (f *targetFlags) place(folder string, masker *result.Masker) generate.Place {
	place := generate.Place{Folder: folder, ConfigFile: f.Servers.Config(), Headers: f.headers, Masker: masker}
	if f.Project.File != "" && f.Servers.ConfigFile == "" {
		place.ConfigFile = "" // A project's scripts find their servers by name, in any environment.
	}
	for _, setting := range f.env {
		name, _, _ := strings.Cut(setting, "=")
		place.Env = append(place.Env, strings.TrimSpace(name))
	}
	return place
}

// server returns the server that the arguments name.
func (f *targetFlags) server(program *run.Program, args []string) (*servers.Server, error) {
	headers, headersErr := pairs("--header", ":", f.headers, nil)
	env, envErr := pairs("--env", "=", f.env, nil)
	if err := cmp.Or(errors.Join(f.readConfinement(), f.Load(program)), headersErr, envErr); err != nil {
		return nil, err
	}
	return f.Resolve(program, run.Target{Words: args, Headers: headers, Env: env, Transport: f.transport, Timeout: f.timeout})
}

// pairs adds a repeated flag's names and values to a map. Its error shows no value, as that may be a secret.
func pairs(flag, separator string, values []string, into map[string]string) (map[string]string, error) {
	for _, pair := range values {
		name, value, found := strings.Cut(pair, separator)
		if name = strings.TrimSpace(name); !found || name == "" {
			return nil, fmt.Errorf("%s: want NAME%sVALUE", flag, separator)
		}
		if separator == ":" {
			value = strings.TrimSpace(value)
		}
		if into == nil {
			into = map[string]string{}
		}
		into[name] = value
	}
	return into, nil
}

// scriptFlags are those of every command that reads scripts.
type scriptFlags struct {
	serverFlags
	shard string
	vars  []string
	// origin is where the command was typed, if it has moved to a project's root since.
	origin project.Origin
}

func (f *scriptFlags) register(command *cobra.Command) {
	f.serverFlags.register(command)
	flags := command.Flags()
	flags.StringVar(&f.Match, "run", "", "select only tests whose id or name matches this `REGEX`, or the test with exactly this id")
	flags.StringSliceVar(&f.Tags, "tag", nil, "select only tests with one of these `TAGS` (repeatable)")
	flags.StringSliceVar(&f.SkipTags, "skip-tag", nil, "leave out tests with one of these `TAGS` (repeatable)")
	flags.StringVar(&f.shard, "shard", "", "split the tests into N shards and select shard I, written as `I/N`, such as 2/4")
	flags.StringArrayVar(&f.vars, "var", nil, "set `NAME=VALUE`, which scripts read with var() (repeatable)")
	flags.StringArrayVar(&f.Servers.Replacements, "server", nil, "use this `[NAME=]TARGET` instead of the tests' server, or instead of the server called NAME (repeatable)")
	command.PersistentPreRunE = f.enterProject
	command.ValidArgsFunction = cobra.FixedCompletions([]string{"star"}, cobra.ShellCompDirectiveFilterFileExt)
}

// fill completes the Spec with the arguments, and with the flags that need parsing.
func (f *scriptFlags) fill(paths []string) error {
	var shardErr, varsErr error
	if f.Paths = f.fromOrigin(paths); len(paths) == 0 && f.origin != "" {
		f.Paths = []string{string(f.origin)}
	}
	f.Shard, shardErr = parseShard(f.shard)
	f.Vars, varsErr = pairs("--var", "=", f.vars, nil)
	return cmp.Or(f.readConfinement(), shardErr, varsErr)
}

func parseShard(text string) (shard result.Shard, err error) {
	if text == "" {
		return shard, nil
	}
	index, count, _ := strings.Cut(text, "/")
	if shard.Index, err = strconv.Atoi(index); err == nil {
		shard.Count, err = strconv.Atoi(count)
	}
	if err != nil || shard.Index < 1 || shard.Index > shard.Count {
		return shard, fmt.Errorf("--shard: got %q, want I/N with I from 1 to N", text)
	}
	return shard, nil
}
