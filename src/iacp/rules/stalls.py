"""Coding agents that have stopped, and that nothing will get going again unless the hub or a person acts."""

from collections.abc import Iterator
from datetime import timedelta

from iacp.protocol.durations import duration
from iacp.protocol.records import Wait
from iacp.rules import pauses, wakeups, wording
from iacp.rules.entries import AgentEntry
from iacp.rules.leases import lifecycle
from iacp.rules.waits import waits_of
from iacp.rules.world import World

LONGEST_WAIT = timedelta(minutes=30)


def stalled_wait(world: World, agent: AgentEntry) -> tuple[Wait, str] | None:
    """The first of an idle agent's waits that is going nowhere, and why."""
    for wait in () if pauses.pause_of(world, agent) else waits_of(world, agent):
        if world.now - wait.since >= LONGEST_WAIT:
            return wait, f"it has waited for over {duration(LONGEST_WAIT)}"
        # A place in a queue is a conflict, and a question is a need of whoever was asked. Each is listed as that.
        is_listed = wait.kind == "lease" or (
            wait.kind == "answer" and any(each in world.state.people for each in wait.on)
        )
        if wait.on and not is_listed and not any(is_at_work(world, each) for each in _upstream(world, wait.on)):
            return wait, "no agent is at work on that"
    return None


def break_circle(world: World, stopped: AgentEntry) -> None:
    """Agents that each keep a lease on a file that the next was denied would wait until those expire. One gives way."""
    for id in _upstream(world, [stopped.id]) if world.state.denied_to and stopped.checkout else ():
        agent = world.state.agents.get(id)
        if not (agent and agent.checkout and agent.state == "idle"):
            continue
        awaited = set(
            _upstream(world, [name for wait in waits_of(world, agent) for name in wait.on if wait.kind != "task"])
        )
        for lease in world.state.leases_of[id]:
            blocked = [want.agent for want in lease.wants if want.agent in awaited]
            if blocked and lease.owner is None and lease.status == "granted":
                why = f"it and {wording.some(blocked)} were waiting for each other"
                ended = lifecycle.end(world, lease, "revoked", why)
                lifecycle.tell_of_loss(
                    world, ended, f"ended, because you and {wording.some(blocked)} waited for each other"
                )
                return


def _upstream(world: World, names: list[str]) -> Iterator[str]:
    """These, and whomever the idle ones among them wait for, and so on."""
    found = list(dict.fromkeys(names))
    for name in found:
        yield name
        if (agent := world.state.agents.get(name)) and agent.state == "idle":
            found += dict.fromkeys(each for wait in waits_of(world, agent) for each in wait.on if each not in found)


def is_at_work(world: World, name: str) -> bool:
    """Or about to be. A program reports no turns, and is taken to mind its own business."""
    agent = world.state.agents.get(name)
    if agent is None or agent.state != "idle" or not agent.checkout:
        return agent is not None and not agent.is_at_a_prompt
    mail = wakeups.calls_for_a_turn(world, agent)
    return bool(mail) and wakeups.why_not_woken(world, agent, mail) is None
