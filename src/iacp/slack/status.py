"""The answer to `@iacp status`: who is doing what."""

from datetime import UTC, datetime

from iacp.protocol.durations import duration
from iacp.protocol.records import AgentStatus
from iacp.sdk import AsyncClient

_MOST_AGENTS = 50


async def status(hub: AsyncClient) -> str:
    found = await hub.agents.statuses(limit=_MOST_AGENTS)
    lines = [*(f"PAUSED: {' '.join(each.text.split())}" for each in found.pauses), *map(_line, found.statuses)]
    if sum(found.counts.values()) > len(found.statuses):
        lines.append("There are more: `iacp status` in a terminal lists them all.")
    return "\n".join(lines) or "No agent is present."


def _line(status: AgentStatus) -> str:
    line = f"• `{status.agent.id}`" + (f" ({status.where})" if status.where else "")
    line += f" has been {status.state} for {duration(datetime.now(UTC) - status.since)}"
    facts = [*(wait.text for wait in status.waits), *status.doing, *([f"holds {status.holds}"] if status.holds else [])]
    # An agent's own words must not start a line that looks like another agent's.
    return " ".join(f"{line}: {'; '.join(facts)}".split()) if facts else " ".join(line.split())
