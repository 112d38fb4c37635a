"""What stands between a request and its grant: leases that are held, and waiters that come first."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice, takewhile

from iacp.rules.entries import LeaseEntry
from iacp.rules.trie import Queue
from iacp.rules.world import World

Party = tuple[str, str | None]

MOST_NAMED = 20
# So many of the leases in a request's way are put on notice at once. As they end, the next ones are.
MOST_PRESSED = 50
_MOST_COMPARED = 32


def blockers(world: World, lease: LeaseEntry) -> Iterator[LeaseEntry]:
    """The granted leases in the way of this one."""
    return (held for held in world.state.held.overlapping(lease.patterns) if exclude(held, lease))


def contended(lease: LeaseEntry, obstacles: list[LeaseEntry]) -> str:
    """The first of its resources that the first obstacle covers. That is the one to blame for its wait."""
    return next(contested(lease, obstacles[:1]), lease.resources[0])


def contested(lease: LeaseEntry, others: list[LeaseEntry]) -> Iterator[str]:
    """Those of its resources that any of the others covers."""
    if len(lease.resources) == 1:
        return iter(lease.resources)
    theirs = {pattern for each in others for pattern in each.patterns}
    # Two names meet only if they are equal, so most of a large lease needs no comparing.
    wide = [pattern for pattern in theirs if pattern.name is None][:_MOST_COMPARED]
    pairs = zip(lease.resources, lease.patterns, strict=True)
    return (
        name
        for name, own in pairs
        if own in theirs or any(map(own.overlaps, wide if own.name else islice(theirs, _MOST_COMPARED)))
    )


def exclude(a: LeaseEntry, b: LeaseEntry) -> bool:
    """Given that their resources overlap."""
    edits = (a.kind, b.kind).count("edit")
    # An agent's edits are not one of its jobs, so they stand in the way of none of them.
    if a.is_part_of(b) or b.is_part_of(a) or (edits and a.holder == b.holder):
        return False
    if edits == 2:
        return a.place == b.place
    return "exclusive" in (a.mode, b.mode)


def waiters_for(world: World, held: LeaseEntry) -> Iterator[LeaseEntry]:
    return (each for queue in _opposed(world, held) for each in queue.waiters if exclude(held, each))


def ahead(world: World, lease: LeaseEntry) -> Iterator[LeaseEntry]:
    """The waiters that this one must let go first, even if its resources are free."""
    own, behind_it = lease.rank, None
    for queue in _opposed(world, lease):
        for waiter in takewhile(lambda each: each.rank < own, queue.waiters):
            # To stand behind someone who waits for oneself would be a deadlock of the queue's own making.
            behind_it = _waiting_on(world, lease) if behind_it is None else behind_it
            if waiter.id in behind_it or not exclude(waiter, lease):
                continue
            # Edits stop for a waiter only once nothing but edits is in its way, or one waiter would idle a team.
            if lease.kind != "edit" or all(each.kind == "edit" for each in blockers(world, waiter)):
                yield waiter


def cycle(world: World, waiter: LeaseEntry) -> list[LeaseEntry]:
    """Held leases such that `waiter` waits for the first, its holder for the next, and so on back to `waiter`."""
    if not any(any(waiters_for(world, held)) for held in _held_by(world, waiter)):
        return []
    # For each party that is reached: its lease that is waited for, and the party that waits for that.
    reached: dict[Party, tuple[LeaseEntry, Party]] = {}
    pending = [(waiter, waiter.party)]
    for wanted, party in pending:
        for held in blockers(world, wanted):
            if waiter.is_part_of(held):
                path = [held]
                while party != waiter.party:
                    path.append(reached[party][0])
                    party = reached[party][1]
                return path[::-1]
            if held.party not in reached:
                reached[held.party] = held, party
                pending += ((each, held.party) for each in world.state.queued_by[held.party])
    return []


def _opposed(world: World, lease: LeaseEntry) -> Iterator[Queue]:
    return (each for each in world.state.queued.near(lease.patterns) if "exclusive" in (lease.mode, each.like.mode))


def _held_by(world: World, lease: LeaseEntry) -> Iterator[LeaseEntry]:
    own = world.state.leases_of[lease.holder]
    return (each for each in own if lease.is_part_of(each) and each.status == "granted" and each.kind != "claim")


def _waiting_on(world: World, lease: LeaseEntry) -> set[int]:
    """The waiters that cannot be served until the holder of `lease` lets something go."""
    pending = [each for held in _held_by(world, lease) for each in waiters_for(world, held)]
    found, parties = {each.id for each in pending}, set(lease.parties)
    # For each queue, the rank from which all that stand behind it have been found, so that it is walked once.
    walked: dict[int, tuple[datetime, float]] = {}
    for waiter in pending:
        following: list[LeaseEntry] = []
        if not parties.issuperset(waiter.parties):
            parties.update(waiter.parties)
            following += (each for held in _held_by(world, waiter) for each in waiters_for(world, held))
        own, queue = waiter.rank, world.state.queued.of(waiter).like.id
        if queue not in walked or own < walked[queue]:
            walked[queue] = own
            following += (each for other in _opposed(world, waiter) for each in other.waiters if each.rank > own)
        for each in following:
            if each.id not in found:
                found.add(each.id)
                pending.append(each)
    return found
