package serverconfig

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

var (
	// placeholder matches ${NAME}, ${SOURCE:NAME} and either with :-DEFAULT. Other shell forms are left alone.
	placeholder = lazy.Regexp(`\$\{(?:(env|input|command|config):)?([A-Za-z_][\w.()-]*|/)(:-[^}]*)?\}`)
	notInName   = lazy.Regexp(`\W`)
	// editorFolders hold a project's settings, one level below the project.
	editorFolders = []string{".vscode", ".cursor", ".claude", ".devcontainer"}
)

// variables is what a file's placeholders can refer to.
type variables struct {
	workspace string
	inputs    gjson.Result
	lookupEnv func(string) (string, bool)
}

type variable struct {
	name   string
	value  string
	secret bool
}

func newVariables(path string, inputs gjson.Result, lookupEnv func(string) (string, bool)) variables {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return variables{ProjectFolder(path), inputs, lookupEnv}
}

// ProjectFolder is where an editor would start the servers of a config file.
func ProjectFolder(path string) string {
	folder := filepath.Dir(path)
	if slices.Contains(editorFolders, filepath.Base(folder)) {
		return filepath.Dir(folder)
	}
	return folder
}

// fill gives a placeholder's value. One that has none stays as written, and the failure's message
// ends a sentence about the server.
func (v variables) fill(written string) (variable, *result.Failure) {
	parts := placeholder().FindStringSubmatch(written)
	source, name := parts[1], parts[2]
	fallback, hasFallback := strings.CutPrefix(parts[3], ":-")
	secret := NamesCredential(name)
	switch source {
	case "":
		if value, ok := v.predefined(name); ok {
			return variable{name: name, value: value}, nil
		}
	case "input":
		for _, input := range v.inputs.Array() {
			if input.Get("id").Str == name {
				secret = secret || input.Get("password").Bool()
				fallback, hasFallback = input.Get("default").String(), input.Get("default").Exists()
			}
		}
		name = strings.ToUpper(notInName().ReplaceAllString(name, "_"))
	case "command", "config":
		return variable{value: written}, result.Failf(result.KindConfig, "uses ${%s:%s}, which only the editor can fill in", source, name).
			WithHint("use an environment variable instead: ${env:NAME}")
	}
	value, set := v.lookupEnv(name)
	if value == "" && hasFallback {
		value, set = fallback, true
	}
	if !set {
		return variable{name: name, value: written}, result.Failf(result.KindConfig, "uses %s, but the environment variable %s is not set", written, name).
			WithHint(fmt.Sprintf("set %s, or put it in a file for --env-file", name))
	}
	return variable{name, value, secret}, nil
}

// expandHome replaces the ~ that a path starts with. As in editors, ~user and a ~ further on stay as they are.
func (v variables) expandHome(path string) string {
	rest, found := strings.CutPrefix(path, "~")
	if !found || rest != "" && rest[0] != '/' && rest[0] != '\\' {
		return path
	}
	if home, _ := v.predefined("userHome"); home != "" {
		return home + rest
	}
	return path
}

func (v variables) predefined(name string) (string, bool) {
	switch name {
	case "workspaceFolder", "workspaceRoot":
		return v.workspace, true
	case "workspaceFolderBasename":
		return filepath.Base(v.workspace), true
	case "pathSeparator", "/":
		return string(filepath.Separator), true
	case "userHome":
		if home, ok := v.lookupEnv("USERPROFILE"); ok {
			return home, true
		}
		return v.lookupEnv("HOME")
	default:
		return "", false
	}
}

// Expand fills in the placeholders of a text from the file at path, as in a server's entry. It returns the
// values to mask, and a failure whose message ends a sentence about the text if a variable is not set.
func Expand(path, text string, lookupEnv func(string) (string, bool)) (expanded string, secrets []string, unset *result.Failure) {
	scope := newVariables(path, gjson.Result{}, lookupEnv)
	expanded = placeholder().ReplaceAllStringFunc(text, func(written string) string {
		filled, failure := scope.fill(written)
		if unset = cmp.Or(unset, failure); filled.secret {
			secrets = append(secrets, secretParts(filled.value)...)
		}
		return filled.value
	})
	return expanded, secrets, unset
}
