package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/text/suggest"
)

// Server is a connection that an agent may use.
type Server struct {
	Label, Instructions string
	// Tools holds the definitions as the server listed them.
	Tools [][]byte
	// Call is safe for concurrent use. Its error, unlike the reply's, ends the conversation.
	Call func(ctx context.Context, tool string, arguments []byte) (wire.Reply, error)
}

// Tool is one that an agent is offered.
type Tool struct {
	Server, Name string
	// Alias is what the agent calls it: a name that no other tool has, and that every provider takes.
	Alias      string
	Definition []byte

	server int
	// stub is nil for a tool that only its server answers.
	stub *activeStub
}

// isNamed reports whether a name, as "tool" or "server/tool", is this tool's.
func (t Tool) isNamed(name string) bool { return name == t.Name || name == t.Server+"/"+t.Name }

// entryFor looks a tool up by "server/tool", and failing that by its name alone.
func entryFor[T any](entries map[string]T, tool Tool) (entry T, found bool) {
	if entry, found = entries[tool.Server+"/"+tool.Name]; !found {
		entry, found = entries[tool.Name]
	}
	return entry, found
}

// Toolbox is all that an agent can reach. Its tools do not change once an agent has it.
type Toolbox struct {
	Tools   []Tool
	servers []Server
}

// NewToolbox offers the tools that only names, as "tool" or "server/tool". Nil offers all.
func NewToolbox(servers []Server, only []string) (*Toolbox, error) {
	box := &Toolbox{servers: servers}
	var known []string
	for index, server := range servers {
		for _, definition := range server.Tools {
			name := gjson.GetBytes(definition, "name").String()
			known = append(known, name)
			if only == nil || slices.Contains(only, name) || slices.Contains(only, server.Label+"/"+name) {
				box.Tools = append(box.Tools, Tool{Server: server.Label, Name: name, Definition: definition, server: index})
			}
		}
	}
	for _, name := range only {
		if !slices.ContainsFunc(box.Tools, func(t Tool) bool { return t.isNamed(name) }) {
			return nil, result.Failf(result.KindAssertion, "the agent's servers have no tool %q", name).WithHint(suggest.Hint(name, known, "tools"))
		}
	}
	box.giveAliases()
	return box, nil
}

// checkListed returns an error unless one of the servers lists the tool, whether or not the agent is offered it.
func (b *Toolbox) checkListed(namedBy, name string) error {
	var known []string
	for _, server := range b.servers {
		for _, definition := range server.Tools {
			tool := Tool{Server: server.Label, Name: gjson.GetBytes(definition, "name").String()}
			if tool.isNamed(name) {
				return nil
			}
			known = append(known, tool.Name)
		}
	}
	return result.Failf(result.KindConfig, "%s names the tool %q, which the agent's servers do not offer", namedBy, name).WithHint(suggest.Hint(name, known, "tools"))
}

const longestAlias = 64

var unfitForAlias = lazy.Regexp(`[^A-Za-z0-9_-]`)

func (b *Toolbox) giveAliases() {
	names, aliases := map[string]int{}, map[string]int{}
	for _, tool := range b.Tools {
		names[tool.Name]++
	}
	for i := range b.Tools {
		tool := &b.Tools[i]
		if tool.Alias = tool.Name; names[tool.Name] > 1 {
			tool.Alias = tool.Server + "__" + tool.Name
		}
		if tool.Alias = unfitForAlias().ReplaceAllString(tool.Alias, "_"); strings.TrimLeft(tool.Alias, "0123456789-") != tool.Alias || tool.Alias == "" {
			tool.Alias = "_" + tool.Alias
		}
		aliases[tool.Alias]++
	}
	for i := range b.Tools {
		if tool := &b.Tools[i]; len(tool.Alias) > longestAlias || aliases[tool.Alias] > 1 && tool.Alias != tool.Name {
			sum := sha256.Sum256(fmt.Append(nil, tool.server, tool.Name))
			tool.Alias = fmt.Sprintf("%.*s_%x", longestAlias-9, tool.Alias, sum[:4])
		}
	}
}

// Specs describes the tools to a model. A schema is the server's, but for an empty "properties"
// where it has none, which some providers demand.
func (b *Toolbox) Specs() (specs []ToolSpec) {
	for _, tool := range b.Tools {
		schema := gjson.GetBytes(tool.Definition, "inputSchema")
		text := schema.Raw
		if !schema.IsObject() || len(schema.Map()) == 0 {
			text = `{"type":"object","properties":{}}`
		} else if !schema.Get("properties").Exists() {
			text = strings.TrimSuffix(text, "}") + `,"properties":{}}`
		}
		specs = append(specs, ToolSpec{Name: tool.Alias, Description: gjson.GetBytes(tool.Definition, "description").String(), InputSchema: json.RawMessage(text)})
	}
	return specs
}

// System gives a system prompt followed by the servers' advice to models.
func (b *Toolbox) System(prompt string) string {
	for _, server := range b.servers {
		if server.Instructions != "" {
			prompt += "\n\n" + server.Instructions
		}
	}
	return strings.TrimSpace(prompt)
}

// Call calls the tool with this alias. An agent's own mistake is the call's Problem, and is not sent.
func (b *Toolbox) Call(ctx context.Context, alias, arguments string) (Call, error) {
	call := Call{Tool: alias, Arguments: []byte(cmp.Or(strings.TrimSpace(arguments), "{}"))}
	i := slices.IndexFunc(b.Tools, func(t Tool) bool { return t.Alias == alias })
	if i < 0 {
		call.Problem = fmt.Sprintf("there is no tool named %q", alias)
		return call, nil
	}
	tool := b.Tools[i]
	if call.Server, call.Tool = tool.Server, tool.Name; call.Arguments[0] != '{' || !json.Valid(call.Arguments) {
		call.Problem = "the arguments are not a JSON object"
		return call, nil
	}
	if call.Reply, call.Stubbed = tool.stub.answer(call.Arguments); call.Stubbed {
		call.Sent = true
		return call, nil
	}
	var err error
	if call.Reply, err = b.servers[tool.server].Call(ctx, tool.Name, call.Arguments); err != nil {
		call.Problem = err.Error()
	}
	call.Sent = err == nil || call.Reply.Duration > 0
	return call, err
}
