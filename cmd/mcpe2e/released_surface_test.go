package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/tidwall/gjson"

	"mcpe2e/engine/web"
	"mcpe2e/engine/web/webtest"
)

// released holds what the released version offered and wrote. Its README says how.
var released = filepath.Join(repository, "testdata", "released")

func readReleased(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(released, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// wantReleasedLines demands that each line of a released list is among the current ones. Additions are free.
func wantReleasedLines(t *testing.T, name string, current []string) {
	t.Helper()
	for line := range strings.Lines(readReleased(t, name)) {
		if line = strings.TrimSpace(line); !slices.Contains(current, line) {
			t.Errorf("%s: this was released, and no longer holds: %s", name, line)
		}
	}
}

// commandLines lists a command, its flags with their types and defaults, and the commands below it.
// Hidden ones are left out, since only the program itself uses them.
func commandLines(command *cobra.Command) []string {
	if command.Hidden {
		return nil
	}
	path := command.CommandPath()
	lines := []string{path}
	for _, alias := range command.Aliases {
		lines = append(lines, path+" alias "+alias)
	}
	for _, flags := range []*pflag.FlagSet{command.LocalFlags(), command.InheritedFlags()} {
		flags.VisitAll(func(flag *pflag.Flag) {
			if flag.Hidden {
				return
			}
			lines = append(lines, fmt.Sprintf("%s --%s %s %q", path, flag.Name, flag.Value.Type(), flag.DefValue))
			if flag.Shorthand != "" {
				lines = append(lines, fmt.Sprintf("%s --%s -%s", path, flag.Name, flag.Shorthand))
			}
		})
	}
	for _, below := range command.Commands() {
		lines = append(lines, commandLines(below)...)
	}
	return lines
}

func TestReleasedCommandsAndFlagsRemain(t *testing.T) {
	wantReleasedLines(t, "commands.txt", commandLines(newRootCommand(nil)))
}

// routeLines lists each route with the least role that may use it.
func routeLines() (lines []string) {
	var options web.Options
	options.OIDC.Issuer = "https://issuer.invalid" // Single sign-on has routes only when it is set up.
	for _, route := range web.Routes(options) {
		lines = append(lines, fmt.Sprintf("%s %s %q", route.Method, route.Path, route.Role))
	}
	return lines
}

// apiLines lists the parameters of each operation in an OpenAPI document, its status on success, and the
// outermost fields of its bodies.
func apiLines(document gjson.Result) (lines []string) {
	var addFields func(prefix string, schema gjson.Result)
	addFields = func(prefix string, schema gjson.Result) {
		if ref, ok := strings.CutPrefix(schema.Get("$ref").Str, "#/components/schemas/"); ok {
			schema = document.Get("components.schemas." + gjson.Escape(ref))
		}
		if items := schema.Get("items"); items.Exists() {
			addFields(prefix+" list", items)
		}
		for field := range schema.Get("properties").Map() {
			lines = append(lines, prefix+" ."+field)
		}
	}
	const body = "content.application/json.schema"
	for path, operations := range document.Get("paths").Map() {
		for method, operation := range operations.Map() {
			name := strings.ToUpper(method) + " " + path
			for _, parameter := range operation.Get(`parameters.#(in=="query")#.name`).Array() {
				lines = append(lines, name+" ?"+parameter.Str)
			}
			addFields(name+" request", operation.Get("requestBody."+body))
			for status, response := range operation.Get("responses").Map() {
				if strings.HasPrefix(status, "2") {
					lines = append(lines, name+" "+status)
					addFields(name+" "+status, response.Get(body))
				}
			}
		}
	}
	return lines
}

func TestReleasedRoutesRemain(t *testing.T) {
	wantReleasedLines(t, "routes.txt", routeLines())
	server := webtest.Serve(t, "mcpe2e", filepath.Join(t.TempDir(), "data"))
	document := server.Stranger().Want(http.StatusOK, "GET /openapi.json", nil)
	wantReleasedLines(t, "api.txt", apiLines(gjson.Parse(document.Body)))
}
