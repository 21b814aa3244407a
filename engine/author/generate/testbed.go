// Package generate writes test scripts: from a server's schemas, by a model, or from calls that were recorded.
// It calls no tool itself. Whatever it tries is a script, which the runner runs under the narrow policy.
package generate

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/inspect"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/agents"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/text/suggest"
)

// Testbed is where drafts are tried. Its Options have a confinement of one server, which is guarded and stands in for the tests' own.
type Testbed struct {
	Options runner.Options
	// Agents are among the extensions of Options.
	Agents *agents.Options
	// Offer is what that server offers, with secrets masked.
	Offer inspect.Offer
	// Progress is told of each stage, in a sentence.
	Progress func(format string, args ...any)
	// readOnly is the environment's guard, or nil. Confine sets it.
	readOnly *wire.Guard
	// covered holds the tools that need no test. It is nil unless SkipCovered was called.
	covered map[string]bool
}

// File is a script, or data for one.
type File struct{ Name, Text string }

// Run runs the first of some files, in a folder that holds them alone. The run names them without that folder.
// The error is set where the run could not be made, or was interrupted; in that case the run is given too.
func (t *Testbed) Run(ctx context.Context, files ...File) (*result.Run, error) {
	folder, err := os.MkdirTemp("", "mcpe2e-draft-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	for _, file := range files {
		if err := os.WriteFile(filepath.Join(folder, file.Name), []byte(file.Text), 0o600); err != nil {
			return nil, err
		}
	}
	options, confinement, prefix := t.Options, *t.Options.Servers.Confinement, filepath.ToSlash(folder)+"/"
	confinement.Folder = folder
	options.Servers.Confinement, options.Header.Files = &confinement, []string{prefix + files[0].Name}
	run, err := runner.New(options)
	if err != nil {
		return nil, err
	}
	document, err := json.Marshal(run.Execute(ctx))
	if err != nil {
		return nil, err
	}
	spelt, _ := json.Marshal(prefix) // a string always encodes
	outcome := new(result.Run)
	if err := json.Unmarshal(bytes.ReplaceAll(document, bytes.Trim(spelt, `"`), nil), outcome); err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return outcome, result.Stopped(ctx)
	}
	return outcome, nil
}

// runOwn is Run for a script that no model wrote, which must compile.
func (t *Testbed) runOwn(ctx context.Context, text string) (*result.Run, error) {
	run, err := t.Run(ctx, File{"draft.star", text})
	if err == nil && len(run.Errors) > 0 {
		return nil, run.Errors[0]
	}
	return run, err
}

// Server is the one that drafts run on.
func (t *Testbed) Server() wire.Server { return t.Options.Servers.Confinement.Servers[0] }

func (t *Testbed) guard() *wire.Guard { return t.Options.Servers.Confinement.ReadOnly }

func nameOf(definition json.RawMessage) string { return gjson.GetBytes(definition, "name").Str }

func namesOf(definitions []json.RawMessage) (names []string) {
	for _, definition := range definitions {
		names = append(names, nameOf(definition))
	}
	return names
}

func (t *Testbed) allowed() []json.RawMessage {
	return slices.DeleteFunc(slices.Clone(t.Offer.Tools), func(tool json.RawMessage) bool { return !t.guard().Allows(tool) })
}

// Allowed names the tools that the guard lets through, in the server's order.
func (t *Testbed) Allowed() []string { return namesOf(t.allowed()) }

// Withheld names the other tools.
func (t *Testbed) Withheld() []string {
	allowed := t.Allowed()
	return slices.DeleteFunc(namesOf(t.Offer.Tools), func(name string) bool { return slices.Contains(allowed, name) })
}

// Writes says whether a tool that may write is let through, so that tests could disturb each other.
func (t *Testbed) Writes() bool {
	return slices.ContainsFunc(t.allowed(), func(tool json.RawMessage) bool { return !isReadOnly(tool) })
}

func isReadOnly(tool json.RawMessage) bool { return new(wire.Guard).Allows(tool) }

// readOnlyTools names the tools that are let through and marked read-only.
func (t *Testbed) readOnlyTools() []string {
	return namesOf(slices.DeleteFunc(t.allowed(), func(tool json.RawMessage) bool { return !isReadOnly(tool) }))
}

// CheckGuard refuses a misspelt name among the tools that the user let through.
func (t *Testbed) CheckGuard() error {
	offered := namesOf(t.Offer.Tools)
	for _, name := range t.guard().Allow {
		if !slices.Contains(offered, name) {
			return result.Failf(result.KindConfig, "--allow-tool: the server has no tool %q", name).WithHint(suggest.Hint(name, offered, "tools"))
		}
	}
	return nil
}

// RequireTools refuses work that is pointless with no tool to call.
func (t *Testbed) RequireTools() error {
	if len(t.allowed()) == 0 {
		return result.Failf(result.KindConfig, "the server marks no tool as read-only, so none may be called").
			WithHint("use --allow-tool to name the tools that are safe to call")
	}
	return nil
}

const longestDefinition = 4000

// DescribeServer tells a model of the server's instructions, if it has any, and of the tools that are let through.
func (t *Testbed) DescribeServer() string {
	tools := "The tools:\n" + t.DescribeTools()
	if t.Offer.Instructions == "" {
		return tools
	}
	return fmt.Sprintf("The server's instructions to assistants: %q\n\n%s", result.Shorten(t.Offer.Instructions, longestDefinition), tools)
}

// DescribeTools tells a model of the tools that are let through, a line of JSON each.
func (t *Testbed) DescribeTools() string {
	var lines []string
	for _, tool := range t.allowed() {
		lines = append(lines, result.Shorten(gjson.GetBytes(tool, "{name,description,annotations,inputSchema}|@ugly").Raw, longestDefinition))
	}
	return strings.Join(lines, "\n")
}
