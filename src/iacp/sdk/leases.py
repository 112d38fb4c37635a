"""The lease block: it waits, shows as blocked meanwhile, nests, and cannot end quietly once its lease is lost."""

import logging
import math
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
from iacp.sdk.link import AsyncLink, Link, new_key
from iacp.sdk.options import check_names
from iacp.sdk.renewal import HeldLease, Renewer

log = logging.getLogger("iacp")

DEFAULT_TTL = 60
# The first wait is brief, so that the caller hears at once that it is queued.
_GLANCE = 0.001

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
    process = os.getpid()
    try:
        held = await _acquire(link, request, terms.get("wait"))
        with _inside(held.lease):
            async with interruption.scope():
                yield held
        if os.getpid() != process:
            return
        # Judged before the release, whose own delay is no loss.
        held.check()
    finally:
        # A forked child leaves the lease with its parent.
        if os.getpid() == process:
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
        self._unanswered: str | None = None
        self._first_wait = _GLANCE
        self._renewer: Renewer | None = None

    @property
    def held(self) -> HeldLease | None:
        return self._renewer.held if self._renewer else None

    async def acquire(self, wait: float | None, on_queued: Callable[[Acquired], Awaitable[None]]) -> Acquired:
        """Waits for `wait` seconds, or for as long as it takes. The answer says whether it was granted."""
        wait = math.inf if wait is None else max(0, wait)
        until, self._first_wait = time.monotonic() + wait, min(wait, _GLANCE)
        while True:
            sent_at = time.monotonic()
            was_queued = self._answer is not None
            has_a_place = self._answer is not None and self._answer.status == "queued"
            step = min(limits.LONGEST_WAIT, max(0, until - sent_at)) if has_a_place else self._first_wait
            try:
                answer = await self._ask(step)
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

    async def release(self, note: str = "") -> None:
        """Also leaves the queue, and takes back a request that had no answer."""
        if self._renewer:
            self._renewer.stop()
        # Should the hub be out of reach, the lease expires by itself.
        await self._link.clean_up(partial(self._release, note=fitted(note, limits.LINE_BYTES)))

    async def _release(self, link: Link, note: str) -> None:
        if self._unanswered:
            # Under its key, a first request gives its lease, a later one is refused, and neither can land after this.
            with suppress(IacpError):
                self._answer = await link.impatient().call(self._asking(wait=self._first_wait), self._unanswered)
        if not (self._answer and (lease := self._answer.lease)):
            return
        # One that an enclosing job already held stays with that job.
        if lease.owner == self._owner or not self._answer.already_held:
            ended = (await link.call(ops.leases_release(id=lease.id, note=note))).lease
            if self._renewer and ended.status != "released":
                self._renewer.lose(f"Lease {ended.id} was {ended.status}.")

    async def _ask(self, wait: float) -> Acquired:
        call = self._asking(wait=wait)
        self._unanswered = new_key()
        try:
            self._answer = await self._link.call(call, self._unanswered)
        except Refusal as refusal:
            if not refusal.may_pass:
                self._unanswered = None
            if refusal.code != "unknown_field" or not self._asking.keywords["within"]:
                raise
            await self._do_without_steps()
            return await self._ask(wait)
        self._unanswered = None
        return self._answer

    async def _do_without_steps(self) -> None:
        """A hub of 0.1.0 does not know `within`. There, only an outer lease's own owner can pass it."""
        found = await self._link.call(ops.leases_list(resources=self._resources, limit=limits.LONGEST_PAGE))
        outer = [lease.owner for lease in found.leases if lease.owner in self._asking.keywords["within"]]
        self._asking = partial(self._asking, owner=outer[-1] if outer else self._owner, within=[])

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
    # One that is blocked already is left to the job that said so, which knows what it was before.
    if before is None or before.state not in ("working", "idle"):
        yield
        return
    as_before = ops.agents_set_state(state=before.state, detail=before.detail)
    try:
        await link.call(ops.agents_set_state(state="blocked", detail=detail[:250]))
        yield
    finally:
        await link.clean_up(lambda link: link.call(as_before))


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
