"""Every way in which a lease ends, and what its holder and those who were denied are told."""

from datetime import timedelta

from iacp.protocol import limits
from iacp.protocol.records import LeaseStatus
from iacp.rules import spans, wording
from iacp.rules.entries import LeaseEntry, Want
from iacp.rules.leases import conflicts, grants
from iacp.rules.mail import delivery
from iacp.rules.world import World

OVERDUE = timedelta(seconds=5)
GRACE = timedelta(seconds=30)


def end(world: World, lease: LeaseEntry, status: LeaseStatus, note: str = "") -> LeaseEntry:
    if lease.kind != "claim":
        is_preempted = status == "revoked" or (status == "expired" and lease.hold_left_at(world.now) == 0)
        world.spans.append(spans.of_lease(lease, world.now, "preempted" if is_preempted else status))
    ended = lease.but(status=status, note=note, expires_at=min(lease.expires_at, world.now), expires_in=0.0)
    world.announce(f"lease.{status}", ended)
    _tell_the_denied(world, ended)
    return ended


def narrow(world: World, lease: LeaseEntry, kept: list[str], note: str) -> LeaseEntry:
    world.announce("lease.narrowed", lease.but(resources=kept, note=note, wants=[]).seen_at(world.now))
    _tell_the_denied(world, lease)
    return world.state.leases[lease.id]


def fall_due(world: World, lease: LeaseEntry) -> None:
    is_out_of_hold = lease.hold_left_at(world.now) == 0 and lease.pressed_at is not None
    if lease.status == "queued":
        drop(world, lease, "it was not served within a day")
    # So late a finding means that the hub was down or asleep, and the holder had no way to renew.
    elif world.now - lease.expires_at > OVERDUE and not (lease.had_grace or is_out_of_hold):
        grace = min(GRACE, timedelta(seconds=lease.ttl))
        world.announce("lease.reprieved", lease.but(had_grace=True).lasting(world.now + grace, world.now))
    elif is_out_of_hold:
        why = "others had waited for it as long as the policy allows"
        tell_of_loss(world, end(world, lease, "expired", why), f"ended, because {why}")
    elif lease.kind == "edit":
        expire_edit(world, lease)
    else:
        fate = "expired" if lease.taken_up else "was not taken up in time, and has passed on"
        tell_of_loss(world, end(world, lease, "expired"), fate)


def drop(world: World, waiter: LeaseEntry, why: str) -> None:
    end(world, waiter, "dropped", why)
    what = wording.resources(world, waiter.resources, waiter.holder)
    delivery.notify(
        world, waiter.holder, "lease_dropped", f"You are no longer in line for {what} (lease {waiter.id}): {why}."
    )


def tell_of_loss(world: World, lease: LeaseEntry, fate: str) -> None:
    what = wording.resources(world, lease.resources, lease.holder)
    text = f"Your lease {lease.id} on {what} {fate}. Stop the work that it protected, or acquire it again."
    delivery.notify(world, lease.holder, "lease_lost", text)


def expire_edit(world: World, lease: LeaseEntry) -> None:
    end(world, lease, "expired")
    if lease.is_contested:
        file = wording.resources(world, lease.resources, lease.holder)
        text = f"Someone else wanted {file}, and you had not edited it for two minutes, so it is no longer yours."
        delivery.notify(world, lease.holder, "lease_lost", f"{text} Read it again before you edit it.")


def remember(world: World, blocker: LeaseEntry, want: Want) -> None:
    """Note on the lease that is in the way whom to tell when it ends."""
    blocker = world.state.leases[blocker.id]
    if not any((each.agent, each.resource) == (want.agent, want.resource) for each in blocker.wants):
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
        delivery.notify(world, agent, "file_free", f"{text} Read it again before you edit it.")
