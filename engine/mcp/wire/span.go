package wire

import (
	"context"
	"slices"
	"strconv"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/system/tracing"
)

const traceparentKey = "traceparent"

// startSpan starts a request's span, by OpenTelemetry's conventions for MCP, and has the request carry its context.
// It returns nil while tracing is off.
func (c *connection) startSpan(ctx context.Context, r *request) *tracing.Span {
	parent := tracing.Current(ctx)
	if parent == nil {
		return nil
	}
	name, attributes := r.method, c.spanAttributes(r)
	switch r.method {
	case methodCallTool:
		name += " " + r.name
		attributes = append(attributes, attribute.String("gen_ai.operation.name", "execute_tool"), attribute.String("gen_ai.tool.name", r.name))
	case methodGetPrompt:
		name += " " + r.name
		attributes = append(attributes, attribute.String("gen_ai.prompt.name", r.name))
	case methodRead:
		attributes = append(attributes, attribute.String("mcp.resource.uri", r.name))
	}
	span := parent.Child(name, trace.SpanKindClient, attributes...)
	// A script that sends a trace context of its own is testing that, so ours stays out.
	if web := c.client.endpoint.web; jsonrpc.Get(r.givenMeta, traceparentKey) == nil && (web == nil || web.given["Traceparent"] == "") {
		r.traceparent = span.Traceparent()
		r.header = appendHeader(slices.Clip(r.header), "Traceparent", r.traceparent)
	}
	return span
}

// spanAttributes leaves out the session's id, since whoever has that may be able to use the session.
func (c *connection) spanAttributes(r *request) []attribute.KeyValue {
	attributes := []attribute.KeyValue{attribute.String("mcp.method.name", r.method), attribute.String("jsonrpc.request.id", strconv.FormatInt(r.id, 10))}
	if r.revision != "" {
		attributes = append(attributes, attribute.String("mcp.protocol.version", r.revision))
	}
	web := c.client.endpoint.web
	if web == nil {
		return append(attributes, attribute.String("network.transport", "pipe"))
	}
	if port, err := strconv.Atoi(web.home.URL.Port()); err == nil {
		attributes = append(attributes, attribute.Int("server.port", port))
	}
	return append(attributes, attribute.String("network.transport", "tcp"), attribute.String("server.address", web.home.URL.Hostname()))
}
