"""A lease that is held: a thread renews it, so that neither a long step nor a blocked event loop loses it."""

import ctypes
import mmap
import os
import threading
import time
from collections.abc import Callable
from dataclasses import replace

from iacp.protocol import operations as ops
from iacp.protocol.errors import IacpError, Refusal
from iacp.protocol.records import Lease, Previous
from iacp.sdk.endpoint import Settings
from iacp.sdk.errors import LeaseLost
from iacp.sdk.link import BlockingLink, Link, finish

# A revocation is noticed this soon. Checking costs the hub no commit; renewing does.
CHECK_EVERY = 1.0


class _Term(ctypes.Structure):
    """It lies in memory that a fork shares, since a child has no thread to renew the lease or to learn of its loss."""

    _fields_ = (("valid_until", ctypes.c_double), ("is_over", ctypes.c_bool))


class HeldLease:
    """What a lease block is given. Set `note` to leave a word for whoever is next."""

    def __init__(self, lease: Lease, valid_until: float) -> None:
        self.lease = lease
        self.note = ""
        self._process = os.getpid()
        self._term = _Term.from_buffer(mmap.mmap(-1, ctypes.sizeof(_Term)))
        self._term.valid_until = valid_until
        self._loss: str | None = None

    @property
    def fence(self) -> int:
        """Send it with each write. Reading it raises `LeaseLost` once the lease is lost."""
        self.check()
        return self.lease.fence or 0

    @property
    def previous(self) -> Previous | None:
        """Who held it while this one waited, why, and their note."""
        return self.lease.previous

    @property
    def loss(self) -> str | None:
        """Why the lease can no longer be relied on. Judged on this clock too, since the hub may be out of reach."""
        if self._term.is_over and os.getpid() != self._process:
            return "The process that took it no longer holds it."
        if self._loss is None and time.monotonic() >= self._term.valid_until:
            self._loss = "It could not be renewed in time."
        return self._loss

    def check(self) -> None:
        """Raises `LeaseLost` once the lease is lost."""
        if self.loss:
            detail = f"The lease on {', '.join(self.lease.resources)} is lost. {self.loss}"
            raise LeaseLost("lease_lost", detail, "Check that nobody else's work clashed with this.")


class Renewer:
    """Keeps a lease that was granted no earlier than `asked_at`, on the monotonic clock."""

    def __init__(
        self, settings: Settings, lease: Lease, asked_at: float, on_lost: Callable[[], object] = lambda: None
    ) -> None:
        self.held = HeldLease(lease, asked_at + lease.expires_in)
        self._settings = replace(settings, patience=0, timeout=min(settings.timeout, lease.ttl / 2))
        self._on_lost = on_lost
        self._stopped = threading.Event()
        threading.Thread(target=self._run, name=f"iacp-lease-{lease.id}", daemon=True).start()

    def stop(self) -> None:
        self.held._term.is_over = True
        self._stopped.set()

    def lose(self, why: str) -> None:
        self.held._loss = self.held.loss or why

    @property
    def _time_left(self) -> float:
        return float(self.held._term.valid_until) - time.monotonic()

    def _run(self) -> None:
        link = None
        while not self._stopped.wait(min(CHECK_EVERY, self.held.lease.ttl / 4, self._time_left)):
            try:
                link = link or BlockingLink(self._settings)
                finish(self._look_after(link))
            except Refusal as refusal:
                if not refusal.may_pass and not self._stopped.is_set():
                    self.lose(refusal.detail)
            except IacpError:
                # A local hub may come back on another port.
                link = finish(link.close()) if link else None
            if self.held.loss and not self._stopped.is_set():
                self.stop()
                self._on_lost()
                break
        if link:
            finish(link.close())

    async def _look_after(self, link: Link) -> None:
        lease, sent_at = self.held.lease, time.monotonic()
        if (left := self._time_left) <= 0:
            return
        # No call may outlast the lease, or the loss would be announced late.
        link.settings = replace(link.settings, timeout=min(self._settings.timeout, left))
        if left >= lease.ttl * 2 / 3:
            check = ops.leases_check(resource=lease.resources[0], fence=lease.fence or 0)
            # The hub vouches for no claim, so one is simply renewed when it is due.
            if lease.kind == "claim" or (await link.call(check)).valid:
                return
        renewed = await link.call(ops.leases_renew(id=lease.id))
        self.held._term.valid_until = sent_at + renewed.lease.expires_in
