"""The queue of those who wait for a lease: joining it, being served, and being told why not."""

from datetime import timedelta
from itertools import pairwise

from iacp.protocol import limits
from iacp.protocol.errors import Refusal
from iacp.protocol.records import Previous
from iacp.rules import wording
from iacp.rules.entries import LeaseEntry
from iacp.rules.leases import conflicts, edits, lifecycle
from iacp.rules.mail import delivery
from iacp.rules.world import World

PATIENCE = timedelta(seconds=limits.LONGEST_TTL)
TAKE_UP_WITHIN = 55


def join(world: World, asked: LeaseEntry, obstacles: list[LeaseEntry]) -> LeaseEntry:
    if cycle := conflicts.cycle(world, asked):
        raise Refusal(
            "deadlock",
            f"That wait would be a deadlock: {_steps(world, asked, cycle)}.",
            "Release what you hold, then ask for everything that you need in one request.",
            cycle=[asked.holder, *(each.holder for each in cycle)],
        )
    # Whoever let a lease stand did not know of this waiter.
    for held in (each for each in obstacles if each.upheld_by):
        world.put(held.but(upheld_by=None))
    queued = asked.but(
        id=lifecycle.id_for(world, asked), status="queued", contended=conflicts.contended(asked, obstacles)
    )
    return world.announce("lease.queued", queued.lasting(world.now + PATIENCE, world.now))


def stay(world: World, waiter: LeaseEntry) -> LeaseEntry:
    return world.put(waiter.lasting(world.now + PATIENCE, world.now))


def serve(world: World, changed: list[LeaseEntry]) -> None:
    """Bring the queue up to date after these leases were granted, queued, narrowed or ended."""
    state = world.state
    if not (state.queued_by or state.pressed) or not any(_concerns_the_queue(world, each) for each in changed):
        return
    for waiter in _in_order(world):
        # Its own deadline may be due at this very moment, and not yet judged.
        if waiter.expires_at > world.now and not _is_held_up(world, waiter):
            _grant(world, state.leases[waiter.id], changed)
    # A grant to someone who also waits can close a cycle that no request did.
    for party in {each.party for each in changed if each.status == "granted"}:
        for waiter in reversed(state.queued_by[party]):
            if cycle := conflicts.cycle(world, waiter):
                lifecycle.drop(
                    world, state.leases[waiter.id], f"it became a deadlock, where {_steps(world, waiter, cycle)}"
                )
    _press(world)


def _in_order(world: World) -> list[LeaseEntry]:
    return sorted(world.state.queued.all(), key=conflicts.rank)


def _concerns_the_queue(world: World, lease: LeaseEntry) -> bool:
    is_wanted = next(world.state.queued.overlapping(lease.patterns), None) is not None
    return is_wanted or lease.fence is None or lease.pressed_at is not None


def _is_held_up(world: World, waiter: LeaseEntry) -> bool:
    return any(conflicts.blockers(world, waiter)) or any(conflicts.ahead(world, waiter))


def _grant(world: World, waiter: LeaseEntry, changed: list[LeaseEntry]) -> None:
    lasts = min(waiter.ttl, TAKE_UP_WITHIN)
    lease = lifecycle.grant(world, waiter.but(taken_up=False, previous=_previous(waiter, changed)), lasts)
    what = wording.resources(world, lease.resources, lease.holder)
    text = (
        f"It is your turn: lease {lease.id} on {what} is granted. Take it up within {lasts:.0f} s, by asking for "
        f"it again or renewing it, or it passes on. {wording.previous(lease)}"
    )
    world.put(lease.but(notice=delivery.notify(world, lease.holder, "lease_granted", text.rstrip())))


def _previous(waiter: LeaseEntry, changed: list[LeaseEntry]) -> Previous | None:
    for lease in reversed(changed):
        # One that is still granted is here because it was narrowed, and no longer names what it gave up.
        overlaps = lease.is_live or any(a.overlaps(b) for a in lease.patterns for b in waiter.patterns)
        if lease.pressed_at and overlaps:
            told = Previous(holder=lease.holder, reason=lease.reason, note=lease.note)
            return told if lease.taken_up else lease.previous
    return None


def _press(world: World) -> None:
    """Start or stop the clock of each lease that others wait for, and tell its holder once."""
    wanted: dict[int, LeaseEntry] = {}

    for waiter in _in_order(world):
        for held in edits.contest(world, waiter, conflicts.MOST_PRESSED):
            if held.id not in wanted or wanted[held.id].holder == held.holder:
                wanted[held.id] = waiter
    for lease in world.state.pressed[True]:
        if lease.id not in wanted:
            _retime(world, lease, lease.but(pressed_at=None, hold_left=lease.hold_left_at(world.now)))
    for id, waiter in wanted.items():
        lease = world.state.leases[id]
        if lease.pressed_at is None:
            lease = _retime(world, lease, lease.but(pressed_at=world.now))
        lifecycle.ask_to_release(world, lease, waiter.holder, waiter.reason)


def _retime(world: World, old: LeaseEntry, new: LeaseEntry) -> LeaseEntry:
    new = new.lasting(old.lasts_until or old.expires_at, world.now)
    return world.put(new) if new.expires_at == old.expires_at else world.announce("lease.retimed", new)


def _steps(world: World, waiter: LeaseEntry, cycle: list[LeaseEntry]) -> str:
    steps = [
        f"{asker.holder} waits for {wording.resources(world, held.resources, waiter.holder)}, held by {held.holder}"
        for asker, held in pairwise([waiter, *cycle])
    ]
    return "; ".join(steps[:10])
