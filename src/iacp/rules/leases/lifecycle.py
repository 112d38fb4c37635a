"""The operations on leases, and their expiry."""

from datetime import timedelta

from iacp.protocol import limits
from iacp.protocol.answers import Acquired, Checked, Leases, OneLease
from iacp.protocol.commands import Acquire, Check, ListLeases, Release, Renew, Revoke
from iacp.protocol.errors import Refusal, not_found
from iacp.protocol.records import LeaseStatus
from iacp.protocol.resources import canonical, fold, pattern_of
from iacp.rules import wording
from iacp.rules.chat import requests
from iacp.rules.entries import LeaseEntry
from iacp.rules.leases import edits, endings, grants
from iacp.rules.mail import delivery
from iacp.rules.paging import page
from iacp.rules.world import Caller, World

OVERDUE = timedelta(seconds=5)
GRACE = timedelta(seconds=30)


def acquire(world: World, caller: Caller, command: Acquire) -> Acquired:
    resources = resolve(world, caller, command.resources)
    terms = {"mode": command.mode, "reason": command.reason, "owner": command.owner}
    asked = grants.draft(world, caller.id, resources, command.ttl, **terms)
    if held := grants.same_as(world, asked):
        renewed = grants.extend(world, held.but(ttl=asked.ttl, reason=asked.reason or held.reason))
        return Acquired(status="granted", lease=renewed)
    if blockers := edits.contest(world, asked):
        lines = [wording.held(world, blocker, caller.id) for blocker in blockers[:3]]
        return Acquired(
            status="denied",
            conflicts=[blocker.seen_at(world.now) for blocker in blockers],
            text=" ".join([*lines, "Work on something else and ask again later, or ask the holder."]),
        )
    return Acquired(status="granted", lease=grants.grant(world, asked))


def replay(world: World, answer: Acquired) -> Acquired:
    if answer.lease is None:
        return answer
    lease = grants.present(world, answer.lease)
    if lease.status == "granted":
        return Acquired(status="granted", lease=lease)
    return Acquired(status="denied", lease=lease, text=f"Lease {lease.id} has since been {lease.status}.")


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
    return OneLease(lease=grants.extend(world, lease.but(ttl=command.ttl or lease.ttl)))


def release(world: World, caller: Caller, command: Release) -> OneLease:
    """Releasing what has ended is no error: the answer's status says how it ended."""
    lease = _known(world, command.id)
    if lease.holder != caller.id:
        detail = f"Lease {lease.id} belongs to {lease.holder}."
        raise Refusal("forbidden", detail, "Ask the holder to release it, or a person to revoke it.")
    return OneLease(lease=finish(world, lease, "released", command.note) if lease.is_live else lease)


def revoke(world: World, caller: Caller, command: Revoke) -> OneLease:
    lease = _known(world, command.id)
    if lease.is_live:
        lease = finish(world, lease, "revoked", command.reason)
        if lease.holder != caller.id:
            _tell_of_loss(world, lease, f"was revoked by {caller.id}{wording.reason(command.reason)}")
    return OneLease(lease=lease)


def check(world: World, caller: Caller, command: Check) -> Checked:
    (resource,) = resolve(world, caller, [command.resource])
    # Read as one name, so that `deploy:*` is not vouched for by a lease on `deploy:staging`.
    name = pattern_of(resource.removesuffix("/"), edited=True)
    return Checked(valid=any(lease.fence == command.fence for lease in world.state.held.overlapping([name])))


def list_leases(world: World, caller: Caller, command: ListLeases) -> Leases:
    leases = world.state.leases.all()
    if command.resources:
        patterns = [pattern_of(resource) for resource in resolve(world, caller, command.resources)]
        leases = list(world.state.held.overlapping(patterns))
    shown, cursor = page((each for each in leases if command.holder in (None, each.holder)), command)
    return Leases(leases=[lease.seen_at(world.now) for lease in shown], next=cursor, seq=world.seq)


def fall_due(world: World, lease: LeaseEntry) -> None:
    # So late a finding means that the hub was down or asleep, and the holder had no way to renew.
    if world.now - lease.expires_at > OVERDUE and not lease.had_grace:
        grace = min(GRACE, timedelta(seconds=lease.ttl))
        reprieved = lease.but(expires_at=world.now + grace, had_grace=True)
        world.announce("lease.reprieved", reprieved.seen_at(world.now))
    elif lease.kind == "edit":
        edits.expire(world, lease)
    else:
        _tell_of_loss(world, finish(world, lease, "expired"), "expired")


def finish(world: World, lease: LeaseEntry, status: LeaseStatus, note: str = "") -> LeaseEntry:
    """End a lease. If it was a claim, the work is open again."""
    ended = endings.end(world, lease, status, note)
    if lease.kind == "claim":
        requests.claim_ended(world, ended, int(lease.resources[0].partition(":")[2]))
    return ended


def resolve(world: World, caller: Caller, resources: list[str]) -> list[str]:
    agent = world.state.agents.get(caller.id)
    names = [canonical(text, agent.checkout if agent else None, world.state.agents_in) for text in resources]
    if sum("*" in name for name in names) > limits.WILDCARD_RESOURCES:
        raise Refusal(
            "over_limit",
            f"At most {limits.WILDCARD_RESOURCES} of the resources may have wildcards.",
            "Name a folder that covers several of them.",
        )
    return list({fold(name): name for name in names}.values())


def _known(world: World, id: int) -> LeaseEntry:
    if lease := world.find(LeaseEntry, id):
        return lease
    raise not_found(f"lease {id}", "Use an id that leases.list gives.")


def _tell_of_loss(world: World, lease: LeaseEntry, fate: str) -> None:
    what = wording.resources(world, lease.resources, lease.holder)
    text = f"Your lease {lease.id} on {what} {fate}. Stop the work that it protected, or acquire it again."
    delivery.notify(world, lease.holder, text)
