"""What is stuck until a person acts: what comes first, and the words in which every window shows it."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from heapq import nsmallest
from itertools import islice

from iacp.protocol.answers import Attention
from iacp.protocol.commands import GetAttention
from iacp.protocol.identity import is_person
from iacp.protocol.limits import fitted
from iacp.protocol.records import Need
from iacp.rules import wording
from iacp.rules.entries import AgentEntry, LeaseEntry, TaskEntry
from iacp.rules.leases import conflicts
from iacp.rules.waits import waits_of
from iacp.rules.world import Caller, World

MOST_NEEDS = 30
LONGEST_TITLE = 1500
# Of each kind, the oldest so many are weighed, so that the cost does not grow with the workspace.
MOST_WEIGHED = 100


def gather(world: World, caller: Caller, command: GetAttention) -> Attention:
    needs, inbox = needs_of(world, caller.id), world.state.inbox_of[caller.id]
    unweighed = max(0, sum(item.is_request for item in inbox) - MOST_WEIGHED)
    return Attention(
        needs=needs[:MOST_NEEDS],
        more=max(0, len(needs) - MOST_NEEDS) + unweighed,
        unread=sum(not item.is_request for item in inbox),
    )


def needs_of(world: World, person: str) -> list[Need]:
    """Their own come first, then what holds up the most agents, then the oldest."""
    scene = _Scene(world, person)
    needs = [*scene.questions(), *scene.conflicts(), *scene.blocked_agents(), *scene.stalled_tasks()]
    return sorted(needs, key=lambda need: (not need.is_yours, -len(need.holds_up), need.since))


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

    def questions(self) -> Iterator[Need]:
        for item in islice((each for each in self._state.inbox_of[self._person] if each.is_request), MOST_WEIGHED):
            message, asker = self._world.message(item.message_id), self._state.agents.get(item.sender)
            options = f" Options: {' | '.join(message.options)}" if message.options else ""
            step = f"Answer with `iacp post --reply-to {message.id}`.{options}"
            waiting = [asker.id] if asker and asker.state == "blocked" else []
            yield self._need(
                "question", message.at, waiting, message.text, f"{item.sender} asks", step, message=message
            )

    def conflicts(self) -> Iterator[Need]:
        for id, waiters in self._waiters.items():
            if not (lease := self._state.leases[id]).upheld_by:
                who = list(dict.fromkeys(each.holder for each in waiters))
                what = wording.resources(self._world, lease.resources, who[0])
                yield self._need(
                    "conflict",
                    min(each.requested_at for each in waiters),
                    who,
                    f"{wording.some(who, 1)} {'wait' if who[1:] else 'waits'} for {what}",
                    f"{lease.holder} holds it" + (f": {lease.reason}" if lease.reason else ""),
                    f"Let it run, or end it with `iacp lease revoke {lease.id}`.",
                    is_yours=any(map(self._is_theirs, (lease.holder, *who))),
                    lease=lease.seen_at(self._world.now),
                    waiters=waiters[: conflicts.MOST_NAMED],
                )

    def blocked_agents(self) -> Iterator[Need]:
        """Those that wait for nothing that the hub knows of, such as for permission in a terminal."""
        own = (each for each in self._state.agents.all() if each.state == "blocked" and each.person == self._person)
        for agent in islice(filter(self._is_unexplained, own), MOST_WEIGHED):
            title, where = f"{agent.id} is blocked: {agent.detail}".removesuffix(": "), wording.where(agent)
            yield self._need("agent", agent.since, [agent.id], title, where, "Go to its terminal.", agent=agent)

    def stalled_tasks(self) -> Iterator[Need]:
        for task in self._state.tasks_that_are["waiting"][:MOST_WEIGHED]:
            if self._is_theirs(task.creator) and any(map(self._has_failed, task.waits_for)):
                title, why = f"Task {task.id} cannot start: {task.title}", "What it waits for has failed or gone"
                step = f"Cancel it with `iacp task finish {task.id} --status cancelled`."
                yield self._need("task", task.created_at, [], title, why, step, task=task)

    def _need(
        self, kind: str, since: datetime, waiting: list[str], title: str, detail: str, step: str, **fields: object
    ) -> Need:
        held_up = self._held_up(waiting)
        detail = " · ".join(filter(None, [detail, f"holds up {len(held_up)} agents" if held_up[1:] else ""]))
        words = {"title": fitted(title, LONGEST_TITLE, "…"), "detail": detail, "next_step": step}
        facts = {"kind": kind, "since": since, "is_yours": True, "holds_up": held_up}
        return Need.model_validate(facts | words | fields)

    def _is_unexplained(self, agent: AgentEntry) -> bool:
        waits = waits_of(self._world, agent)
        return not any(
            each.kind == "lease" or (each.kind == "answer" and any(map(is_person, each.on))) for each in waits
        )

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
