"""Granting a lease, and keeping it."""

from datetime import timedelta

from iacp.protocol import limits
from iacp.protocol.errors import Refusal
from iacp.protocol.records import Lease
from iacp.rules import spans
from iacp.rules.entries import LeaseEntry
from iacp.rules.state import signature
from iacp.rules.world import World


def draft(world: World, holder: str, resources: list[str], ttl: float, **terms: object) -> LeaseEntry:
    """What is being asked for. It has no id until it is granted or queued."""
    fields = {"holder": holder, "resources": resources, "ttl": ttl, **terms}
    times = {"requested_at": world.now, "expires_at": world.now}
    return LeaseEntry.model_validate({"id": 0, "status": "granted", **times, **fields})


def same_as(world: World, asked: LeaseEntry) -> LeaseEntry | None:
    return next(iter(world.state.leases_like[signature(asked)]), None)


def grant(world: World, asked: LeaseEntry, lasts: float | None = None) -> LeaseEntry:
    """The caller has made sure that nothing is in the way."""
    if asked.status == "queued":
        world.spans.append(spans.of_lease(asked, world.now, "granted"))
    lease = asked.but(id=id_for(world, asked), status="granted", fence=world.next("fence"), granted_at=world.now)
    if lease.hold_left is not None:
        # Or a holder could outlast its waiters by taking one overlapping lease after another.
        own = (each for each in world.state.held.overlapping(lease.patterns) if each.party == lease.party)
        left = [seconds for each in own if (seconds := each.hold_left_at(world.now)) is not None]
        lease = lease.but(hold_left=min([lease.hold_left, *left]))
    return world.announce("lease.granted", lease.lasting(world.now + timedelta(seconds=lasts or lease.ttl), world.now))


def id_for(world: World, asked: LeaseEntry) -> int:
    if asked.id:
        return asked.id
    check_room(world, asked.holder)
    return world.next("lease")


def extend(world: World, lease: LeaseEntry, lasts: timedelta | None = None) -> LeaseEntry:
    """This also takes up a grant that was made from the queue."""
    renewed = lease.but(had_grace=False, taken_up=True)
    until = world.now + (lasts or timedelta(seconds=lease.ttl))
    return world.announce("lease.renewed", renewed.lasting(until, world.now))


def claim(world: World, holder: str, work: str, ttl: float, owner: str | None = None) -> LeaseEntry:
    """The lease behind a claim. The claimed record says who has it, so it conflicts with nothing."""
    asked = draft(world, holder, [work], ttl, kind="claim", owner=owner)
    held = same_as(world, asked)
    return extend(world, held.but(ttl=ttl)) if held else grant(world, asked)


def keep_alive(world: World, agent: str) -> None:
    """A coding agent has no timer, so its activity renews. Not at every call: each renewal is a commit."""
    for lease in world.state.leases_of[agent]:
        left = ((lease.lasts_until or lease.expires_at) - world.now).total_seconds()
        is_its_own = lease.owner is None and lease.status == "granted" and lease.taken_up
        if is_its_own and not lease.is_contested and left < 0.9 * lease.ttl:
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
