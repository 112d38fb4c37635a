"""When two leases cannot both be held."""

from collections.abc import Iterator

from iacp.rules.entries import LeaseEntry
from iacp.rules.world import World

MOST_NAMED = 20


def blockers(world: World, lease: LeaseEntry) -> Iterator[LeaseEntry]:
    """The granted leases in the way of this one."""
    return (held for held in world.state.held.overlapping(lease.patterns) if exclude(held, lease))


def exclude(a: LeaseEntry, b: LeaseEntry) -> bool:
    """Given that their resources overlap."""
    edits = (a.kind, b.kind).count("edit")
    # An agent's edits are not one of its jobs, so they stand in the way of none of them.
    if a.party == b.party or (edits and a.holder == b.holder):
        return False
    if edits == 2:
        return a.place == b.place
    return "exclusive" in (a.mode, b.mode)
