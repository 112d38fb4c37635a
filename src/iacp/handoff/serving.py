"""An app's tools as FastMCP serves them. No outcome leaves here as anything but a handoff."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping
from typing import Any

from fastmcp.exceptions import NotFoundError
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from fastmcp.tools import Tool, ToolResult
from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from iacp.handoff.failures import Failure
from iacp.handoff.handlers import Translations, failure_for
from iacp.handoff.replies import Reply

APP_ONLY = {"ui": {"visibility": ["app"]}, "openai/visibility": "private", "openai/widgetAccessible": True}


class HandoffTool(Tool):
    """One that is `seen_through` runs to its end even if its caller hangs up, so that a retry finds its outcome."""

    answer: SkipJsonSchema[Callable[[dict[str, Any]], Awaitable[ToolResult]]] = Field(exclude=True)
    translations: SkipJsonSchema[Translations] = Field(exclude=True)
    writes: bool = Field(exclude=True)
    seen_through: bool = Field(exclude=True)

    async def run(self, arguments: dict[str, Any]) -> ToolResult:
        try:
            answering = self.answer(arguments)
            return await (asyncio.shield(answering) if self.seen_through else answering)
        except Exception as error:
            return Reply.of(failure_for(error, self.translations, self.writes, self.name)).result()


class OldDefinitions(Middleware):
    """A host keeps the tool definitions that it was given, perhaps for weeks."""

    def __init__(self, renamed: Mapping[str, str], tools: Collection[str]) -> None:
        self._renamed = renamed
        self._tools = tools

    async def on_call_tool(self, context: MiddlewareContext[Any], call_next: CallNext[Any, ToolResult]) -> ToolResult:
        if name := self._renamed.get(context.message.name):
            context = context.copy(message=context.message.model_copy(update={"name": name}))
        try:
            return await call_next(context)
        except NotFoundError:
            step = f"Use one of {', '.join(self._tools)}. If you have none of them, ask the user to refresh this app."
            return Reply.of(Failure("unknown_tool", "This app has no such tool any more.", step)).result()
