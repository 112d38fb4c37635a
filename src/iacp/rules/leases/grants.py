"""Granting a lease, and keeping it."""

from datetime import timedelta

from iacp.protocol import limits
from iacp.protocol.errors import Refusal
from iacp.protocol.records import Lease
from iacp.rules.entries import LeaseEntry
from iacp.rules.state import signature
from iacp.rules.world import World


def draft(world: World, holder: str, resources: list[str], ttl: float, **terms: object) -> LeaseEntry:
    """What is being asked for. It has no id until it is granted."""
    fields = {"holder": holder, "resources": resources, "ttl": ttl, **terms}
    times = {"requested_at": world.now, "expires_at": world.now}
    return LeaseEntry.model_validate({"id": 0, "status": "granted", **times, **fields})


def same_as(world: World, asked: LeaseEntry) -> LeaseEntry | None:
    return next(iter(world.state.leases_like[signature(asked)]), None)


def grant(world: World, asked: LeaseEntry) -> LeaseEntry:
    """The caller has made sure that nothing is in the way."""
    check_room(world, asked.holder)
    lease = asked.but(
        id=world.next("lease"),
        fence=world.next("fence"),
        granted_at=world.now,
        expires_at=world.now + timedelta(seconds=asked.ttl),
    )
    return world.announce("lease.granted", lease.seen_at(world.now))


def extend(world: World, lease: LeaseEntry) -> LeaseEntry:
    renewed = lease.but(expires_at=world.now + timedelta(seconds=lease.ttl), had_grace=False)
    return world.announce("lease.renewed", renewed.seen_at(world.now))


def claim(world: World, holder: str, work: str, ttl: float) -> LeaseEntry:
    """The lease behind a claim. The claimed record says who has it, so it conflicts with nothing."""
    asked = draft(world, holder, [work], ttl, kind="claim")
    held = same_as(world, asked)
    return extend(world, held.but(ttl=ttl)) if held else grant(world, asked)


def keep_alive(world: World, agent: str) -> None:
    """A coding agent has no timer, so its activity renews. Not at every call: each renewal is a commit."""
    for lease in world.state.leases_of[agent]:
        left = (lease.expires_at - world.now).total_seconds()
        if lease.owner is None and not lease.is_contested and left < 0.9 * lease.ttl:
            extend(world, lease)


def present(world: World, lease: Lease) -> Lease:
    """What has become of a lease from an earlier answer."""
    entry = world.find(LeaseEntry, lease.id)
    return entry.seen_at(world.now) if entry else lease


def has_room(world: World, holder: str) -> bool:
    return world.state.leases_of.count(holder) < limits.OPEN_LEASES


def check_room(world: World, holder: str) -> None:
    if not has_room(world, holder):
        raise Refusal(
            "over_limit",
            f"{holder} is at the limit of {limits.OPEN_LEASES:,} open leases.",
            "Release some, or lease a folder in place of its files.",
        )
