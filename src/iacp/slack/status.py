"""The answer to `@iacp status`: who is doing what."""

from datetime import UTC, datetime

from iacp.protocol import limits
from iacp.protocol.durations import duration
from iacp.protocol.records import Agent
from iacp.sdk import AsyncClient

_MOST_AGENTS = 50
_MOST_RESOURCES = 5


async def status(hub: AsyncClient) -> str:
    agents = await hub.agents.list(limit=_MOST_AGENTS)
    held: dict[str, list[str]] = {}
    for lease in (await hub.leases.list(limit=limits.LONGEST_PAGE)).leases:
        if lease.status == "granted" and lease.kind != "claim":
            held.setdefault(lease.holder, []).extend(lease.resources)
    lines = [_line(agent, held.get(agent.id, [])) for agent in agents.agents]
    if agents.next:
        lines.append("There are more: `iacp status` in a terminal lists them all.")
    return "\n".join(lines) or "No agent is present."


def _line(agent: Agent, resources: list[str]) -> str:
    line = f"• `{agent.id}`" + (f" ({agent.role})" if agent.role else "")
    line += f" has been {agent.state} for {duration(datetime.now(UTC) - agent.since)}"
    line += f": {agent.detail}" if agent.detail else ""
    if resources:
        more = len(resources) - _MOST_RESOURCES
        line += f"; holds {', '.join(resources[:_MOST_RESOURCES])}" + (f" and {more} more" if more > 0 else "")
    # An agent's own words must not start a line that looks like another agent's.
    return " ".join(line.split())
