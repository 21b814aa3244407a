"""A small server on the official Python SDK. usage: server.py [PORT]"""

import sys

from mcp.server.mcpserver import MCPServer

server = MCPServer("python-sdk", version="1")


@server.tool()
def add(a: int, b: int) -> int:
    """Adds two numbers."""
    return a + b


@server.prompt()
def greet(name: str) -> str:
    """Greets somebody."""
    return f"Greet {name}"


@server.resource("test://greeting")
def greeting() -> str:
    """A greeting."""
    return "hello"


if len(sys.argv) > 1:
    server.run("streamable-http", port=int(sys.argv[1]))
else:
    server.run()
