package serverconfig

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/text/textfile"
	"mcpe2e/engine/text/yamlfile"
)

var (
	// transports is keyed by a spelling in lower case, without its separators.
	transports = map[string]string{
		"": "", "stdio": "stdio", "local": "stdio", "sse": "sse", "ws": "ws", "websocket": "ws",
		"http": "http", "streamablehttp": "http", "streamable": "http", "httpstream": "http",
	}
	separators = strings.NewReplacer("-", "", "_", "", " ", "")
)

// entryReader reads one server, and keeps the first thing that is wrong with it.
type entryReader struct {
	variables
	path   string
	text   []byte
	name   string
	server gjson.Result

	secrets []string
	err     error
}

func (r *entryReader) read() Entry {
	entry := Entry{
		Name:     r.name,
		Command:  r.expandHome(r.field("command")),
		Args:     r.arguments(),
		Env:      r.table("env"),
		EnvFile:  r.absolute(r.field("envFile")),
		Cwd:      r.absolute(r.field("cwd")),
		URL:      r.field("url", "serverUrl", "httpUrl"),
		Headers:  r.table("headers"),
		Warnings: r.ignoredKeys(),
	}
	spelling := r.field("type", "transport", "transportType")
	transport, known := transports[separators.Replace(strings.ToLower(spelling))]
	switch {
	case !known:
		r.fail(r.server, `the types are "stdio", "http", "sse" and "ws"`, "has the unknown type %q", spelling)
	case entry.Command == "" && entry.URL == "":
		r.fail(r.server, "", `has neither a "command" nor a "url"`)
	case transport == "stdio" && entry.Command == "":
		r.fail(r.server, "", `has the type %q, but no "command"`, spelling)
	case transport == "stdio":
		entry.URL = ""
	case transport != "" && entry.URL == "":
		r.fail(r.server, "", `has the type %q, but no "url"`, spelling)
	case transport != "":
		entry.Command = ""
	case entry.Command != "" && entry.URL != "":
		r.fail(r.server, `remove one, or choose with "type"`, `has both a "command" and a "url"`)
	}
	secrets := slices.Concat(r.secrets, Credentials(entry.Env, entry.Headers, entry.Args, entry.URL))
	slices.Sort(secrets)
	entry.Transport, entry.Secrets, entry.Err = transport, slices.Compact(secrets), r.err
	return entry
}

// field gives the text under the first of its spellings that the server has.
func (r *entryReader) field(spellings ...string) string {
	for _, key := range spellings {
		if value := r.server.Get(key); value.Type != gjson.Null {
			return r.scalar(key, value)
		}
	}
	return ""
}

func (r *entryReader) arguments() []string {
	list := r.server.Get("args")
	if !list.IsArray() {
		if list.Type != gjson.Null {
			r.fail(list, `write "args": ["--port", "8080"]`, `has "args" that are not a list`)
		}
		return nil
	}
	var args []string
	for _, value := range list.ForEach {
		args = append(args, r.expandHome(r.scalar("args", value)))
	}
	return args
}

func (r *entryReader) table(key string) map[string]string {
	object := r.server.Get(key)
	if !object.IsObject() {
		if object.Type != gjson.Null {
			r.fail(object, fmt.Sprintf(`write %q: {"NAME": "value"}`, key), "has %q that is not an object", key)
		}
		return nil
	}
	table := map[string]string{}
	for name, value := range object.ForEach {
		if value.Type != gjson.Null {
			table[name.Str] = r.scalar(key, value)
		}
	}
	return table
}

// scalar gives a string with its variables filled in, or a number or boolean as it is written.
func (r *entryReader) scalar(key string, value gjson.Result) string {
	if value.Type == gjson.JSON || value.Type == gjson.Null {
		r.fail(value, "", "has a value in %q that is not text", key)
		return ""
	}
	if value.Type != gjson.String {
		return value.Raw
	}
	return placeholder().ReplaceAllStringFunc(value.Str, func(written string) string {
		filled, unset := r.fill(written)
		// A launcher such as mcp-remote or sh fills in its own arguments from the server's env.
		if unset != nil && (key != "args" || !r.server.Get("env."+gjson.Escape(filled.name)).Exists()) {
			r.fail(value, unset.Hint, "%s", unset.Message)
		}
		if filled.secret {
			r.secrets = append(r.secrets, secretParts(filled.value)...)
		}
		return filled.value
	})
}

func (r *entryReader) absolute(path string) string {
	if path = r.expandHome(path); path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.workspace, path)
}

// fail takes the end of a sentence about the server.
func (r *entryReader) fail(at gjson.Result, hint, format string, args ...any) {
	if r.err == nil {
		r.err = yamlfile.FailAt(r.path, textfile.LineAt(r.text, at.Index), "the server %q %s", r.name, fmt.Sprintf(format, args...)).WithHint(hint)
	}
}
