"""Tools for having something alone."""

from contextlib import suppress
from functools import partial

from iacp.handoff import ToolResults, explain
from iacp.protocol import limits
from iacp.protocol import operations as ops
from iacp.protocol.answers import Acquired, OneLease
from iacp.protocol.records import Mode
from iacp.server.tools.context import call, delivery
from iacp.server.tools.delivery import Abandoned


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
    asking = partial(ops.leases_acquire, resources=resources, reason=reason, ttl=ttl, mode=mode)
    answer = await _acquire(asking(queue=queue or bool(wait)), asking(queue=True, wait=wait))
    # A place that was asked for may stay unseen, since its turn comes as mail.
    must_be_seen = not answer.already_held and (answer.status == "granted" or (answer.status == "queued" and not queue))
    if answer.lease and must_be_seen and (result := delivery()):
        result.if_unwritten.append(ops.leases_release(id=answer.lease.id, note="its caller cancelled"))
    answer = answer.model_copy(update={"obstacle": ""})  # Its `text` says that too.
    if answer.status == "denied" or answer.lease is None:
        return explain(answer, "It is taken, so do not touch it. Work on something else, or ask again with queue=true.")
    if answer.status == "queued":
        return explain(answer, "You are in line; do not touch it or poll. Mail will say when to ask for it again.")
    check = " First check that output.lease.previous has not made it needless." if answer.lease.previous else ""
    return explain(answer, f"It is yours.{check} Do the work, then call release(id={answer.lease.id}).")


async def _acquire(at_once: ops.Call[Acquired], waiting: ops.Call[Acquired]) -> Acquired:
    """Only the wait is ever cut short, and it begins and ends with an answer, so no grant goes unnoticed."""
    answer = await call(at_once)
    if answer.status != "queued" or not waiting.waits:
        return answer
    with suppress(Abandoned):
        return await call(waiting)
    return await call(at_once)


async def release(id: int, note: str = "", resources: list[str] | None = None) -> ToolResults[OneLease]:
    """Give up a lease, only some of its `resources`, or your place in line, with a `note` for whoever is next."""
    answer = await call(ops.leases_release(id=id, note=note, resources=resources))
    if answer.lease.status in ("expired", "revoked"):
        return explain(answer, "You had lost this lease earlier. Check that nobody else's work clashed with yours.")
    return explain(answer, "Released. Go on.")
