package mcp

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/crash"
	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/text/suggest"
)

// This file finds the calls that test something other than what their author meant: those with a
// misspelt argument, and those whose expected error comes from a wrong name.

const (
	codeInternalError = -32603
	onPurpose         = "if that is on purpose, pass validate = False"
)

// misspelling describes the first stray argument that nearly matches one of the tool's, or returns "".
func misspelling(tool string, strays []schema.Stray) string {
	for _, stray := range strays {
		if stray.Meant != "" {
			return fmt.Sprintf("%s has no argument %q; did you mean %q?", tool, stray.Path+stray.Name, stray.Path+stray.Meant)
		}
	}
	return ""
}

// refuseMisspelling stops a call that --strict would fail anyway, before a misspelt dry_run can do harm.
func refuseMisspelling(tool *wire.Tool, arguments []byte) error {
	if slip := misspelling(tool.Name, tool.Input().Strays(arguments)); slip != "" {
		return stoppedByStrict(slip)
	}
	return nil
}

func stoppedByStrict(slip string) error {
	return result.Failf(result.KindScript, "--strict stopped the call before it was sent: %s", slip).WithHint(onPurpose)
}

// Refusal is the error with which a server answered a request for a tool, a prompt or a resource.
type Refusal struct {
	*result.Failure
	tool string
	// listed is set where the server lists the tool. Otherwise others names the tools that it does list.
	listed bool
	others []string
	strays []schema.Stray
	// misnamed is set for a prompt or a resource, in place of the fields above. It takes the demanded pattern, and returns a cause or "".
	misnamed func(demanded string) string
}

func (r *Refusal) Unwrap() error { return r.Failure }

func newRefusal(connection client, call wire.ToolCall, failure *result.Failure) *Refusal {
	refusal := &Refusal{Failure: failure, tool: call.Name}
	if tool := connection.Client.ListedTool(call.Name); tool != nil {
		refusal.listed, refusal.strays = true, tool.Input().Strays(call.Arguments)
		return refusal
	}
	tools, _ := connection.Client.ListedTools()
	for _, tool := range tools {
		refusal.others = append(refusal.others, tool.Name)
	}
	return refusal
}

// Patterns with which a script says that it expects an error about a name.
var (
	aboutTool     = lazy.Regexp(`(?i)(^|[^a-z])tool($|[^a-z_])`)
	aboutArgument = lazy.Regexp(`(?i)(unknown|unexpected|unrecogni.ed|additional|extra).{0,12}(arg|param|prop|field|key|input)|unrecogni|^\W*i?\W*(unexpected|additional)\W*$`)
)

// placeholders are the words of which people make up the name of an argument that does not exist.
var placeholders = strings.Fields(`bad bar baz bogus dummy exist extra fake foo garbage invalid junk nonexistent nonsense nope
	other such surprise typo unexpected unknown unrelated wrong x xyz`)

func isMadeUp(name string) bool {
	return slices.ContainsFunc(suggest.Words(name), func(word string) bool { return slices.Contains(placeholders, word) })
}

// Doubt says why the error probably is not the one that the script meant to cause, or returns "".
// pattern is what the script demanded of the message, or nil.
func (r *Refusal) Doubt(pattern *regexp.Regexp) string {
	demanded := ""
	if pattern != nil {
		demanded = pattern.String()
	}
	cause := ""
	switch {
	case r.misnamed != nil:
		cause = r.misnamed(demanded)
	case r.listed && !aboutArgument().MatchString(demanded):
		cause = r.wrongArgument(demanded)
	case !r.listed && !aboutTool().MatchString(demanded) && !strings.Contains(demanded, r.tool):
		if meant := meantTool(r.tool, r.others); meant != "" {
			cause = fmt.Sprintf("the server has no tool %q; did you mean %q?", r.tool, meant)
		}
	}
	if cause == "" {
		return ""
	}
	advice := onPurpose
	if r.misnamed != nil {
		advice = "if that is on purpose, expect a message that has the wrong name"
	}
	return fmt.Sprintf("the expected error may have another cause: %s (%s)", cause, advice)
}

// synonyms maps the verbs that take each other's place when a tool is renamed to one of them.
var synonyms = map[string]string{
	"remove": "delete", "destroy": "delete", "fetch": "get", "read": "get", "retrieve": "get", "add": "create", "new": "create",
	"edit": "update", "modify": "update", "find": "search", "query": "search", "execute": "run", "exec": "run",
}

// meaning spells a name the same whatever its separators and its choice among synonyms.
func meaning(name string) string {
	words := suggest.Words(name)
	for i, word := range words {
		words[i] = cmp.Or(synonyms[word], word)
	}
	return strings.Join(words, " ")
}

// meantTool finds the tool of which name is a misspelling, or which is name with a prefix added or with a synonym for its verb.
func meantTool(name string, tools []string) string {
	if meant := suggest.Misspelt(name, tools); meant != "" {
		return meant
	}
	words := suggest.Words(name)
	for _, tool := range tools {
		all := suggest.Words(tool)
		if len(words) > 1 && (len(all) > len(words) && slices.Equal(all[len(all)-len(words):], words) || meaning(tool) == meaning(name)) {
			return tool
		}
	}
	return ""
}

// wrongArgument looks for a misspelt argument, or for the traces of a renamed one. A call that
// only leaves an argument out has no stray one, so it is never doubted.
func (r *Refusal) wrongArgument(demanded string) string {
	if slip := misspelling(r.tool, r.strays); slip != "" {
		return slip
	}
	for _, stray := range r.strays {
		switch {
		case isMadeUp(stray.Name):
		case stray.Missing != "":
			if !mentions(demanded, stray.Missing) {
				return fmt.Sprintf("%s has no argument %q, and needs %q; was it renamed?", r.tool, stray.Path+stray.Name, stray.Path+stray.Missing)
			}
		case stray.Forbidden && mentions(r.Message, stray.Name) && !mentions(demanded, stray.Name):
			return fmt.Sprintf("%s has no argument %q; was it renamed?", r.tool, stray.Path+stray.Name)
		}
	}
	return ""
}

// mentions says whether text has name as a whole word, so that "invalid" does not mention "id".
func mentions(text, name string) bool {
	found, _ := regexp.MatchString(`(?i)(^|\W|\\b)`+regexp.QuoteMeta(name)+`($|\W)`, text)
	return found
}

// AcceptsCrash reports whether an internal error passed for the expected one because the pattern, which may be nil,
// asks nothing of it. The Python SDK starts every tool's error with the same words, so those tell nothing either.
func AcceptsCrash(s *runner.Scope, pattern *regexp.Regexp, failure *result.Failure) bool {
	const prefix = "Error executing tool "
	return (TakesAnyMessage(pattern) || strings.HasPrefix(failure.Message, prefix) && pattern.MatchString(prefix+"\x00")) && isInternalError(s, failure)
}

// isInternalError reports whether an error is a fault of the server's own: the JSON-RPC error that says so,
// or a tool's error that holds the text of an unhandled exception.
func isInternalError(s *runner.Scope, failure *result.Failure) bool {
	if failure.Kind == result.KindToolError && api.LooksForSlips(s) {
		_, crashed := crash.Find(failure.Message, string(s.Latest.Arguments))
		return crashed
	}
	return failure.Kind == result.KindRPCError && failure.Code == codeInternalError
}

// TakesAnyMessage says whether a pattern, such as ".*", asks nothing of an error's message. That is true of nil.
func TakesAnyMessage(pattern *regexp.Regexp) bool {
	return pattern == nil || pattern.MatchString("\x00")
}

// InternalErrorWarning is the warning for an internal error that passed for an expected one.
func InternalErrorWarning(failure *result.Failure, advice string) result.Warning {
	subject := "the request"
	if failure.Call != nil && failure.Call.Name != "" {
		subject = failure.Call.Name
	}
	fault := fmt.Sprintf("an internal error (%d)", codeInternalError)
	if failure.Kind == result.KindToolError {
		fault = "an unhandled exception"
	}
	return result.Warnf(result.WarnScript, "%s ended in %s, which passed for the expected failure although it may be a crash; %s", subject, fault, advice)
}
