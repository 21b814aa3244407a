// Package harness puts a real agent, such as Claude Code, in a model's place. The agent gets one
// MCP server, a bridge to the test's own connections, so every call that it makes is seen on the
// wire and its own account of them is never relied on.
package harness

import (
	"maps"
	"slices"
	"strings"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/text/suggest"
)

// ACP is the kind of any agent that speaks the Agent Client Protocol.
const ACP = "acp"

// Power is something that a harness can do with tools of its own.
type Power string

// The powers. A harness has none unless its Spec allows them.
const (
	Read    Power = "read"
	Edit    Power = "edit"
	Execute Power = "execute"
	Fetch   Power = "fetch"
)

var powers = []string{string(Read), string(Edit), string(Execute), string(Fetch)}

// Spec says which harness to run, and how.
type Spec struct {
	Kind string
	// Command is nil for the kind's usual one. Its program is a name or an absolute path.
	Command []string
	// Model is empty for the harness's own choice, and Version for any.
	Model, Version string
	// Install is set where Version is to be installed, and not only checked.
	Install bool
	Env     map[string]string
	Allow   []Power
	// Workspace is empty for a scratch folder.
	Workspace string
}

// kind is what differs between harnesses.
type kind struct {
	program, npmPackage string
	// keys are the variables that can hold its credential. They and settings are passed on to it.
	keys, settings []string
	start          func(*Session) driver
}

var kinds = map[string]kind{
	"claude-code": {
		program: "claude", npmPackage: "@anthropic-ai/claude-code", start: newClaudeCode,
		keys: []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"}, settings: []string{"ANTHROPIC_BASE_URL"},
	},
	"codex": {
		program: "codex", npmPackage: "@openai/codex", start: newCodex,
		keys: []string{"OPENAI_API_KEY"}, settings: []string{"OPENAI_BASE_URL"},
	},
	ACP: {start: newACPAgent},
}

// SetKind reads "KIND", or "KIND@VERSION" for a version to install.
func (s *Spec) SetKind(text string) {
	var version string
	if s.Kind, version, s.Install = strings.Cut(text, "@"); s.Install {
		s.Version = version
	}
}

// exactVersion leaves out npm's tags, ranges, paths and URLs, with which a run could not be repeated.
var exactVersion = lazy.Regexp(`^` + versionNumber().String() + `$`)

// Validate gives a failure of kind config for a spec that could never run.
func (s *Spec) Validate() error {
	if _, known := kinds[s.Kind]; !known {
		return result.Failf(result.KindConfig, "there is no harness called %q", s.Kind).
			WithHint(suggest.Hint(s.Kind, slices.Sorted(maps.Keys(kinds)), "harnesses"))
	}
	if s.Install && (s.Kind == ACP || s.Command != nil) {
		return result.Failf(result.KindConfig, "a harness with a command of its own cannot be installed").WithHint("name the version in the command")
	}
	if s.Install && !exactVersion().MatchString(s.Version) {
		return result.Failf(result.KindConfig, "%q is not an exact version, as in %s@1.2.3", s.Version, s.Kind)
	}
	if s.Kind == ACP && len(s.Command) == 0 {
		return result.Failf(result.KindConfig, "an ACP harness needs a command").
			WithHint(`as in agent.harness(acp = "gemini --acp"), or --harness acp="gemini --acp"`)
	}
	for _, power := range s.Allow {
		if !slices.Contains(powers, string(power)) {
			return result.Failf(result.KindConfig, "a harness cannot be allowed to %q", power).WithHint(suggest.Hint(string(power), powers, "powers"))
		}
	}
	return nil
}

// Name is the kind, or an ACP agent's program, followed by any version to install and any model: "codex@1.2.3/MODEL".
func (s *Spec) Name() string {
	name := s.Kind
	if s.Kind == ACP {
		name = s.Command[0][strings.LastIndexAny(s.Command[0], `/\`)+1:]
	}
	if s.Install {
		name += "@" + s.Version
	}
	return strings.TrimSuffix(name+"/"+s.Model, "/")
}

func (s *Spec) command() []string {
	if s.Command == nil {
		return []string{kinds[s.Kind].program}
	}
	return s.Command
}

func (s *Spec) allows(power Power) bool { return slices.Contains(s.Allow, power) }

// UnavailableError says that a harness is not installed, or has no key.
type UnavailableError struct{ Harness, Lack string }

func (e *UnavailableError) Error() string { return "the harness " + e.Harness + " " + e.Lack }
