"""The queue of those who wait for a lease: joining it, being served, and being told why not."""

from datetime import timedelta
from functools import partial
from itertools import pairwise

from iacp.protocol import limits
from iacp.protocol.errors import Refusal
from iacp.protocol.owners import is_a_shell_command
from iacp.protocol.records import Previous
from iacp.rules import wording
from iacp.rules.entries import LeaseEntry
from iacp.rules.leases import conflicts, edits, lifecycle
from iacp.rules.mail import delivery
from iacp.rules.trie import Queue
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
    # Whoever let a lease stand did not know of this waiter. A lease on several things is counted under the one wanted.
    for held in (each for each in obstacles if each.upheld_by or (each.resources[1:] and not each.contended)):
        world.put(held.but(upheld_by=None, contended=held.contended or conflicts.contended(held, [asked])))
    queued = asked.but(
        id=lifecycle.id_for(world, asked), status="queued", contended=conflicts.contended(asked, obstacles)
    )
    return world.announce("lease.queued", queued.lasting(world.now + PATIENCE, world.now))


def stay(world: World, waiter: LeaseEntry) -> LeaseEntry:
    return world.put(waiter.lasting(world.now + PATIENCE, world.now))


def serve(world: World, changed: list[LeaseEntry], has_narrowed: bool) -> None:
    """Bring the queues up to date after these leases were granted, queued, narrowed or ended."""
    state = world.state
    if not (state.queued_by or state.pressed_of) or not any(_concerns_a_queue(world, each) for each in changed):
        return
    # First too, because whose leases are pressed says who may pass a queue.
    _press(world, changed, has_narrowed)
    for queue in sorted(filter(partial(_may_move, world), state.queued), key=lambda each: each.waiters[0].rank):
        _move_up(world, queue, changed)
    # A grant to someone who also waits can close a cycle that no request did.
    for party in {each.party for each in changed if each.status == "granted"}:
        for waiter in reversed(state.queued_by[party]):
            if cycle := conflicts.cycle(world, waiter):
                lifecycle.drop(
                    world, state.leases[waiter.id], f"it became a deadlock, where {_steps(world, waiter, cycle)}"
                )


def _concerns_a_queue(world: World, lease: LeaseEntry) -> bool:
    return lease.fence is None or lease.pressed_at is not None or any(world.state.queued.near(lease.patterns))


def _may_move(world: World, queue: Queue) -> bool:
    """It is asked of every queue at every change, so it mostly gets by with one look at the table."""
    known = queue.obstacle
    held = world.state.leases.get(known.id) if known else None
    if not (known and held and held.status == "granted" and held.resources is known.resources):
        held = queue.obstacle = next(conflicts.blockers(world, queue.like.but(holder="")), None)
    if held is None or len(queue.waiters) == 1:
        return held is None or held.holder == queue.waiters[0].holder
    own = world.state.leases_of[held.holder]
    return any(each.status == "queued" and world.state.queued.of(each) is queue for each in own)


def _move_up(world: World, queue: Queue, changed: list[LeaseEntry]) -> None:
    is_held_up = False
    for waiter in list(queue.waiters):
        # Behind one that is held up, only a holder whom others wait for can be free to go.
        # A waiter's own deadline may be due at this very moment, and not yet judged.
        if (is_held_up and not _is_waited_for(world, waiter)) or waiter.expires_at <= world.now:
            continue
        if any(conflicts.blockers(world, waiter)) or any(conflicts.ahead(world, waiter)):
            is_held_up = True
        else:
            _grant(world, waiter, changed)


def _is_waited_for(world: World, waiter: LeaseEntry) -> bool:
    return any(party in world.state.pressed_of for party in (*waiter.parties, (waiter.holder, None)))


def _grant(world: World, waiter: LeaseEntry, changed: list[LeaseEntry]) -> None:
    lasts = min(waiter.ttl, TAKE_UP_WITHIN)
    lease = lifecycle.grant(world, waiter.but(taken_up=False, previous=_previous(waiter, changed)), lasts)
    what = wording.resources(world, lease.resources, lease.holder)
    if is_a_shell_command(lease.owner):
        text = f"It is your turn: {what} is kept for you for {lasts:.0f} s. Run the command that had to wait"
        text += f"{wording.reason(lease.reason)} again now, if that is still right. {wording.previous(lease)}"
    else:
        text = f"It is your turn: lease {lease.id} on {what} is granted. Take it up within {lasts:.0f} s, by asking "
        text += f"for it again or renewing it, or it passes on. {wording.previous(lease)}"
    world.put(lease.but(notice=delivery.notify(world, lease.holder, "lease_granted", text.rstrip())))


def _previous(waiter: LeaseEntry, changed: list[LeaseEntry]) -> Previous | None:
    for lease in reversed(changed):
        # One that is still granted is here because it was narrowed, and no longer names what it gave up.
        overlaps = lease.is_live or any(a.overlaps(b) for a in lease.patterns for b in waiter.patterns)
        if lease.pressed_at and overlaps:
            told = Previous(holder=lease.holder, reason=lease.reason, note=lease.note)
            return told if lease.taken_up else lease.previous
    return None


def _press(world: World, changed: list[LeaseEntry], has_narrowed: bool) -> None:
    """Start or stop the clock of each lease that others wait for, and tell its holder once.

    One that was narrowed no longer names what it gave up, so then everything is looked at.
    """
    state = world.state
    around = [pattern for lease in changed if lease.status != "queued" for pattern in lease.patterns]
    for lease in state.pressed.all() if has_narrowed else list(state.pressed.overlapping(around)):
        if not any(conflicts.waiters_for(world, lease)):
            _retime(world, lease, lease.but(pressed_at=None, hold_left=lease.hold_left_at(world.now)))
    # The first two of a queue stand for all of it, since the first may be the holder itself.
    firsts = [
        each for queue in (state.queued if has_narrowed else state.queued.near(around)) for each in queue.waiters[:2]
    ]
    joined = [each for lease in changed if (each := state.leases.get(lease.id)) and each.status == "queued"]
    for waiter in sorted([*firsts, *joined], key=lambda each: each.rank):
        for lease in edits.contest(world, waiter, conflicts.MOST_PRESSED):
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
