"""The lease block: it waits, shows as blocked meanwhile, nests, and cannot end quietly once its lease is lost."""

import logging
import os
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import TypedDict, Unpack

from iacp.protocol import limits
from iacp.protocol import operations as ops
from iacp.protocol.answers import Acquired
from iacp.protocol.errors import IacpError, Refusal
from iacp.protocol.limits import fitted
from iacp.protocol.records import Lease, Mode
from iacp.sdk.errors import HubUnavailable, LeaseDenied
from iacp.sdk.link import AsyncLink, Link
from iacp.sdk.options import check_names
from iacp.sdk.renewal import HeldLease, Renewer

log = logging.getLogger("iacp")

DEFAULT_TTL = 60

_enclosing: ContextVar[tuple[str, ...]] = ContextVar("iacp_owners", default=())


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
    request = LeaseRequest(link, resources, ttl=ttl, mode=mode, reason=reason, on_lost=on_lost)
    try:
        held = await _acquire(link, request, terms.get("wait"))
        with _inside(held.lease):
            async with interruption.scope():
                yield held
        # Judged before the release, whose own delay is no loss.
        held.check()
    finally:
        await request.release(request.held.note if request.held else "")
    held.check()


def new_owner() -> str:
    return os.urandom(8).hex()


def enclosing_owners() -> list[str]:
    """Of each `iacp run` and each block that this code is inside, the outermost first."""
    nearest_run = os.environ.get("IACP_OWNER")
    runs = [*os.environ.get("IACP_WITHIN", "").split(), nearest_run] if nearest_run else []
    return list(dict.fromkeys([*runs, *_enclosing.get()]))


@contextmanager
def _inside(lease: Lease) -> Iterator[None]:
    outside = _enclosing.get()
    _enclosing.set((*outside, str(lease.owner)))
    try:
        yield
    finally:
        _enclosing.set(outside)


class LeaseRequest:
    """`acquire` it, watch `held.loss` while the job runs, and always `release` it.

    Each has an owner of its own, so it excludes every other but those that it is inside.
    """

    def __init__(
        self,
        link: Link,
        resources: list[str],
        *,
        ttl: float,
        mode: Mode,
        reason: str,
        on_lost: Callable[[], object] = lambda: None,
    ) -> None:
        self._link = link
        self._resources = resources
        self._owner = new_owner()
        terms = partial(ops.leases_acquire, resources=resources, ttl=ttl, mode=mode, reason=reason)
        self._asking = partial(terms, owner=self._owner, within=enclosing_owners())
        self._on_lost = on_lost
        self._answer: Acquired | None = None
        self._renewer: Renewer | None = None

    @property
    def held(self) -> HeldLease | None:
        return self._renewer.held if self._renewer else None

    async def acquire(self, wait: float | None, on_queued: Callable[[Acquired], Awaitable[None]]) -> Acquired:
        """Waits for `wait` seconds, or for as long as it takes. The answer says whether it was granted."""
        until = time.monotonic() + (float("inf") if wait is None else wait)
        # The first wait is brief, so that the caller hears at once that it is queued.
        step = 0.001
        while True:
            sent_at = time.monotonic()
            was_queued = self._answer is not None
            try:
                answer = self._answer = await self._ask(min(step, max(0, until - sent_at)))
            except HubUnavailable:
                # Its place in the queue outlives a restart of the hub.
                if not was_queued or time.monotonic() >= until:
                    raise
                await self._link.sleep(0.1)
                continue
            if answer.lease and answer.status == "granted":
                await self._keep(answer.lease, sent_at)
                return answer
            has_hung_up = answer.lease is not None and answer.lease.status == "released"
            if time.monotonic() >= until or (answer.status == "denied" and not has_hung_up):
                return answer
            if not was_queued:
                await on_queued(answer)
            step = limits.LONGEST_WAIT

    async def release(self, note: str = "") -> None:
        """Also leaves the queue. A lease that an enclosing job already held stays with that job."""
        if self._renewer:
            self._renewer.stop()
        if self._answer and self._answer.lease and not self._answer.already_held:
            fitting = fitted(note, limits.LINE_BYTES)
            with suppress(IacpError):  # It expires by itself.
                ended = (await self._link.call(ops.leases_release(id=self._answer.lease.id, note=fitting))).lease
                if self._renewer and ended.status != "released":
                    self._renewer.lose(f"Lease {ended.id} was {ended.status}.")

    async def _ask(self, wait: float) -> Acquired:
        try:
            return await self._link.call(self._asking(wait=wait))
        except Refusal as refusal:
            if refusal.code != "unknown_field" or not (outer := self._asking.keywords["within"]):
                raise
        # A hub of 0.1.0 knows no steps. There, only an outer lease's own owner can pass it.
        found = await self._link.call(ops.leases_list(resources=self._resources, limit=limits.LONGEST_PAGE))
        owners = [self._owner, *(lease.owner for lease in found.leases if lease.owner in outer)]
        self._asking = partial(self._asking, owner=owners[-1], within=[])
        return await self._ask(wait)

    async def _keep(self, lease: Lease, asked_at: float) -> None:
        # After a long wait, the time of asking says little about when the lease will end.
        if time.monotonic() - asked_at > lease.expires_in / 3:
            asked_at = time.monotonic()
            lease = (await self._link.call(ops.leases_renew(id=lease.id))).lease
        self._renewer = Renewer(self._link.settings, lease, asked_at, self._on_lost)


@asynccontextmanager
async def _blocked(link: Link, detail: str) -> AsyncIterator[None]:
    """An agent is shown as blocked for the length of this, and then as it was before."""
    before = (await link.call(ops.agents_join())).agent if link.endpoint.agent else None
    if before:
        await link.call(ops.agents_set_state(state="blocked", detail=detail[:250]))
    try:
        yield
    finally:
        if before and before.state in ("working", "idle"):
            with suppress(IacpError):
                await link.call(ops.agents_set_state(state=before.state, detail=before.detail))


async def _acquire(link: Link, request: LeaseRequest, wait: float | None) -> HeldLease:
    async with AsyncExitStack() as waiting:

        async def on_queued(queued: Acquired) -> None:
            wanted = ", ".join(queued.lease.resources if queued.lease else [])
            await waiting.enter_async_context(_blocked(link, f"waiting for {wanted}"))

        answer = await request.acquire(wait, on_queued)
    if request.held is None:
        raise LeaseDenied("lease_denied", answer.obstacle or answer.text, "Try again later, or wait for longer.")
    return request.held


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
