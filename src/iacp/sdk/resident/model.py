"""The thinking of `iacp agent`: a model on Pydantic AI, with the hub's tools and those of any MCP servers."""

import hmac
from collections.abc import Mapping
from typing import Any

from pydantic_ai import Agent, RunContext, UsageLimits, UserError
from pydantic_ai.capabilities import Instrumentation
from pydantic_ai.mcp import CallToolFunc, MCPToolset, ToolResult
from pydantic_ai.models.instrumented import InstrumentationSettings

from iacp.protocol.errors import IacpError
from iacp.sdk.endpoint import Settings
from iacp.sdk.link import AsyncLink
from iacp.sdk.pydantic_ai import toolset_of
from iacp.sdk.resident.prompts import Prompt
from iacp.sdk.tools import hub_tools

INSTRUCTIONS = (
    "You are a member of a team's chat, beside people and other agents. Be brief. When a tool's result has "
    "agent_directions, follow them. You cannot show widgets: where one would be shown, put the choice in your reply."
)
# The resident hands it one message at a time, and reading the rest would close that mail unanswered.
_WITHHELD = ("iacp_inbox", "iacp_briefing")


class ModelMind:
    """`servers` gives each MCP server's bearer token, if it needs one, by its URL."""

    def __init__(
        self,
        agent: str,
        model: str,
        instructions: str,
        servers: Mapping[str, str | None],
        max_steps: int,
        is_traced: bool,
    ) -> None:
        self._settings = Settings(agent=agent)
        self._limits = UsageLimits(request_limit=max_steps)
        self._servers = servers
        traces = [Instrumentation(InstrumentationSettings(include_content=False))] if is_traced else []
        try:
            self._agent = Agent(
                model, name=agent, instructions=[INSTRUCTIONS, instructions], deps_type=str, capabilities=traces
            )
        except (UserError, ImportError, ValueError) as error:
            raise IacpError("bad_model", f"The model {model} cannot be used: {error}", "") from None

    async def __call__(self, prompt: Prompt) -> str:
        link = AsyncLink(self._settings)
        try:
            own = toolset_of(tool for tool in await hub_tools(link) if tool.name not in _WITHHELD)
            others = [
                MCPToolset(url, auth=token, tool_error_behavior="failed", process_tool_call=_in_conversation)
                for url, token in self._servers.items()
            ]
            conversation = _conversation(prompt, link.endpoint.token)
            run = await self._agent.run(
                str(prompt), deps=conversation, toolsets=[own, *others], usage_limits=self._limits
            )
            return run.output
        finally:
            await link.close()


def _conversation(prompt: Prompt, secret: str) -> str:
    """One for each thread or task. Nobody else can guess it, since a server with no sign-in keys its state by it."""
    subject = f"thread {prompt.message.thread}" if prompt.message else f"task {prompt.task and prompt.task.id}"
    return hmac.new(secret.encode(), subject.encode(), "sha256").hexdigest()


async def _in_conversation(
    ctx: RunContext[str], call: CallToolFunc, name: str, arguments: dict[str, Any]
) -> ToolResult:
    return await call(name, arguments, metadata={"openai/session": ctx.deps})
