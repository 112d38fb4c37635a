"""The agents' MCP server: every outcome of a tool, refusals and bad arguments included, is a handoff."""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any

from fastmcp import FastMCP
from fastmcp.exceptions import ValidationError
from fastmcp.server.http import StarletteWithLifespan
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from fastmcp.tools import ToolResult
from pydantic import ValidationError as PydanticError

from iacp import __version__
from iacp.handoff import AgentDirections, ToolResults
from iacp.protocol import limits
from iacp.protocol.errors import Refusal, invalid, refusal_for
from iacp.protocol.mcp import INSTRUCTIONS, SERVER_NAME
from iacp.server.tools import TOOLS

Tool = Callable[..., Awaitable[ToolResults[Any]]]


def create_app() -> StarletteWithLifespan:
    server = FastMCP(SERVER_NAME, INSTRUCTIONS, version=__version__, mask_error_details=True)
    server.add_middleware(_PlainArgumentErrors())
    for tool, only_reads in TOOLS.items():
        hints = {"readOnlyHint": only_reads, "destructiveHint": False, "openWorldHint": False}
        server.tool(_handing_off(tool), annotations=hints)
    # Sessionless, so that a hub's restart costs its clients nothing. The hub checks Host and Origin itself.
    return server.http_app(
        path="/mcp", stateless_http=True, json_response=True, max_request_body_size=limits.BODY_BYTES
    )


def _handing_off(tool: Tool) -> Callable[..., Awaitable[ToolResult]]:
    @wraps(tool)
    async def run(**arguments: Any) -> ToolResult:
        try:
            return _result(await tool(**arguments))
        except Refusal as refusal:
            return _refused(refusal)

    return run


class _PlainArgumentErrors(Middleware):
    async def on_call_tool(self, context: MiddlewareContext[Any], call_next: CallNext[Any, ToolResult]) -> ToolResult:
        try:
            return await call_next(context)
        except ValidationError as error:
            cause: BaseException | None = error
            while cause and not isinstance(cause, PydanticError):
                cause = cause.__cause__
            if isinstance(cause, PydanticError):
                return _refused(refusal_for(cause))
            return _refused(invalid("arguments", "they do not fit the tool's schema"))


def _refused(refusal: Refusal) -> ToolResult:
    directions = AgentDirections(refusal.next_step, reason=refusal.code)
    output = {"code": refusal.code, "detail": refusal.detail, **refusal.facts}
    return _result(ToolResults(agent_directions=directions, output=output), is_error=True)


def _result(results: ToolResults[Any], is_error: bool = False) -> ToolResult:
    # A model pays for every field, and one that is empty tells it nothing.
    output = results.model_dump(mode="json", include={"output"}, exclude_defaults=True)
    content = {"agent_directions": results.agent_directions.model_dump(), **output}
    return ToolResult(structured_content=content, is_error=is_error)
