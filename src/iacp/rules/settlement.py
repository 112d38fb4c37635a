"""What a change sets in motion: notices are withdrawn, claimed work reopens, tasks become ready, the queue moves up.

It runs after each command and each deadline, in the same commit. So no rule has to remember it, and leases need not
know of tasks or chat.
"""

from collections.abc import Callable
from typing import Any

from iacp.rules import dispatch, merges, notes, presence, stalls, tasks
from iacp.rules.chat import exchanges, requests
from iacp.rules.entries import (
    AgentEntry,
    AlertGroupEntry,
    BranchEntry,
    ConflictEntry,
    Entry,
    ExchangeEntry,
    ItemEntry,
    LeaseEntry,
    NoteEntry,
    PauseEntry,
    TaskEntry,
    TokenEntry,
    TouchEntry,
)
from iacp.rules.leases import lifecycle, queue
from iacp.rules.mail import delivery
from iacp.rules.webhooks import alerts
from iacp.rules.world import World

_ONLY_RETIMED = {"lease.contested", "lease.reprieved", "lease.retimed", "lease.upheld"}

# Each of these moves its entry's deadline, or ends the entry.
_WHEN_DUE: dict[type[Entry], Callable[[World, Any], object]] = {
    AgentEntry: presence.fall_silent,
    AlertGroupEntry: alerts.fall_due,
    ExchangeEntry: exchanges.end,
    LeaseEntry: lifecycle.fall_due,
    NoteEntry: notes.fall_due,
    TaskEntry: lambda world, task: (
        world.put(task.but(is_forgotten=True)) if task.finished_at else dispatch.fall_due(world, task)
    ),
    TouchEntry: lambda world, touch: world.put(touch.but(is_forgotten=True)),
    BranchEntry: lambda world, branch: world.put(branch.but(is_forgotten=True)),
    ConflictEntry: merges.close,
    TokenEntry: lambda world, token: world.put(token.but(revoked=True)),
}


def settle(world: World) -> None:
    while news := world.announcements[world.settled :]:
        world.settled += len(news)
        changes = [(type, about) for _, type, _, about in news if isinstance(about, Entry)]
        for type, about in changes:
            _follow_up(world, type, about)
        if others := [(type, about) for type, about in changes if not isinstance(about, LeaseEntry)]:
            _pass_work_on(world, others)
        leases = [about for type, about in changes if isinstance(about, LeaseEntry) and _moves(type, about)]
        queue.serve(world, leases, has_narrowed=any(type == "lease.narrowed" for type, _ in changes))


def _pass_work_on(world: World, changes: list[tuple[str, Entry]]) -> None:
    # Only now, since its claims have reopened and may have found other takers.
    for type, about in changes:
        if type == "agent.left" and isinstance(about, AgentEntry):
            requests.agent_left(world, about)
    closed = {about.message_id: about for _, about in changes if isinstance(about, ItemEntry) and not about.is_live}
    for item in (each for each in closed.values() if each.is_request):
        requests.closed(world, item)
    if any(isinstance(about, (AgentEntry, TaskEntry, PauseEntry)) for _, about in changes):
        dispatch.run(world)


def _follow_up(world: World, type: str, about: Entry) -> None:
    for notice in filter(None, about.notices):
        delivery.withdraw_outdated(world, world.state.items_about[notice], type)
    if isinstance(about, LeaseEntry) and about.kind == "claim" and not about.is_live:
        work, _, id = about.resources[0].partition(":")
        (tasks if work == "task" else requests).claim_ended(world, about, int(id))
    elif isinstance(about, AgentEntry) and type in ("agent.state_changed", "agent.left"):
        tasks.agent_changed(world, about)
        if about.state == "idle":
            stalls.break_circle(world, about)
    elif isinstance(about, TaskEntry) and about.finished_at:
        tasks.task_ended(world, about)


def _moves(type: str, lease: LeaseEntry) -> bool:
    """A renewal matters only as the taking up of a grant, whose holder may now be told of waiters."""
    if type == "lease.renewed":
        return lease.pressed_at is not None and not lease.knows_of_waiters
    return lease.kind != "claim" and type not in _ONLY_RETIMED


def advance(world: World) -> None:
    """What the passing of time changes. It is judged before every command; a timer only makes it prompt."""
    while (first := world.state.deadlines.first()) and first[0] <= world.now:
        _WHEN_DUE[type(first[1])](world, first[1])
        settle(world)
