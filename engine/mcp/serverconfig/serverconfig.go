// Package serverconfig reads the files in which Claude, Cursor and VS Code list MCP servers, and .env files.
package serverconfig

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"mcpe2e/engine/text/textfile"
	"mcpe2e/engine/text/yamlfile"
)

// mostBrackets bounds how deep the parser, which has no limit of its own, can recurse.
const mostBrackets = 200_000

// sections are the places where a file may keep its servers, each beside its "inputs".
var sections = []string{"", "mcp.", `mcp\.`, "settings.mcp.", "customizations.vscode.mcp."}

// Entry is one server, with its variables filled in.
type Entry struct {
	Name    string
	Command string
	Args    []string
	Env     map[string]string
	// EnvFile and Cwd are absolute where they are set. Parse does not read EnvFile.
	EnvFile string
	Cwd     string
	URL     string
	// Transport is "stdio", "http", "sse" or "ws", or "" where the file does not say.
	Transport string
	Headers   map[string]string
	// Secrets holds the values to mask.
	Secrets []string
	// Warnings has a sentence for each key that is ignored, though an editor would start or reach the server otherwise for it.
	Warnings []string
	// Err is a failure of kind config that says why this server cannot be used. The others still can.
	Err error
}

// Parse gives a file's servers in its order, without the disabled ones.
// Its errors are failures of kind config.
func Parse(path string, raw []byte, lookupEnv func(string) (string, bool)) ([]Entry, error) {
	text, err := standardJSON(path, raw)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	listed := false
	for _, section := range sections {
		scope := newVariables(path, gjson.GetBytes(text, section+"inputs"), lookupEnv)
		for _, key := range []string{"mcpServers", "servers"} {
			servers := gjson.GetBytes(text, section+key)
			if !servers.Exists() {
				continue
			}
			if listed = true; !servers.IsObject() {
				return nil, yamlfile.FailAt(path, textfile.LineAt(text, servers.Index), "%q must be an object with a member for each server", key)
			}
			for name, server := range servers.ForEach {
				if server.Get("disabled").Bool() || server.Get("enabled").Type == gjson.False {
					continue
				}
				reader := entryReader{variables: scope, path: path, text: text, name: name.Str, server: server}
				if i := slices.IndexFunc(entries, func(e Entry) bool { return e.Name == name.Str }); i >= 0 {
					reader.fail(server, "", "is defined twice")
					entries[i].Err = reader.err
				} else {
					entries = append(entries, reader.read())
				}
			}
		}
	}
	if !listed {
		return nil, yamlfile.FailAt(path, 0, "the file lists no MCP servers").
			WithHint(`list them under "mcpServers" or "servers": {"mcpServers": {"shop": {"command": "node", "args": ["server.js"]}}}`)
	}
	return entries, nil
}

// standardJSON blanks out comments and trailing commas, so offsets still give the file's lines.
func standardJSON(path string, raw []byte) ([]byte, error) {
	text, err := decode(path, raw)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, yamlfile.FailAt(path, 0, "the file is empty")
	}
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > mostBrackets {
		return nil, yamlfile.FailAt(path, 0, "the file has over %d lists and objects", mostBrackets)
	}
	standard, err := hujson.Standardize(append(text, '\n'))
	if err == nil {
		return standard, nil
	}
	failure := yamlfile.FailAt(path, 0, "the file is not valid JSON")
	if _, scanErr := fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &failure.Line, &failure.Column); scanErr != nil {
		return nil, failure
	}
	// The parser quotes a literal that it cannot read, and that may be a credential.
	cause, literal, _ := strings.Cut(errors.Unwrap(err).Error(), "invalid literal")
	if literal != "" {
		cause = "a name or value cannot be read"
		failure.Hint = `put text in straight double quotes, and write a backslash twice: "C:\\Users"`
	}
	failure.Message = fmt.Sprintf("line %d is not valid JSON: %s", failure.Line, cause)
	return nil, failure
}

// decode gives the file as UTF-8 with lines that end in LF.
func decode(path string, raw []byte) ([]byte, error) {
	text, err := textfile.Decode(raw)
	if notText, ok := errors.AsType[*textfile.NotTextError](err); ok {
		return nil, yamlfile.FailAt(path, notText.Line, "%v", err).WithHint("save the file as UTF-8")
	}
	return textfile.WithLF(text), nil
}
