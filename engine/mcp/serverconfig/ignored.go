package serverconfig

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/text/suggest"
	"mcpe2e/engine/text/textfile"
)

const signInInstead = "sign in with mcpe2e login, or give oauth to mcp.server"

var (
	// readKeys are those of a server that Parse reads.
	readKeys = strings.Fields("command args env envFile cwd url serverUrl httpUrl headers type transport transportType disabled enabled")
	// editorKeys say how an editor shows a server or approves its calls. They change nothing about the server.
	editorKeys = strings.Fields(`
		name displayName title description note notes comment icon icons iconPath version gallery source id tags metadata isActive
		autoApprove alwaysAllow trust tools includeTools excludeTools disabledTools alwaysLoad dev watchPaths timeout`)
	// alternatives say what to use in place of a key that is ignored.
	alternatives = map[string]string{
		"headersHelper": `put the headers in "headers", where ${VAR} reads a variable`,
		"oauth":         signInInstead,
		"auth":          signInInstead,
	}
)

// ignoredKeys returns a warning for each key of the server that is neither read nor known to be harmless.
// Keys that start with _, $ or // are how people write comments.
func (r *entryReader) ignoredKeys() (warnings []string) {
	for key, value := range r.server.ForEach {
		isComment := strings.IndexAny(key.Str, "_$/") == 0
		if !r.server.IsObject() || isComment || value.Type == gjson.Null || slices.Contains(readKeys, key.Str) || slices.Contains(editorKeys, key.Str) {
			continue
		}
		advice := alternatives[key.Str]
		if advice == "" {
			advice = suggest.Hint(key.Str, readKeys, "keys that are read")
		}
		warnings = append(warnings, fmt.Sprintf("%s:%d: %q of the server %q is ignored; %s", r.path, textfile.LineAt(r.text, value.Index), key.Str, r.name, advice))
	}
	return warnings
}
