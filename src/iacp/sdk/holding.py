"""Holding a lease for the length of a job: waiting for it, renewing it, and noticing its loss."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from iacp.protocol import limits
from iacp.protocol.answers import Acquired
from iacp.protocol.errors import IacpError, Refusal
from iacp.protocol.records import Lease, Mode
from iacp.sdk.client import Client
from iacp.sdk.errors import HubUnavailable

# A revocation is noticed this soon. Checking costs the hub no commit; renewing does.
CHECK_EVERY = 1.0


def new_owner() -> str:
    return os.urandom(8).hex()


class Holding:
    """`acquire` it, watch `loss` while the job runs, and always `release` it."""

    def __init__(
        self, client: Client, resources: list[str], *, ttl: float, mode: Mode, reason: str, owner: str
    ) -> None:
        self._client = client
        self._ask: Callable[[float], Acquired] = lambda wait: client.leases.acquire(
            resources=resources, ttl=ttl, mode=mode, reason=reason, owner=owner, wait=wait
        )
        self._answer: Acquired | None = None
        self._valid_until = 0.0
        self._refusal: str | None = None
        self._released = threading.Event()

    def acquire(self, wait: float | None, on_queued: Callable[[Acquired], None]) -> Acquired:
        """Waits for `wait` seconds, or for as long as it takes. The answer says whether it was granted."""
        until = time.monotonic() + (float("inf") if wait is None else wait)
        # The first wait is brief, so that the caller hears at once that it is in line.
        step = 0.001
        while True:
            sent_at = time.monotonic()
            was_queued = self._answer is not None
            try:
                answer = self._answer = self._ask(min(step, max(0, until - sent_at)))
            except HubUnavailable:
                # Its place in line outlives a restart of the hub.
                if not was_queued or time.monotonic() >= until:
                    raise
                continue
            if answer.lease and answer.status == "granted":
                self._keep(answer.lease, sent_at)
                return answer
            has_hung_up = answer.lease is not None and answer.lease.status == "released"
            if time.monotonic() >= until or (answer.status == "denied" and not has_hung_up):
                return answer
            if not was_queued:
                on_queued(answer)
            step = limits.LONGEST_WAIT

    @property
    def loss(self) -> str | None:
        """Why the lease can no longer be relied on. Judged on this clock too, since the hub may be out of reach."""
        is_overdue = time.monotonic() >= self._valid_until
        return self._refusal or ("It could not be renewed in time." if is_overdue else None)

    def release(self, note: str = "") -> None:
        """Also leaves the line. A lease that an enclosing job already held stays with that job."""
        self._released.set()
        if self._answer and self._answer.lease and not self._answer.already_held:
            with suppress(IacpError):  # It expires by itself.
                self._client.leases.release(id=self._answer.lease.id, note=note)

    def _keep(self, lease: Lease, asked_at: float) -> None:
        # After a long wait, the time of asking says little about when the lease will end.
        if time.monotonic() - asked_at > lease.expires_in / 3:
            asked_at, lease = time.monotonic(), self._client.leases.renew(id=lease.id).lease
        self._valid_until = asked_at + lease.expires_in
        threading.Thread(target=self._renew, args=[lease], daemon=True).start()

    def _renew(self, lease: Lease) -> None:
        while not self._released.wait(min(CHECK_EVERY, lease.ttl / 4)):
            sent_at = time.monotonic()
            is_due = self._valid_until - sent_at < lease.ttl * 2 / 3
            try:
                if is_due or not self._client.leases.check(resource=lease.resources[0], fence=lease.fence or 0).valid:
                    self._valid_until = sent_at + self._client.leases.renew(id=lease.id).lease.expires_in
            except HubUnavailable:
                continue
            except Refusal as refusal:
                if refusal.status < 500:
                    self._refusal = refusal.detail
                    return
