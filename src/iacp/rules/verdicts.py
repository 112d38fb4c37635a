"""A person's verdict on a contested lease. It applies to the waiters that they were shown, and says what came of it."""

from heapq import nsmallest
from itertools import chain, islice

from iacp.protocol.answers import OneLease
from iacp.protocol.commands import Revoke, Uphold
from iacp.protocol.errors import Refusal
from iacp.rules import settlement, wording
from iacp.rules.entries import LeaseEntry
from iacp.rules.leases import conflicts, lifecycle
from iacp.rules.leases.operations import known
from iacp.rules.world import Caller, World


def revoke(world: World, caller: Caller, command: Revoke) -> OneLease:
    lease = known(world, command.id)
    if not lease.is_live:
        return OneLease(lease=lease, text=f"It had been {lease.status} already.")
    waiters = _waiters(world, lease)
    if command.waiters and not any(each.id in command.waiters for each in waiters):
        raise _changed(lease, waiters)
    ended = lifecycle.end(world, lease, "revoked", command.reason)
    if ended.holder != caller.id:
        lifecycle.tell_of_loss(world, ended, f"was revoked by {caller.id}{wording.reason(command.reason)}")
    # Only the queue's own rules can say who gets it. A refusal undoes all of this.
    settlement.settle(world)
    after = [each for waiter in waiters if (each := world.state.leases.get(waiter.id))]
    served = [each for each in after if each.status == "granted"]
    if command.waiters is not None and _has_strangers(served, command.waiters):
        raise _changed(lease, waiters)
    return OneLease(lease=ended, text=_outcome(world, served, [each for each in after if each.status == "queued"]))


def uphold(world: World, caller: Caller, command: Uphold) -> OneLease:
    lease = known(world, command.id)
    if lease.status != "granted":
        return OneLease(lease=lease.seen_at(world.now), text=f"Nothing was done: that lease is {lease.status}.")
    waiters = _waiters(world, lease)
    if not lease.upheld_by:
        if command.waiters is not None and _has_strangers(waiters, command.waiters):
            raise _changed(lease, waiters)
        lease = world.announce("lease.upheld", lease.but(upheld_by=caller.id))
    in_line = wording.some([each.holder for each in waiters]) or "nobody"
    return OneLease(lease=lease.seen_at(world.now), text=f"It stays with {lease.holder}. In line: {in_line}.")


def _waiters(world: World, lease: LeaseEntry) -> list[LeaseEntry]:
    """As many as any window shows."""
    waiters = conflicts.waiters_for(world, lease) if lease.status == "granted" else iter(())
    return nsmallest(conflicts.MOST_NAMED, waiters, key=lambda waiter: waiter.rank)


def _has_strangers(waiters: list[LeaseEntry], shown: list[int]) -> bool:
    return any(each.id not in shown for each in waiters)


def _changed(lease: LeaseEntry, waiters: list[LeaseEntry]) -> Refusal:
    now = wording.some([each.holder for each in waiters]) or "nobody"
    detail = (
        f"Who waits for lease {lease.id} has changed since you were shown it, so nothing was done. Now it is {now}."
    )
    return Refusal("changed", detail, "Look at it again, and then decide.")


def _outcome(world: World, served: list[LeaseEntry], waiting: list[LeaseEntry]) -> str:
    said = ["Revoked."]
    if served:
        said.append(f"{wording.some([each.holder for each in served])} {'have' if served[1:] else 'has'} it now.")
    if waiting:
        first = waiting[0]
        obstacles = islice(chain(conflicts.blockers(world, first), conflicts.ahead(world, first)), conflicts.MOST_NAMED)
        said.append(f"{first.holder} still waits, behind {wording.some([*{each.holder: None for each in obstacles}])}.")
    return " ".join(said if served or waiting else ["Revoked. Nobody was in line for it."])
