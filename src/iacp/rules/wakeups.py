"""When an idle agent is given a turn. A turn costs its person money, so each is earned, spaced and counted."""

from datetime import datetime, timedelta

from iacp.protocol.answers import Alarm
from iacp.protocol.commands import AwaitWake
from iacp.protocol.identity import is_person
from iacp.rules import pauses
from iacp.rules.entries import AgentEntry, ItemEntry
from iacp.rules.leases import lifecycle
from iacp.rules.mail.kinds import effects_of
from iacp.rules.waits import waits_of
from iacp.rules.world import Caller, World

HOUR = timedelta(hours=1)
# A wake-up that has started no turn by then was missed.
TAKES_AT_MOST = timedelta(seconds=30)
HEARD_WITHIN = timedelta(minutes=4)


def check(world: World, caller: Caller, command: AwaitWake) -> Alarm:
    agent = world.state.agents.get(caller.id)
    if agent is None:
        return Alarm(present=False)
    if (agent.wake, agent.wakes_per_hour) != (command.by, command.per_hour):
        agent = world.announce("agent.changed", agent.but(wake=command.by, wakes_per_hour=command.per_hour))
    # This call is the session's open connection, so an agent that has one never falls silent.
    if world.now - agent.heard_at > HEARD_WITHIN:
        agent = world.put(agent.but(heard_at=world.now))
    # Nor does it lose its task to another while it works on it or waits to.
    if agent.state != "idle" or any(waits_of(world, agent)):
        lifecycle.keep_claims(world, agent.id)
    if agent.state != "idle" or not (due := _due(world, agent)):
        return Alarm()
    not_before = [limited_until(world, agent) or world.now]
    if agent.woken_at and agent.woken_at[-1] >= agent.since:
        not_before.append(agent.woken_at[-1] + TAKES_AT_MOST)
    if (wait := max(not_before) - world.now) > timedelta(0):
        return Alarm(retry_in=wait.total_seconds())
    for item in due:
        world.put(item.but(wakes_left=item.wakes_left - 1))
    recent = [at for at in agent.woken_at if world.now - at < HOUR]
    world.announce("agent.woken", agent.but(woken_at=[*recent, world.now]))
    return Alarm(wake=True)


def limited_until(world: World, agent: AgentEntry) -> datetime | None:
    """When it may next be woken, if it has had all of this hour's wake-ups."""
    recent = [at for at in agent.woken_at if world.now - at < HOUR]
    return recent[-agent.wakes_per_hour] + HOUR if len(recent) >= agent.wakes_per_hour else None


def calls_for_a_turn(world: World, agent: AgentEntry) -> list[ItemEntry]:
    """Its unread mail that does, whether or not it can be given one. While it is paused, only a person's does."""
    is_paused = pauses.pause_of(world, agent) is not None
    return [
        item
        for item in world.state.unread_of[agent.id]
        if (effects_of(item).wakes or (item.muted and item.is_awaited)) and (is_person(item.sender) or not is_paused)
    ]


def why_not_woken(world: World, agent: AgentEntry, items: list[ItemEntry]) -> str | None:
    """None while a wake-up for any of these is on its way."""
    is_under_way = agent.woken_at and agent.since <= agent.woken_at[-1] > world.now - TAKES_AT_MOST
    if is_under_way or agent.lingers_at(world.now):
        return None
    if agent.wake == "off":
        return "its client cannot be woken, or waking is turned off"
    if not (allowed := [each for each in items if agent.may_be_woken_by(each.on_behalf_of)]):
        return f"only {agent.person} may wake it, and this is from {items[0].on_behalf_of}"
    if all(each.muted for each in allowed):
        return "agents have talked for too long without a person"
    if limited_until(world, agent):
        return f"it has had its {agent.wakes_per_hour} wake-ups of this hour (see `iacp setup --wakes-per-hour`)"
    since = max(agent.since, min(each.sent_at or agent.since for each in allowed))
    is_overdue = world.now - since > 4 * TAKES_AT_MOST or not any(each.wakes_left for each in allowed)
    return "waking it started no turn" if is_overdue else None


def _due(world: World, agent: AgentEntry) -> list[ItemEntry]:
    items = calls_for_a_turn(world, agent)
    return [each for each in items if each.wakes_left and not each.muted and agent.may_be_woken_by(each.on_behalf_of)]
