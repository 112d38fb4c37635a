"""`exclusive`: no two conflicting leases at once, by the hub's log and by the holders' own clocks."""

from tests.faults.validators.replay import conflict, replay

UNNOTICED_JUMP = 0.3


def validate(history):
    yield from _no_grant_conflicts(history)
    yield from _no_holders_overlap(history)
    if (accepted := sum(history.increments)) != history.counter:
        yield f"The fenced counter took {accepted} increments, and stands at {history.counter}."


def _no_grant_conflicts(history):
    highest = 0
    for event, lease, open_leases in replay(history):
        if event.type == "lease.granted":
            if lease.fence <= highest:
                yield f"Lease {lease.id} got fence {lease.fence} after {highest} was given out."
            highest = max(highest, lease.fence)
            for other in open_leases.values():
                if other.status == "granted" and conflict(lease, other):
                    yield f"Lease {lease.id} was granted at event {event.seq}, while {other.id} was held."
        elif event.type == "lease.expired" and (held := open_leases.get(lease.id)) and event.at < held.expires_at:
            yield f"Lease {lease.id} was taken from its holder {held.expires_at - event.at} early."


def _no_holders_overlap(history):
    current = []
    for since, until, lease in sorted(_beliefs(history), key=lambda belief: belief[0]):
        current = [(end, other) for end, other in current if end > since]
        for end, other in current:
            if conflict(lease, other):
                yield f"Leases {other.id} and {lease.id} were both relied on for {min(end, until) - since:.3f} s."
        current.append((until, lease))


def _beliefs(history):
    """When a holder could rely on its lease: from an answer, for `expires_in` from its request or until it let go."""
    let_go = {call.fields["id"]: call.began for call in history.made("leases.release")}
    let_go |= {call.fields["lease"]: call.began for call in history.made("tasks.finish")}
    # A hub that starts cannot tell a clock that is ahead from the time that it was down.
    jumps = [fault for fault in history.faults_under_a_wrong_clock if fault.kind in ("kill_node", "stop_node")]
    skews = [fault for fault in history.faults_under_a_wrong_clock if fault.kind == "skew_clock"]
    for call in history.answered("leases.acquire", "leases.renew", "tasks.claim"):
        if (lease := call.answer.lease) and lease.status == "granted":
            until = call.began + lease.expires_in
            until -= UNNOTICED_JUMP * any(call.began <= skew.ended and skew.began <= until for skew in skews)
            until = min(until, let_go.get(lease.id, float("inf")))
            if call.ended < until and not any(call.began <= jump.ended and jump.began <= until for jump in jumps):
                yield call.ended, until, lease
