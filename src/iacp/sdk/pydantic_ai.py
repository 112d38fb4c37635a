"""IACP for Pydantic AI: `Agent(model, capabilities=[Coordinated("reporter")])`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Unpack

from pydantic_ai import AgentRunResult, DeferredToolRequests, FunctionToolset, ModelResponse, RunContext, Tool
from pydantic_ai.capabilities import AbstractCapability, AgentNode, NodeResult, WrapRunHandler
from pydantic_ai.messages import DataCapabilityPart, OperatorSource
from pydantic_ai.models import ModelRequestContext
from pydantic_ai.toolsets import DynamicToolset
from pydantic_graph import End

from iacp.sdk.link import AsyncLink
from iacp.sdk.options import check_names
from iacp.sdk.tools import HubTool, hub_tools
from iacp.sdk.turns import Turn, TurnOptions, take_turn

__all__ = ["Coordinated"]


@dataclass(kw_only=True)
class BriefingPart(DataCapabilityPart[str], namespace="iacp", tag="iacp_briefing"):
    """It reaches the model as data, with neither the user's authority nor the application's."""


class Coordinated(AbstractCapability[Any]):
    """The five hooks around each run, and the hub's tools unless `tools` is false."""

    def __init__(self, agent: str, *, tools: bool = True, **options: Unpack[TurnOptions]) -> None:
        check_names(options, TurnOptions)
        self._agent = agent
        self._has_tools = tools
        self._options = options
        self._turn: Turn | None = None
        self._toolset: FunctionToolset[Any] | None = None

    async def for_run(self, ctx: RunContext[Any]) -> "Coordinated":
        return Coordinated(self._agent, tools=self._has_tools, **self._options)

    def get_toolset(self) -> DynamicToolset[Any]:
        return DynamicToolset(lambda _: self._toolset, id="iacp")

    async def wrap_run(self, ctx: RunContext[Any], *, handler: WrapRunHandler) -> AgentRunResult[Any]:
        async with take_turn(AsyncLink, self._agent, self._options, self._has_tools) as turn:
            self._turn = turn
            if self._has_tools and turn.is_connected:
                self._toolset = toolset_of(await hub_tools(turn.link))
            if turn.briefing:
                ctx.enqueue(BriefingPart(content=turn.briefing, source=OperatorSource()), placement="before_prompt")
            return await handler()

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        if self._turn:
            await self._turn.confirm()
        return response

    async def after_node_run(
        self, ctx: RunContext[Any], *, node: "AgentNode[Any]", result: "NodeResult[Any]"
    ) -> "NodeResult[Any]":
        if self._turn and self._turn.held:
            # `wrap_run` has a task of its own, so cutting it short does not stop the run.
            self._turn.held.check()
        is_finishing = isinstance(result, End) and not isinstance(result.data.output, DeferredToolRequests)
        if self._turn and is_finishing and (mail := await self._turn.gate()):
            # A run does not end while something is queued.
            ctx.enqueue(mail)
        return result


def toolset_of(tools: Iterable[HubTool]) -> FunctionToolset[Any]:
    def wrap(tool: HubTool) -> Tool[Any]:
        async def call(**arguments: Any) -> str:
            return await tool.call(arguments)

        return Tool.from_schema(call, tool.name, tool.description, tool.schema)

    return FunctionToolset([wrap(tool) for tool in tools])
