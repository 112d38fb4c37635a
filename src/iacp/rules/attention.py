"""What is stuck until a person acts, and what comes first."""

from collections.abc import Iterable, Iterator
from heapq import nsmallest
from itertools import islice

from iacp.protocol.answers import Attention
from iacp.protocol.commands import GetAttention
from iacp.protocol.records import Need
from iacp.rules.entries import LeaseEntry, TaskEntry
from iacp.rules.leases import conflicts
from iacp.rules.world import Caller, World

MOST_NEEDS = 30
# Of each kind, the oldest so many are weighed, so that the cost does not grow with the workspace.
MOST_WEIGHED = 100


def gather(world: World, caller: Caller, command: GetAttention) -> Attention:
    """The caller's own come first, then what holds up the most agents, then the oldest."""
    scene = _Scene(world, caller.id)
    needs = [*scene.questions(), *scene.conflicts(), *scene.blocked_agents(), *scene.stalled_tasks()]
    needs.sort(key=lambda need: (not need.is_yours, -len(need.holds_up), need.since))
    inbox = world.state.inbox_of[caller.id]
    unweighed = max(0, sum(item.is_request for item in inbox) - MOST_WEIGHED)
    return Attention(
        needs=needs[:MOST_NEEDS],
        more=max(0, len(needs) - MOST_NEEDS) + unweighed,
        unread=sum(not item.is_request for item in inbox),
    )


class _Scene:
    def __init__(self, world: World, person: str) -> None:
        self._world = world
        self._state = world.state
        self._person = person
        self._waiters: dict[int, list[LeaseEntry]] = {}
        self._behind: dict[str, set[str]] = {}
        for waiter in nsmallest(MOST_WEIGHED, self._state.queued.all(), key=conflicts.rank):
            for held in islice(conflicts.blockers(world, waiter), conflicts.MOST_NAMED):
                self._waiters.setdefault(held.id, []).append(waiter)
                self._behind.setdefault(held.holder, set()).add(waiter.holder)
        self._askers = {
            item.sender for item in self._state.items.all() if item.is_request and item.owner in self._state.people
        }

    def questions(self) -> Iterator[Need]:
        for item in islice((each for each in self._state.inbox_of[self._person] if each.is_request), MOST_WEIGHED):
            message, asker = self._world.message(item.message_id), self._state.agents.get(item.sender)
            waiting = [asker.id] if asker and asker.state == "blocked" else []
            yield Need(
                kind="question", since=message.at, is_yours=True, holds_up=self._held_up(waiting), message=message
            )

    def conflicts(self) -> Iterator[Need]:
        for id, waiters in self._waiters.items():
            if not (lease := self._state.leases[id]).upheld_by:
                yield Need(
                    kind="conflict",
                    since=min(each.requested_at for each in waiters),
                    is_yours=any(self._is_theirs(each.holder) for each in (lease, *waiters)),
                    holds_up=self._held_up(each.holder for each in waiters),
                    lease=lease.seen_at(self._world.now),
                    waiters=list(waiters[: conflicts.MOST_NAMED]),
                )

    def blocked_agents(self) -> Iterator[Need]:
        """Those that wait for nothing that the hub knows of, such as for permission in a terminal."""
        explained = self._askers.union(*self._behind.values())
        own = (each for each in self._state.agents.all() if each.state == "blocked" and each.person == self._person)
        for agent in islice((each for each in own if each.id not in explained), MOST_WEIGHED):
            yield Need(kind="agent", since=agent.since, is_yours=True, holds_up=self._held_up([agent.id]), agent=agent)

    def stalled_tasks(self) -> Iterator[Need]:
        for task in self._state.tasks_that_are["waiting"][:MOST_WEIGHED]:
            if self._is_theirs(task.creator) and any(map(self._has_failed, task.waits_for)):
                yield Need(kind="task", since=task.created_at, is_yours=True, task=task)

    def _held_up(self, agents: Iterable[str]) -> list[str]:
        """These, and whoever waits for their leases, and so on."""
        found = list(dict.fromkeys(agents))
        for agent in found:
            found.extend(sorted(self._behind.get(agent, set()).difference(found)))
        return found

    def _is_theirs(self, identity: str) -> bool:
        agent = self._state.agents.get(identity)
        return self._person in (identity, agent and agent.person)

    def _has_failed(self, awaited: int | str) -> bool:
        if isinstance(awaited, str):
            return awaited not in self._state.agents
        task: TaskEntry | None = self._state.tasks.get(awaited)
        return task is None or task.finished_at is not None
