"""Ending a lease, and what follows for those who wanted it."""

from iacp.protocol import limits
from iacp.protocol.records import LeaseStatus
from iacp.rules import spans, wording
from iacp.rules.entries import LeaseEntry, Want
from iacp.rules.leases import conflicts, grants
from iacp.rules.mail import delivery
from iacp.rules.world import World


def end(world: World, lease: LeaseEntry, status: LeaseStatus, note: str = "") -> LeaseEntry:
    if lease.kind != "claim":
        is_preempted = status == "revoked" or (status == "expired" and lease.hold_left_at(world.now) == 0)
        world.spans.append(spans.of_lease(lease, world.now, "preempted" if is_preempted else status))
    ended = lease.but(status=status, note=note, expires_at=min(lease.expires_at, world.now), expires_in=0.0)
    world.announce(f"lease.{status}", ended)
    for notice in filter(None, (lease.notice, lease.reminder)):
        delivery.retire(world, notice)
    _tell_the_denied(world, ended)
    return ended


def narrow(world: World, lease: LeaseEntry, kept: list[str], note: str) -> LeaseEntry:
    world.announce("lease.narrowed", lease.but(resources=kept, note=note, wants=[]).seen_at(world.now))
    _tell_the_denied(world, lease)
    return world.state.leases[lease.id]


def remember(world: World, blocker: LeaseEntry, want: Want) -> None:
    """Note on the lease that is in the way whom to tell when it ends."""
    blocker = world.state.leases[blocker.id]
    if want not in blocker.wants:
        world.put(blocker.but(wants=[*blocker.wants[-limits.RESOURCES :], want]))


def _tell_the_denied(world: World, ended: LeaseEntry) -> None:
    freed: dict[str, list[str]] = {}
    for want in ended.wants:
        if want.agent not in world.state.agents or (want.agent == world.actor and ended.status == "expired"):
            continue
        edit = grants.draft(world, want.agent, [want.resource], 1, kind="edit", place=want.place)
        if blocker := next(conflicts.blockers(world, edit), None) or next(conflicts.ahead(world, edit), None):
            remember(world, blocker, want)
        else:
            freed.setdefault(want.agent, []).append(want.resource)
    for agent, files in freed.items():
        text = f"{wording.resources(world, files, agent)} is free again: {ended.holder} no longer holds it."
        delivery.notify(world, agent, f"{text} Read it again before you edit it.", is_fleeting=True)
