"""Uses each server with the Python SDK's client. It reads a JSON list of targets, and prints a list of outcomes."""

import asyncio
import contextlib
import json
import logging
import os
import sys
from typing import TypedDict
from urllib.parse import urljoin

import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.oauth import BrowserAuth, RegisteredClient, ServerSettings

AT_ONCE = 12
TIMEOUT = float(os.environ["TIMEOUT_SECONDS"])
# The client waits this long for an answer to server/discover, before it tries the handshake.
DISCOVER_TIMEOUT = 10


class Target(TypedDict, total=False):
    url: str
    command: list[str]
    transport: str
    items: int
    cancels: bool
    signs_in: bool
    client_id: str


class Outcome(TypedDict):
    verdict: str
    detail: str


# The event loop keeps only weak references to tasks.
visits: set[asyncio.Task[None]] = set()


async def open_url(url: str) -> None:
    """Plays the browser, for which the client must not wait."""

    async def visit() -> None:
        async with httpx2.AsyncClient(follow_redirects=True) as browser:
            await browser.get(url)

    visits.add(asyncio.create_task(visit()))


def client_of(target: Target) -> Client:
    if target["signs_in"]:
        registered = RegisteredClient(issuer=urljoin(target["url"], "/issuer"), client_id=target["client_id"]) if "client_id" in target else None
        settings = {target["url"]: ServerSettings(client=registered)}
        return Client(target["url"], auth=BrowserAuth("python", open_url=open_url, server_settings=settings), read_timeout_seconds=TIMEOUT)
    if command := target.get("command"):
        return Client(StdioServerParameters(command=command[0], args=command[1:]), read_timeout_seconds=TIMEOUT)
    return Client(sse_client(target["url"], timeout=TIMEOUT) if target["transport"] == "sse" else target["url"], read_timeout_seconds=TIMEOUT)


async def use(target: Target) -> Outcome:
    verdict = "breaks"
    try:
        async with asyncio.timeout(DISCOVER_TIMEOUT + 4 * TIMEOUT), client_of(target) as client:
            items = [
                *(await client.list_tools()).tools,
                *(await client.list_prompts()).prompts,
                *(await client.list_resources()).resources,
                *(await client.list_resource_templates()).resource_templates,
            ]
            await client.call_tool("get", {"query": "a"})
            verdict = "degraded"
            if target["cancels"]:
                with contextlib.suppress(MCPError):
                    await client.call_tool("get", {"query": "slow"}, read_timeout_seconds=0.5)
                await asyncio.sleep(1.5)
                await client.call_tool("get", {"query": "a"})
            return Outcome(verdict="works", detail="") if len(items) >= target["items"] else Outcome(verdict=verdict, detail="an item is left out")
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        return Outcome(verdict=verdict, detail=repr(error))


async def main() -> None:
    logging.disable()
    turns = asyncio.Semaphore(AT_ONCE)

    async def in_turn(target: Target) -> Outcome:
        async with turns:
            return await use(target)

    json.dump(await asyncio.gather(*map(in_turn, json.load(sys.stdin))), sys.stdout)


asyncio.run(main())
