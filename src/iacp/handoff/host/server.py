"""The app's server as a host meets it: a new MCP session for every request, and what its tools' `_meta` says."""

from collections.abc import AsyncIterator, Generator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal
from urllib.parse import urlsplit

import httpx2
from fastmcp import Client
from fastmcp.apps import UI_EXTENSION_ID, UI_MIME_TYPE
from mcp.client.extension import advertise
from mcp_types import CallToolResult, Implementation, ReadResourceResult, Resource, Tool

from iacp.handoff import developer

CLIENT = Implementation(name="iacp-local-host", version="1")
# Reading the certificates costs more than a call does.
_trust = cache(httpx2.create_ssl_context)


class HostError(Exception):
    """The host refused something, or could not do it. The text is for the app's author."""


@dataclass(frozen=True)
class Listing:
    name: str
    instructions: str
    tools: dict[str, Tool]


@dataclass(frozen=True)
class Server:
    url: str
    token: str | None = field(default=None, repr=False)

    async def listing(self) -> Listing:
        async with self._session() as client:
            name = client.server_info.name if client.server_info else "App"
            return Listing(name, client.instructions or "", {tool.name: tool for tool in await client.list_tools()})

    async def call(self, tool: str, arguments: dict[str, Any], meta: dict[str, Any]) -> CallToolResult:
        if urlsplit(self.url).hostname in ("127.0.0.1", "localhost", "::1"):
            with suppress(OSError):  # With no folder to keep a key in, the call is still worth making.
                meta = meta | {developer.KEY: developer.own_key()}
        async with self._session() as client:
            return await client.call_tool_mcp(tool, arguments, meta=meta)

    async def read(self, uri: str) -> ReadResourceResult:
        async with self._session() as client:
            return await client.read_resource_mcp(uri)

    async def resources(self) -> list[Resource]:
        async with self._session() as client:
            return await client.list_resources()

    @asynccontextmanager
    async def _session(self) -> AsyncIterator[Client[Any]]:
        widgets = advertise(UI_EXTENSION_ID, {"mimeTypes": [UI_MIME_TYPE]})
        bearer = _Bearer(self.token)
        try:
            client = Client(self.url, auth=bearer, client_info=CLIENT, extensions=[widgets], verify=_trust())
            async with client:
                yield client
        # The client's failures, from a refused connection to a result that breaks its schema, share no base class.
        except Exception as error:
            why = "401 Unauthorized. It needs a token, or its token is no longer good." if bearer.is_refused else error
            raise HostError(f"The request to {self.url} failed: {why}") from error


class _Bearer(httpx2.Auth):
    """It notes a refusal, since the MCP client does not pass on a response's status."""

    def __init__(self, token: str | None) -> None:
        self.is_refused = False
        self._token = token

    def auth_flow(self, request: httpx2.Request) -> Generator[httpx2.Request, httpx2.Response, None]:
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        response = yield request
        self.is_refused |= response.status_code == 401


def is_visible(tool: Tool, to: Literal["model", "app"]) -> bool:
    return to in _section(tool, "ui").get("visibility", ["model", "app"])


def widget_uri(tool: Tool) -> str | None:
    return _section(tool, "ui").get("resourceUri") or (tool.meta or {}).get("ui/resourceUri")


def opens_from_sidebar(tool: Tool) -> bool:
    return bool(widget_uri(tool)) and any(_section(tool, key).get("entrypoints") for key in ("openai/ui", "ui"))


def _section(tool: Tool, key: str) -> dict[str, Any]:
    return (tool.meta or {}).get(key) or {}
