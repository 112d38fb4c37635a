"""IACP for the OpenAI Agents SDK: `await CoordinatedRunner("reporter").run(agent, prompt)`.

It stands in for `Runner`, because no hook of a run can hold its end or learn that it failed.
"""

import asyncio
import inspect
import json
from dataclasses import replace
from typing import Any, Unpack

from agents import Agent, FunctionTool, RunConfig, Runner, RunResult, TResponseInputItem
from agents.run_config import CallModelData, ModelInputData

from iacp.sdk.link import AsyncLink
from iacp.sdk.options import check_names
from iacp.sdk.tools import HubTool, hub_tools
from iacp.sdk.turns import Turn, TurnOptions, take_turn

__all__ = ["CoordinatedRunner"]

Input = str | list[TResponseInputItem]


class CoordinatedRunner:
    """The five hooks around each run, and the hub's tools unless `tools` is false."""

    def __init__(self, agent: str, *, tools: bool = True, **options: Unpack[TurnOptions]) -> None:
        check_names(options, TurnOptions)
        self._agent = agent
        self._has_tools = tools
        self._options = options

    async def run(self, starting_agent: Agent[Any], input: Input, **arguments: Any) -> RunResult:
        """Takes what `Runner.run` takes. If the gate holds, the run goes on, and this gives its last result."""
        async with take_turn(AsyncLink, self._agent, self._options, self._has_tools) as turn:
            tools = await hub_tools(turn.link) if self._has_tools and turn.is_connected else []
            arguments["run_config"] = _briefed(arguments.get("run_config"), turn)
            result = await Runner.run(_equipped(starting_agent, tools, turn), input, **arguments)
            while not result.interruptions and (mail := await turn.gate()):
                if arguments.get("previous_response_id") or arguments.get("auto_previous_response_id"):
                    arguments["previous_response_id"] = result.last_response_id
                is_remembered = any(map(arguments.get, ("session", "conversation_id", "previous_response_id")))
                so_far = [] if is_remembered else result.to_input_list()
                agent = _equipped(result.last_agent, tools, turn)
                result = await Runner.run(agent, [*so_far, _said(mail)], **arguments)
        return result

    def run_sync(self, starting_agent: Agent[Any], input: Input, **arguments: Any) -> RunResult:
        return asyncio.run(self.run(starting_agent, input, **arguments))


def _briefed(given: RunConfig | dict[str, Any] | None, turn: Turn) -> RunConfig:
    """The briefing goes before the prompt in each request, and into no stored history."""
    config = given if isinstance(given, RunConfig) else RunConfig(**(given or {}))
    place: int | None = None

    async def brief(data: CallModelData[Any]) -> ModelInputData:
        nonlocal place
        filtered = config.call_model_input_filter(data) if config.call_model_input_filter else data.model_data
        sent = await filtered if inspect.isawaitable(filtered) else filtered
        place = max(0, len(sent.input) - 1) if place is None else place
        items = [*sent.input[:place], _said(turn.briefing), *sent.input[place:]]
        return ModelInputData(items, sent.instructions)

    return replace(config, call_model_input_filter=brief) if turn.briefing else config


def _equipped(agent: Agent[Any], tools: list[HubTool], turn: Turn) -> Agent[Any]:
    def wrap(tool: HubTool) -> FunctionTool:
        async def call(_: object, arguments: str) -> str:
            # A model that calls a tool has read its prompt.
            await turn.confirm()
            try:
                return await tool.call(dict(json.loads(arguments or "{}")))
            except (ValueError, TypeError):
                return "The arguments are not one JSON object. Correct them, and call the tool again."

        return FunctionTool(tool.name, tool.description, tool.schema, call, strict_json_schema=False)

    own = {tool.name for tool in agent.tools}
    missing = [wrap(tool) for tool in tools if tool.name not in own]
    return agent.clone(tools=[*agent.tools, *missing]) if missing else agent


def _said(text: str) -> TResponseInputItem:
    return {"role": "user", "content": text}
