"""A server on the official Python SDK, which hides from its client the exceptions that these tools raise."""

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

READ_ONLY = ToolAnnotations(readOnlyHint=True)

server = MCPServer("faulty")


@server.tool(annotations=READ_ONLY)
def split_bill(total: int, people: int) -> float:
    """Splits a bill. It forgets that there may be nobody to pay."""
    return total / people


@server.tool(annotations=READ_ONLY)
def price(title: str) -> int:
    """Returns a book's price. It refuses unknown titles on purpose."""
    raise ValueError("there is no such book")


server.run()
