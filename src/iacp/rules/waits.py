"""The one answer to "what does this agent wait for?". It is read off the leases, the inboxes and the tasks."""

from collections.abc import Iterator
from itertools import chain, groupby, islice

from iacp.protocol.records import Wait
from iacp.rules import wording
from iacp.rules.entries import AgentEntry
from iacp.rules.leases import conflicts
from iacp.rules.world import World


def waits_of(world: World, agent: AgentEntry) -> Iterator[Wait]:
    return chain.from_iterable(each(world, agent) for each in (_leases, _files, _answers, _tasks))


def _leases(world: World, agent: AgentEntry) -> Iterator[Wait]:
    for lease in world.state.leases_of[agent.id]:
        if lease.status == "queued":
            obstacles = chain(conflicts.blockers(world, lease), conflicts.ahead(world, lease))
            on = list(dict.fromkeys(each.holder for each in islice(obstacles, conflicts.MOST_NAMED)))
            text = f"in line for {wording.resources(world, lease.resources, agent.id)} behind {wording.some(on)}"
            yield Wait(kind="lease", id=lease.id, since=lease.requested_at, on=on, text=text)


def _files(world: World, agent: AgentEntry) -> Iterator[Wait]:
    for lease in world.state.denied_to[agent.id]:
        wants = [want for want in lease.wants if want.agent == agent.id]
        text = f"waits for {wording.resources(world, [each.resource for each in wants], agent.id)} from {lease.holder}"
        yield Wait(kind="file", id=lease.id, since=wants[0].since or agent.since, on=[lease.holder], text=text)


def _answers(world: World, agent: AgentEntry) -> Iterator[Wait]:
    asked = sorted(world.state.asked_by[agent.id], key=lambda item: item.message_id)
    for id, copies in groupby(asked, key=lambda item: item.message_id):
        items = list(copies)
        on = [item.owner for item in items]
        text = f"waits for {wording.some(on)} to answer #{id}"
        yield Wait(kind="answer", id=id, since=items[0].sent_at or agent.since, on=on, text=text)


def _tasks(world: World, agent: AgentEntry) -> Iterator[Wait]:
    """Those that it is to do once they are ready, and those that it made for others."""
    names = [agent.id, *([agent.role] if agent.role else [])]
    for task in {task.id: task for name in names for task in world.state.open_tasks_of[name]}.values():
        is_its_own = task.claimant == agent.id or task.assignee in names
        if task.status == "waiting" or not is_its_own:
            on = [each for each in (*task.waits_for, task.claimant or task.assignee) if isinstance(each, str)]
            text = f"waits for task {task.id} to be {'ready' if is_its_own else 'done'}"
            yield Wait(kind="task", id=task.id, since=task.created_at, on=sorted({*on} - {*names}), text=text)
