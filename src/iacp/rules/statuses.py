"""Each agent's state, decided and worded once for the terminal, the console, the app and Slack."""

from collections import Counter
from datetime import datetime
from itertools import islice
from typing import get_args

from iacp.protocol.answers import Statuses
from iacp.protocol.commands import ListStatuses
from iacp.protocol.identity import short_name
from iacp.protocol.records import AgentStatus, ShownState, Wait
from iacp.rules import attention, pauses, tasks, wording
from iacp.rules.entries import AgentEntry
from iacp.rules.waits import waits_of
from iacp.rules.world import Caller, World

MOST_WAITS = 5


def list_statuses(world: World, caller: Caller, command: ListStatuses) -> Statuses:
    # A conflict can also end by itself. The other needs cannot.
    own = (need for need in attention.needs_of(world, caller.id) if need.is_yours and need.kind != "conflict")
    on_caller = {agent for need in own for agent in need.holds_up}
    statuses = sorted((_status(world, each, each.id in on_caller) for each in world.state.agents.all()), key=_order)
    counts = Counter(each.state for each in statuses)
    return Statuses(
        statuses=statuses[: command.limit],
        counts={each: counts[each] for each in get_args(ShownState)},
        pauses=list(world.state.pauses.all()),
    )


def _status(world: World, agent: AgentEntry, is_on_caller: bool) -> AgentStatus:
    waits = list(islice(waits_of(world, agent), MOST_WAITS))
    state, since = _shown_state(world, agent, waits)
    claimed = tasks.claimed_by(world, agent.id)[:MOST_WAITS]
    own = world.state.leases_of[agent.id]
    held = [name for lease in own if lease.status == "granted" and lease.kind != "claim" for name in lease.resources]
    unread, open = world.state.unread_of.count(agent.id), world.state.inbox_of.count(agent.id)
    return AgentStatus(
        agent=agent,
        name=short_name(agent.id),
        state=state,
        since=since,
        is_on_you=is_on_caller,
        where=wording.where(agent),
        doing=[*filter(None, [agent.detail]), *(f"task {task.id}: {task.title}" for task in claimed)],
        waits=waits,
        holds=wording.resources(world, held, agent.id),
        mail=f"{unread} unread" if unread else f"{open} to answer" if open else "",
    )


def _shown_state(world: World, agent: AgentEntry, waits: list[Wait]) -> tuple[ShownState, datetime]:
    """One with a place in a queue is `waiting`, whatever it does meanwhile. So is one that stopped for any wait."""
    assert agent.state != "offline"
    if agent.is_at_a_prompt:
        return "blocked", agent.since
    if pause := pauses.pause_of(world, agent):
        return "paused", pause.at
    if waits and (waits[0].kind == "lease" or agent.state == "idle"):
        return "waiting", waits[0].since
    return agent.state, agent.since


def _order(status: AgentStatus) -> tuple[bool, bool, float, str]:
    """Those that are not stuck go by name, so that rows keep still while agents take turns."""
    is_stuck = status.state in ("blocked", "waiting")
    return not status.is_on_you, not is_stuck, status.since.timestamp() * is_stuck, status.agent.id
