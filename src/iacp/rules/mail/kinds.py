"""Each kind of mail and what it does to its reader. Wake-ups, the gate and the briefing all ask here."""

from typing import Literal, NamedTuple

from iacp.protocol.identity import HUB
from iacp.rules.entries import ItemEntry, Notice

SESSION_ENDED = "session.ended"
SUPERSEDED = "news.superseded"
_LEASE_ENDED = ("lease.released", "lease.expired", "lease.revoked", "lease.dropped")
_TAKEN_OR_GONE = ("lease.renewed", *_LEASE_ENDED, "task.claimed", "task.done", "task.failed", "task.cancelled")


class Effects(NamedTuple):
    """It `wakes` an idle agent, `holds` one at the gate, and `interrupts` one at work, after its next tool call.
    What would wake a coding agent also holds it, which spares the wake-up and serves one that cannot be woken.

    Mail ends when it is shown, and a request when it is answered. A notice also `ends_on` these events of the lease,
    task or session that it is about.
    """

    wakes: bool = False
    holds: bool = False
    interrupts: bool = True
    ends_on: tuple[str, ...] = ()


Kind = Literal["request", "answer", "broadcast", "remark", "muted"] | Notice

EFFECTS: dict[Kind, Effects] = {
    "request": Effects(wakes=True, holds=True),
    "answer": Effects(wakes=True, holds=True),
    "broadcast": Effects(holds=True),
    "remark": Effects(holds=True, interrupts=False),
    "muted": Effects(interrupts=False),
    "unanswered": Effects(wakes=True),
    "withdrawn": Effects(ends_on=(SESSION_ENDED,)),
    "file_free": Effects(wakes=True, ends_on=("lease.renewed", SESSION_ENDED)),
    "edit_warning": Effects(ends_on=(SESSION_ENDED,)),
    "work_lost": Effects(wakes=True, holds=True),
    "work_removed": Effects(holds=True),
    "conflict_to_settle": Effects(wakes=True, holds=True, ends_on=("conflict.closed", SESSION_ENDED)),
    "conflict_to_know": Effects(holds=True, ends_on=("conflict.closed", SESSION_ENDED)),
    "resumed": Effects(wakes=True, ends_on=(SESSION_ENDED,)),
    "left_waiting": Effects(),
    "lease_granted": Effects(wakes=True, holds=True, ends_on=_TAKEN_OR_GONE),
    "lease_wanted": Effects(ends_on=_LEASE_ENDED),
    "lease_in_the_way": Effects(wakes=True, ends_on=_LEASE_ENDED),
    "lease_lost": Effects(),
    "lease_dropped": Effects(wakes=True),
    "task_ready": Effects(wakes=True, holds=True, ends_on=_TAKEN_OR_GONE),
    "task_unfinished": Effects(holds=True, ends_on=("task.ready", *_TAKEN_OR_GONE)),
    "task_ended": Effects(wakes=True),
    "task_cancelled": Effects(),
    "task_stalled": Effects(wakes=True),
    "claim_lapsed": Effects(),
    "check_failed": Effects(wakes=True, holds=True, ends_on=(SUPERSEDED,)),
    "review_to_answer": Effects(wakes=True, holds=True, ends_on=(SUPERSEDED,)),
    "branch_news": Effects(ends_on=(SUPERSEDED, SESSION_ENDED)),
}


def effects_of(item: ItemEntry) -> Effects:
    return EFFECTS[_kind_of(item)]


def _kind_of(item: ItemEntry) -> Kind:
    if item.notice:
        return item.notice
    if item.sender == HUB:  # Release 0.1.0 stored flags in place of a kind.
        return "edit_warning" if item.is_fleeting else "lease_wanted" if item.routine else "task_ready"
    if item.muted or item.routine:
        return "muted"
    return (
        "request"
        if item.is_request
        else "answer"
        if item.is_awaited
        else "broadcast"
        if item.is_broadcast
        else "remark"
    )
