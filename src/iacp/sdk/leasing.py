"""The lease block: it waits, shows as blocked meanwhile, and cannot end quietly once its lease is lost."""

import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TypedDict, Unpack

from iacp.protocol import operations as ops
from iacp.protocol.answers import Acquired
from iacp.protocol.errors import IacpError
from iacp.protocol.records import Mode
from iacp.sdk.errors import LeaseDenied
from iacp.sdk.holding import Holding, obstacle
from iacp.sdk.link import AsyncLink, Link
from iacp.sdk.nesting import inside, owner_for
from iacp.sdk.options import check_names
from iacp.sdk.renewal import HeldLease

log = logging.getLogger("iacp")

DEFAULT_TTL = 60


class LeaseTerms(TypedDict, total=False):
    """`ttl` is how long the lease outlives a crash. `wait` is how long to wait for it: by default, for ever."""

    reason: str
    ttl: float
    mode: Mode
    wait: float | None


@asynccontextmanager
async def leased(link: Link, resources: list[str], **terms: Unpack[LeaseTerms]) -> AsyncIterator[HeldLease]:
    check_names(terms, LeaseTerms)
    interruption = _Interruption(link)

    def on_lost() -> None:
        log.error("The lease on %s is lost.", ", ".join(resources))
        interruption.request()

    ttl, mode, reason = terms.get("ttl", DEFAULT_TTL), terms.get("mode", "exclusive"), terms.get("reason", "")
    async with owner_for(link, resources) as owner:
        holding = Holding(link, resources, ttl=ttl, mode=mode, reason=reason, owner=owner, on_lost=on_lost)
        try:
            held = await _acquire(link, holding, terms.get("wait"))
            with inside(held.lease):
                async with interruption.scope():
                    yield held
            # Judged before the release, whose own delay is no loss.
            held.check()
        finally:
            await holding.release(holding.held.note if holding.held else "")
    held.check()


@asynccontextmanager
async def blocked(link: Link, detail: str) -> AsyncIterator[None]:
    """An agent is shown as blocked for the length of this, and then as it was before."""
    before = (await link.call(ops.agents_join())).agent if link.standing.agent else None
    if before:
        await link.call(ops.agents_set_state(state="blocked", detail=detail[:250]))
    try:
        yield
    finally:
        if before and before.state in ("working", "idle"):
            with suppress(IacpError):
                await link.call(ops.agents_set_state(state=before.state, detail=before.detail))


async def _acquire(link: Link, holding: Holding, wait: float | None) -> HeldLease:
    async with AsyncExitStack() as waiting:

        async def on_queued(queued: Acquired) -> None:
            wanted = ", ".join(queued.lease.resources if queued.lease else [])
            await waiting.enter_async_context(blocked(link, f"waiting for {wanted}"))

        answer = await holding.acquire(wait, on_queued)
    if holding.held is None:
        raise LeaseDenied("lease_denied", obstacle(answer), "Try again later, or wait for longer.")
    return holding.held


class _Interruption:
    """Lets another thread cut an async block short. A synchronous one cannot safely be interrupted."""

    def __init__(self, link: Link) -> None:
        import asyncio

        self._loop = asyncio.get_running_loop() if isinstance(link, AsyncLink) else None
        self._cut_short: Callable[[], None] = lambda: None

    def request(self) -> None:
        if self._loop and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(lambda: self._cut_short())

    @asynccontextmanager
    async def scope(self) -> AsyncIterator[None]:
        import asyncio

        if self._loop is None:
            yield
            return
        # A timeout that is moved to the past is asyncio's own way to cancel one block of a task.
        timeout = asyncio.timeout(None)
        try:
            async with timeout:
                self._cut_short = lambda: timeout.reschedule(0)
                yield
        except TimeoutError:
            if not timeout.expired():
                raise
        finally:
            self._cut_short = lambda: None
