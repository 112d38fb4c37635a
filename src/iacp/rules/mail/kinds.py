"""Each kind of mail and what it does to its reader. Wake-ups, the gate and the briefing all ask here."""

from typing import Literal, NamedTuple

from iacp.protocol.identity import HUB, is_person
from iacp.rules.entries import ItemEntry, Notice

SESSION_ENDED = "session.ended"
_LEASE_ENDED = ("lease.released", "lease.expired", "lease.revoked", "lease.dropped")
_TAKEN_OR_GONE = ("lease.renewed", *_LEASE_ENDED, "task.claimed", "task.done", "task.failed", "task.cancelled")


class Effects(NamedTuple):
    """It `wakes` an idle agent, `holds` one at the gate, and `interrupts` one at work, after its next tool call.

    Mail ends when it is shown, and a request when it is answered. A notice also `ends_on` these events of the lease,
    task or session that it is about.
    """

    wakes: bool = False
    holds: bool = False
    interrupts: bool = True
    ends_on: tuple[str, ...] = ()


Kind = Literal["request", "persons_answer", "agents_answer", "remark", "muted"] | Notice

EFFECTS: dict[Kind, Effects] = {
    "request": Effects(wakes=True, holds=True),
    "persons_answer": Effects(wakes=True, holds=True),
    "agents_answer": Effects(holds=True),
    "remark": Effects(holds=True, interrupts=False),
    "muted": Effects(interrupts=False),
    "unanswered": Effects(),
    "file_free": Effects(ends_on=(SESSION_ENDED,)),
    "edit_warning": Effects(ends_on=(SESSION_ENDED,)),
    "lease_granted": Effects(wakes=True, holds=True, ends_on=_TAKEN_OR_GONE),
    "lease_wanted": Effects(ends_on=_LEASE_ENDED),
    "lease_lost": Effects(),
    "lease_dropped": Effects(),
    "task_ready": Effects(wakes=True, holds=True, ends_on=_TAKEN_OR_GONE),
    "task_ended": Effects(),
    "task_stalled": Effects(),
    "claim_lapsed": Effects(),
}


def effects_of(item: ItemEntry) -> Effects:
    return EFFECTS[_kind_of(item)]


def _kind_of(item: ItemEntry) -> Kind:
    if item.notice:
        return item.notice
    if item.sender == HUB:  # Release 0.1.0 stored flags in place of a kind.
        return "file_free" if item.is_fleeting else "lease_wanted" if item.routine else "task_ready"
    if item.muted or item.routine:
        return "muted"
    if item.is_awaited and not item.is_request:
        return "persons_answer" if is_person(item.sender) else "agents_answer"
    return "request" if item.is_request else "remark"
