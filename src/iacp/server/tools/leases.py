"""Tools for having something alone."""

from iacp.handoff import ToolResults, explain
from iacp.protocol import limits
from iacp.protocol import operations as ops
from iacp.protocol.answers import Acquired, OneLease
from iacp.protocol.records import Mode
from iacp.server.tools.context import call


async def lease(
    resources: list[str],
    reason: str = "",
    ttl: float = limits.DEFAULT_TTL,
    mode: Mode = "exclusive",
    queue: bool = False,
    wait: float = 0,
) -> ToolResults[Acquired]:
    """Reserve paths (src/cart.py, src/**) or named things (deploy:production) for `ttl` seconds, all or none.
    Asking again renews. If taken, `queue` keeps you a place, and `wait` also blocks for that many seconds."""
    asking = ops.leases_acquire(resources=resources, reason=reason, ttl=ttl, mode=mode, queue=queue, wait=wait)
    answer = (await call(asking)).model_copy(update={"obstacle": ""})  # Its `text` says that too.
    if answer.status == "denied" or answer.lease is None:
        return explain(answer, "It is taken, so do not touch it. Work on something else, or ask again with queue=true.")
    if answer.status == "queued":
        return explain(answer, "You are in line; do not touch it or poll. Mail will say when to ask for it again.")
    check = " First check that output.lease.previous has not made it needless." if answer.lease.previous else ""
    return explain(answer, f"It is yours.{check} Do the work, then call release(id={answer.lease.id}).")


async def release(id: int, note: str = "", resources: list[str] | None = None) -> ToolResults[OneLease]:
    """Give up a lease, only some of its `resources`, or your place in line, with a `note` for whoever is next."""
    answer = await call(ops.leases_release(id=id, note=note, resources=resources))
    if answer.lease.status in ("expired", "revoked"):
        return explain(answer, "You had lost this lease earlier. Check that nobody else's work clashed with yours.")
    return explain(answer, "Released. Go on.")
