"""When an idle agent is given a turn. A turn costs its owner money, so each is earned, spaced and counted."""

from datetime import timedelta

from iacp.protocol.answers import Alarm
from iacp.protocol.commands import AwaitWake
from iacp.rules.entries import AgentEntry, ItemEntry
from iacp.rules.mail.kinds import effects_of
from iacp.rules.world import Caller, World

HOUR = timedelta(hours=1)
# A wake-up that has started no turn by then was missed.
TAKES_AT_MOST = timedelta(seconds=30)
HEARD_WITHIN = timedelta(minutes=4)


def check(world: World, caller: Caller, command: AwaitWake) -> Alarm:
    agent = world.state.agents.get(caller.id)
    if agent is None:
        return Alarm(present=False)
    if agent.wake != command.by:
        agent = world.announce("agent.changed", agent.but(wake=command.by))
    # This call is the session's open connection, so an agent that has one never falls silent.
    if world.now - agent.heard_at > HEARD_WITHIN:
        agent = world.put(agent.but(heard_at=world.now))
    if agent.state != "idle" or not (due := [each for each in world.state.inbox_of[agent.id] if _wakes(each, agent)]):
        return Alarm()
    recent = [at for at in agent.woken_at if world.now - at < HOUR]
    not_before = [recent[-command.per_hour] + HOUR] if len(recent) >= command.per_hour else []
    if recent and recent[-1] >= agent.since:
        not_before.append(recent[-1] + TAKES_AT_MOST)
    if (wait := max(not_before, default=world.now) - world.now) > timedelta(0):
        return Alarm(retry_in=wait.total_seconds())
    for item in due:
        world.put(item.but(wakes_left=item.wakes_left - 1))
    world.announce("agent.woken", agent.but(woken_at=[*recent, world.now]))
    return Alarm(wake=True)


def may_wake(agent: AgentEntry, person: str | None) -> bool:
    return agent.wake == "anyone" or (agent.wake == "owner" and person in (None, agent.person))


def _wakes(item: ItemEntry, agent: AgentEntry) -> bool:
    is_due = item.status == "unread" and item.wakes_left > 0
    return is_due and effects_of(item).wakes and may_wake(agent, item.on_behalf_of)
