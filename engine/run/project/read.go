package project

import (
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/text/suggest"
	"mcpe2e/engine/text/textfile"
	"mcpe2e/engine/text/yamlfile"
)

// Read reads a project file. Its error is the file's first mistake.
func Read(path string) (*Project, error) {
	raw, err := host.ReadWith(os.ReadFile, path)
	if err != nil {
		return nil, err
	}
	project := &Project{Path: path, Environments: map[string]*Environment{}}
	if isBlank(raw) {
		return project, nil
	}
	r := reader{path: path}
	if r.text, err = yamlfile.AsJSON(path, raw); err != nil {
		return nil, err
	}
	for key, value := range r.members(gjson.ParseBytes(r.text), "the file", fileKeys) {
		switch key.Str {
		case "server":
			if value.IsObject() {
				r.fail(r.at(key).Failf("server must be a name, a URL or a command line").WithHint("define the server under servers:, and put its name here"))
			}
			project.Server = r.setting(key.Str, value)
		case "servers", "mcpServers":
			for name, server := range r.members(value, key.Str, nil) {
				project.HasServers = true
				r.checkServer(name, server)
			}
		case "environment":
			project.Default = r.setting(key.Str, value)
		case "environments":
			for name, environment := range r.members(value, key.Str, nil) {
				project.Environments[name.Str] = r.environment(name.Str, environment)
			}
		case "flags":
			project.Flags = r.flags(value)
		}
	}
	if name := project.Default.Value; name != "" && project.Environments[name] == nil {
		r.fail(project.Default.Failf("there is no environment %q", name).WithHint(project.hint(name)))
	}
	return project, r.err
}

// isBlank reports whether a file holds only comments. Such a file still marks a root.
func isBlank(raw []byte) bool {
	text, err := textfile.Decode(raw)
	if err != nil {
		return false
	}
	documents, mistake := yamlfile.Documents(text)
	return mistake == nil && len(documents) == 0
}

// reader reads the file as JSON whose values are on their original lines. It keeps the first mistake.
type reader struct {
	path string
	text []byte
	err  error
}

func (r *reader) fail(failure *result.Failure) {
	if r.err == nil {
		r.err = failure
	}
}

func (r *reader) at(value gjson.Result) Setting {
	return Setting{value.String(), result.Position{File: r.path, Line: textfile.LineAt(r.text, value.Index)}}
}

// members yields the members of a mapping, which may be left empty. If known is set, it holds the permitted keys.
func (r *reader) members(mapping gjson.Result, owner string, known keys) iter.Seq2[gjson.Result, gjson.Result] {
	return func(yield func(key, value gjson.Result) bool) {
		if !mapping.IsObject() {
			if mapping.Type != gjson.Null {
				r.fail(r.at(mapping).Failf("%s must be a mapping of keys to values", owner).WithHint("write each as key: value, with a space after the colon"))
			}
			return
		}
		for key, value := range mapping.ForEach {
			if known != nil && known[key.Str] == nil {
				r.fail(r.at(key).Failf("%s has the unknown key %q", owner, key.Str).WithHint(hintFor(key.Str, known)))
			} else if !yield(key, value) {
				return
			}
		}
	}
}

// checkServer checks only the shape and the keys of a server's entry.
func (r *reader) checkServer(name, entry gjson.Result) {
	switch {
	case entry.IsObject() || entry.Type == gjson.Null:
	case serverKeys[name.Str] != nil:
		r.fail(r.at(name).Failf("%s stands where a server's name belongs", name.Str).WithHint("indent it further, below the name of its server"))
	default:
		r.fail(r.at(entry).Failf("the server %s must be a mapping of keys to values", name.Str).
			WithHint("write {command: python, args: [server.py]} or {url: ...}, with a space after each colon"))
	}
	for range r.members(entry, "the server "+name.Str, serverKeys) {
		continue
	}
}

// keys describes the keys of a mapping.
type keys = map[string]*jsonschema.Schema

func hintFor(key string, known keys) string {
	names := slices.Sorted(maps.Keys(known))
	switch {
	case suggest.Nearest(key, names) != "":
	case environmentKeys[key] != nil:
		return fmt.Sprintf("%s belongs inside one of the environments; check its indentation", key)
	case fileKeys[key] != nil:
		return fmt.Sprintf("%s belongs at the top of the file; check its indentation", key)
	}
	return suggest.Hint(key, names, "keys")
}

func (r *reader) setting(name string, value gjson.Result) Setting {
	switch value.Type {
	case gjson.Null:
		r.fail(r.at(value).Failf("%s has no value", name).WithHint(`for an empty string, write ""`))
	case gjson.JSON:
		r.fail(r.at(value).Failf("%s must be one value, not a list or a mapping", name).WithHint("put text that starts with { or [ in quotes"))
	}
	return r.at(value)
}

// list reads a list of values, or a single one.
func (r *reader) list(name string, value gjson.Result) (values []string) {
	if !value.IsArray() {
		return []string{r.setting(name, value).Value}
	}
	for _, item := range value.ForEach {
		values = append(values, r.setting("an item of "+name, item).Value)
	}
	return values
}

var variableName = lazy.Regexp(`^[\w.()-]+$`)

func (r *reader) environment(name string, mapping gjson.Result) *Environment {
	environment := &Environment{Name: name, Env: map[string]Setting{}}
	var allow []string
	for key, value := range r.members(mapping, "the environment "+name, environmentKeys) {
		switch key.Str {
		case "env":
			for variable, text := range r.members(value, key.Str, nil) {
				if environmentKeys[variable.Str] != nil {
					r.fail(r.at(variable).Failf("%s is inside env, where it would be a variable", variable.Str).WithHint("indent it as far as env"))
				} else if !variableName().MatchString(variable.Str) {
					r.fail(r.at(variable).Failf("env has a key that is not a variable's name").WithHint("write NAME: value, with a space after the colon"))
				}
				environment.Env[variable.Str] = r.setting(variable.Str, text)
			}
		case "env_file":
			if environment.EnvFile = r.setting(key.Str, value); !filepath.IsAbs(value.Str) {
				environment.EnvFile.Value = filepath.Join(filepath.Dir(r.path), value.Str)
			}
		case "read_only":
			if !value.IsBool() {
				r.fail(r.at(value).Failf("read_only must be true or false, without quotes"))
			} else if value.Bool() {
				environment.Guard = &wire.Guard{Environment: name}
			}
		case "allow":
			if allow = r.list(key.Str, value); !mapping.Get("read_only").Exists() {
				r.fail(r.at(key).Failf("the environment %s has allow but no read_only, so every tool could be called", name).WithHint("add read_only: true"))
			}
		case "flags":
			environment.Flags = r.flags(value)
		}
	}
	if environment.Guard != nil {
		environment.Guard.Allow = allow
	}
	return environment
}

func (r *reader) flags(mapping gjson.Result) (flags []Flag) {
	for name, value := range r.members(mapping, "flags", nil) {
		flag := Flag{Setting: r.at(name)}
		if value.IsObject() {
			for key, text := range value.ForEach {
				flag.Values = append(flag.Values, key.Str+"="+r.setting(key.Str, text).Value)
			}
		} else {
			flag.Values = r.list(name.Str, value)
		}
		flags = append(flags, flag)
	}
	return flags
}
