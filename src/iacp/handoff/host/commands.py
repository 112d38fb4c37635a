"""What the page may ask of the host. web/host/backend.ts has the same names and shapes."""

from typing import Any, Literal

from mcp_types import CallToolResult, ContentBlock, ReadResourceResult

from iacp.handoff.host.faults import EFFECTS, Fault
from iacp.handoff.host.host import Host
from iacp.handoff.host.tools import opens_from_sidebar
from iacp.handoff.host.transcript import as_text


class Commands:
    def __init__(self, host: Host) -> None:
        self._host = host

    async def watch(self, after: int) -> dict[str, Any]:
        host = self._host
        await host.changed_since(after)
        listing = host.chat.listing
        return {
            "version": host.version,
            "name": listing.name,
            "url": host.server.url,
            "model": host.model and host.model.name,
            "is_answering": host.chat.is_answering,
            "instructions": listing.instructions,
            "offered": host.chat.offered,
            "sidebar": [tool for tool in listing.tools.values() if opens_from_sidebar(tool)],
            "switches": [{"fault": f, "effect": effect, "is_on": f in host.faults} for f, effect in EFFECTS.items()],
            "entries": host.chat.entries,
        }

    async def new_conversation(self) -> None:
        await self._host.new_conversation()

    async def switch(self, fault: Fault, is_on: bool) -> None:
        self._host.switch(fault, is_on)

    async def say(self, text: str) -> None:
        self._host.chat.say(text)

    async def call_for_model(self, tool: str, arguments: dict[str, Any]) -> None:
        await self._host.chat.call_for_model(tool, arguments)

    async def open_from_sidebar(self, tool: str) -> None:
        await self._host.chat.call("sidebar", tool, {})

    async def load_widget(self, id: str) -> dict[str, Any]:
        widget = self._host.chat.widget(id)
        await widget.load(self._host.server)
        return {
            "html": widget.html,
            "settings": widget.settings,
            "tool": self._host.chat.listing.tools[widget.call.tool],
            "arguments": widget.call.arguments,
            "view_state": widget.view_state,
        }

    async def opening_result(self, id: str) -> CallToolResult | None:
        return await self._host.chat.widget(id).opening_result(self._host.faults)

    async def call_for_widget(self, tool: str, arguments: dict[str, Any]) -> CallToolResult:
        return await self._host.chat.call("widget", tool, arguments)

    async def read_resource(self, uri: str) -> ReadResourceResult:
        return await self._host.server.read(uri)

    async def follow_up(
        self, id: str, kind: Literal["message", "context"], content: list[ContentBlock], structured: Any = None
    ) -> None:
        chat = self._host.chat
        chat.follow_up(chat.widget(id), kind, as_text(content, structured))

    async def save_view_state(self, id: str, state: dict[str, Any] | None) -> None:
        self._host.chat.widget(id).view_state = state
