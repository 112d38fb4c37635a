"""Which job a lease block belongs to. The hub lets leases of one `owner` overlap, and finds deadlocks by it."""

import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from iacp.protocol import limits
from iacp.protocol import operations as ops
from iacp.protocol.records import Lease
from iacp.sdk.holding import new_owner
from iacp.sdk.link import Link


@dataclass(frozen=True)
class _Block:
    lease: Lease
    has_step: threading.Lock = field(default_factory=threading.Lock)


_enclosing: ContextVar[tuple[_Block, ...]] = ContextVar("iacp_blocks", default=())


@contextmanager
def inside(lease: Lease) -> Iterator[None]:
    outside = _enclosing.get()
    _enclosing.set((*outside, _Block(lease)))
    try:
        yield
    finally:
        _enclosing.set(outside)


@asynccontextmanager
async def owner_for(link: Link, resources: list[str]) -> AsyncIterator[str | None]:
    """None outside any block. A block has one step at a time, and others beside that are jobs of their own."""
    if not (blocks := _enclosing.get()):
        yield None
        return
    found = await link.call(ops.leases_list(resources=resources, limit=limits.LONGEST_PAGE))
    overlapping = {lease.id for lease in found.leases}
    if covering := [block for block in blocks if block.lease.id in overlapping]:
        # Under any other owner it would wait for ever for the block that it is in.
        yield covering[-1].lease.owner
    elif blocks[-1].has_step.acquire(blocking=False):
        try:
            yield blocks[-1].lease.owner
        finally:
            blocks[-1].has_step.release()
    else:
        yield new_owner()
