"""What stands between a request and its grant: leases that are held, and waiters that come first."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from math import inf

from iacp.rules.entries import LeaseEntry
from iacp.rules.world import World

MOST_NAMED = 20
# So many of the leases in a request's way are put on notice at once. As they end, the next ones are.
MOST_PRESSED = 50
# A point of priority is worth this much waiting. So waiting raises priority, and nobody starves.
PRIORITY_POINT = timedelta(minutes=1)


def blockers(world: World, lease: LeaseEntry) -> Iterator[LeaseEntry]:
    """The granted leases in the way of this one."""
    return (held for held in world.state.held.overlapping(lease.patterns) if exclude(held, lease))


def contended(lease: LeaseEntry, obstacles: list[LeaseEntry]) -> str:
    """The first of its resources that the first obstacle covers. That is the one to blame for its wait."""
    theirs = obstacles[0].patterns
    pairs = zip(lease.resources, lease.patterns, strict=True)
    return next((name for name, pattern in pairs if any(map(pattern.overlaps, theirs))), lease.resources[0])


def exclude(a: LeaseEntry, b: LeaseEntry) -> bool:
    """Given that their resources overlap."""
    edits = (a.kind, b.kind).count("edit")
    # An agent's edits are not one of its jobs, so they stand in the way of none of them.
    if a.party == b.party or (edits and a.holder == b.holder):
        return False
    if edits == 2:
        return a.place == b.place
    return "exclusive" in (a.mode, b.mode)


def rank(lease: LeaseEntry) -> tuple[datetime, float]:
    """Lower goes first. All waiters age alike, so their order never changes."""
    return lease.requested_at - lease.priority * PRIORITY_POINT, lease.id or inf


def ahead(world: World, lease: LeaseEntry) -> Iterator[LeaseEntry]:
    """The waiters that this one must let go first, even if its resources are free."""
    cleared: set[int] = set()
    holds_any = any(each.status == "granted" for each in world.state.leases_of[lease.holder])
    for waiter in _earlier(world, lease):
        # To stand behind someone who waits for oneself would be a deadlock of the queue's own making.
        if holds_any and _waits_for(world, waiter, lease, cleared):
            continue
        # Edits stop for a waiter only once nothing but edits is in its way, or one waiter would idle a team.
        if lease.kind != "edit" or all(each.kind == "edit" for each in blockers(world, waiter)):
            yield waiter


def cycle(world: World, waiter: LeaseEntry) -> list[LeaseEntry]:
    """Held leases such that `waiter` waits for the first, its holder for the next, and so on back to `waiter`."""
    paths: list[tuple[LeaseEntry, list[LeaseEntry]]] = [(waiter, [])]
    visited = set()
    for wanted, path in paths:
        for held in blockers(world, wanted):
            if held.party == waiter.party:
                return [*path, held]
            if held.party not in visited:
                visited.add(held.party)
                paths.extend((each, [*path, held]) for each in world.state.queued_by[held.party])
    return []


def _earlier(world: World, lease: LeaseEntry) -> Iterator[LeaseEntry]:
    own = rank(lease)
    return (
        each for each in world.state.queued.overlapping(lease.patterns) if rank(each) < own and exclude(each, lease)
    )


def _waits_for(world: World, waiter: LeaseEntry, lease: LeaseEntry, cleared: set[int]) -> bool:
    """Whether `waiter` cannot be served until the holder of `lease` lets something go.

    `cleared` gathers the waiters that are known not to, so that a long queue is walked once.
    """
    pending, seen = [waiter], {waiter.id}
    for each in pending:
        if each.id in cleared:
            continue
        following = []
        for held in blockers(world, each):
            if held.party == lease.party:
                return True
            following += world.state.queued_by[held.party]
        for other in (*following, *_earlier(world, each)):
            if other.id not in seen:
                seen.add(other.id)
                pending.append(other)
    cleared |= seen
    return False
