"""The leases that are open at each point of the log, worked out with none of the hub's rules."""

from collections.abc import Iterator

from iacp.protocol.records import Event, Lease
from tests.faults.history import ENDINGS, History


def replay(history: History) -> Iterator[tuple[Event, Lease | None, dict[int, Lease]]]:
    """Each event, the lease that it is about, and the leases that were open just before it."""
    open_leases = {}
    for event in history.log:
        lease = Lease.model_validate(event.data) if event.type.startswith("lease.") else None
        yield event, lease, open_leases
        apply(lease, open_leases)


def apply(lease: Lease | None, open_leases: dict[int, Lease]):
    if lease and lease.status in ENDINGS:
        open_leases.pop(lease.id, None)
    elif lease:
        open_leases[lease.id] = lease


def conflict(one: Lease, other: Lease) -> bool:
    """The workloads use no wildcards, so two names overlap when one is at or below the other."""
    overlap = any(
        f"{a}/".startswith(f"{b}/") or f"{b}/".startswith(f"{a}/") for a in one.resources for b in other.resources
    )
    return overlap and "exclusive" in (one.mode, other.mode) and (one.holder, one.owner) != (other.holder, other.owner)
