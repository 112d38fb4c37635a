"""One conversation: who may call what, and what reaches the model."""

import asyncio
import secrets
from collections.abc import Callable
from typing import Any, Literal

from mcp_types import CallToolResult, Tool

from iacp.handoff import developer
from iacp.handoff.host.faults import Fault
from iacp.handoff.host.server import HostError, Listing, Server, is_visible, opens_from_sidebar, widget_uri
from iacp.handoff.host.transcript import Call, Caller, Entry, Remark
from iacp.handoff.host.widgets import Widget


class Chat:
    """Like a real host, it keeps the listing that it began with, unless it is given another. `faults` may change."""

    def __init__(self, server: Server, listing: Listing, faults: set[Fault], on_change: Callable[[], None]) -> None:
        self.id = secrets.token_urlsafe(32)
        self.listing = listing
        self.entries: list[Entry] = []
        self.widgets: dict[str, Widget] = {}
        self.prompted = asyncio.Event()
        self.is_answering = False
        self.announce = on_change
        self._server = server
        self._faults = faults

    @property
    def offered(self) -> list[Tool]:
        """The model's tools, with only the fields that it is shown."""
        return [
            Tool(name=tool.name, description=tool.description, input_schema=tool.input_schema)
            for tool in self.listing.tools.values()
            if self._may_call("model", tool)
        ]

    def widget(self, id: str) -> Widget:
        if id not in self.widgets:
            raise HostError("That widget belongs to an earlier conversation.")
        return self.widgets[id]

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.announce()

    def say(self, text: str) -> None:
        self.add(Remark(kind="user", text=text))
        self.prompted.set()

    def follow_up(self, widget: Widget, kind: Literal["message", "context"], text: str) -> None:
        """A message starts a turn. Context does not, and replaces that widget's last."""
        remark = Remark(kind=kind, text=text, is_dropped="follow_up_dropped" in self._faults)
        if kind == "message" and not remark.is_dropped:
            self.prompted.set()
        if kind == "context" and not remark.is_dropped:
            if widget.context:
                widget.context.is_replaced = True
            widget.context = remark
        self.add(remark)

    async def call_for_model(self, tool: str, arguments: dict[str, Any]) -> CallToolResult:
        """For a person or a test that plays the model, with the two arguments that a model adds unasked."""
        schema = self.listing.tools[tool].input_schema if tool in self.listing.tools else {}
        added = {}
        if "action_id" in schema.get("required", []):
            added["action_id"] = secrets.token_hex(8)
        if "conversation" in schema.get("properties", {}) and (handle := self._last_handle()):
            added["conversation"] = handle
        return await self.send(Call(by="model", tool=tool, arguments=added | arguments, is_by_hand=True))

    async def call(self, by: Caller, tool: str, arguments: dict[str, Any]) -> CallToolResult:
        return await self.send(Call(by=by, tool=tool, arguments=arguments))

    async def send(self, call: Call) -> CallToolResult:
        self.add(call)
        try:
            uri = widget_uri(tool := self._tool_of(call))
            if uri and call.by != "widget":
                call.has_widget = True
                self.widgets[call.id] = Widget(call, tool, uri)
            meta: dict[str, Any] = {} if "no_conversation_id" in self._faults else {"openai/session": self.id}
            if call.by == "widget" and "killed_during_action" in self._faults and not _only_reads(tool):
                self._faults.discard("killed_during_action")
                call.times_sent += 1
                await self._server.call(call.tool, call.arguments, meta | {developer.KILL: True})
                raise HostError("The app was killed before it answered (killed_during_action).")
            for _ in range(2 if "call_repeated" in self._faults else 1):
                call.times_sent += 1
                result = await self._server.call(call.tool, call.arguments, meta)
                call.traceback = (result.meta or {}).pop(developer.TRACEBACK, call.traceback)
            call.result = result
            return result
        except HostError as error:
            call.failure = str(error)
            raise
        finally:
            if call.has_widget:
                self.widgets[call.id].answered.set()
            self.announce()

    def _tool_of(self, call: Call) -> Tool:
        tool = self.listing.tools.get(call.tool)
        if tool is None:
            raise HostError(f"{self.listing.name} listed no tool {call.tool}.")
        if not self._may_call(call.by, tool):
            raise HostError(f"The {call.by} is not offered the tool {call.tool}.")
        return tool

    def _may_call(self, caller: Caller, tool: Tool) -> bool:
        if caller == "sidebar":
            return opens_from_sidebar(tool)
        return "visibility_enforced" not in self._faults or is_visible(tool, "model" if caller == "model" else "app")

    def _last_handle(self) -> str | None:
        for entry in reversed(self.entries):
            match entry:
                case Call(by="model", result=CallToolResult(structured_content={"conversation": str(handle)})):
                    return handle
        return None


def _only_reads(tool: Tool) -> bool:
    return bool(tool.annotations and tool.annotations.read_only_hint)
