"""What becomes of a lease once it exists: renewal, release, revocation and expiry."""

from datetime import timedelta

from iacp.protocol.answers import Checked, Leases, OneLease, Standing
from iacp.protocol.commands import Check, GetLease, ListLeases, Release, Renew, Revoke, Uphold
from iacp.protocol.errors import Refusal, invalid, not_found
from iacp.protocol.quoting import label
from iacp.protocol.records import LeaseStatus
from iacp.protocol.resources import fold, pattern_of
from iacp.rules import tasks, wording
from iacp.rules.chat import requests
from iacp.rules.entries import LeaseEntry
from iacp.rules.leases import conflicts, edits, endings, grants, queue
from iacp.rules.leases.acquiring import resolve
from iacp.rules.mail import delivery
from iacp.rules.pagination import page
from iacp.rules.world import Caller, World

OVERDUE = timedelta(seconds=5)
GRACE = timedelta(seconds=30)


def replay_change(world: World, answer: OneLease) -> OneLease:
    return OneLease(lease=grants.present(world, answer.lease))


def renew(world: World, caller: Caller, command: Renew) -> OneLease:
    lease = world.find(LeaseEntry, command.id)
    if lease is None or lease.holder != caller.id or not lease.is_live:
        fate = f"was {lease.status}" if lease and lease.holder == caller.id else "is not yours"
        raise Refusal(
            "lease_lost",
            f"Lease {command.id} {fate}.",
            "Stop the work that it protected. Acquire it again before you go on.",
        )
    if lease.kind == "edit":
        raise invalid("id", f"lease {lease.id} is an edit lease, which only editing renews")
    if lease.status == "queued":
        return OneLease(lease=queue.stay(world, lease))
    ttl = world.state.policy.terms(caller.requester, lease.resources).allowed(command.ttl or lease.ttl)
    return OneLease(lease=grants.extend(world, lease.but(ttl=ttl)))


def release(world: World, caller: Caller, command: Release) -> OneLease:
    """Releasing what has ended is no error: the answer's status says how it ended."""
    lease = _known(world, command.id)
    if lease.holder != caller.id:
        detail = f"Lease {lease.id} belongs to {lease.holder}."
        raise Refusal("forbidden", detail, "Ask the holder to release it, or a person to revoke it.")
    if not lease.is_live:
        return OneLease(lease=lease)
    if command.resources and (kept := _without(lease, resolve(world, caller, command.resources))):
        return OneLease(lease=endings.narrow(world, lease, kept, command.note))
    return OneLease(lease=finish(world, lease, "released", command.note))


def revoke(world: World, caller: Caller, command: Revoke) -> OneLease:
    lease = _known(world, command.id)
    if lease.is_live:
        lease = finish(world, lease, "revoked", command.reason)
        if lease.holder != caller.id:
            tell_of_loss(world, lease, f"was revoked by {caller.id}{wording.reason(command.reason)}")
    return OneLease(lease=lease)


def uphold(world: World, caller: Caller, command: Uphold) -> OneLease:
    lease = _known(world, command.id)
    if lease.status == "granted" and not lease.upheld_by:
        lease = world.announce("lease.upheld", lease.but(upheld_by=caller.id))
    return OneLease(lease=lease.seen_at(world.now))


def check(world: World, caller: Caller, command: Check) -> Checked:
    (resource,) = resolve(world, caller, [command.resource])
    # Read as one name, so that `deploy:*` is not vouched for by a lease on `deploy:staging`.
    name = pattern_of(resource.removesuffix("/"), edited=True)
    leases = world.state.held.overlapping([name])
    # Judged here too, because with the store failing no expiry can be recorded.
    return Checked(valid=any(lease.fence == command.fence and lease.expires_at > world.now for lease in leases))


def get(world: World, caller: Caller, command: GetLease) -> Standing:
    lease = _known(world, command.id)
    overlapping = world.state.queued.overlapping(lease.patterns) if lease.status == "granted" else []
    waiters = sorted((each for each in overlapping if conflicts.exclude(lease, each)), key=conflicts.rank)
    return Standing(lease=lease.seen_at(world.now), waiters=list(waiters[: conflicts.MOST_NAMED]))


def list_leases(world: World, caller: Caller, command: ListLeases) -> Leases:
    leases = world.state.leases.all()
    if command.resources:
        patterns = [pattern_of(resource) for resource in resolve(world, caller, command.resources)]
        leases = [*world.state.held.overlapping(patterns), *world.state.queued.overlapping(patterns)]
    shown, cursor = page((each for each in leases if command.holder in (None, each.holder)), command)
    return Leases(leases=[lease.seen_at(world.now) for lease in shown], next=cursor, seq=world.seq)


def fall_due(world: World, lease: LeaseEntry) -> None:
    is_out_of_hold = lease.hold_left_at(world.now) == 0 and lease.pressed_at is not None
    if lease.status == "queued":
        queue.drop(world, lease, "it was not served within a day")
    # So late a finding means that the hub was down or asleep, and the holder had no way to renew.
    elif world.now - lease.expires_at > OVERDUE and not (lease.had_grace or is_out_of_hold):
        grace = min(GRACE, timedelta(seconds=lease.ttl))
        world.announce("lease.reprieved", lease.but(had_grace=True).lasting(world.now + grace, world.now))
    elif is_out_of_hold:
        why = "others had waited for it as long as the policy allows"
        tell_of_loss(world, finish(world, lease, "expired", why), f"ended, because {why}")
    elif lease.kind == "edit":
        edits.expire(world, lease)
    else:
        fate = "expired" if lease.taken_up else "was not taken up in time, and has passed on"
        tell_of_loss(world, finish(world, lease, "expired"), fate)


def finish(world: World, lease: LeaseEntry, status: LeaseStatus, note: str = "") -> LeaseEntry:
    """End a lease. If it was a claim, the work is open again."""
    ended = endings.end(world, lease, status, note)
    if lease.kind == "claim":
        work, _, id = lease.resources[0].partition(":")
        (tasks if work == "task" else requests).claim_ended(world, ended, int(id))
    return ended


def _without(lease: LeaseEntry, released: list[str]) -> list[str]:
    held = {fold(name): name for name in lease.resources}
    for name in released:
        if held.pop(fold(name), None) is None:
            raise invalid("resources", f"{label(name)} is not one of those that lease {lease.id} names")
    return list(held.values())


def _known(world: World, id: int) -> LeaseEntry:
    if lease := world.find(LeaseEntry, id):
        return lease
    raise not_found(f"lease {id}", "Use an id that leases.list gives.")


def tell_of_loss(world: World, lease: LeaseEntry, fate: str) -> None:
    what = wording.resources(world, lease.resources, lease.holder)
    text = f"Your lease {lease.id} on {what} {fate}. Stop the work that it protected, or acquire it again."
    delivery.notify(world, lease.holder, text)
