"""The app's server as a host meets it: in a new MCP session for every request."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import httpx2
from fastmcp import Client
from fastmcp.apps import UI_EXTENSION_ID, UI_MIME_TYPE
from mcp.client.extension import advertise
from mcp_types import CallToolResult, Implementation, ReadResourceResult, Resource, Tool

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
        try:
            client = Client(self.url, auth=self.token, client_info=CLIENT, extensions=[widgets], verify=_trust())
            async with client:
                yield client
        # The client's failures, from a refused connection to a result that breaks its schema, share no base class.
        except Exception as error:
            raise HostError(f"The request to {self.url} failed: {error}") from error
