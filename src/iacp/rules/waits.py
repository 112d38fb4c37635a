"""The one answer to "what does this agent wait for?", read off the leases, the pauses, the inboxes and the tasks."""

from collections.abc import Iterator
from itertools import chain, groupby, islice

from iacp.protocol.records import Wait
from iacp.rules import addresses, wording
from iacp.rules.entries import AgentEntry, TaskEntry
from iacp.rules.leases import conflicts
from iacp.rules.world import World

# What it was stopped from doing, as against what it asked of others.
DENIED = ("lease", "file", "pause")


def waits_of(world: World, agent: AgentEntry) -> Iterator[Wait]:
    return chain.from_iterable(each(world, agent) for each in (_leases, _files, _pauses, _answers, _tasks))


def _leases(world: World, agent: AgentEntry) -> Iterator[Wait]:
    for lease in world.state.queued_by[agent.id]:
        obstacles = list(
            islice(chain(conflicts.blockers(world, lease), conflicts.ahead(world, lease)), conflicts.MOST_NAMED)
        )
        on = list(dict.fromkeys(each.holder for each in obstacles))
        wanted = list(conflicts.contested(lease, obstacles)) or lease.resources
        text = f"in line for {wording.resources(world, wanted, agent.id)} behind {wording.some(on)}"
        yield Wait(kind="lease", id=lease.id, since=lease.requested_at, on=on, text=text)


def _files(world: World, agent: AgentEntry) -> Iterator[Wait]:
    for lease in world.state.denied_to[agent.id]:
        wants = [want for want in lease.wants if want.agent == agent.id]
        text = f"waits for {wording.resources(world, [each.resource for each in wants], agent.id)} from {lease.holder}"
        yield Wait(kind="file", id=lease.id, since=wants[0].since or agent.since, on=[lease.holder], text=text)


def _pauses(world: World, agent: AgentEntry) -> Iterator[Wait]:
    for pause in world.state.pauses.all():
        if stopped := pause.stopped.get(agent.id):
            text = f"waits for {pause.by} to resume it, to {stopped[1]}"
            yield Wait(kind="pause", id=pause.id, since=stopped[0], on=[pause.by], text=text)


def _answers(world: World, agent: AgentEntry) -> Iterator[Wait]:
    """Until it is told that none is coming."""
    asked = sorted(
        (each for each in world.state.asked_by[agent.id] if not each.is_reported), key=lambda item: item.message_id
    )
    for id, copies in groupby(asked, key=lambda item: item.message_id):
        items = list(copies)
        on = [item.owner for item in items]
        text = f"waits for {wording.some(on)} to answer #{id}"
        yield Wait(kind="answer", id=id, since=items[0].sent_at or agent.since, on=on, text=text)


def _tasks(world: World, agent: AgentEntry) -> Iterator[Wait]:
    """Those that it is to do once they are ready, and those that it has handed to others."""
    names = [agent.id, *([agent.role] if agent.role else [])]
    for task in {task.id: task for name in names for task in world.state.open_tasks_of[name]}.values():
        is_its_own = task.claimant == agent.id or task.assignee in names
        is_awaited = task.status == "waiting" if is_its_own else task.claimant or task.assignee or task.dispatch
        if is_awaited and not is_stalled(world, task):
            doers = [task.claimant or task.offered_to or task.assignee] if task.status != "waiting" else task.waits_for
            on = [fit.inbox for each in doers if isinstance(each, str) for fit in addresses.candidates(world, each)]
            text = f"waits for task {task.id} to be {'ready' if is_its_own else 'done'}"
            yield Wait(kind="task", id=task.id, since=task.created_at, on=on, text=text)


def is_stalled(world: World, task: TaskEntry) -> bool:
    """Whether something that it waits for has failed or gone."""
    tasks = [world.state.tasks.get(each) for each in task.waits_for if isinstance(each, int)]
    agents = [each for each in task.waits_for if isinstance(each, str)]
    return any(each is None or each.finished_at for each in tasks) or any(id not in world.state.agents for id in agents)
