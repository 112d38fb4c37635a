"""`bounded`: a lease lasts no longer than its TTL and one grace, and one that has ended never returns."""

from datetime import timedelta

from tests.faults.history import ENDINGS
from tests.faults.nemesis import LONGEST_SKEW
from tests.faults.validators.replay import replay

LONGEST_GRACE = 30
LONGEST_WAIT = 86_400
# For reading two clocks, one of which the system may adjust meanwhile.
CLOCK_TOLERANCE = 0.25


def validate(history):
    yield from _terms_are_kept(history)
    yield from _nothing_outlives_its_deadline(history)
    yield from _no_holder_hears_of_a_return(history)
    yield from _hub_time_is_right(history)


def _terms_are_kept(history):
    ended, graced = set(), set()
    for event, lease, open_leases in replay(history):
        if lease is None:
            continue
        if lease.id in ended:
            yield f"Lease {lease.id} had ended before event {event.seq}, {event.type}."
        if lease.status in ENDINGS:
            ended.add(lease.id)
        elif event.type in ("lease.granted", "lease.renewed"):
            graced.discard(lease.id)
            yield from _lasts_at_most(lease.ttl, lease, event)
        elif event.type == "lease.reprieved":
            if lease.id in graced:
                yield f"Lease {lease.id} got a second grace at event {event.seq}."
            graced.add(lease.id)
            yield from _lasts_at_most(min(lease.ttl, LONGEST_GRACE), lease, event)
        elif event.type == "lease.retimed" and history.faults_under_a_wrong_clock:
            yield from _lasts_at_most(lease.ttl if lease.status == "granted" else LONGEST_WAIT, lease, event)
        elif (before := open_leases.get(lease.id)) and lease.expires_at > before.expires_at:
            yield f"Lease {lease.id} was extended by {event.type}, event {event.seq}."


def _lasts_at_most(seconds, lease, event):
    if lease.expires_at > event.at + timedelta(seconds=seconds):
        yield f"Event {event.seq} gives lease {lease.id} {lease.expires_at - event.at}, with a TTL of {lease.ttl} s."


def _nothing_outlives_its_deadline(history):
    """A commit's events share one time, and must leave no lease open that was due by then."""
    committed_at, overdue = None, set()
    for event, _, open_leases in replay(history):
        if committed_at and event.at > committed_at:
            for id in {id for id, lease in open_leases.items() if lease.expires_at <= committed_at} - overdue:
                overdue.add(id)
                yield f"Lease {id} was past its deadline and still open at event {event.seq}."
        committed_at = event.at


def _no_holder_hears_of_a_return(history):
    """A holder makes one call at a time, so it hears its answers in this order."""
    ended, spent_fences = set(), set()
    for call in history.made("leases.acquire", "leases.renew", "leases.release", "leases.check"):
        if call.refusal == "lease_lost":
            ended.add(call.fields["id"])
        elif call.answer is None:
            continue
        elif call.operation == "leases.check":
            if call.answer.valid and call.fields["fence"] in spent_fences:
                yield f"Fence {call.fields['fence']} was called valid after its lease had ended."
        elif (lease := call.answer.lease) and lease.status in ENDINGS:
            ended.add(lease.id)
            spent_fences.add(lease.fence)
        elif lease and lease.id in ended:
            yield f"{call.client} was told that lease {lease.id} had ended, and then that it is {lease.status}."


def _hub_time_is_right(history):
    """PostgreSQL's clock is the clients', and never skewed. On SQLite the hub follows only a skew that lasts."""
    tolerance = CLOCK_TOLERANCE + (LONGEST_SKEW + 60 if history.faults_under_a_wrong_clock else 0)
    for call in history.answered("messages.post"):
        at = call.answer.message.at.timestamp() - history.epoch
        if not call.began - tolerance <= at <= call.ended + tolerance:
            yield f"Message {call.answer.message.id} is dated {at - call.began:+.1f} s from when it was sent."
