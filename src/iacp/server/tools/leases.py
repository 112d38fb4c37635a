"""Tools for having something alone."""

from iacp.handoff import ToolResults
from iacp.protocol import limits
from iacp.protocol import operations as ops
from iacp.protocol.answers import Acquired, OneLease
from iacp.protocol.records import Mode
from iacp.server.tools.calling import call, handoff


async def lease(
    resources: list[str], reason: str = "", ttl: float = limits.DEFAULT_TTL, mode: Mode = "exclusive"
) -> ToolResults[Acquired]:
    """Reserve paths (src/cart.py, src/**) or named things (deploy:production) for `ttl` seconds, all or none.
    Asking again renews."""
    answer = await call(ops.leases_acquire(resources=resources, reason=reason, ttl=ttl, mode=mode))
    if answer.lease:
        return handoff(answer, f"It is yours. Do the work, then call release(id={answer.lease.id}).")
    return handoff(answer, "Someone else holds it, so do not touch it. Work on something else, or ask the holder.")


async def release(id: int, note: str = "") -> ToolResults[OneLease]:
    """Give up a lease, with a `note` for whoever comes next."""
    answer = await call(ops.leases_release(id=id, note=note))
    if answer.lease.status == "released":
        return handoff(answer, "Released. Go on.")
    return handoff(answer, "You had lost this lease earlier. Check that nobody else's work clashed with yours.")
