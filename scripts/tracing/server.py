"""A server on the Python SDK, which takes up a request's trace context by itself."""

from mcp.server import MCPServer
from opentelemetry import trace

server = MCPServer("traced")


@server.tool()
def trace_id() -> str:
    """Returns the id of the trace that this call runs in."""
    return trace.format_trace_id(trace.get_current_span().get_span_context().trace_id)


server.run()
