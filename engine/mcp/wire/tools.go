package wire

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

// maxMissing bounds the unlisted names for which a load asks for the list again.
const maxMissing = 100

// Tool is an entry of the server's list. Its bytes are raw JSON, and must not be changed. An absent schema is nil.
type Tool struct {
	Name                           string
	Raw, InputSchema, OutputSchema []byte
	// Input reads InputSchema on first use.
	Input func() *schema.Input
}

type listedTool struct {
	Tool
	input, output compiler
	// formats is the output schema with its formats checked, or nil if it has none.
	formats   compiler
	marks     []headerMark
	needsTask bool
	// unusable says why the tool must not be called.
	unusable error
}

// toolSet is one listing. It does not change.
type toolSet struct {
	byName map[string]*listedTool
	names  []string
	usable [][]byte
	// changes is how many the server had announced before this was asked for.
	changes int64
	// missing holds the names that this or an earlier listing was asked for in vain.
	missing []string
}

type toolCache struct {
	current atomic.Pointer[toolSet]
	changes atomic.Int64
	listing flight[*toolSet]
}

func (c *connection) toolCache() *toolCache {
	if c.client.load {
		return &c.client.endpoint.loadTools
	}
	return &c.tools
}

// toolsWith gives the cached list, unless that is out of date or lacks the tool.
func (c *connection) toolsWith(ctx context.Context, observer *Observer, name string) (*toolSet, error) {
	cache := c.toolCache()
	tools := cache.current.Load()
	if tools != nil && tools.changes == cache.changes.Load() &&
		(tools.byName[name] != nil || c.client.load && (slices.Contains(tools.missing, name) || len(tools.missing) >= maxMissing)) {
		return tools, nil
	}
	return c.relist(ctx, observer, tools, name)
}

// relist replaces a stale list, unless another caller has just done so.
func (c *connection) relist(ctx context.Context, observer *Observer, stale *toolSet, name string) (*toolSet, error) {
	cache := c.toolCache()
	return cache.listing.do(ctx, func() (*toolSet, error) {
		if current := cache.current.Load(); current != stale {
			return current, nil
		}
		tools, err := c.listTools(ctx, observer)
		if isKind(err, result.KindRPCError) && asFailure(err).Code == codeNoSuchMethod {
			tools, err = &toolSet{changes: cache.changes.Load()}, nil
		}
		if err != nil {
			return nil, err
		}
		if stale != nil && c.client.load {
			tools.missing = slices.Clone(stale.missing)
		}
		if tools.byName[name] == nil {
			tools.missing = append(tools.missing, name)
		}
		cache.current.Store(tools)
		return tools, nil
	})
}

func (c *connection) listTools(ctx context.Context, observer *Observer) (*toolSet, error) {
	tools := &toolSet{byName: map[string]*listedTool{}, changes: c.toolCache().changes.Load()}
	items, err := c.list(ctx, observer, Tools)
	if err != nil {
		return nil, err
	}
	if len(items) > 0 && jsonrpc.Get(c.session.Load().Capabilities, "tools") == nil {
		observer.warnf("the server lists tools without declaring the tools capability")
	}
	for _, item := range items {
		tool := c.readTool(observer, item)
		if tool.unusable == nil {
			tools.usable = append(tools.usable, item)
		}
		switch {
		case tools.byName[tool.Name] != nil:
			observer.warnf("the server lists tool %q more than once", tool.Name)
		case tool.Name != "":
			tools.byName[tool.Name], tools.names = tool, append(tools.names, tool.Name)
		}
	}
	return tools, nil
}

func (c *connection) readTool(observer *Observer, raw []byte) *listedTool {
	endpoint, options := c.client.endpoint, schema.Options{Revision: c.revision()}
	tool := &listedTool{Tool: Tool{Name: jsonrpc.String(jsonrpc.Get(raw, "name")), Raw: raw}}
	tool.needsTask = jsonrpc.String(jsonrpc.Get(jsonrpc.Get(raw, "execution"), "taskSupport")) == "required"
	if input := jsonrpc.Get(raw, "inputSchema"); !jsonrpc.IsAbsent(input) {
		tool.InputSchema, tool.input = input, endpoint.compiler(input, options)
	}
	tool.Input = sync.OnceValue(func() *schema.Input { return schema.ReadInput(tool.InputSchema) })
	if output := jsonrpc.Get(raw, "outputSchema"); !jsonrpc.IsAbsent(output) {
		tool.OutputSchema, tool.output = output, endpoint.compiler(output, options)
		if bytes.Contains(output, []byte(`"format"`)) {
			options.Formats = schema.FormatsChecked
			tool.formats = endpoint.compiler(output, options)
		}
	}
	if jsonrpc.String(jsonrpc.Get(tool.InputSchema, "type")) != "object" {
		observer.warnf(`tool %q has no inputSchema of type "object"`, tool.Name)
	}
	if c.mirrorsHeaders() {
		if tool.marks, tool.unusable = findMarks(tool.InputSchema); tool.unusable != nil {
			observer.warnf("tool %q is left out: %v", tool.Name, tool.unusable)
		}
	}
	return tool
}

// Tool finds a tool in the cached list. A missing one is a failure of kind assertion.
func (c *Client) Tool(ctx context.Context, observer *Observer, name string) (*Tool, error) {
	conn, err := c.connection(ctx, observer)
	if err != nil {
		return nil, err
	}
	tools, err := conn.toolsWith(ctx, observer, name)
	if err != nil {
		return nil, unlistable(err, name)
	}
	if tool := tools.byName[name]; tool != nil {
		return &tool.Tool, nil
	}
	return nil, result.Failf(result.KindAssertion, "the server has no tool %q", name).WithHint(tools.hint(name))
}

func (s *toolSet) hint(name string) string { return suggest.Hint(name, s.names, "tools") }

// unlistable keeps an error from tools/list from passing for one that a test expects of its tool.
func unlistable(err error, name string) error {
	if !isKind(err, result.KindRPCError) {
		return err
	}
	failure := *asFailure(err)
	failure.Kind = result.KindProtocol
	failure.Message = fmt.Sprintf("the schemas of tool %q are unknown, because tools/list failed with error %d: %s", name, failure.Code, failure.Message)
	return &failure
}
