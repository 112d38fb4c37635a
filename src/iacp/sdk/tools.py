"""The hub's agent tools, for frameworks to offer as their own.

`/mcp` is sessionless, so a tool call is one request. An MCP client would add a connection to open and close, and
fail the run when the hub is down.
"""

import json
import math
from dataclasses import dataclass
from typing import Any

import httpx2

from iacp.handoff.results import AgentDirections, ToolResults
from iacp.protocol import limits
from iacp.protocol.errors import IacpError
from iacp.sdk.errors import unavailable
from iacp.sdk.link import Link

PREFIX = "iacp_"
# A hub that has just started loads its MCP server behind the open API.
_LOADS_WITHIN = 15


@dataclass(frozen=True)
class HubTool:
    link: Link
    name: str
    description: str
    schema: dict[str, Any]

    async def call(self, arguments: dict[str, Any]) -> str:
        """The handoff as JSON. A failure is one too."""
        name = self.name.removeprefix(PREFIX)
        try:
            for part in _in_parts(arguments):
                result = await _ask(self.link, "tools/call", {"name": name, "arguments": part}, limits.LONGEST_WAIT)
                if not _is_pending(name, result):
                    break
        except IacpError as error:
            directions = AgentDirections(
                "The hub cannot be used now. Go on, but not with what needs a lease.", error.code
            )
            return ToolResults(agent_directions=directions, output={"detail": error.detail}).model_dump_json()
        return json.dumps(result.get("structuredContent") or result["content"], ensure_ascii=False)


async def hub_tools(link: Link) -> list[HubTool]:
    """None at all if the hub is down."""
    try:
        listed = await _ask(link, "tools/list", {}, _LOADS_WITHIN)
    except IacpError:
        return []
    return [HubTool(link, PREFIX + each["name"], each["description"], each["inputSchema"]) for each in listed["tools"]]


def _in_parts(arguments: dict[str, Any]) -> list[dict[str, Any]]:
    """A long wait, as several that no proxy cuts. One that the hub will refuse stays as it is."""
    wait = arguments.get("wait")
    if not (isinstance(wait, int | float) and 0 < wait <= limits.LONGEST_WAIT):
        return [arguments]
    parts = math.ceil(wait / limits.LONGEST_SILENCE)
    return [arguments | {"wait": wait / parts}] * parts


def _is_pending(tool: str, result: dict[str, Any]) -> bool:
    if result.get("isError"):
        return False
    output = result.get("structuredContent", {}).get("output", {})
    return not output.get("messages") if tool == "inbox" else output.get("status") == "queued"


async def _ask(link: Link, method: str, parameters: dict[str, Any], wait: float) -> dict[str, Any]:
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters})
    try:
        content = await link.post("/mcp", {"Accept": "application/json, text/event-stream"}, request, wait)
        return dict(json.loads(content)["result"])
    except (httpx2.TransportError, ValueError, KeyError):
        raise unavailable(link.endpoint.url, "does not serve its tools") from None
