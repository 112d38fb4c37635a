"""`ordered`: events are numbered without gaps in the order of their commits, and watchers get each one once."""

from bisect import bisect_left
from datetime import timedelta
from itertools import accumulate, pairwise

from tests.faults.validators.effects import effects

SMALLEST_STEP_BACK = timedelta(seconds=30)


def validate(history):
    yield from _has_no_gap_or_repeat("The log", history.log)
    for watcher, sightings in history.sightings.items():
        yield from _has_no_gap_or_repeat(watcher, sightings)
        if history.log and (last := sightings[-1].seq if sightings else 0) < history.log[-1].seq:
            yield f"{watcher} never got beyond event {last} of {history.log[-1].seq}."
    for earlier, later in pairwise(history.log):
        is_a_step = history.faults_under_a_wrong_clock and earlier.at - later.at > SMALLEST_STEP_BACK
        if later.at < earlier.at and not is_a_step:
            yield f"Hub time went back by {earlier.at - later.at} at event {later.seq}."
    yield from _numbers_follow_real_time(history)


def _has_no_gap_or_repeat(reader, events):
    for earlier, later in pairwise([0, *(event.seq for event in events)]):
        if later != earlier + 1:
            yield f"{reader} went from event {earlier} to {later}."


def _numbers_follow_real_time(history):
    """A call that begins after another has ended, on whichever node, comes no earlier in the log."""
    writes = [(call, event.seq) for call, _, event in effects(history) if event and _is_its_own(event, call)]
    reads = [(call, call.answer.seq) for call in history.answered("leases.list", "inbox.list")]
    placed = sorted(writes + reads, key=lambda each: each[0].ended)
    ends = [call.ended for call, _ in placed]
    known = [0, *accumulate((seq for _, seq in placed), max)]
    for call, seq in placed:
        if seq < (newest := known[bisect_left(ends, call.began)]):
            yield f"{call.operation} of {call.client} is at event {seq}, but began after {newest} was known."


def _is_its_own(event, call):
    """Releasing a lease that has expired, or that a hang-up has released, is answered with that older event."""
    return call.operation != "leases.release" or event.data["note"] == call.fields["note"]
