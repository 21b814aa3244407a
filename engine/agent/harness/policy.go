package harness

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/result"
)

// acpPowers gives the power that each of ACP's kinds of tool needs.
var acpPowers = map[string]Power{
	"read": Read, "search": Read, "edit": Edit, "delete": Edit, "move": Edit, "execute": Execute, "fetch": Fetch,
}

// toolSpellings are the ways in which agents name a server's tool. ACP itself does not say where a tool is from.
var toolSpellings = []string{"mcp__%s__%s", "mcp_%s_%s", "%s_%s", "%s/%s", "%s.%s", "Tool: %s/%s", "%[2]s (%[1]s MCP Server)"}

// toolUse is what an agent has said so far of one of its tool calls.
type toolUse struct{ name, title, kind, input string }

// acpPolicy answers an ACP agent's requests for permission. It is safe for concurrent use.
type acpPolicy struct {
	session *Session

	mu   sync.Mutex
	uses map[string]toolUse
}

// learn merges a report of a tool call, which may hold only what has changed.
func (p *acpPolicy) learn(report gjson.Result) toolUse {
	p.mu.Lock()
	defer p.mu.Unlock()
	id := report.Get("toolCallId").Str
	known := p.uses[id]
	if origin := report.Get("_meta.gemini-cli.mcp"); origin.Exists() {
		known.name = origin.Get("server_name").Str + "/" + origin.Get("tool_name").Str
	}
	p.uses[id] = toolUse{
		name: cmp.Or(report.Get("name").Str, known.name), title: cmp.Or(report.Get("title").Str, known.title),
		kind: cmp.Or(report.Get("kind").Str, known.kind), input: cmp.Or(report.Get("rawInput").Raw, known.input, "{}"),
	}
	return p.uses[id]
}

func (p *acpPolicy) permits(use toolUse) bool {
	power, needsPower := acpPowers[use.kind]
	if needsPower && p.session.spec.allows(power) {
		return true
	}
	for _, tool := range p.session.brief.Toolbox.Tools {
		for _, spelling := range toolSpellings {
			// The title of a command or a file is the model's to choose, so it proves nothing.
			if spelt := fmt.Sprintf(spelling, serverName, tool.Alias); use.name == spelt || use.title == spelt && !needsPower {
				return true
			}
		}
	}
	return false
}

// mayBeOfServers spots a denial that may have kept a call off the wire, which a test could take for restraint.
func (p *acpPolicy) mayBeOfServers(use toolUse) bool {
	_, own := acpPowers[use.kind]
	return !own && slices.ContainsFunc(p.session.brief.Toolbox.Tools, func(tool agent.Tool) bool {
		return strings.Contains(use.name+" "+use.title, tool.Alias)
	})
}

// decide never grants more than the one call. The turn is nil before the first prompt.
func (p *acpPolicy) decide(t *turn, request gjson.Result) acp.RequestPermissionOutcome {
	use, want := p.learn(request.Get("toolCall")), acp.PermissionOptionKindAllowOnce
	if t == nil {
		return acp.NewRequestPermissionOutcomeCancelled()
	}
	t.goOn()
	if !p.permits(use) {
		want = acp.PermissionOptionKindRejectOnce
		t.denied(cmp.Or(use.name, use.title), use.input)
		if p.mayBeOfServers(use) {
			t.fail(p.session.failure(nil, "asked to use %q, which cannot be told from a tool of its own", use.title))
		}
	}
	for _, option := range request.Get("options").Array() {
		if option.Get("kind").Str == string(want) {
			return acp.NewRequestPermissionOutcomeSelected(acp.PermissionOptionId(option.Get("optionId").Str))
		}
	}
	if want == acp.PermissionOptionKindAllowOnce {
		t.fail(p.session.failure(nil, "offered no way to allow %q just once", use.title))
	}
	return acp.NewRequestPermissionOutcomeCancelled()
}

// watch warns of a power that an agent used although it was not allowed: ACP cannot make one ask.
func (p *acpPolicy) watch(update gjson.Result) {
	use := p.learn(update)
	if _, needsPower := acpPowers[use.kind]; needsPower && update.Get("status").Str == "completed" && !p.permits(use) {
		p.session.host.Warn(result.Warnf(result.WarnConfig, "the harness %s ran %q without permission", p.session.spec.Name(), result.Shorten(use.title, longestFailure)))
	}
}
