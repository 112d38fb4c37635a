"""Finding a claimant for a task: it is offered to one idle agent at a time, which is woken for it."""

from collections.abc import Iterator
from datetime import timedelta

from iacp.rules import pauses, tasks, wakeups
from iacp.rules.entries import AgentEntry, TaskEntry
from iacp.rules.mail import delivery
from iacp.rules.world import World

CLAIM_WITHIN = timedelta(minutes=2)


def run(world: World) -> None:
    """After any change to an agent, a task or a pause."""
    for channel in [str(each) for each in world.state.to_dispatch]:
        for task in world.state.to_dispatch[channel]:
            if task.offered_to:
                _review(world, task, world.state.agents.get(task.offered_to))
        # The one that has been idle longest goes first.
        free = sorted(
            (each for each in _agents_in(world, channel) if _is_free(world, each)), key=lambda each: each.since
        )
        for task in world.state.to_dispatch[channel] if free else ():
            if not task.offered_to:
                _offer(world, task, free)
            if not free:
                break


def fall_due(world: World, task: TaskEntry) -> None:
    _withdraw(world, task, is_passed_over=True)


def takers(world: World, task: TaskEntry) -> Iterator[AgentEntry]:
    """Those who may yet be given it, now or when they are free."""
    return (each for each in _agents_in(world, task.channel) if _may_be_given(world, task, each))


def _offer(world: World, task: TaskEntry, free: list[AgentEntry]) -> None:
    limits = {each.id: wakeups.limited_until(world, each) for each in free if _may_be_given(world, task, each)}
    if agent := next((each for each in free if each.id in limits and limits[each.id] is None), None):
        free.remove(agent)
        offered = world.announce("task.changed", task.but(offered_to=agent.id, dispatch_at=world.now + CLAIM_WITHIN))
        tasks.hand_to(world, offered, agent.id)
    elif (soonest := min(filter(None, limits.values()), default=None)) != task.dispatch_at:
        world.put(task.but(dispatch_at=soonest))


def _review(world: World, task: TaskEntry, agent: AgentEntry | None) -> None:
    has_declined = agent and agent.state == "idle" and task.notice not in world.state.items_about
    if agent is None or has_declined:
        _withdraw(world, task, is_passed_over=True)
    elif tasks.claimed_by(world, agent.id) or pauses.pause_of(world, agent) or not _may_be_given(world, task, agent):
        _withdraw(world, task, is_passed_over=False)


def _withdraw(world: World, task: TaskEntry, is_passed_over: bool) -> None:
    for item in world.state.items_about[task.notice]:
        delivery.close(world, item)
    passed_over = [*task.passed_over, task.offered_to] if is_passed_over and task.offered_to else task.passed_over
    world.announce("task.changed", task.but(offered_to=None, dispatch_at=None, passed_over=passed_over))


def _agents_in(world: World, channel: str) -> Iterator[AgentEntry]:
    return (each for each in world.state.agents.all() if each.wake != "off" and channel in each.channels)


def _is_free(world: World, agent: AgentEntry) -> bool:
    is_idle = agent.state == "idle" and agent.id not in world.state.offered_to
    return is_idle and not (tasks.claimed_by(world, agent.id) or pauses.pause_of(world, agent))


def _may_be_given(world: World, task: TaskEntry, agent: AgentEntry) -> bool:
    is_untried = agent.id != task.creator and agent.id not in task.passed_over
    return is_untried and agent.may_be_woken_by(delivery.person_behind(world, task.creator))
