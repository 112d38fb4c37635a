"""Getting a lease for the length of a job: waiting in line for it, and giving it back."""

import os
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from iacp.protocol import limits
from iacp.protocol import operations as ops
from iacp.protocol.answers import Acquired
from iacp.protocol.errors import IacpError
from iacp.protocol.limits import fitted
from iacp.protocol.quoting import quote
from iacp.protocol.records import Lease, Mode
from iacp.sdk.errors import HubUnavailable
from iacp.sdk.link import Link
from iacp.sdk.renewal import HeldLease, Renewer


def new_owner() -> str:
    return os.urandom(8).hex()


class Holding:
    """`acquire` it, watch `held.loss` while the job runs, and always `release` it."""

    def __init__(
        self,
        link: Link,
        resources: list[str],
        *,
        ttl: float,
        mode: Mode,
        reason: str,
        owner: str | None = None,
        on_lost: Callable[[], object] = lambda: None,
    ) -> None:
        # Two jobs under one identity exclude each other, while a step within a job does not wait for that job.
        owner = owner or os.environ.get("IACP_OWNER") or new_owner()
        self._link = link
        self._ask: Callable[[float], ops.Call[Acquired]] = lambda wait: ops.leases_acquire(
            resources=resources, ttl=ttl, mode=mode, reason=reason, owner=owner, wait=wait
        )
        self._on_lost = on_lost
        self._answer: Acquired | None = None
        self._renewer: Renewer | None = None

    @property
    def held(self) -> HeldLease | None:
        return self._renewer.held if self._renewer else None

    async def acquire(self, wait: float | None, on_queued: Callable[[Acquired], Awaitable[None]]) -> Acquired:
        """Waits for `wait` seconds, or for as long as it takes. The answer says whether it was granted."""
        until = time.monotonic() + (float("inf") if wait is None else wait)
        # The first wait is brief, so that the caller hears at once that it is in line.
        step = 0.001
        while True:
            sent_at = time.monotonic()
            was_queued = self._answer is not None
            try:
                answer = self._answer = await self._link.call(self._ask(min(step, max(0, until - sent_at))))
            except HubUnavailable:
                # Its place in line outlives a restart of the hub.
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
        """Also leaves the line. A lease that an enclosing job already held stays with that job."""
        if self._renewer:
            self._renewer.stop()
        if self._answer and self._answer.lease and not self._answer.already_held:
            fitting = fitted(note, limits.LINE_BYTES)
            with suppress(IacpError):  # It expires by itself.
                ended = (await self._link.call(ops.leases_release(id=self._answer.lease.id, note=fitting))).lease
                if self._renewer and ended.status != "released":
                    self._renewer.lose(f"Lease {ended.id} was {ended.status}.")

    async def _keep(self, lease: Lease, asked_at: float) -> None:
        # After a long wait, the time of asking says little about when the lease will end.
        if time.monotonic() - asked_at > lease.expires_in / 3:
            asked_at = time.monotonic()
            lease = (await self._link.call(ops.leases_renew(id=lease.id))).lease
        self._renewer = Renewer(self._link.settings, lease, asked_at, self._on_lost)


def obstacle(answer: Acquired) -> str:
    if not answer.conflicts:
        return answer.text
    first = answer.conflicts[0]
    verb = "holds" if first.status == "granted" else "is ahead in line for"
    return f"{first.holder} {verb} {', '.join(first.resources)[:100]} ({quote(first.reason)})."
